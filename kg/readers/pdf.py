"""PDF files that hold their text as text: the lines of their columns, joined into headings, items and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise, product
from typing import NamedTuple

from kg.core import InputError, Recipe, Unread
from kg.readers import clues, fields, keys, limits, outline, page_card, pdf_words, plain_text, unread
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import LISTED, SENTENCES, Look
from kg.readers.confinement import confined
from kg.readers.document import Document, Found
from kg.readers.pdf_columns import LARGER, Column, Row, columns_of, is_list, rows_of
from kg.readers.pdf_words import LOST, Page, Word

_FEWEST_LETTERS = 20
"""On a page with a picture. A scanner may stamp a page's number or a date on it."""
_SCAN = "a scan or a picture, with no text to read; run it through OCR first"
_MARGIN = 0.12
"""The share of a page's height, at its top and its foot, where headers and footers stand."""
_DATE = re.compile(r"\d{1,4}(?:[/.-]\d{1,4}){2}\b.{0,12}")
_STAMP = re.compile(rf"(?:https?|file)://\S.*|{_DATE.pattern}|page \d+(?: of \d+)?", re.I)
"""What a printer adds to a page."""
_PAGE_NUMBER = re.compile(r"(?:[- ]*|.*\bPage )\d{1,3}(?: ?(?:/|of) ?\d{1,3})?[- ]*")
_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ti", "tt", "ft", "tf", "th")
_DAMAGED = re.compile(rf"(?:[^\W\d_]|[{LOST}\ue000-\uf8ff]){{2,40}}")
_GLYPH = re.compile(rf"[{LOST}\ue000-\uf8ff]")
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


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes in a file, and a report for its pages that are only pictures."""
    pages = confined("PDF", pdf_words.pages, document.content(limits.DOWNLOAD_SIZE))
    sizes = [len(unread.letters(*(word.text for word in page.words))) for page in pages]
    scans = [str(n + 1) for n, page in enumerate(pages) if sizes[n] < _FEWEST_LETTERS and page.has_picture]
    if sum(sizes) < _FEWEST_LETTERS or len(scans) == len(pages):
        raise InputError(f"the PDF is {_SCAN}")
    if scans:
        yield document.skip(f"page {', '.join(scans)} of the PDF is {_SCAN}")
    rows = [rows_of(word._replace(text=_mended(word.text)) for word in page.words) for page in pages]
    limits.require(sum(len(row) for page in rows for row in page), limits.TEXT_LINES, "lines")
    body = Counter(round(word.size, 1) for page in pages for word in page.words).most_common(1)[0][0]
    margins = _take_margins(rows, pages, body)
    lines, adverts = _in_order(map(columns_of, rows), body)
    blocks = blocks_of(lines, body)
    text = "\n".join(block.text for block in blocks)
    said = [Unread(f"page {n}", one) for n, page in enumerate(pages, 1) for one in page.asides if unread.words(one)]
    asides = adverts + unread.missed(said, (line.run.text for line in lines), text)
    if any(map(_DATE.fullmatch, margins)):
        # A browser printed it, perhaps with the site's menus and comments.
        card = list(page_card.recipe_blocks(blocks)) or blocks
        outside = {(block.line, block.text) for block in blocks} - {(block.line, block.text) for block in card}
        margins += (text for _, text in sorted(outside))
        blocks = card
    foods = clues.foods_in("\n".join(block.text for block in blocks)) if margins else set()
    around = (line for line in dict.fromkeys(margins) if not _STAMP.fullmatch(line) and clues.foods_in(line) - foods)
    asides += (Unread("around the recipe", line) for line in around)
    for found in outline.read(blocks, document, Recipe(ingredients=(), unread=tuple(asides)), "page"):
        yield unread.with_more(found, (), _doubts(found) if isinstance(found, Recipe) else ())


def _mended(text: str) -> str:
    """Return a word with the ligature that makes it a known word in place of each lost glyph: "flour" for "�our"."""

    def mend(word: re.Match[str]) -> str:
        pattern, lost = _GLYPH.subn("{}", word[0])
        guesses = [pattern.format(*letters) for letters in product(_LIGATURES, repeat=lost)] if 0 < lost <= 2 else []
        is_icon = lost == 1 and "\ue000" < word[0][0] < LOST and (word[0][1].isupper() or len(word[0]) > 5)
        known = chain(filter(clues.names_food, guesses), filter(clues.is_known, guesses))
        return next(known, f"• {word[0][1:]}" if is_icon else _GLYPH.sub(LOST, word[0]))

    return text if text.isascii() else _DAMAGED.sub(mend, text)


def _doubts(recipe: Recipe) -> Iterator[str]:
    if damaged := re.search(rf"\w*(?:[A-Za-z\d]{LOST}|{LOST}[a-z\d]|^{LOST} )\w*", unread.text_held(recipe), re.M):
        yield f"the PDF has lost letters, as in {damaged[0]!r}; print it again, or paste its text"
    if line := next(filter(keys.LINES["mixed_columns"].search, recipe.ingredients), None):
        yield f"the layout of the PDF is ambiguous, so {line[:60]!r} may be misread; check it, or paste the text"


def _take_margins(rows: list[list[Row]], pages: Sequence[Page], body: float) -> list[str]:
    """Take the headers and footers out of each page's rows, and return their texts."""

    def may_be_margin(row: Row, page: Page) -> bool:
        if _MARGIN < (row[0].baseline - page.top) / (page.bottom - page.top) < 1 - _MARGIN:
            return False
        text = row[0].text
        is_label = clues.section_named(text) or re.match(r"(?i)serves|makes", text) or row[0].size > LARGER * body
        is_content = is_label or clues.look(text) in (Look.AMOUNT, Look.ORDER)
        return not is_content or any(_STAMP.fullmatch(run.text) for run in row)

    def key(row: Row) -> tuple[str, int]:
        return unread.letters(*(run.text for run in row)), round(row[0].baseline / 4)

    outermost = (its_rows[:2] + its_rows[2:][-2:] for its_rows in rows)
    edges = [[row for row in found if may_be_margin(row, page)] for found, page in zip(outermost, pages, strict=True)]
    times = Counter(key(row) for found in edges for row in found)
    taken: list[str] = []
    for its_rows, found in zip(rows, edges, strict=True):
        for row in found:
            is_apart = all(abs(one[0].baseline - row[0].baseline) > 1.6 * body for one in its_rows if one not in found)
            is_stamped = any(_STAMP.fullmatch(run.text) for run in row) or _PAGE_NUMBER.fullmatch(row[-1].text)
            is_running = is_stamped or times[key(row)] > max(1, len(pages) // 3)
            if is_running and (is_apart or row[0].size < body / LARGER):
                its_rows.remove(row)
                taken += (run.text for run in row)
    return taken


def _in_order(pages: Iterable[list[Column]], body: float) -> tuple[list[Line], list[Unread]]:
    """Return the lines of all pages, and apart from them the adverts beside a recipe.

    A list beside the steps comes before them, on whichever side it stands and over however many pages it runs.
    """
    ordered, adverts, open_list = list[list[Line]](), list[Unread](), list[Line]()
    for number, columns in enumerate(pages, 1):
        limits.require(len(ordered) + len(columns), limits.PDF_COLUMNS * (number + 30), "separate pieces of text")
        priced = [one for one in columns if _is_priced(one) and any(_is_beside(one, other) for other in columns)]
        adverts += (Unread(f"page {number}", " ".join(run.text for run in one)) for one in priced)
        columns = _title_first(_lists_first([one for one in columns if one not in priced], body), body)
        found = [list(lines_of(one, number, _margin(one, columns))) for one in columns]
        is_open = len(found) > 1 and _is_list_beside_steps(*columns[-2:])
        if open_list and columns and _goes_on(columns[0], open_list, body):
            open_list += found.pop(0)
        ordered += found
        open_list = (found[-2] if len(found) > 1 else open_list) if is_open else []
    return [line for column in ordered for line in column], adverts


def _goes_on(column: Column, listed: list[Line], body: float) -> bool:
    top = column[0]
    is_below = abs(top.left - listed[-1].run.left) < 3 * body and top.size <= LARGER * body
    return is_below and not clues.section_named(top.text) and (len(column) < 3 or is_list(column))


def _lists_first(columns: list[Column], body: float) -> list[Column]:
    for index, (left, right) in enumerate(pairwise(columns.copy())):
        is_untitled = right[0].size <= LARGER * body or clues.section_named(right[0].text)
        has_own_list = any(clues.section_named(run.text) is clues.Section.INGREDIENTS for run in left)
        if is_untitled and not has_own_list and columns[index] is left and _is_list_beside_steps(right, left):
            columns[index : index + 2] = right, left
    return columns


def _is_beside(column: Column, other: Column) -> bool:
    top, foot = max(column[0].baseline, other[0].baseline), min(column[-1].baseline, other[-1].baseline)
    return other is not column and top <= foot + 5


def _is_list_beside_steps(left: Column, right: Column) -> bool:
    return _is_beside(left, right) and is_list(left) and not is_list(right)


def _is_priced(column: Column) -> bool:
    has_price = any(re.match(r"(?i)[$£€] ?\d|on sale", run.text) for run in column)
    return has_price and 3 * sum(clues.has_unit(fields.without_bullet(run.text)) for run in column) < len(column)


def _margin(column: Column, columns: Sequence[Column]) -> float:
    """Return how far right the lines of a column may go: as far as any line goes, up to a column beside it."""
    own = max(run.right for run in column)
    is_narrow = any(_is_beside(column, other) and other[0].left > own for other in columns)
    return own if is_narrow else max(run.right for other in columns for run in other)


def _title_first(columns: list[Column], body: float) -> list[Column]:
    """Move the one line in the largest type, at the head of a right-hand column, before the column on its left."""
    largest = max((run.size for column in columns for run in column), default=0)
    holders = [n for n, column in enumerate(columns) if any(run.size > 0.95 * largest for run in column)]
    if largest > LARGER * body and len(holders) == 1 and (n := holders[0]) and _is_beside(columns[n], columns[n - 1]):
        title = [run for run in columns[n][:3] if run.size > 0.95 * largest and not clues.section_named(run.text)]
        rest = [run for run in columns[n] if run not in title]
        return list(filter(None, [*columns[: n - 1], title, columns[n - 1], rest, *columns[n + 1 :]]))
    return columns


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


def blocks_of(lines: Sequence[Line], body: float) -> list[Block]:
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
