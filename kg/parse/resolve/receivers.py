"""The mixtures that a clause's object may join, where no word says what it goes into."""

from kg.parse import grammar
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.cues import placings
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, Utensil
from kg.parse.resolve.outline import RecipeOutline, stays_at_hand
from kg.parse.steps.arguments import Role
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind
from kg.parse.steps.verbs import Form

_RIVALS = 6


def unnamed_mixtures(args: ClauseArguments, with_empty: bool) -> list[Mixture]:
    """Return the mixtures that the clause has not named. Empty pans and tins are left out, unless asked for."""
    kitchen, named = args.kitchen, args.mixtures
    rivals = [
        mixture
        for mixture in reversed(kitchen.mixtures)
        if mixture not in named and (mixture.sources or (with_empty and not mixture.lining))
    ]
    if not args.vessel and args.clause.manner in (Manner.MIXES, Manner.WORKS):
        rivals = [mixture for mixture in rivals if not mixture.lining or not args.objects]
    if args.vessel and not args.new_vessel and not kitchen.inside(args.vessel):
        # Water that was poured away leaves nothing.
        last = [mixture for mixture in kitchen.spent if mixture.vessel is args.vessel][-1:]
        return rivals[:_RIVALS] + [mixture for mixture in last if mixture.last_action != "boil"]
    return rivals[:_RIVALS]


class ReceiverCandidates:
    """Lists the receivers in one recipe. It leaves out those that no cook would choose, and the weights do the rest."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = outline.words

    def possible(self, args: ClauseArguments, is_implicit: bool) -> list[Mixture]:
        """Return what the object may join, the most recent first. `is_implicit` says that no word names the object."""
        return self._mixtures(args) if self._may_join(args, is_implicit) else []

    def _may_join(self, args: ClauseArguments, is_implicit: bool) -> bool:
        """Return False if the clause says where its object goes, or moves it nowhere."""
        clause = args.clause
        if not args.objects or args.indefinite or any(m.sources and not m.raw for m in args.targets):
            return False
        places = [tool for argument, tool in args.tools.items() if argument.role is Role.TARGET]
        if places and not args.vessel and "top" not in clause.words:
            return False
        if args.vessel:
            is_empty = args.new_vessel and self._words.equipment_family(args.vessel.kind) == "appliance"
            return not is_empty or clause.action == "add"
        roles = {argument.role for argument in args.referents}
        if clause.action in self._words.receives and Role.COMPANION in roles:
            return False
        has_target = any(a.role is Role.TARGET and a.term.kind is not Kind.PART for a in clause.arguments)
        if not is_implicit:
            if all(mixture.raw for mixture in args.objects) and self._stays_apart(args):
                return False
            if clause.manner not in (Manner.WORKS, Manner.TAKES) or has_target or not clause.known:
                return not stays_at_hand(clause)
            is_onward = not grammar.ONWARD.isdisjoint(placings(clause)) or self._words.actions.is_a(
                clause.action, "soak"
            )
            return is_onward and any(mixture.raw for mixture in args.objects)
        if clause.form in (Form.GERUND, Form.PURPOSE) or args.targets or clause.action == "season":
            return False
        is_stirred_in = self._words.action_family(clause.action) == "mix_in" and not has_target
        if is_stirred_in and args.objects[0].joined and not clause.opens_sentence:
            return False  # "Add the cheese and stir it in."
        if clause.manner in (Manner.COOKS, Manner.STARTS):
            return not args.objects[0].hot and self._words.action_family(args.objects[0].last_action) != "bake"
        return (clause.manner is Manner.ADDS and Role.COMPANION not in roles) or Role.TARGET in roles

    def _stays_apart(self, args: ClauseArguments) -> bool:
        """Return True if the clause's new foods join nothing: "whip the cream", "spread the mustard on the bread"."""
        clause, words = args.clause, self._words
        if targets := [
            argument for argument, found in args.referents.items() if found and argument.role is Role.TARGET
        ]:
            # "Add the tomatoes in their juice" has not said where they go.
            is_put_in = clause.action == "add" or words.action_family(clause.action) == "mix_in"
            is_cooked = clause.manner in (Manner.COOKS, Manner.STARTS)
            return not is_cooked and not (is_put_in and targets[0].preposition == "in")
        if clause.action == "season":
            return bool(args.objects[0].foods & ~self._outline.minor)
        places = grammar.TARGETS.intersection(clause.words) - ({"in", "on", "over"} - placings(clause)) - {"to"}
        return clause.action in words.alone and not places and "top" not in clause.words

    def _mixtures(self, args: ClauseArguments) -> list[Mixture]:
        """Return the mixtures that suit the clause's vessel, and its way of cooking."""
        rivals, clause = unnamed_mixtures(args, with_empty=False), args.clause
        if args.vessel:
            rivals = [mixture for mixture in rivals if self._may_be_in(args, args.vessel, mixture)]
        if clause.manner not in (Manner.COOKS, Manner.STARTS) or any(a.role is Role.TARGET for a in args.referents):
            return rivals
        if all(mixture.raw for mixture in args.objects):
            return [mixture for mixture in rivals if self._may_cook_raw(args, mixture)]
        first = args.objects[0]
        if args.vessel or any(mixture.raw for mixture in args.objects):
            return rivals
        if not first.lifted and (first.hot or (self._is_on_stove(first.vessel) and first is args.kitchen.last)):
            # What is in its pan already can only move to fresh fat.
            return [m for m in rivals if m.medium and m.status is MixtureStatus.WHOLE and m.clause > first.clause]
        if self._words.action_family(clause.action) == "bake" or self._words.actions.is_a(clause.action, "warm"):
            return [mixture for mixture in rivals if mixture.status is MixtureStatus.WHOLE]
        return rivals

    def _may_be_in(self, args: ClauseArguments, vessel: Utensil, mixture: Mixture) -> bool:
        """Return False if the vessel cannot hold the mixture: "place the ribs in roasting pan" finds no sauce there."""
        family, own = self._words.equipment_family, mixture.vessel
        if not args.new_vessel or not grammar.ON_TOP.isdisjoint(placings(args.clause)):
            return True
        if own:
            return family(own.kind) == family(vessel.kind) or self._words.action_family(args.clause.action) != "move"
        return mixture.hot if self._is_on_stove(vessel) else not self._words.actions.is_a(args.clause.action, "place")

    def _may_cook_raw(self, args: ClauseArguments, mixture: Mixture) -> bool:
        """Return False if a new food cannot be cooked in the mixture: "fry the bacon" in a pot of boiled potatoes."""
        words, family = self._words, self._words.action_family(args.clause.action)
        if family in ("bake", "grill") or not (mixture.hot or self._is_on_stove(mixture.vessel)):
            return False
        if mixture.medium or mixture.status is not MixtureStatus.WHOLE:
            return True
        is_boiled = {words.action_family(action) for action in mixture.done} & {"boil", "fry"} == {"boil"}
        is_fat = not any(other.foods & ~self._outline.fats for other in args.objects)
        return not is_fat and not (family == "fry" and is_boiled)

    def _is_on_stove(self, vessel: Utensil | None) -> bool:
        return vessel is not None and self._words.equipment_family(vessel.kind) == "pan"
