"""A flow while it is being built from the best reading: actions can still gain inputs, and equipment has no numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from kg.core.flow import IMPLIED_ACTION, Action, Equipment, Flow, Ingredient, node_order
from kg.core.recipe import Recipe
from kg.core.spans import Span
from kg.parse.resolve.kitchen import Mixture, members
from kg.parse.resolve.reading import Reading
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps import Clause


@dataclass(eq=False, slots=True)
class DraftAction:
    """An action, and its result."""

    id: str
    action: str
    inputs: list[str]
    verb: str | None = None
    step: int | None = None
    hypothesis: Hypothesis | None = None
    """None where no clause states the action."""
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

    @property
    def number(self) -> int:
        """Its place among the actions."""
        return int(self.id[1:])

    @property
    def clause(self) -> Clause | None:
        """The clause that states it."""
        return self.hypothesis.reading.clause if self.hypothesis else None

    @property
    def result(self) -> Mixture | None:
        """What the search made of it. None also for a setting."""
        return self.hypothesis.reading.result if self.hypothesis else None

    def finished(self, inputs: tuple[str, ...], holds: tuple[str, ...] | None) -> Action:
        """Return it as it stands in the flow."""
        clause = self.clause
        return Action(
            id=self.id,
            action=self.action,
            inputs=inputs,
            verb=self.verb,
            step=self.step,
            duration=clause.duration if clause else None,
            temperature=self.temperature,
            until=clause.until if clause else None,
            span=clause.span if clause else None,
            confidence=self.confidence,
            discards=self.discards,
            holds=holds,
            heats=self.heats,
        )


class FlowDraft:
    """The nodes of a flow. Inputs always come before their use, so no cycle can form."""

    def __init__(self, ingredients: Sequence[Ingredient]) -> None:
        self.ingredients = ingredients
        self.equipment: dict[str, str] = {}
        """The kind of each piece, by a provisional id. A piece is left out of the flow if no action takes it."""
        self.actions: list[DraftAction] = []
        self.node_ids: dict[str, str] = {}
        """The action that each of the search's nodes has become. An ingredient becomes its last preparation."""
        self.inferred: set[int] = set()
        self.unread: tuple[tuple[int, int, int], ...] = ()

    def add(self, action: str, inputs: Iterable[str], verb: str | None = None, step: int | None = None) -> DraftAction:
        """Add a new last action."""
        self.actions.append(DraftAction(f"a{len(self.actions)}", action, list(inputs), verb, step))
        return self.actions[-1]

    def ids(self, ingredients: int) -> tuple[str, ...]:
        """Return the ids of a set of ingredients."""
        return tuple(self.ingredients[index].id for index in members(ingredients))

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

    def finish(self, recipe: Recipe, spans: Iterable[Span] = ()) -> Flow:
        """Return the flow. Whatever still dangles is joined by one action that the text does not state."""
        taken = self._taken()
        loose = [leaf.id for leaf in self.ingredients if leaf.id not in taken] + [a.id for a in self.dangling()]
        if not loose:
            self.equipment["e"] = "vessel"  # Even a recipe of headings alone needs a leaf to be a graph.
        if len(loose) != 1 or not self.actions:
            taken.update(self.add(IMPLIED_ACTION, loose or ["e"]).inputs)
        renamed = {old: f"e{new}" for new, old in enumerate(node for node in self.equipment if node in taken)}

        def final(nodes: Iterable[str]) -> tuple[str, ...]:
            kept = {renamed.get(node, node) for node in nodes if node in renamed or node not in self.equipment}
            return tuple(sorted(kept, key=node_order))

        leaves = [replace(i, inferred=True) if n in self.inferred else i for n, i in enumerate(self.ingredients)]
        actions = [a.finished(final(a.inputs), self.ids(held) if less else None) for a, held, less in self._holdings()]
        return Flow(
            recipe=recipe,
            ingredients=tuple(leaves),
            equipment=tuple(Equipment(id=new, kind=self.equipment[old]) for old, new in renamed.items()),
            actions=tuple(actions),
            unread_instructions=self.unread,
            spans=tuple(replace(s, nodes=final(s.nodes)) if s.sense == "tool" or s.nodes[1:] else s for s in spans),
        )

    def _holdings(self) -> Iterator[tuple[DraftAction, int, bool]]:
        """Yield each action with the ingredients that it holds, and whether those are fewer than its inputs'."""
        inside = {leaf.id: 1 << index for index, leaf in enumerate(self.ingredients)}
        for action in self.actions:
            offered = held = 0
            for node in action.inputs:
                offered |= inside.get(node, 0)
                held |= inside.get(node, 0) & ~action.withheld.get(node, 0)
            inside[action.id] = held
            yield action, held, held != offered

    def _taken(self) -> set[str]:
        return {source for action in self.actions for source in action.inputs}
