"""Writes the best reading of a recipe down as the actions of a draft."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.discards import discarded
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.heating import heated
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.preparation import prepare_lines
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.terms import Kind, Term

_MAY_BE_BOUGHT = 0.5


class FlowBuilder:
    """Writes one reading into a new draft, and keeps what its names have meant."""

    def __init__(self, outline: RecipeOutline, history: Sequence[Hypothesis]) -> None:
        self.draft, self.history = FlowDraft(outline.listing.ingredients), history
        self._outline = outline
        self._ids: dict[str, str] = {}
        self.meant: dict[Term, Sequence[str]] = {}
        """The nodes that each name refers to."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen surely answered to: the bread in "serve with bread"."""
        prepare_lines(self.draft, outline.words)
        transitions = [step.transition for step in history]
        for each in zip(history, discarded(outline, transitions), heated(outline, transitions), strict=True):
            self._add(*each)
        for action in self.draft.actions:
            action.heats |= action.reading is None and outline.words.actions.heats(action.action)

    def _add(self, step: Hypothesis, thrown_away: int, heats: bool) -> None:
        """Add the action of a clause, if it has something to act on, after what the clause takes for done."""
        transition, args, draft = step.transition, step.transition.arguments, self.draft
        self._note_names(args, is_doubtful=step.support < _MAY_BE_BOUGHT)
        if not transition.inputs:
            return
        draft.equipment.update((utensil.node, utensil.kind) for utensil in args.utensils)
        draft.inferred.update(members(args.guessed))
        ids = {node: self._ids.get(node, node) for node in transition.inputs}
        withheld: dict[str, int] = {}
        for mixture, lines in args.withheld.items():
            withheld[mixture.node] = withheld.get(mixture.node, lines) & lines
        for mixture, kind, verb in self._taken_for_done(args):
            if mixture in args.withheld:
                implied = draft.add(kind, [ids[mixture.node]], verb, args.clause.step)
                implied.withheld[ids[mixture.node]], ids[mixture.node] = withheld[mixture.node], implied.id
        action = draft.add(args.clause.action, ids.values(), args.clause.verb, args.clause.step)
        action.reading, action.temperature, action.heats = step, args.clause.temperature, heats
        action.withheld = {ids[node]: lines for node, lines in withheld.items() if node in ids}
        action.guessed_ingredient, action.guesses = bool(args.guessed), list(args.supplied)
        action.guessed_branch = any(not mixture.raw for mixture in args.supplied)
        action.discards = draft.ids(thrown_away)
        self._ids[f"c{args.number}"] = action.id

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
