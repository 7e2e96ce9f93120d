"""Flows as a property graph: for GraphML, Neo4j and NetworkX."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any
from xml.sax.saxutils import escape, quoteattr

from kg.core import Flow
from kg.linked.answer import write_csv, xml_file
from kg.linked.export.selection import Selection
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


def to_networkx(flows: Iterable[tuple[Flow, str | None]]) -> "DiGraph[str]":
    """Return one directed graph of some flows, each with its recipe's IRI if it is stored."""
    from networkx import DiGraph

    graph: DiGraph[str] = DiGraph()
    for flow, iri in flows:
        graph.add_nodes_from(_nodes(flow, iri))
        graph.add_edges_from((source, target, {"action": action}) for source, target, action in _edges(flow, iri))
    return graph


def write_graphml(selection: Selection, output: IO[bytes]) -> None:
    """Write one directed graph. It is streamed, where NetworkX's writer needs the whole graph in memory."""
    write = xml_file(output).write
    write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, kind in (NODE_PROPERTIES | {"action": "string"}).items():
        owner = "edge" if name == "action" else "node"
        write(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'.encode())
    write(b'<graph edgedefault="directed">\n')
    for stored in selection.flows():
        for node, properties in _nodes(stored.flow, stored.iri.value):
            write(f"<node id={quoteattr(node)}>{_data(**properties)}</node>\n".encode())
        for source, target, action in _edges(stored.flow, stored.iri.value):
            ends = f"source={quoteattr(source)} target={quoteattr(target)}"
            write(f"<edge {ends}>{_data(action=action)}</edge>\n".encode())
    write(b"</graph>\n</graphml>\n")


def write_neo4j(selection: Selection, output: IO[bytes]) -> None:
    """Write a zip archive of the two CSV files that `neo4j-admin database import` reads."""
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, write in NEO4J_FILES.items():
            with archive.open(name, "w", force_zip64=True) as file:
                write(selection, file)


def _write_nodes(selection: Selection, output: IO[bytes]) -> None:
    header = ["id:ID", *(f"{name}:{kind}" for name, kind in NODE_PROPERTIES.items()), ":LABEL"]
    nodes = (node for stored in selection.flows() for node in _nodes(stored.flow, stored.iri.value))
    rows = ([node, *map(properties.get, NODE_PROPERTIES), properties["kind"]] for node, properties in nodes)
    # Neo4j refuses a field with a line break unless it is told to expect one.
    flat = ([" ".join(cell.splitlines()) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(output, header, flat, lineterminator="\n")


def _write_relationships(selection: Selection, output: IO[bytes]) -> None:
    rows = ([*edge, "FLOWS_INTO"] for stored in selection.flows() for edge in _edges(stored.flow, stored.iri.value))
    write_csv(output, [":START_ID", ":END_ID", "action:string", ":TYPE"], rows, lineterminator="\n")


NEO4J_FILES = {"nodes.csv": _write_nodes, "relationships.csv": _write_relationships}


def _data(**properties: object) -> str:
    texts = {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in properties.items()}
    return "".join(f'<data key="{name}">{escape(text)}</data>' for name, text in texts.items())


def _nodes(flow: Flow, recipe_iri: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield a flow's nodes, with the properties that have a value. Without an IRI, their ids are `i0` and so on."""

    def node(node_id: str, kind: str, label: str, iri: str, **more: Any) -> tuple[str, dict[str, Any]]:
        found = {"kind": kind, "label": label, "iri": iri, "recipe": recipe_iri, "title": flow.recipe.title, **more}
        kept = {name: value for name, value in found.items() if value is not None and value != ""}
        typed = {name: float(value) if NODE_PROPERTIES[name] == "double" else value for name, value in kept.items()}
        return _id(recipe_iri, node_id), typed

    for each in flow.ingredients:
        amounts = {"amount": each.amount, "unit": each.unit, "grams": each.grams}
        line = flow.recipe.ingredients[each.line]
        yield node(each.id, "Ingredient", each.food.name, FOOD.iri + each.food.key, text=line, job=each.job, **amounts)
    for tool in flow.equipment:
        yield node(tool.id, "Equipment", tool.name, EQUIPMENT.iri + tool.kind)
    for action in flow.actions:
        least, most = action.minutes or (None, None)
        figures = {"min_minutes": least, "max_minutes": most, "celsius": action.celsius, "until": action.until}
        place = {"step": None if action.step is None else action.step + 1, "output": action is flow.actions[-1]}
        label, iri = action.action.replace("_", " "), ACTION.iri + action.action
        yield node(action.id, "Action", label, iri, text=action.verb, **figures, **place)


def _edges(flow: Flow, iri: str | None) -> Iterator[tuple[str, str, str]]:
    return ((_id(iri, source), _id(iri, each.id), each.action) for each in flow.actions for source in each.inputs)


def _id(recipe_iri: str | None, node_id: str) -> str:
    return f"{recipe_iri}/{node_id}" if recipe_iri else node_id
