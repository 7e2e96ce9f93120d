"""Writes the best reading of a recipe down as the actions of a draft."""

from collections.abc import Sequence

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.discards import discarded
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.kitchen import Mixture, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.terms import Kind, Term

_MAY_BE_BOUGHT = 0.5


class FlowBuilder:
    """Adds one recipe's stated actions to its draft, and keeps what their names have meant."""

    def __init__(self, draft: FlowDraft, outline: RecipeOutline) -> None:
        self._draft = draft
        self._outline = outline
        self._ids: dict[str, str] = {}
        self.meant: dict[Term, Sequence[str]] = {}
        """The nodes that each name refers to."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen surely answered to: the bread in "serve with bread"."""

    def build(self, history: Sequence[Hypothesis]) -> None:
        """Add an action for each clause that has something to act on."""
        discards = discarded(self._outline, [step.transition for step in history])
        for step, thrown_away in zip(history, discards, strict=True):
            transition, args = step.transition, step.transition.arguments
            self._note_names(args, is_doubtful=step.support < _MAY_BE_BOUGHT)
            if not transition.inputs:
                continue
            self._draft.equipment.update((utensil.node, utensil.kind) for utensil in args.utensils)
            self._draft.inferred.update(members(args.guessed))
            ids = self._implied_preparation(args)
            inputs = [ids.get(node) or self._ids.get(node, node) for node in transition.inputs]
            action = self._draft.add(args.clause.action, inputs, args.clause.verb, args.clause.step)
            action.reading, action.temperature = step, args.clause.temperature
            action.guessed_ingredient = bool(args.guessed)
            action.discards = tuple(self._draft.ingredients[index].id for index in members(thrown_away))
            self._ids[f"c{args.number}"] = action.id

    def _implied_preparation(self, args: ClauseArguments) -> dict[str, str]:
        """Chop the onion of "add the chopped onion", if neither its line nor a step has. Return the new nodes."""
        words, ids = self._outline.words, dict[str, str]()
        for argument, mixtures in args.referents.items():
            if argument.term.kind is not Kind.FOOD:
                continue
            for action, verb in words.described(argument.modifiers).items():
                if verb in words.as_bought or not words.actions.state(action):
                    continue
                for mixture in mixtures:
                    is_plain = mixture.raw and not mixture.done
                    if is_plain and verb not in self._outline.lines[mixture.foods.bit_length() - 1].words:
                        node = ids.get(mixture.node, mixture.node)
                        ids[mixture.node] = self._draft.add(action, [node], verb, args.clause.step).id
        return ids

    def _note_names(self, args: ClauseArguments, is_doubtful: bool) -> None:
        for argument, utensil in args.tools.items():
            self._draft.equipment.setdefault(utensil.node, utensil.kind)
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
        term, ingredients = argument.term, self._draft.ingredients
        if mixture.raw:
            return [ingredients[mixture.foods.bit_length() - 1].id]
        held = [match for match in term.matches if mixture.foods >> match.ingredient & 1]
        held = held or [match for match in term.matches if mixture.sources >> match.ingredient & 1]
        is_food = term.kind is Kind.FOOD or (held and mixture.foods == 1 << held[0].ingredient)
        if not held or not is_food:
            return [self._ids[mixture.node]]
        least = min(held[0].fit, LineFit.GROUP) if argument.plural and held[0].fit < LineFit.FOOD else held[0].fit
        return [ingredients[match.ingredient].id for match in held if match.fit >= least]
