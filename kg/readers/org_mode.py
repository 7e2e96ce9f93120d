"""Emacs org-mode files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from kg.core import Recipe, SubRecipe
from kg.readers import details, facts, limits, outline, plain_text, table_rows
from kg.readers.blocks import UNRANKED, Block
from kg.readers.document import Document, Found
from kg.readers.recipe_links import recipe_links

_KEYWORD = re.compile(r"^#\+(\w+):(.*)$", re.M)
_MARKUP = re.compile(
    r"(?im)^[ \t]*(?:#\+(?:begin|end)_\w+.*|:(?:properties|logbook|end):[ \t]*"
    r"|(?:clock|closed|scheduled|deadline): [\[<].*)$"
)
_HEADING = re.compile(r"(\*+) +(?:(?:TODO|DONE) )?(?:\[#\w\] )?")
_TAGS = re.compile(r"\s:([\w@:]{1,200}):$")
_PROPERTY = re.compile(r"\s*:([\w-]+):(?: (.*))?")
_LINK = re.compile(r"\[\[([^\[\]\n]{1,500})\](?:\[([^\[\]\n]{1,200})\])?\]")
_EMPHASIS = re.compile(r"(?<![^\s(])([*/_=~])(?=[^\s*])([^*/_=~\n]{1,200})(?<=\S)\1(?![^\s.,:;)])")
_STRUCK_AMOUNT = re.compile(r"(?<!\S)\+\d[^+\n]{0,12}(?<=\S)\+ ")
_COOKIE = re.compile(r" ?\[\d*(?:/\d*|%)\]")


def read(document: Document) -> Iterator[Found]:
    text = document.text()
    limits.check_text(text)
    pairs = ((key.lower(), value.strip(" :")) for key, value in _KEYWORD.findall(text))
    keywords = [(key, value.split(":") if key == "filetags" else value) for key, value in pairs]
    stated = details.described(Recipe(ingredients=()), keywords, "keyword")
    lines = _MARKUP.sub("", _KEYWORD.sub("", text)).split("\n")
    blocks: list[Block] = []
    for kind, group in groupby(enumerate(lines, 1), key=lambda line: _kind(line[1])):
        numbered = list(group)
        links = {number: _links(line, document) for number, line in numbered}
        blocks += (replace(block, links=links.get(block.line or 0, ())) for block in _blocks(kind, numbered))
    yield from outline.read(blocks, document, stated)


def _kind(line: str) -> str:
    is_special = _HEADING.match(line) or line.lstrip().startswith("# ") or _PROPERTY.fullmatch(line)
    return "line" if is_special else "table" if line.lstrip().startswith("|") else "text"


def _blocks(kind: str, lines: list[tuple[int, str]]) -> Iterator[Block]:
    if kind == "table":
        rows = ((number, _plain(line).strip().strip("|").split("|")) for number, line in lines if "|-" not in line[:20])
        yield from table_rows.blocks(rows)
    elif kind == "text":
        yield from plain_text.blocks("\n".join(_plain(line) for _, line in lines), wrapped=True, first_line=lines[0][0])
    for number, line in lines if kind == "line" else ():
        key, _, value = map(str.strip, line.strip(" \t:").partition(":"))
        if heading := _HEADING.match(line):
            title, *tags = _TAGS.split(_COOKIE.sub("", _plain(line[heading.end() :].strip())))
            yield Block("heading", title.strip(), min(len(heading[1]), UNRANKED - 1), number, gap=True)
            key, value = "Tags", ", ".join(sorted("".join(tags).split(":")))
        if key.startswith("# "):
            yield Block("hidden", line.strip("# \t"), line=number)
        elif value and key.lower() not in ("id", "custom_id"):
            yield Block("paragraph" if facts.stated_in(f"{key}: {value}") else "hidden", f"{key}: {value}", line=number)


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
