"""Plain text, as people type a recipe or paste it from a page or a mail."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from kg.readers import clues, facts, fields, keys, limits, outline
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import Look, Section
from kg.readers.document import Document, Found

_RULE = re.compile(r"[-=_*~#—–•· ]{3,}|\f")
_QUOTE = re.compile(r"^ {0,3}(?:> ?)++", re.M)
_SUBJECT = re.compile(r"subject: (?:(?:re|fwd?): ?)*(.+)", re.I)
_COUNTED = re.compile(r"\d{1,3} [-–] [^.!]{1,40}")
"""An amount and not the number of a step: "2 - eggs"."""
_WORD_BULLET = re.compile(r"^\s*[o§Øüvn](?:\t| {2,})|^o (?=\d)")
_CUT = re.compile(r"\. |(?:,|\b(?:the|a|to|for|and|of|with|in|about))$")
_OF_A_STEP = re.compile(r"\d| (?:the|an?|until|into) ")
_FULL_LINE = 55
"""A line this long may have been broken to fit the page."""
Line = tuple[int, str]

_GUTTER = re.compile(r"(?<=\S)(?: {3,}+| ?\t\s*+)(?=\S)")
_MARKER = re.compile(r"[^\d¼-¾⅐-⅞]|\d{1,2}[.)]")
_SLACK = 6
"""Characters by which a column may wander, since letters differ in width."""


def read(document: Document) -> Iterator[Found]:
    yield from outline.read(text_blocks(document.text()), document)


def text_blocks(text: str) -> Iterator[Block]:
    """Yield the blocks of a whole text, which may be quoted in a mail or set in two columns."""
    limits.check_text(text)
    return _blocks(_unfolded(_QUOTE.sub("", text).split("\n")), wrapped=False)


def blocks(text: str, *, wrapped: bool = False, first_line: int = 1) -> Iterator[Block]:
    """One block a line, or for several where a sentence runs on. In `wrapped` text, all of a paragraph's prose does."""
    return _blocks(list(enumerate(text.split("\n"), first_line)), wrapped)


def _blocks(lines: list[tuple[int, str]], wrapped: bool) -> Iterator[Block]:
    open_block: Block | None = None
    parts, gap, indent = list[str](), True, 0
    for number, raw in [*lines, (0, "")]:
        found = list(line_blocks(raw, number, gap=gap))
        is_indented = len(raw) - len(raw.lstrip()) > indent
        if open_block and not parts[-1] and not found and number:
            continue  # "Step 1" stands apart from its text.
        gap = not found
        if open_block and len(found) == 1 and _runs_on(open_block, parts[-1], found[0], is_indented, wrapped):
            parts.append(found[0].text)
            continue
        if open_block:
            yield replace(open_block, text=" ".join(parts).strip())
        yield from found[:-1]
        open_block, parts = (found[-1], [found[-1].text]) if found else (None, [])
        indent = len(raw) - len(raw.lstrip())


def line_blocks(raw: str, number: int | None, *, gap: bool = False) -> Iterator[Block]:
    """Yield the block that one line is, or the heading and the blocks of "Ingredients: 2 eggs, salt"."""
    line = clues.unbracketed(fields.squeeze(_WORD_BULLET.sub("- ", raw)))
    label, colon, rest = line.partition(":")
    block = Block("paragraph", line, line=number, gap=gap)
    item, step = fields.without_bullet(line), _without_number(line)
    section = clues.section_named(line)
    if not line:
        return
    if _RULE.fullmatch(line):
        yield replace(block, kind="rule", text="")
    elif section and _is_whole_heading(line, section, is_item=item != line or step != line):
        yield replace(block, kind="heading", level=UNRANKED)
    elif item != line and not (line.endswith(line[0]) and item):
        yield replace(block, kind="bullet" if item else "paragraph", text=item, level=int(bool(item)))
    elif step != line and not line.isdigit() and not _COUNTED.fullmatch(line):
        text = line if len(fields.split_numbered(line)) > 1 else step
        yield replace(block, kind="numbered", text=text, level=1, number=int(re.findall(r"\d+", line[:12])[0]))
    elif titled := keys.LINES["titles"].fullmatch(line) or _SUBJECT.fullmatch(line):
        yield replace(block, kind="heading", text=titled[1], level=UNRANKED if titled.re is _SUBJECT else 1)
    # "Preparation: 10 minutes" is no heading.
    elif colon and clues.opens_main_section(label) and (clues.names_food(rest) or not facts.stated_in(f"Time:{rest}")):
        yield replace(block, kind="heading", text=label, level=UNRANKED)
        items = fields.split_run(rest) if clues.section_named(label) is Section.INGREDIENTS else [rest.strip()]
        yield from (Block("paragraph", item, line=number) for item in items)
    else:
        yield block


def _without_number(line: str) -> str:
    """Return a step without its number, which may be a bare one: "2 Add the stock."."""
    bare = re.fullmatch(r"\d{1,2} ([A-Z].*)", line)
    if bare and (clues.is_order(line) or (line.endswith(".") and clues.is_order(bare[1]))):
        return bare[1]
    return fields.without_number(line)


def _is_whole_heading(line: str, section: Section, *, is_item: bool) -> bool:
    """Return False for "Ingredients for the dip: yogurt, mint" or an item "- tips"."""
    is_main = section in clues.MAIN_SECTIONS
    is_one_word = " " not in clues.heading_words(line)
    if is_item and not line.endswith((":", line[0])):
        return is_main and is_one_word
    is_labelled = bool(re.search(r":\W*\w", re.sub(r"\([^()]*\)|:[a-z_-]+:|(?i:per \w+)$", "", line)))
    return not is_labelled and (is_main or not line.endswith(".") or is_one_word) and not clues.is_control(line)


