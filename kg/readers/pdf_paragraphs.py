"""Join the lines of a PDF's columns into headings, items and paragraphs, by their places and their type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from kg.readers import clues, fields, plain_text
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import Look
from kg.readers.pdf_words import Word

LARGER = 1.12
"""Type that is this many times the size of the body's is a heading's."""

_OPEN_END = re.compile(r"(?:[,(/&+-]|\b(?:and|or|of|into|in|to|with|for|plus|the|a|about|at|from|as|\w+ly))$", re.I)
_ENDS = (".", "!", "?", ":")
_ODD_BULLET = re.compile(r"^[\ufffdo§] (?=\w)")


class Line(NamedTuple):
    """A line with what its column says about it."""

    run: Word
    page: int
    is_full: bool
    """Whether the next word would not have fitted on it."""
    above: float | None
    """The distance from the line above, as a multiple of the column's closest; None at the column's top."""


def lines_of(column: Sequence[Word], page: int, margin: float) -> Iterator[Line]:
    """Yield the lines of a column that may reach to `margin`."""
    steps = [(below.baseline - run.baseline) / max(run.size, below.size) for run, below in pairwise(column)]
    closest = min(max(min(steps, default=1.2), 1.1), 1.6)
    words = [*(len(below.text.partition(" ")[0]) + 2 for below in column[1:]), 8]
    fulls = [
        run.right + word * 1.15 * (run.right - run.left) / len(run.text) > margin
        for run, word in zip(column, words, strict=True)
    ]
    # The longest line sets the margin, so one that ends a sentence counts as full only if others are broken there.
    is_wrapped = any(
        is_full and run.text.count(" ") > 1 and not run.text.endswith(_ENDS)
        for run, is_full in zip(column, fulls, strict=True)
    )
    for run, is_full, step in zip(column, fulls, [None, *steps], strict=True):
        yield Line(
            run._replace(text=_ODD_BULLET.sub("• ", run.text)), page, is_full and is_wrapped, step and step / closest
        )


def blocks(lines: Sequence[Line], body: float) -> Iterator[Block]:
    """Yield the blocks of a document's lines. `body` is the size of most of its text."""
    paragraphs: list[list[Line]] = []
    for line in lines:
        if paragraphs and _runs_on(paragraphs[-1], line, body):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    sizes = sorted({round(line.run.size) for line in lines if line.run.size > LARGER * body}, reverse=True)
    for paragraph in paragraphs:
        first, text = paragraph[0], _text(paragraph)
        found = list(plain_text.line_blocks(text, first.page, gap=first.above is not None and first.above > 1.45))
        is_larger = first.run.size > LARGER * body
        stands_out = is_larger or all(line.run.is_bold for line in paragraph)
        if stands_out and len(found) == 1 and _may_head(found[0], is_larger):
            level = min(sizes.index(round(first.run.size)) + 1, UNRANKED) if is_larger else UNRANKED
            found = [replace(found[0], kind="heading", level=level, gap=True)]
        yield from found


def _may_head(block: Block, is_larger: bool) -> bool:
    look = clues.look(block.text)
    is_line = look is Look.AMOUNT and (not is_larger or clues.has_unit(block.text))
    is_told = look in (Look.FACT, Look.NOTE, Look.CLUTTER) or block.text.endswith(".") or len(block.text) > 120
    return block.kind == "heading" or (block.kind == "paragraph" and not is_line and not is_told)


def _text(paragraph: Sequence[Line]) -> str:
    """A hyphen at the end of a line stays in "all-purpose" and "9-inch", and goes from "pea-nuts" and "gent-ly"."""
    text = paragraph[0].run.text
    for line in paragraph[1:]:
        if broken := re.search(r"(\w+)-$", text[-40:]):
            start, end = broken[1], re.split(r"\W", line.run.text)[0]
            is_word = clues.is_known(start + end) or (
                start.isalpha() and not (clues.is_known(start) and clues.is_known(end))
            )
            text = text[: -1 if is_word and end.islower() else None] + line.run.text
        else:
            text += f" {line.run.text}"
    return text


def _unmarked(text: str) -> str:
    return fields.without_number(fields.without_bullet(text))


def _runs_on(paragraph: Sequence[Line], line: Line, body: float) -> bool:
    """Return True if a line goes on with the paragraph above it."""
    first, last, run = paragraph[0].run, paragraph[-1], line.run
    is_ended = last.run.text.endswith(_ENDS)
    if abs(run.size - last.run.size) > 0.1 * body or (line.above or 0) > 1.2 or clues.section_named(first.text):
        return False
    is_open = (
        bool(_OPEN_END.search(last.run.text))
        or sum(one.run.text.count("(") - one.run.text.count(")") for one in paragraph) > 0
    )
    if _unmarked(run.text) != run.text and not (is_open and last.is_full and run.text[0].isdigit()):
        return False
    if not run.text[0].islower() and clues.section_named(run.text.partition(":")[0]):
        return False
    if run.size > LARGER * body:
        return (
            line.above is not None
            and run.is_bold == last.run.is_bold
            and not is_ended
            and clues.look(run.text) is not Look.FACT
        )
    opening, look = clues.look(_unmarked(first.text) or "x"), clues.look(run.text)
    is_marked = _unmarked(first.text) != first.text
    if (
        is_marked
        and line.above
        and run.left > first.left + 0.3 * run.size
        and (last.is_full or look is not Look.AMOUNT)
    ):
        return True  # It hangs below an item's text.
    if run.is_bold != last.run.is_bold and not run.text[0].islower():
        return False
    if (
        opening in (Look.AMOUNT, Look.NAME, Look.SHORT)
        and not re.match(r"\d+[.)] ", first.text)
        and not _is_prose(paragraph, run)
    ):
        return _ends_ingredient(last._replace(is_full=last.is_full and bool(line.above)), run, is_open, is_marked)
    if is_ended:
        return last.is_full and line.above is not None and look not in (Look.AMOUNT, Look.FACT, Look.NOTE)
    carries_on = is_open or run.text[0].islower() or (not run.text[0].isalpha() and look is not Look.AMOUNT)
    return (
        last.is_full and (carries_on or (opening is not Look.FACT and look not in (Look.FACT, Look.AMOUNT, Look.ORDER)))
    ) or (carries_on and opening is Look.ORDER)


def _is_prose(paragraph: Sequence[Line], run: Word) -> bool:
    """Return True if what starts like a few words in a narrow column turns out to be a sentence."""
    text = _unmarked(" ".join([*(line.run.text for line in paragraph[:4]), run.text]))
    return (
        not clues.is_measured(text)
        and paragraph[-1].is_full
        and run.text[0].islower()
        and clues.look(text) in (Look.ORDER, Look.PROSE)
    )


def _ends_ingredient(last: Line, run: Word, is_open: bool, is_marked: bool) -> bool:
    """Return True for "flour" below "2 cups all-purpose", and False for "salt" below "2 eggs"."""
    if is_open or run.text.startswith("(") or clues.is_remark(run.text):
        return is_open or not clues.is_measured(run.text)
    if clues.is_measured(run.text) or not last.is_full or run.text.endswith(":"):
        return False
    seam = f"{last.run.text.rpartition(' ')[2]} {run.text.partition(' ')[0].strip(',')}"
    is_one_name = any(" " in name for name in clues.food_names_in(seam))
    lacks_food = clues.is_measured(_unmarked(last.run.text)) and not clues.names_food(last.run.text)
    return is_one_name or lacks_food or is_marked or (run.text[0].islower() and not clues.names_food(run.text))
