"""Writes the best reading of a recipe down as a flow. Until it is finished, actions can still gain inputs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from kg.core import IMPLIED_ACTION, Action, Equipment, Flow, Span, node_order
from kg.parse.resolve.kitchen import Mixture, lines_of, members
from kg.parse.resolve.outcomes import discarded, heated
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.reading import Reading
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps import Argument, Clause, Kind, LineFit, Role, Term

_MAY_BE_BOUGHT = 0.5
_SURE = 0.999
_KEPT = ("id", "action", "verb", "step", "temperature", "confidence", "discards", "heats")


@dataclass(eq=False, slots=True)
class DraftAction:
    """An action, and its result."""

    number: int
    id: str
    action: str
    inputs: list[str]
    verb: str | None = None
    step: int | None = None
    hypothesis: Hypothesis | None = None
    clause: Clause | None = None
    result: Mixture | None = None
    """The three are None where no clause states the action. A setting has no result either."""
    temperature: str | None = None
    discards: tuple[str, ...] = ()
    heats: bool = False
    withheld: dict[str, int] = field(default_factory=dict)
    """By input, the set of its ingredients that do not come along."""
    guesses: list[Mixture] = field(default_factory=list)
    """What it takes although no word of its clause stands for it."""
    guessed_ingredient: bool = False
    guessed_branch: bool = False
    confidence: float | None = None

    def evidence(self) -> dict[str, float] | None:
        """Return what a logistic model judges its inputs by, or None if the parser had no choice to make."""
        found = self.hypothesis
        if found is None or not (found.choices or self.guessed_ingredient or self.guessed_branch):
            return None
        is_searched = not self.guessed_ingredient  # What the search was sure of says nothing of a guess.
        return {
            "always": 1.0,
            "odds of the answers": is_searched * _logit(math.exp(found.log_probability)),
            "odds in the beam": is_searched * _logit(found.support),
            "guessed ingredient": self.guessed_ingredient,
            "guessed branch": self.guessed_branch,
            "name not found": found.reading.vague or found.reading.unlisted_object,
            "mixtures at hand": math.log1p(len(found.reading.kitchen.made())),
        }

    def finished(self, inputs: tuple[str, ...], holds: tuple[str, ...] | None) -> Action:
        """Return it as it stands in the flow."""
        values = {name: getattr(self, name) for name in _KEPT}
        if clause := self.clause:
            values.update(duration=clause.duration, until=clause.until, span=clause.span)
        return Action(inputs=inputs, holds=holds, **values)


class FlowBuilder:
    """The nodes of one reading, and what its names have meant. Inputs come before their use, so no cycle can form."""

    def __init__(self, outline: Outline, history: Sequence[Hypothesis]) -> None:
        self.outline, self._words, self._leaves = outline, outline.words, outline.ingredients
        self.history = history
        self.equipment: dict[str, str] = {}
        """The kind of each piece, by a provisional id. A piece is left out of the flow if no action takes it."""
        self.actions: list[DraftAction] = []
        self.node_ids: dict[str, str] = {}
        """The action that each of the search's nodes has become. An ingredient becomes its last preparation."""
        self.inferred: set[int] = set()
        self.meant: dict[Term, Sequence[str]] = {}
        """The nodes that each name refers to."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen surely answered to: the bread in "serve with bread"."""
        for leaf, line in zip(outline.ingredients, outline.lines, strict=True) if outline.sentences else ():
            for kind, verb in line.preparations.items():
                self.node_ids[leaf.id] = self._add(kind, [self.node_ids.get(leaf.id, leaf.id)], verb).id
        readings = [step.reading for step in history]
        for step, thrown_away, heats in zip(history, discarded(readings), heated(readings), strict=True):
            self._note_names(step.reading, is_doubtful=step.support < _MAY_BE_BOUGHT)
            if step.reading.inputs:
                self._add_clause(step, thrown_away, heats)

    def _add(self, action: str, inputs: Iterable[str], verb: str | None = None, step: int | None = None) -> DraftAction:
        number, heats = len(self.actions), action in self._words.heating
        self.actions.append(DraftAction(number, f"a{number}", action, list(inputs), verb, step, heats=heats))
        return self.actions[-1]

    def _ids(self, ingredients: int) -> tuple[str, ...]:
        return tuple(self._leaves[index].id for index in members(ingredients))

    def stated(self) -> list[tuple[DraftAction, Reading]]:
        """Return the actions that clauses state, each with its clause's reading."""
        return [(action, action.hypothesis.reading) for action in self.actions if action.hypothesis]

    def held_by_step(self) -> defaultdict[int | None, int]:
        """Return the ingredients that the actions of each step hold."""
        held = defaultdict[int | None, int](int)
        for action, lines, _ in self._holdings():
            held[action.step] |= lines
        return held

    def dangling(self) -> list[DraftAction]:
        """Return the actions whose results nothing takes, in order."""
        taken = self._taken()
        return [action for action in self.actions if action.id not in taken]

    def finish(self, spans: Iterable[Span] = ()) -> Flow:
        """Return the flow. Whatever still dangles is joined by one action that the text does not state."""
        taken = self._taken()
        loose = [leaf.id for leaf in self._leaves if leaf.id not in taken] + [a.id for a in self.dangling()]
        if not loose:
            self.equipment["e"] = "vessel"  # Even a recipe of headings alone needs a leaf to be a graph.
        if len(loose) != 1 or not self.actions:
            taken.update(self._add(IMPLIED_ACTION, loose or ["e"]).inputs)
        renamed = {old: f"e{new}" for new, old in enumerate(node for node in self.equipment if node in taken)}

        def final(nodes: Iterable[str]) -> tuple[str, ...]:
            kept = {renamed.get(node, node) for node in nodes if node in renamed or node not in self.equipment}
            return tuple(sorted(kept, key=node_order))

        leaves = [replace(i, inferred=True) if n in self.inferred else i for n, i in enumerate(self._leaves)]
        actions = [a.finished(final(a.inputs), self._ids(held) if less else None) for a, held, less in self._holdings()]
        done = {reading.clause for _, reading in self.stated()}
        idle = (each for each in self.outline.sentences if done.isdisjoint(each.clauses))
        unread = (each.sentence for each in idle if each.seems_to_ask(self._words))
        return Flow(
            recipe=self.outline.recipe,
            ingredients=tuple(leaves),
            equipment=tuple(Equipment(id=new, kind=self.equipment[old]) for old, new in renamed.items()),
            actions=tuple(actions),
            unread_instructions=tuple((each.step, each.spans[0][0], each.spans[-1][1]) for each in unread),
            spans=tuple(replace(s, nodes=final(s.nodes)) if s.sense == "tool" or s.nodes[1:] else s for s in spans),
        )

    def _add_clause(self, step: Hypothesis, thrown_away: int, heats: bool) -> None:
        """Add the action of a clause, after what the clause takes for done."""
        reading, clause = step.reading, step.reading.clause
        self.equipment.update((utensil.node, utensil.kind) for utensil in reading.utensils)
        self.inferred.update(members(reading.guessed))
        ids = {node: self.node_ids.get(node, node) for node in reading.inputs}
        withheld: dict[str, int] = {}
        for mixture, lines in reading.withheld.items():
            withheld[mixture.node] = withheld.get(mixture.node, lines) & lines
        for mixture, kind, verb in self._taken_for_done(reading):
            if mixture in reading.withheld:
                implied = self._add(kind, [ids[mixture.node]], verb, clause.step)
                implied.withheld[ids[mixture.node]], ids[mixture.node] = withheld[mixture.node], implied.id
        action = self._add(clause.action, ids.values(), clause.verb, clause.step)
        action.hypothesis, action.clause, action.result = step, clause, reading.result
        action.temperature, action.heats = clause.temperature, heats
        action.withheld = {ids[node]: lines for node, lines in withheld.items() if node in ids}
        action.guessed_ingredient, action.guesses = bool(reading.guessed), list(reading.supplied)
        action.guessed_branch, action.discards = any(not m.raw for m in reading.supplied), self._ids(thrown_away)
        self.node_ids[f"c{reading.number}"] = action.id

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
            is_listed_so = verb in self.outline.lines[mixture.foods.bit_length() - 1].words
            return argument.term.kind is Kind.FOOD and not mixture.done and not is_listed_so
        is_asked = self._words.action_family(action) in ("chill", "cut", "drain") and mixture.is_whole
        return is_asked and not any(self._words.are_akin(action, done) for done in mixture.done)

    def _note_names(self, reading: Reading, is_doubtful: bool) -> None:
        for argument, utensil in reading.tools.items():
            self.equipment.setdefault(utensil.node, utensil.kind)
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
            return self._ids(mixture.foods)
        held = [match for match in argument.term.matches if mixture.foods >> match.ingredient & 1]
        held = held or [match for match in argument.term.matches if mixture.sources >> match.ingredient & 1]
        if not held or (argument.term.kind is not Kind.FOOD and mixture.foods != 1 << held[0].ingredient):
            return [self.node_ids[mixture.node]]
        least = min(held[0].fit, LineFit.GROUP) if argument.plural and held[0].fit < LineFit.FOOD else held[0].fit
        return [self._leaves[index].id for index, fit in held if fit >= least]

    def _holdings(self) -> Iterator[tuple[DraftAction, int, bool]]:
        """Yield each action with the ingredients that it holds, and whether those are fewer than its inputs'."""
        inside = {leaf.id: 1 << index for index, leaf in enumerate(self._leaves)}
        for action in self.actions:
            offered = held = 0
            for node in action.inputs:
                offered |= inside.get(node, 0)
                held |= inside.get(node, 0) & ~action.withheld.get(node, 0)
            inside[action.id] = held
            yield action, held, held != offered

    def _taken(self) -> set[str]:
        return {source for action in self.actions for source in action.inputs}


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1 - _SURE), _SURE)
    return math.log(bounded / (1 - bounded))
