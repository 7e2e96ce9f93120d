"""Writes the preparation in a recipe's lines, and the best reading of its steps, down as the actions of a draft."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kg.parse.resolve.discards import discarded
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.heating import heated
from kg.parse.resolve.kitchen import Mixture, lines_of, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.reading import Reading
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps import Argument, Kind, LineFit, Role, Term

_MAY_BE_BOUGHT = 0.5


class FlowBuilder:
    """Writes one reading into a new draft, and keeps what its names have meant."""

    def __init__(self, outline: RecipeOutline, history: Sequence[Hypothesis]) -> None:
        self.draft, self.history = FlowDraft(outline.ingredients), history
        self._outline, self._words = outline, outline.words
        self._ids = self.draft.node_ids
        self.meant: dict[Term, Sequence[str]] = {}
        """The nodes that each name refers to."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen surely answered to: the bread in "serve with bread"."""
        for leaf, line in zip(outline.ingredients, outline.lines, strict=True):
            for kind, verb in line.preparations.items():
                self._ids[leaf.id] = self.draft.add(kind, [self._ids.get(leaf.id, leaf.id)], verb).id
        readings = [step.reading for step in history]
        for step, thrown_away, heats in zip(history, discarded(readings), heated(readings), strict=True):
            self._note_names(step.reading, is_doubtful=step.support < _MAY_BE_BOUGHT)
            if step.reading.inputs:
                self._add(step, thrown_away, heats)
        for action in self.draft.actions:
            action.heats |= action.hypothesis is None and action.action in outline.words.heating

    def _add(self, step: Hypothesis, thrown_away: int, heats: bool) -> None:
        """Add the action of a clause, after what the clause takes for done."""
        reading, clause, draft = step.reading, step.reading.clause, self.draft
        draft.equipment.update((utensil.node, utensil.kind) for utensil in reading.utensils)
        draft.inferred.update(members(reading.guessed))
        ids = {node: self._ids.get(node, node) for node in reading.inputs}
        withheld: dict[str, int] = {}
        for mixture, lines in reading.withheld.items():
            withheld[mixture.node] = withheld.get(mixture.node, lines) & lines
        for mixture, kind, verb in self._taken_for_done(reading):
            if mixture in reading.withheld:
                implied = draft.add(kind, [ids[mixture.node]], verb, clause.step)
                implied.withheld[ids[mixture.node]], ids[mixture.node] = withheld[mixture.node], implied.id
        action = draft.add(clause.action, ids.values(), clause.verb, clause.step)
        action.hypothesis, action.temperature, action.heats = step, clause.temperature, heats
        action.withheld = {ids[node]: lines for node, lines in withheld.items() if node in ids}
        action.guessed_ingredient, action.guesses = bool(reading.guessed), list(reading.supplied)
        action.guessed_branch, action.discards = any(not m.raw for m in reading.supplied), draft.ids(thrown_away)
        self._ids[f"c{reading.number}"] = action.id

    def _taken_for_done(self, reading: Reading) -> Iterator[tuple[Mixture, str, str]]:
        """Yield the action and verb in "the chopped onion", "boiling water", "the cooled cake" and "cook, covered"."""
        words, objects = self._words, reading.objects
        for argument, mixtures in reading.referents.items():
            described = words.described(argument.modifiers)
            if "boiling" in (*argument.modifiers, *argument.stems[:-1]):
                described["boil"] = "boiling"
            for action, verb in described.items():
                if verb not in words.as_bought and words.actions.state(action):
                    yield from ((m, action, verb) for m in mixtures if self._lacks(argument, m, action, verb))
        is_open = len(objects) == 1 and not objects[0].raw and objects[0].last_action != "cover"
        if is_open and (",", "covered") in pairwise(reading.clause.words):
            yield objects[0], "cover", "covered"

    def _lacks(self, argument: Argument, mixture: Mixture, action: str, verb: str) -> bool:
        """Return True if nothing has yet brought the mixture into the state that the verb tells of."""
        if mixture.raw:
            is_listed_so = verb in self._outline.lines[mixture.foods.bit_length() - 1].words
            return argument.term.kind is Kind.FOOD and not mixture.done and not is_listed_so
        is_asked = self._words.action_family(action) in ("chill", "cut", "drain") and mixture.is_whole
        return is_asked and not any(self._words.are_akin(action, done) for done in mixture.done)

    def _note_names(self, reading: Reading, is_doubtful: bool) -> None:
        for argument, utensil in reading.tools.items():
            self.draft.equipment.setdefault(utensil.node, utensil.kind)
            self.meant[argument.term] = [utensil.node]
        for argument, mixtures in reading.referents.items():
            term = argument.term
            if argument.alternative and not any(mixture.sources & lines_of(term.matches) for mixture in mixtures):
                continue
            named = [mixture for mixture in mixtures if not (mixture.raw and mixture.foods & reading.guessed)]
            is_sure = named and (not is_doubtful or any(term.name in mixture.names or mixture.raw for mixture in named))
            if term.kind is Kind.MIXTURE and argument.is_active and not is_sure:
                self.unmade.append(term)
            if not mixtures and term.name in self._words.parts and argument.role is Role.OBJECT:
                named = [mixture for mixture in reading.objects[:1] if not mixture.raw]
            if nodes := [node for mixture in named for node in self._nodes(argument, mixture)]:
                self.meant[term] = nodes

    def _nodes(self, argument: Argument, mixture: Mixture) -> Sequence[str]:
        """Return the ingredients of the mixture that the argument names, or else the mixture's own node."""
        if mixture.raw:
            return self.draft.ids(mixture.foods)
        held = [match for match in argument.term.matches if mixture.foods >> match.ingredient & 1]
        held = held or [match for match in argument.term.matches if mixture.sources >> match.ingredient & 1]
        if not held or (argument.term.kind is not Kind.FOOD and mixture.foods != 1 << held[0].ingredient):
            return [self._ids[mixture.node]]
        least = min(held[0].fit, LineFit.GROUP) if argument.plural and held[0].fit < LineFit.FOOD else held[0].fit
        return [self.draft.ingredients[index].id for index, fit in held if fit >= least]