def _runs_on(block: Block, last: str, following: Block, is_indented: bool, wrapped: bool) -> bool:
    if following.kind != "paragraph" or block.kind in ("heading", "rule") or not following.text:
        return False
    if not last:
        return block.kind == "numbered"
    if (block.is_item and is_indented) or _is_cut_sentence(block, last, following.text):
        return True
    if len(last) < _FULL_LINE or last.endswith(":"):
        return False
    look = clues.look(following.text)
    if look in (Look.FACT, Look.NOTE, Look.CLUTTER) and not following.text[0].islower():
        return False
    is_ingredient = clues.look(block.text) is Look.AMOUNT
    if last.endswith((".", "!", "?")):
        return wrapped and not is_ingredient and look is not Look.AMOUNT
    is_prose = block.kind == "numbered" or not (block.kind == "bullet" or is_ingredient)
    if is_prose and not (following.text[0].isupper() and look is Look.ORDER):
        # A long title, or a long ingredient without an amount, is no running text.
        is_running = _CUT.search(last) or (clues.look(last) in clues.SENTENCES and _OF_A_STEP.search(last))
        return bool(is_running) or following.text[0].islower() or block.kind != "paragraph" or last != block.text
    return last.endswith((",", " and", " or", " into", " of", " the", " a", " to", " in"))


def _is_cut_sentence(block: Block, last: str, following: str) -> bool:
    """Return True for a step that a narrow column broke: "Add the stock and simmer", "for 20 minutes."."""
    is_open = len(last) > 15 and not last.endswith(fields.ENDS) and block.text[:1].isupper()
    carries_on = following[0].islower() or bool(re.search(r" (?:for|to|about|at|the|and|with|of)$", last))
    return is_open and carries_on and clues.look(block.text) is Look.ORDER


def _unfolded(texts: list[str]) -> list[Line]:
    """Return the lines with their numbers. Two columns are read down the left one, then down the right."""
    lines, found, position = list(enumerate(texts, 1)), list[Line](), 0
    while (start := next((n for n in range(position, len(lines)) if _heads_two_sections(texts[n])), None)) is not None:
        found += _lists_unfolded(lines[position:start])
        column = texts[start].rindex(_cells(texts[start])[1])
        ends = (n for n in range(start + 1, len(lines)) if _ends_columns(texts[n], column))
        position = next(ends, len(lines))
        halves = [(number, _halves(text, column)) for number, text in lines[start:position]]
        for side in (0, 1):
            found += [(number, pair[side]) for number, pair in halves if pair[side] or not any(pair)]
            found.append((halves[-1][0], ""))
    return [*found, *_lists_unfolded(lines[position:])]


def _cells(text: str) -> list[str]:
    """Split a line at its wide gaps. A bullet or a number stays with what follows it."""
    cells = fields.grouped(_GUTTER.split(text.strip()), lambda cell, _: _MARKER.fullmatch("\t".join(cell)))
    return ["\t".join(cell) for cell in cells]


def _heads_two_sections(text: str) -> bool:
    cells = _GUTTER.split(text.strip())
    return len(cells) == 2 and set(map(clues.section_named, cells)) == {Section.INGREDIENTS, Section.STEPS}


def _ends_columns(text: str, column: int) -> bool:
    is_alone = not _GUTTER.search(text.strip()) and len(text) - len(text.lstrip()) < column - _SLACK
    is_heading = clues.section_named(text.strip()) not in (None, Section.INGREDIENTS)
    return _heads_two_sections(text) or (is_alone and (is_heading or len(text.rstrip()) > column + _SLACK))


def _halves(text: str, column: int) -> tuple[str, str]:
    if text.startswith("\t") or len(text) - len(text.lstrip()) >= column - _SLACK:
        return "", text.strip()
    gaps = [gap for gap in _GUTTER.finditer(text) if "\t" in gap[0] or gap.end() >= column - 3 * _SLACK]
    gap = min(gaps, key=lambda gap: abs(gap.end() - column), default=None)
    return (text[: gap.start()], text[gap.end() :]) if gap else (text.rstrip(), "")


def _lists_unfolded(lines: list[Line]) -> Iterator[Line]:
    for _, group in groupby(lines, key=lambda line: bool(_GUTTER.search(line[1].strip()))):
        rows = [(number, text, _entries(text)) for number, text in group]
        yield from ((number, entries[0] if entries else text) for number, text, entries in rows)
        for column in range(1, max(len(entries) for *_, entries in rows)):
            yield from ((number, entries[column]) for number, _, entries in rows if column < len(entries))


def _entries(text: str) -> list[str]:
    """Return the ingredients that stand side by side in a line, or nothing for any other line."""
    if len(text) >= 300 or len(cells := _cells(text)) < 2:
        return []
    if len(cells) == 2 and clues.is_only_measure(cells[1]) and clues.look(cells[0]) is Look.NAME:
        return [fields.measured(fields.without_bullet(fields.squeeze(cells[0])), cells[1])]

    def goes_on(entry: list[str], cell: str) -> bool:
        return clues.is_unit(cell) or clues.is_only_measure(" ".join(entry)) or fields.is_remark(cell)

    entries = [" ".join(entry) for entry in fields.grouped(cells, goes_on)]
    looks = [clues.look(fields.without_bullet(fields.squeeze(entry))) for entry in entries]
    return entries if set(looks) <= {Look.AMOUNT, Look.NAME} else []
