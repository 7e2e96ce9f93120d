"""Put the words of a page in the order in which they are read.

A page is cut along its tallest gutter, and each part again. What the parts look like decides where a gutter ends, and
whether the two sides are columns, or the amounts and the names of one list.
"""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kg.readers import clues, facts, fields, keys
from kg.readers.clues import Look, Section
from kg.readers.pdf_words import LOST, Word

Row = list[Word]
"""The runs of words on one line, from left to right."""
Column = list[Word]
"""Lines, from the top down."""

MARKER = re.compile(rf"[^\w(¼-¾⅐-⅞]|[o{LOST}]|(?:\d{{1,2}}|[a-z])[.)]")
_WIDEST_SPACE = 0.9
"""A wider gap, in ems, may be a gutter."""
_MOST_ROWS = 400


def rows_of(words: Iterable[Word]) -> list[Row]:
    """Return the lines of a page, each cut at its wide gaps. A bullet or a number stays with what follows it."""
    lines: list[list[Word]] = []
    largest = Word("", 0, 0, -math.inf, 0)
    for word in sorted(words, key=lambda word: (word.baseline, -word.size)):
        if word.baseline - largest.baseline < 0.55 * min(max(word.size, largest.size), 14):
            lines[-1].append(word)
            largest = max(largest, word, key=lambda one: one.size)
        else:
            lines.append([largest := word])
    return [_runs(sorted(line, key=lambda word: word.left)) for line in lines]


def _runs(line: list[Word]) -> Row:
    gaps = [
        math.inf,
        *((word.left - before.right) / min(word.size, before.size) for before, word in pairwise(line)),
        math.inf,
    ]
    row: Row = []
    for index, word in enumerate(line):
        widest = 4 if row and MARKER.fullmatch(row[-1].text) else 0.2 if word.text == "•" else _WIDEST_SPACE
        # The spaces of a justified line may be wide, but they are all alike.
        is_even = gaps[index] < 5 and any(abs(gaps[other] - gaps[index]) < 0.06 for other in (index - 1, index + 1))
        if gaps[index] < widest or is_even:
            row[-1] = _joined(row[-1], word)
        else:
            row.append(word)
    return row


def _joined(run: Word, word: Word) -> Word:
    if run.text.endswith(word.text) and word.right - run.right < 0.1 * word.size:
        return run  # It is printed twice, to look bold.
    seam = run.text[-1] + word.text[0]
    is_one = (
        word.left - run.right < (0.4 if re.fullmatch(r"\d[/⁄]|[/⁄]\d", seam) else 0.1) * word.size
        and not seam.isdigit()
    )
    main = max(run, word, key=lambda part: len(part.text))
    is_bold = word.is_bold and (run.is_bold or bool(MARKER.fullmatch(run.text)))
    return Word(
        f"{run.text}{'' if is_one else ' '}{word.text}",
        run.left,
        max(run.right, word.right),
        main.baseline,
        main.size,
        is_bold,
    )


def columns_of(rows: list[Row]) -> list[Column]:
    """Return the parts of a page that have no gutter, in the order in which they are read."""
    cut = _best_cut(rows) if len(rows) <= _MOST_ROWS else None
    if cut is None:
        return [[_as_line(row) for row in rows]] if rows else []
    x, start, end = cut
    left, right = _sides(rows[start:end], x)
    if _is_one_table(left, right):
        middle = columns_of([_bridged(row, x, _is_measures([row[-1] for row in left])) for row in rows[start:end]])
        above, below = columns_of(rows[:start]), columns_of(rows[end:])
        return [*above, *middle, *below]
    return [column for part in (rows[:start], left, right, rows[end:]) for column in columns_of(part)]


def _as_line(row: Row) -> Word:
    return row[0]._replace(text=" ".join(run.text for run in row), right=row[-1].right)


def _sides(rows: Sequence[Row], x: float) -> tuple[list[Row], list[Row]]:
    left, right = ([[run for run in row if (run.right > x) == side] for row in rows] for side in (False, True))
    return list(filter(None, left)), list(filter(None, right))


def _best_cut(rows: list[Row]) -> tuple[float, int, int] | None:
    """Return the place of the gutter that has the most lines on both sides, with its first row and the one after it."""
    best, most = None, 0
    for x in sorted({round(run.left) - 1 for row in rows for run in row})[1:]:
        crossings = [n for n, row in enumerate(rows) if any(run.left < x < run.right + 1 for run in row)]
        for above, end in pairwise([-1, *crossings, len(rows)]):
            band = rows[above + 1 : end]
            lefts, rights = (
                [n for n, row in enumerate(band) if row[0].right <= x],
                [n for n, row in enumerate(band) if row[-1].right > x],
            )
            # Lines that are only indented or centred stand between the others, and not beside them.
            is_beside = len(set(lefts) & set(rights)) or _overlap(band, lefts, rights)
            if is_beside and (score := min(len(lefts), len(rights))) > most:
                best, most = (x, above + 1, end), score
    return best and _trimmed(rows, *best)


def _overlap(band: list[Row], lefts: list[int], rights: list[int]) -> bool:
    """Return True if the two sides have lines that are too close to stand one below the other."""
    close = (n for n in range(len(band) - 1) if band[n + 1][0].baseline - band[n][0].baseline < band[n][0].size)
    return any((n in lefts) != (n + 1 in lefts) for n in close)


