"""Flows as a property graph: what the GraphML, Neo4j and NetworkX exports all hold."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from kg.core.flow import Flow
from kg.vocabulary import ACTION, EQUIPMENT, FOOD

if TYPE_CHECKING:
    from networkx import DiGraph

NODE_PROPERTIES = {
    **dict.fromkeys(("kind", "label", "iri", "recipe", "title", "text", "unit", "job", "until"), "string"),
    **dict.fromkeys(("amount", "grams", "min_minutes", "max_minutes", "celsius"), "double"),
    "step": "int",
    "output": "boolean",
}
"""Each property with its type, which GraphML and Neo4j call by the same name."""


class PropertyNode(NamedTuple):
    """An ingredient, a piece of equipment or an action, with those of its properties that have a value."""

    id: str
    properties: dict[str, Any]


class PropertyEdge(NamedTuple):
    """Says that `source` flows into the action `target`."""

    source: str
    target: str
    action: str


def nodes_of(flow: Flow, recipe_iri: str | None) -> Iterator[PropertyNode]:
    """Yield a flow's nodes. Their ids are their IRIs, or `i0`, `a0` and so on for a recipe that is not stored."""

    def node(node_id: str, kind: str, label: str, iri: str, **more: Any) -> PropertyNode:
        found = {"kind": kind, "label": label, "iri": iri, "recipe": recipe_iri, "title": flow.recipe.title, **more}
        kept = {name: value for name, value in found.items() if value is not None and value != ""}
        typed = {name: float(value) if NODE_PROPERTIES[name] == "double" else value for name, value in kept.items()}
        return PropertyNode(_id(recipe_iri, node_id), typed)

    for each in flow.ingredients:
        amounts = {"amount": each.amount, "unit": each.unit, "grams": each.grams}
        line = flow.recipe.ingredients[each.line]
        yield node(each.id, "Ingredient", each.food.name, FOOD.iri + each.food.key, text=line, job=each.job, **amounts)
    for tool in flow.equipment:
        yield node(tool.id, "Equipment", tool.name, EQUIPMENT.iri + tool.kind)
    for action in flow.actions:
        least, most = action.minutes or (None, None)
        yield node(
            action.id,
            "Action",
            action.action.replace("_", " "),
            ACTION.iri + action.action,
            text=action.verb,
            step=None if action.step is None else action.step + 1,
            min_minutes=least,
            max_minutes=most,
            celsius=action.celsius,
            until=action.until,
            output=action is flow.actions[-1],
        )


def edges_of(flow: Flow, recipe_iri: str | None) -> Iterator[PropertyEdge]:
    """Yield a flow's edges."""
    for action in flow.actions:
        for source in action.inputs:
            yield PropertyEdge(_id(recipe_iri, source), _id(recipe_iri, action.id), action.action)


def to_networkx(flows: Iterable[tuple[Flow, str | None]]) -> "DiGraph[str]":
    """Return one directed graph of some flows, each given with its recipe's IRI."""
    from networkx import DiGraph

    graph: DiGraph[str] = DiGraph()
    for flow, iri in flows:
        graph.add_nodes_from(nodes_of(flow, iri))
        graph.add_edges_from((edge.source, edge.target, {"action": edge.action}) for edge in edges_of(flow, iri))
    return graph


def _id(recipe_iri: str | None, node_id: str) -> str:
    return f"{recipe_iri}/{node_id}" if recipe_iri else node_id
