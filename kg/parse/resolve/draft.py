"""A flow while it is being built from the best reading: actions can still gain inputs, and equipment has no numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from kg.core.flow import IMPLIED_ACTION, Action, Equipment, Flow, Ingredient, node_order
from kg.core.recipe import Recipe
from kg.core.spans import Span
from kg.parse.resolve.kitchen import members
from kg.parse.resolve.search import Hypothesis
from kg.parse.steps.clauses import Clause

_ANY_VESSEL = "vessel"


@dataclass(eq=False, slots=True)
class DraftAction:
    """An action, and its result."""

    id: str
    action: str
    inputs: list[str]
    verb: str | None = None
    step: int | None = None
    reading: Hypothesis | None = None
    """None where no clause states the action."""
    temperature: str | None = None
    discards: tuple[str, ...] = ()
    heats: bool = False
    withheld: dict[str, int] = field(default_factory=dict)
    """By input, the set of its ingredients that do not come along."""
    guessed_ingredient: bool = False
    guessed_branch: bool = False
    """It was given an ingredient, or an earlier result, that no word of its clause stands for."""
    confidence: float | None = None

    @property
    def clause(self) -> Clause | None:
        """The clause that states it."""
        return self.reading.transition.arguments.clause if self.reading else None

    @property
    def has_food(self) -> bool:
        """False for getting equipment ready, and for a setting."""
        result = self.reading.transition.result if self.reading else None
        return self.reading is None or (result is not None and not result.lining)


class FlowDraft:
    """The nodes of a flow. Inputs always come before their use, so no cycle can form."""

    def __init__(self, ingredients: Sequence[Ingredient]) -> None:
        self.ingredients = ingredients
        self.equipment: dict[str, str] = {}
        """The kind of each piece, by a provisional id. A piece is left out of the flow if no action takes it."""
        self.actions: list[DraftAction] = []
        self.inferred: set[int] = set()

    def add(self, action: str, inputs: Iterable[str], verb: str | None = None, step: int | None = None) -> DraftAction:
        """Add a new last action."""
        self.actions.append(DraftAction(f"a{len(self.actions)}", action, list(inputs), verb, step))
        return self.actions[-1]

    def dangling(self) -> list[DraftAction]:
        """Return the actions whose results nothing takes, in order."""
        taken = self._taken()
        return [action for action in self.actions if action.id not in taken]

    def finish(self, recipe: Recipe, spans: Iterable[Span] = ()) -> Flow:
        """Return the flow. Whatever still dangles is joined by one action that the text does not state."""
        taken = self._taken()
        loose = [leaf.id for leaf in self.ingredients if leaf.id not in taken] + [a.id for a in self.dangling()]
        if not loose:
            # Even a recipe of headings alone needs a leaf to be a graph.
            self.equipment["e"] = _ANY_VESSEL
        if len(loose) != 1 or not self.actions:
            taken.update(self.add(IMPLIED_ACTION, loose or ["e"]).inputs)
        renamed = {old: f"e{new}" for new, old in enumerate(node for node in self.equipment if node in taken)}

        def final(nodes: Iterable[str]) -> tuple[str, ...]:
            kept = {renamed.get(node, node) for node in nodes if node in renamed or node not in self.equipment}
            return tuple(sorted(kept, key=node_order))

        return Flow(
            recipe=recipe,
            ingredients=tuple(
                replace(leaf, inferred=True) if index in self.inferred else leaf
                for index, leaf in enumerate(self.ingredients)
            ),
            equipment=tuple(Equipment(id=new, kind=self.equipment[old]) for old, new in renamed.items()),
            actions=tuple(_finished(action, final(action.inputs), holds) for action, holds in self._holdings()),
            spans=tuple(replace(s, nodes=final(s.nodes)) if s.sense == "tool" or s.nodes[1:] else s for s in spans),
        )

    def _holdings(self) -> Iterator[tuple[DraftAction, tuple[str, ...] | None]]:
        """Yield each action with the ingredients that it holds, if those are fewer than its inputs'."""
        inside = {leaf.id: 1 << index for index, leaf in enumerate(self.ingredients)}
        for action in self.actions:
            offered = held = 0
            for node in action.inputs:
                offered |= inside.get(node, 0)
                held |= inside.get(node, 0) & ~action.withheld.get(node, 0)
            inside[action.id] = held
            yield action, None if held == offered else tuple(self.ingredients[index].id for index in members(held))

    def _taken(self) -> set[str]:
        return {source for action in self.actions for source in action.inputs}


def _finished(draft: DraftAction, inputs: tuple[str, ...], holds: tuple[str, ...] | None) -> Action:
    clause = draft.clause
    return Action(
        id=draft.id,
        action=draft.action,
        inputs=inputs,
        verb=draft.verb,
        step=draft.step,
        duration=clause.duration if clause else None,
        temperature=draft.temperature,
        until=clause.until if clause else None,
        span=clause.span if clause else None,
        confidence=draft.confidence,
        discards=draft.discards,
        holds=holds,
        heats=draft.heats,
    )