def _trimmed(rows: list[Row], x: float, start: int, end: int) -> tuple[float, int, int]:
    """Leave out of a gutter's rows the title above the columns, and the section that starts below them."""
    is_left, is_right = [row[0].right <= x for row in rows], [row[-1].right > x for row in rows]
    edge = min(run.left for row in _sides(rows[start:end], x)[1] for run in row if row is not rows[start])
    first = max(next(n for n in range(start, end) if side[n]) for side in (is_left, is_right))
    for index in range(start, first):
        is_off = is_right[index] and not clues.section_named(rows[index][0].text) and _stands_out(rows, index, edge)
        if is_off or (is_left[index] and _gap_below(rows, index) > 1):
            start = index + 1
    last = max(n for n in range(start, end) if is_right[n]) if any(is_right[start:end]) else end
    first_right = next((n for n in range(start, end) if is_right[n]), end)
    for index in range(first_right + 1, end):
        run, (left, right) = rows[index][0], _sides(rows[start:index], x)
        section = clues.section_named(run.text)
        if is_right[index] or not left or _gap_below(rows, index - 1) < 1:
            continue
        is_label = (
            run.text.endswith(":") or run.is_bold or run.size > 1.1 * left[-1][0].size or clues.names_part(run.text)
        )
        ends_lists = (section or is_label) and is_list(row[0] for row in right)
        is_after = index > last and (
            section not in (None, Section.INGREDIENTS) and not (section is Section.STEPS and _flows(right))
        )
        heads_wide_text = (
            index > last
            and end < len(rows)
            and not is_list(row[0] for row in rows[index:end])
            and _gap_below(rows, index - 1) > 1.7
        )
        if ends_lists or is_after or heads_wide_text:
            return x, start, index
    return x, start, end


def _stands_out(rows: list[Row], index: int, edge: float) -> bool:
    run = rows[index][0]
    return run.size > 1.15 * rows[-1][-1].size or (abs(run.left - edge) > 2 and _gap_below(rows, index) > 1.7)


def _gap_below(rows: list[Row], index: int) -> float:
    """Return the distance to the next line, in ems."""
    return (rows[index + 1][0].baseline - rows[index][0].baseline) / min(rows[index + 1][0].size, rows[index][0].size)


def _flows(right: list[Row]) -> bool:
    """Return True if a column has no heading of its own, and so goes on from the foot of the one before."""
    return any(_is_step(row[0]) for row in right) and not clues.section_named(right[0][0].text)


def _is_step(line: Word) -> bool:
    return clues.look(fields.without_number(fields.without_bullet(line.text))) is Look.ORDER


def is_list(lines: Iterable[Word]) -> bool:
    """Return True if lines are mostly ingredients, or their amounts."""
    texts = [fields.without_bullet(line.text) for line in lines]
    looks = [
        Look.AMOUNT if clues.is_only_measure(text) else clues.look(fields.without_number(text))
        for text in texts
        if text
    ]
    listed = sum(look in (Look.AMOUNT, Look.NAME) for look in looks)
    return 2 * listed >= len(looks) > 4 * sum(look is Look.ORDER for look in looks)


def _is_measures(runs: Sequence[Word]) -> bool:
    """Return True for a column of amounts, units or the numbers of steps, with or without a header."""
    texts = [fields.without_bullet(run.text) for run in runs]
    bare = sum(
        bool(MARKER.fullmatch(text)) or clues.is_only_measure(text) or clues.is_unit(text) or fields.is_remark(text)
        for text in texts
    )
    return 2 * bare >= len(texts) and bare > 0


def _is_one_table(left: list[Row], right: list[Row]) -> bool:
    """Return True if the two sides are cells of the same rows: "200 g" and "flour", or "Serves:" and "4"."""
    if not left or not right:
        return True
    before, after = [row[-1] for row in left], [row[0] for row in right]
    starts_own_list = (
        any(len(row) > 1 for row in right)
        and not _is_measures([row[-1] for row in right])
        and _is_measures([row[0] for row in left])
    )
    if _is_measures(before):
        return not (all(len(row) > 1 for row in left) and not _is_measures([row[0] for row in left]))
    return (_is_measures(after) and not starts_own_list) or (
        all(run.text.endswith(":") for run in before[: len(after)])
        and len(before) == len(after)
        and not any(run.text.endswith(":") for run in after)
    )


def _bridged(row: Row, x: float, has_amounts_first: bool) -> Row:
    """Return a row with the two runs beside a gutter as one."""
    place = sum(run.right <= x for run in row)
    if not 0 < place < len(row):
        return row
    before, after = row[place - 1 : place + 1]
    is_turned = (
        not has_amounts_first
        and not before.text.endswith(":")
        and clues.look(before.text) is not Look.CLUTTER
        and not facts.is_label(before.text)
    )
    text = (
        fields.measured(fields.without_bullet(before.text), after.text) if is_turned else f"{before.text} {after.text}"
    )
    if keys.column_named(before.text) or keys.column_named(after.text):
        text = "Amount" if keys.column_named(before.text) and keys.column_named(after.text) else "Ingredients"
    return [
        *row[: place - 1],
        before._replace(text=text, right=after.right, is_bold=before.is_bold and after.is_bold),
        *row[place + 1 :],
    ]
