"""A flow while it is being built: actions can still gain inputs, and nothing is numbered for good."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kg.core.flow import IMPLIED_ACTION, Action, Equipment, Flow, Ingredient, Mention, node_order
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.parse.resolve.kitchen import Mixture
from kg.parse.resolve.scene import Scene

_ANY_VESSEL = "vessel"


@dataclass(eq=False, slots=True)
class Node:
    """An action, and its result."""

    id: str
    action: str
    inputs: list[str]
    verb: str | None = None
    step: int | None = None
    scene: Scene | None = None
    """None where no clause states the action."""
    result: Mixture | None = None

    @property
    def has_food(self) -> bool:
        """False for getting equipment ready."""
        return not (self.scene and self.scene.lining)


class Draft:
    """Inputs always come before their use, so no cycle can form."""

    def __init__(self, ingredients: Sequence[Ingredient]) -> None:
        self.ingredients = ingredients
        self.equipment: list[str] = []
        self.nodes: list[Node] = []
        self.inferred: set[int] = set()

    def add_equipment(self, kind: str) -> str:
        """A new leaf. It is left out of the flow if no action takes it."""
        self.equipment.append(kind)
        return f"e{len(self.equipment) - 1}"

    def add(self, action: str, inputs: Iterable[str], verb: str | None = None, step: int | None = None) -> Node:
        """A new last action."""
        self.nodes.append(Node(f"a{len(self.nodes)}", action, list(inputs), verb, step))
        return self.nodes[-1]

    def loose_ends(self) -> list[Node]:
        """The actions whose results nothing takes, in order."""
        taken = {source for node in self.nodes for source in node.inputs}
        return [node for node in self.nodes if node.id not in taken]

    def finish(self, recipe: Recipe, unlisted: Iterable[Food] = (), mentions: Iterable[Mention] = ()) -> Flow:
        """The flow. Whatever is still loose is joined by one action that the text does not state."""
        taken = {source for node in self.nodes for source in node.inputs}
        loose = [leaf.id for leaf in self.ingredients if leaf.id not in taken] + [n.id for n in self.loose_ends()]
        if len(loose) != 1 or not self.nodes:
            # Even a recipe of headings alone needs a leaf to be a graph.
            taken.update(self.add(IMPLIED_ACTION, loose or [self.add_equipment(_ANY_VESSEL)]).inputs)
        kept = [number for number in range(len(self.equipment)) if f"e{number}" in taken]
        renamed = {f"e{old}": f"e{new}" for new, old in enumerate(kept)}
        return Flow(
            recipe=recipe,
            ingredients=tuple(
                replace(leaf, inferred=True) if index in self.inferred else leaf
                for index, leaf in enumerate(self.ingredients)
            ),
            equipment=tuple(Equipment(id=f"e{new}", kind=self.equipment[old]) for new, old in enumerate(kept)),
            actions=tuple(_action(node, renamed) for node in self.nodes),
            unlisted=tuple(sorted(set(unlisted))),
            mentions=tuple(
                replace(mention, nodes=tuple(renamed.get(node, node) for node in mention.nodes))
                for mention in sorted(mentions)
                if all(node[0] != "e" or node in renamed for node in mention.nodes)
            ),
        )


def _action(node: Node, renamed: dict[str, str]) -> Action:
    clause = node.scene.clause if node.scene else None
    return Action(
        id=node.id,
        action=node.action,
        inputs=tuple(sorted({renamed.get(source, source) for source in node.inputs}, key=node_order)),
        verb=node.verb,
        step=node.step,
        duration=clause.duration if clause else None,
        temperature=clause.temperature if clause else None,
        until=clause.until if clause else None,
        span=clause.span if clause else None,
        discards=tuple(sorted(set(node.scene.discards), key=node_order)) if node.scene else (),
    )
