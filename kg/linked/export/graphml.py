"""Flows as GraphML. It is streamed, where NetworkX's writer needs the whole graph in memory."""

from typing import IO
from xml.sax.saxutils import escape, quoteattr

from kg.linked.answer import NOT_IN_XML
from kg.linked.export.property_graph import NODE_PROPERTIES, edges_of, nodes_of
from kg.linked.export.selection import Selection


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write one directed graph that holds all the flows."""
    keys = [(name, "node", kind) for name, kind in NODE_PROPERTIES.items()] + [("action", "edge", "string")]
    output.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, owner, kind in keys:
        output.write(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'.encode())
    output.write(b'<graph edgedefault="directed">\n')
    for stored in selection.workspace.flows(selection.recipe_ids):
        for node in nodes_of(stored.flow, stored.iri.value):
            data = "".join(_data(name, value) for name, value in node.properties.items())
            output.write(f"<node id={quoteattr(node.id)}>{data}</node>\n".encode())
        for source, target, action in edges_of(stored.flow, stored.iri.value):
            ends = f"source={quoteattr(source)} target={quoteattr(target)}"
            output.write(f"<edge {ends}>{_data('action', action)}</edge>\n".encode())
    output.write(b"</graph>\n</graphml>\n")


def _data(name: str, value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else NOT_IN_XML.sub("\ufffd", str(value))
    return f'<data key="{name}">{escape(text)}</data>'
