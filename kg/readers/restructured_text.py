"""reStructuredText."""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.core import publish_doctree

from kg.readers import fields, limits, outline, plain_text, table_rows
from kg.readers.blocks import UNRANKED, Block, BlockKind
from kg.readers.confinement import confined
from kg.readers.document import Document, Found

_ROLE = re.compile(r"(?:\\ )?:[a-z:]{2,20}:(?=`)")
"""Docutils would show those of Sphinx, and join a raised 1/2 to the number before it."""
_SETTINGS = {"file_insertion_enabled": False, "raw_enabled": False, "_disable_config": True}
_SETTINGS |= {"doctitle_xform": False, "docinfo_xform": False, "warning_stream": False, "syntax_highlight": "none"}  # type: ignore[dict-item]


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes in a file. Comments, and directives that only Sphinx knows, are unread text."""
    text = _ROLE.sub(lambda role: " " * ("sup" in role[0]), document.text())
    limits.check_text(text)
    return outline.read(_blocks(confined("document", _parse, text.encode()), 0, 0), document)


def _parse(content: bytes) -> nodes.document:
    return publish_doctree(content.decode(), settings_overrides={**_SETTINGS, "halt_level": 5})


def _blocks(node: nodes.Element, rank: int, depth: int) -> Iterator[Block]:
    """`rank` counts the sections around a node, and `depth` the lists."""
    text = fields.squeeze(node.astext()) if isinstance(node, nodes.TextElement | nodes.Admonition) else ""
    inner = [child for child in node.children if isinstance(child, nodes.Element)]
    if isinstance(node, nodes.title | nodes.rubric):
        yield Block("heading", text, min(rank, UNRANKED) if node.tagname == "title" else UNRANKED, node.line, gap=True)
    elif isinstance(node, nodes.Admonition):
        yield Block("quote", text, line=node.line, gap=True)
    elif isinstance(node, nodes.system_message | nodes.comment):
        left_out = [node] if text else inner[1:] * (not str(node.astext()).count("underline too short"))
        yield from (Block("hidden", fields.squeeze(one.astext()), line=node.get("line", node.line)) for one in left_out)
    elif isinstance(node, nodes.table):
        yield from (Block("heading", title.astext(), UNRANKED) for title in node.findall(nodes.title))
        yield from table_rows.blocks((None, [cell.astext() for cell in row]) for row in node.findall(nodes.row))
    elif isinstance(node, nodes.field):
        yield from plain_text.blocks(": ".join(part.astext() for part in inner), first_line=node.line or 1)
    elif isinstance(node, nodes.list_item) and inner and isinstance(inner[0], nodes.paragraph):
        kind: BlockKind = "numbered" if isinstance(node.parent, nodes.enumerated_list) else "bullet"
        yield Block(kind, fields.squeeze(inner[0].astext()), depth + 1, inner[0].line)
        yield from (block for child in inner[1:] for block in _blocks(child, rank, depth + 1))
    elif isinstance(node, nodes.TextElement):
        written = node.astext().replace("\n#. ", "\n1. ").removeprefix("#. ")
        yield from plain_text.blocks(written, wrapped=isinstance(node, nodes.paragraph), first_line=node.line or 1)
    elif isinstance(node, nodes.image | nodes.transition):
        yield Block("paragraph", photos=(node["uri"],)) if "uri" in node else Block("rule")
    else:
        yield from (block for child in inner for block in _blocks(child, rank + isinstance(node, nodes.section), depth))
