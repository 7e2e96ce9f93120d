"""Join the lines of a PDF's columns into headings, items and paragraphs, by their places and their type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise
from typing import NamedTuple

from kg.readers import clues, fields, plain_text
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import LISTED, SENTENCES, Look
from kg.readers.pdf_columns import LARGER
from kg.readers.pdf_words import Word

_FOOTNOTE = re.compile(r"[\d*†] [A-Z].*\.")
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
    widths = (1.15 * (run.right - run.left) / len(run.text) for run in column)
    fulls = [run.right + word * width > margin for run, word, width in zip(column, words, widths, strict=True)]
    # The longest line sets the margin, so one that ends a sentence counts as full only if others are broken there.
    is_wrapped = any(run.text.count(" ") > 1 and not run.text.endswith(fields.ENDS) for run in compress(column, fulls))
    for run, is_full, step in zip(column, fulls, [None, *steps], strict=True):
        bulleted = run._replace(text=_ODD_BULLET.sub("• ", run.text))
        yield Line(bulleted, page, is_full and is_wrapped, step and step / closest)


def blocks(lines: Sequence[Line], body: float) -> list[Block]:
    """Return the blocks of a document's lines. `body` is the size of most of its text."""
    paragraphs = fields.grouped(lines, lambda paragraph, line: _runs_on(paragraph, line, body))
    sizes = sorted({round(line.run.size) for line in lines if line.run.size > LARGER * body}, reverse=True)
    found: list[Block] = []
    for above, paragraph in pairwise([[], *paragraphs]):
        first, is_apart = paragraph[0], (paragraph[0].above or 0) > 1.45
        block, *more = plain_text.line_blocks(_text(paragraph), first.page, gap=is_apart)
        is_larger = first.run.size > LARGER * body
        is_in_bold_list = not is_apart and any(line.run.is_bold and clues.is_measured(line.run.text) for line in above)
        is_bold = all(line.run.is_bold for line in paragraph) and not is_in_bold_list
        if (is_larger or is_bold) and not more and _may_head(block, is_larger):
            level = min(sizes.index(round(first.run.size)) + 1, UNRANKED) if is_larger else UNRANKED
            block = replace(block, kind="heading", level=level, gap=True)
        elif first.run.size < body / LARGER and _FOOTNOTE.fullmatch(block.text):
            block = replace(block, kind="quote")
        found += (block, *more)
    return _by_number(found)


def _by_number(found: list[Block]) -> list[Block]:
    """Return the blocks with steps that stand in a grid, as on a meal kit's card, in the order of their numbers."""
    starts = [index for index, block in enumerate(found) if block.number]
    if len(starts) < 3 or sorted(found[index].number or 0 for index in starts) != list(range(1, len(starts) + 1)):
        return found
    end = next((n for n in range(starts[-1] + 1, len(found)) if found[n].kind == "heading"), len(found))
    steps = sorted((found[start:stop] for start, stop in pairwise([*starts, end])), key=lambda one: one[0].number or 0)
    return [*found[: starts[0]], *chain(*steps), *found[end:]]


def _may_head(block: Block, is_larger: bool) -> bool:
    look = clues.look(block.text)
    is_line = look is Look.AMOUNT and (not is_larger or clues.has_unit(block.text))
    is_told = look in (Look.FACT, Look.NOTE, Look.CLUTTER) or block.text.endswith(".") or len(block.text) > 120
    is_label = block.kind == "paragraph" or (block.kind == "numbered" and block.text.count(" ") < 4)
    return block.kind == "heading" or (is_label and not is_line and not is_told)


def _text(paragraph: Sequence[Line]) -> str:
    """A hyphen at the end of a line stays in "all-purpose" and "9-inch", and goes from "pea-nuts" and "gent-ly"."""
    text = paragraph[0].run.text
    for line in paragraph[1:]:
        if broken := re.search(r"(\w+)-$", text[-40:]):
            start, end = broken[1], re.split(r"\W", line.run.text)[0]
            is_word = clues.is_known(start + end) or (start.isalpha() and not all(map(clues.is_known, (start, end))))
            text = text[: -1 if is_word and end.islower() else None] + line.run.text
        else:
            text += f" {line.run.text}"
    return text


def _unmarked(text: str) -> str:
    return fields.without_number(fields.without_bullet(text))


def _runs_on(paragraph: Sequence[Line], line: Line, body: float) -> bool:
    """Return True if a line goes on with the paragraph above it."""
    first, last, run = paragraph[0].run, paragraph[-1], line.run
    text = " ".join(one.run.text for one in paragraph[-4:])
    is_open = fields.ends_open(text) or text.endswith("-") or text.count("(") > text.count(")")
    is_item = _unmarked(run.text) != run.text and not (is_open and last.is_full and run.text[0].isdigit())
    is_lower, is_marked = run.text[0].islower(), _unmarked(first.text) != first.text
    is_heading = clues.section_named(first.text) or (not is_lower and clues.section_named(run.text.partition(":")[0]))
    if is_item or is_heading or abs(run.size - last.run.size) > 0.1 * body or (line.above or 0) > 1.2:
        return False
    look = clues.look(run.text)
    hangs_below_item = is_marked and line.above and run.left > first.left + 0.3 * run.size
    if hangs_below_item and (last.is_full or look is not Look.AMOUNT):
        return True
    if run.is_bold != last.run.is_bold and not is_lower:
        return False
    if run.size > LARGER * body:
        return bool(line.above) and not text.endswith(fields.ENDS) and look is not Look.FACT
    opening = clues.look(_unmarked(first.text) or "x")
    # What starts like a few words in a narrow column may turn out to be a sentence.
    may_go_on = last.is_full and is_lower and not clues.is_measured(text)
    is_prose = may_go_on and clues.look(f"{text} {run.text}") in SENTENCES
    if opening in LISTED and not re.match(r"\d+[.)] ", first.text) and not is_prose:
        return _ends_ingredient(last.run.text, run.text, is_open, is_marked, is_full=last.is_full and bool(line.above))
    if text.endswith(fields.ENDS):
        return last.is_full and bool(line.above) and look not in (Look.AMOUNT, Look.FACT, Look.NOTE)
    if is_open or is_lower or (not run.text[0].isalpha() and look is not Look.AMOUNT):
        return last.is_full or opening in (Look.ORDER, Look.NOTE)
    return last.is_full and opening is not Look.FACT and look not in (Look.FACT, Look.AMOUNT, Look.ORDER)


def _ends_ingredient(last: str, text: str, is_open: bool, is_marked: bool, *, is_full: bool) -> bool:
    """Return True for "flour" below "2 cups all-purpose", and False for "salt" below "2 eggs"."""
    if is_open or text.startswith("(") or clues.is_remark(text):
        return is_open or not clues.is_measured(text)
    if clues.is_measured(text) or not is_full or text.endswith(":"):
        return False
    seam = f"{last.rpartition(' ')[2]} {text.partition(' ')[0].strip(',')}"
    is_one_name = any(" " in name for name in clues.food_names_in(seam))
    lacks_food = clues.is_measured(_unmarked(last)) and not clues.names_food(last)
    return is_one_name or lacks_food or is_marked or (text[0].islower() and not clues.names_food(text))
