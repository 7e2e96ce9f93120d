"""Emacs org-mode files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import orgparse

from kg.core.recipe import Recipe, SubRecipe
from kg.readers import details, facts, limits, outline, plain_text, table_rows
from kg.readers.blocks import UNRANKED, Block
from kg.readers.document import Document, Found
from kg.readers.recipe_links import recipe_links

_KEYWORD = re.compile(r"^#\+(\w+):(.*)$", re.M)
_MARKUP = re.compile(
    r"(?im)^[ \t]*(?:#\+(?:begin|end)_\w+.*|:(?:properties|logbook|end):[ \t]*"
    r"|(?:clock|closed|scheduled|deadline): [\[<].*)$"
)
_PROPERTY = re.compile(r"\s*:([\w-]+):(?: (.*))?")
_LINK = re.compile(r"\[\[([^\[\]\n]{1,500})\](?:\[([^\[\]\n]{1,200})\])?\]")
_EMPHASIS = re.compile(r"(?<![^\s(])([*/_=~])(?=[^\s*])([^*/_=~\n]{1,200})(?<=\S)\1(?![^\s.,:;)])")
_STRUCK_AMOUNT = re.compile(r"(?<!\S)\+\d[^+\n]{0,12}(?<=\S)\+ ")
_COOKIE = re.compile(r" ?\[\d*(?:/\d*|%)\]")


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes in a file."""
    text = document.text()
    limits.check_text(text)
    keywords = [(key.lower(), value.strip(" :")) for key, value in _KEYWORD.findall(text)]
    stated = details.described(Recipe(ingredients=()), keywords, "keyword")
    lines = _MARKUP.sub("", _KEYWORD.sub("", text)).split("\n")
    # orgparse leaves a drawer's other lines out of a node's body, so it gives only the headings.
    nodes = {node.linenumber: node for node in orgparse.loads("\n".join(lines))[1:]}
    blocks: list[Block] = []
    for kind, group in groupby(enumerate(lines, 1), key=lambda line: _kind(line[1], line[0] in nodes)):
        numbered = list(group)
        if kind == "heading":
            for number, _ in numbered:
                node = nodes[number]
                title = _COOKIE.sub("", _plain(node.get_heading(format="raw")))
                blocks.append(Block("heading", title, min(node.level, UNRANKED - 1), number, gap=True))
                blocks += [Block("paragraph", f"Tags: {', '.join(sorted(node.shallow_tags))}", line=number)] * bool(
                    node.shallow_tags
                )
        else:
            links = {number: _links(line, document) for number, line in numbered}
            blocks += (replace(block, links=links.get(block.line or 0, ())) for block in _blocks(kind, numbered))
    yield from outline.read(blocks, document, stated)


def _kind(line: str, is_heading: bool) -> str:
    if is_heading:
        return "heading"
    return "table" if line.lstrip().startswith("|") else "property" if _PROPERTY.fullmatch(line) else "text"


def _blocks(kind: str, lines: list[tuple[int, str]]) -> Iterator[Block]:
    if kind == "table":
        rows = ((number, _plain(line).strip().strip("|").split("|")) for number, line in lines if "|-" not in line[:20])
        yield from table_rows.blocks(rows)
    elif kind == "text":
        yield from plain_text.blocks("\n".join(_plain(line) for _, line in lines), wrapped=True, first_line=lines[0][0])
    else:
        for number, line in lines:
            key, _, value = line.strip(" \t:").partition(":")
            text = f"{key}: {value.strip()}"
            if value.strip() and key.lower() not in ("id", "custom_id"):
                yield Block("paragraph" if facts.stated_in(text) else "hidden", text, line=number)


def _plain(text: str) -> str:
    text = _STRUCK_AMOUNT.sub("", text)
    return _EMPHASIS.sub(r"\2", _LINK.sub(lambda link: link[2] or link[1].lstrip("*"), text)).replace(" :: ", ": ")


def _links(line: str, document: Document) -> tuple[SubRecipe, ...]:
    """Return the links to files, and to other headings by their title or id."""
    found: list[SubRecipe] = []
    for target, name in _LINK.findall(line):
        if target.startswith(("file:", "./", "../", "http")):
            path = target.removeprefix("file:").partition("::")[0]
            found += recipe_links([SubRecipe(target=path, name=name)], document)
        else:
            title = name if target.startswith(("id:", "#")) and name else target.lstrip("*")
            found.append(SubRecipe(target=title, name=name or title))
    return tuple(found)
