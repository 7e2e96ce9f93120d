"""Writes the best reading of a recipe down as the actions of a draft."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.discards import discarded
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.heating import heated
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.terms import Kind, Term

_MAY_BE_BOUGHT = 0.5


class FlowBuilder:
    """Adds one recipe's stated actions to its draft, and keeps what their names have meant."""

    def __init__(self, draft: FlowDraft, outline: RecipeOutline) -> None:
        self.draft = draft
        self._outline = outline
        self._ids: dict[str, str] = {}
        self.meant: dict[Term, Sequence[str]] = {}
        """The nodes that each name refers to."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen surely answered to: the bread in "serve with bread"."""

    def build(self, history: Sequence[Hypothesis]) -> None:
        """Add an action for each clause that has something to act on."""
        outline, transitions = self._outline, [step.transition for step in history]
        for step, thrown_away, heats in zip(
            history, discarded(outline, transitions), heated(outline, transitions), strict=True
        ):
            transition, args = step.transition, step.transition.arguments
            self._note_names(args, is_doubtful=step.support < _MAY_BE_BOUGHT)
            if not transition.inputs:
                continue
            self.draft.equipment.update((utensil.node, utensil.kind) for utensil in args.utensils)
            self.draft.inferred.update(members(args.guessed))
            ids = self._implied_preparation(args)
            inputs = [ids.get(node) or self._ids.get(node, node) for node in transition.inputs]
            action = self.draft.add(args.clause.action, inputs, args.clause.verb, args.clause.step)
            action.reading, action.temperature = step, args.clause.temperature
            action.guessed_ingredient, action.heats = bool(args.guessed), heats
            for mixture in args.mixtures:
                node = ids.get(mixture.node) or self._ids.get(mixture.node, mixture.node)
                withheld = args.withheld.get(mixture, 0)
                action.withheld[node] = action.withheld.get(node, withheld) & withheld
            action.discards = tuple(self.draft.ingredients[index].id for index in members(thrown_away))
            self._ids[f"c{args.number}"] = action.id
        for action in self.draft.actions:
            action.heats |= action.reading is None and outline.words.actions.heats(action.action)

    def _implied_preparation(self, args: ClauseArguments) -> dict[str, str]:
        """Add what the clause takes for done, if no line or step has said so. Return the new nodes."""
        ids: dict[str, str] = {}
        for mixture, action, verb in self._taken_for_done(args):
            node = ids.get(mixture.node) or self._ids.get(mixture.node, mixture.node)
            ids[mixture.node] = self.draft.add(action, [node], verb, args.clause.step).id
        return ids

    def _taken_for_done(self, args: ClauseArguments) -> Iterator[tuple[Mixture, str, str]]:
        """Yield the action and verb in "the chopped onion", "boiling water", "the cooled cake" and "cook, covered"."""
        words, clause = self._outline.words, args.clause
        for argument, mixtures in args.referents.items():
            described = words.described(argument.modifiers)
            if "boiling" in (*argument.modifiers, *argument.stems[:-1]):
                described["boil"] = "boiling"
            for action, verb in described.items():
                if verb not in words.as_bought and words.actions.state(action):
                    yield from ((m, action, verb) for m in mixtures if self._lacks(argument, m, action, verb))
        is_covered = any(pair == (",", "covered") for pair in pairwise(clause.words))
        if is_covered and len(args.objects) == 1 and not args.objects[0].raw and args.objects[0].last_action != "cover":
            yield args.objects[0], "cover", "covered"

    def _lacks(self, argument: Argument, mixture: Mixture, action: str, verb: str) -> bool:
        """Return True if nothing has yet brought the mixture into the state that the verb tells of."""
        if mixture.raw:
            is_listed_so = verb in self._outline.lines[mixture.foods.bit_length() - 1].words
            return argument.term.kind is Kind.FOOD and not mixture.done and not is_listed_so
        words = self._outline.words
        is_asked = words.action_family(action) in ("chill", "cut", "drain") and mixture.status is MixtureStatus.WHOLE
        return is_asked and not any(words.are_akin(action, done) for done in mixture.done)

    def _note_names(self, args: ClauseArguments, is_doubtful: bool) -> None:
        for argument, utensil in args.tools.items():
            self.draft.equipment.setdefault(utensil.node, utensil.kind)
            self.meant[argument.term] = [utensil.node]
        for argument, mixtures in args.referents.items():
            term = argument.term
            if argument.alternative and not any(m.sources >> index & 1 for m in mixtures for index, _ in term.matches):
                continue
            named = [mixture for mixture in mixtures if not (mixture.raw and mixture.foods & args.guessed)]
            if term.kind is Kind.MIXTURE and argument.is_active:
                is_known = any(term.name in mixture.names or mixture.raw for mixture in named)
                if not named or (is_doubtful and not is_known):
                    self.unmade.append(term)
            if not mixtures and term.name in self._outline.words.parts and argument.role is Role.OBJECT:
                named = [mixture for mixture in args.objects[:1] if not mixture.raw]
            if nodes := [node for mixture in named for node in self._nodes(argument, mixture)]:
                self.meant[term] = nodes

    def _nodes(self, argument: Argument, mixture: Mixture) -> list[str]:
        """Return the ingredients of the mixture that the argument names, or else the mixture's own node."""
        term, ingredients = argument.term, self.draft.ingredients
        if mixture.raw:
            return [ingredients[mixture.foods.bit_length() - 1].id]
        held = [match for match in term.matches if mixture.foods >> match.ingredient & 1]
        held = held or [match for match in term.matches if mixture.sources >> match.ingredient & 1]
        is_food = term.kind is Kind.FOOD or (held and mixture.foods == 1 << held[0].ingredient)
        if not held or not is_food:
            return [self._ids[mixture.node]]
        least = min(held[0].fit, LineFit.GROUP) if argument.plural and held[0].fit < LineFit.FOOD else held[0].fit
        return [ingredients[match.ingredient].id for match in held if match.fit >= least]
