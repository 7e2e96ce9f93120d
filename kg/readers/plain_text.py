"""Plain text, as people type a recipe or paste it from a page or a mail."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kg.core.recipe import Recipe
from kg.readers import clues, fields, outline
from kg.readers.document import Document, Found
from kg.readers.outline import UNRANKED, Block

_RULE = re.compile(r"[-=_*~# ]{3,}")
_TITLE_LABEL = re.compile(r"^(?:title|recipe|name) ?: ", re.I)
_COUNTED = re.compile(r"\d{1,3} [-–] [^.!]{1,40}")
"""An amount and not the number of a step: "2 - eggs"."""
_TITLE_LENGTH = 100
_FULL_LINE = 55
"""A line this long may have been broken to fit the page."""


def read(document: Document) -> Iterator[Found]:
    """The recipes in a text."""
    yield from outline.read(_with_titles(list(blocks(document.text()))), Recipe(ingredients=()), document)


def blocks(text: str, *, wrapped: bool = False) -> Iterator[Block]:
    """One block a line, or for several where a sentence runs on. In `wrapped` text, all of a paragraph's prose does."""
    open_block: Block | None = None
    parts: list[str] = []
    for number, raw in enumerate([*text.splitlines(), ""], 1):
        found = list(_line_blocks(fields.squeeze(raw), number))
        if open_block and len(found) == 1 and _runs_on(open_block, parts[-1], found[0], raw, wrapped):
            parts.append(found[0].text)
            continue
        if open_block:
            yield replace(open_block, text=" ".join(parts).strip())
        yield from found[:-1]
        open_block = found[-1] if found else None
        parts = [block.text for block in found[-1:]]


def _line_blocks(line: str, number: int) -> Iterator[Block]:
    label, colon, rest = line.partition(":")
    if not line:
        return
    if _RULE.fullmatch(line):
        yield Block("rule", line=number)
    elif (item := fields.without_bullet(line)) != line and not line.endswith(line[0]):
        yield Block("bullet", item, 1, number)
    elif (step := fields.without_number(line)) != line and not line.isdigit() and not _COUNTED.fullmatch(line):
        yield Block("numbered", line if len(fields.split_numbered(line)) > 1 else step, 1, number)
    elif clues.part_named(line):
        yield Block("heading", line, UNRANKED, number)
    elif colon and (part := clues.part_named(label)) and part != "other" and not clues.is_fact(line):
        yield Block("heading", label, UNRANKED, number)
        items = fields.split_run(rest) if part == "ingredients" else [rest.strip()]
        yield from (Block("paragraph", item, line=number) for item in items)
    else:
        yield Block("paragraph", line, line=number)


def _runs_on(block: Block, last: str, following: Block, raw: str, wrapped: bool) -> bool:
    if following.kind != "paragraph" or block.kind in ("heading", "rule"):
        return False
    if not last:
        return True
    if block.kind != "paragraph" and raw[0].isspace():
        return True
    if last.endswith(":") or clues.is_fact(following.text):
        return False
    if last.endswith((".", "!", "?")):
        return wrapped and len(last) >= _FULL_LINE and not clues.is_measured(block.text)
    is_prose = block.kind == "numbered" or not (block.kind == "bullet" or clues.is_measured(block.text))
    if is_prose and not (following.text[0].isupper() and clues.is_order(following.text)):
        return len(last) >= _FULL_LINE and (
            following.text[0].islower() or not clues.is_measured(following.text) or last[-1].isalpha()
        )
    return len(last) >= _FULL_LINE and last.endswith((",", " and", " or", " into", " of", " the", " a", " to", " in"))


def _with_titles(found: list[Block]) -> list[Block]:
    """The first line is a title, and so is a short line between the steps of one recipe and the next one's list."""
    titles = {next((index for index, block in enumerate(found) if block.kind != "rule"), 0)}
    candidate, part = None, None
    for index, block in enumerate(found):
        if block.kind == "heading":
            following = clues.part_named(block.text)
            if following == "ingredients" and part in ("steps", "other") and candidate is not None:
                titles.add(candidate)
            candidate, part = None, following
        elif block.kind == "numbered":
            candidate = None
        elif _may_be_title(block) and not block.text.endswith(":"):
            candidate = index
    return [
        replace(block, kind="heading", level=1, text=_TITLE_LABEL.sub("", block.text).strip("#*=_: "))
        if index in titles and _may_be_title(block) and not _starts_list(found, index)
        else block
        for index, block in enumerate(found)
    ]


def _may_be_title(block: Block) -> bool:
    text = block.text
    return (
        block.kind == "paragraph" and len(text) < _TITLE_LENGTH and not text.endswith(".") and not clues.is_fact(text)
    )


def _starts_list(found: list[Block], index: int) -> bool:
    """ "2 eggs" right above another line starts a list; "3 Bean Salad" above a gap or a heading is a title."""
    block, following = found[index], found[index + 1 : index + 2]
    adjoins = all(other.kind == "paragraph" and other.line == (block.line or 0) + 1 for other in following)
    return clues.is_measured(block.text) and adjoins and not block.text.istitle()
