"""Put the words of a page in the order in which they are read.

A page is cut along its tallest gutter, and each part again. What the parts look like decides where a gutter ends, and
whether the two sides are columns, or the amounts and the names of one list.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from kg.readers import clues, facts, fields, keys
from kg.readers.clues import Look, Section
from kg.readers.pdf_words import LOST, Word

Row = list[Word]
"""The runs of words on one line, from left to right."""
Column = list[Word]
"""Lines, from the top down."""

MARKER = re.compile(rf"[^\w(¼-¾⅐-⅞]|[o{LOST}]|(?:\d{{1,2}}|[a-z])[.)]")
LARGER = 1.12
"""Type that is this many times the size of the text is a heading's."""
_WIDEST_SPACE = 0.9
"""A wider gap, in ems, may be a gutter."""
_MOST_CUTS = 12
_MOST_EDGES = 40
"""With these, a page takes time in proportion to its text."""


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
    rows: list[Row] = []
    for row in (_runs(sorted(line, key=lambda word: word.left)) for line in lines):
        # A card has "Prep time" above "10 min", beside other such pairs.
        if rows and len(rows[-1]) == len(row) > 1 and all(facts.is_label(run.text) for run in rows[-1]):
            pairs = (f"{key.text.rstrip(':')}: {value.text}" for key, value in zip(rows.pop(), row, strict=True))
            row = [row[0]._replace(text=" | ".join(pairs), right=row[-1].right, is_bold=False)]
        rows.append(row)
    return rows


def _runs(line: list[Word]) -> Row:
    spaces = ((word.left - before.right) / min(word.size, before.size) for before, word in pairwise(line))
    gaps = [math.inf, *spaces, math.inf]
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
    if run.text[-1].isalpha() and word.text.isdigit() and word.size < 0.8 * run.size and word.left - run.right < 1:
        return run._replace(right=word.right)  # The number of a footnote.
    seam, gap = run.text[-1] + word.text[0], (word.left - run.right) / word.size
    space = "" if gap < (0.4 if re.fullmatch(r"\d[/⁄]|[/⁄]\d", seam) else 0.1) and not seam.isdigit() else " "
    is_bold = word.is_bold and (run.is_bold or bool(MARKER.fullmatch(run.text)))
    main = max(run, word, key=lambda part: len(part.text))
    return Word(run.text + space + word.text, run.left, max(run.right, word.right), main.baseline, main.size, is_bold)


def columns_of(rows: list[Row], cuts: int = _MOST_CUTS) -> list[Column]:
    """Return the parts of a page that have no gutter, in the order in which they are read."""
    if not cuts or (gutter := _tallest_gutter(rows)) is None:
        lines = [row[0]._replace(text=" ".join(run.text for run in row), right=row[-1].right) for row in rows]
        return [lines] if lines else []
    x, start, end = gutter
    start = _below_title(rows, x, start, end)
    end = _next_section(rows, x, start, end)
    sides = _sides(rows[start:end], x)
    if all(sides) and _is_one_table(*sides):
        has_amounts_first = _is_measures(row[-1] for row in sides[0])
        sides = [[_bridged(row, x, has_amounts_first) for row in rows[start:end]]]
    return [column for part in (rows[:start], *sides, rows[end:]) for column in columns_of(part, cuts - 1)]


def _sides(rows: Sequence[Row], x: float) -> list[list[Row]]:
    halves = ([[run for run in row if (run.right > x) == is_right] for row in rows] for is_right in (False, True))
    return [list(filter(None, half)) for half in halves]


def _tallest_gutter(rows: list[Row]) -> tuple[float, int, int] | None:
    """Return the place of the gutter that has the most lines on both sides, with its first row and the one after it."""
    best, most = None, 0
    edges = Counter(round(run.left) - 1 for row in rows for run in row)
    for x in sorted(dict(edges.most_common(_MOST_EDGES))):
        crossings = [n for n, row in enumerate(rows) if any(run.left < x < run.right + 1 for run in row)]
        for above, end in pairwise([-1, *crossings, len(rows)]):
            lefts = {n for n in range(above + 1, end) if rows[n][0].right <= x}
            rights = {n for n in range(above + 1, end) if rows[n][-1].right > x}
            # Lines that are only indented or centred stand between the others, and not beside them.
            close = (n for n in range(above + 1, end - 1) if (n in lefts) != (n + 1 in lefts) and _gap(rows, n) < 1)
            if (score := min(len(lefts), len(rights))) > most and (lefts & rights or next(close, None) is not None):
                best, most = (x, above + 1, end), score
    return best


def _gap(rows: list[Row], index: int) -> float:
    """Return the distance from a row to the next, in ems."""
    run, below = rows[index][0], rows[index + 1][0]
    return (below.baseline - run.baseline) / min(run.size, below.size)


def _below_title(rows: list[Row], x: float, start: int, end: int) -> int:
    """Return the first row of two columns. What stands only on the left above them, or stands out, heads them both."""
    last = _sides(rows[start:end], x)[1][-1][0]
    begun = start
    for index in range(start, end - 1):
        run, is_right = rows[index][0], rows[index][-1].right > x
        if (run.right <= x) == is_right or (index > begun and is_right != (rows[begun][-1].right > x)):
            break
        stands_out = run.size > 1.15 * last.size or (abs(run.left - last.left) > 30 and _gap(rows, index) > 1.7)
        if (stands_out and not clues.section_named(run.text)) if is_right else _gap(rows, index) > 1:
            start = index + 1
    return start


def _next_section(rows: list[Row], x: float, start: int, end: int) -> int:
    """Return the row, on the left alone, that ends two columns: it heads what follows them both."""
    rights = [index for index in range(start, end) if rows[index][-1].right > x]
    for index in range(rights[0] + 1 if rights else end, end):
        run, gap = rows[index][0], _gap(rows, index - 1)
        if index in rights or gap < 1:
            continue
        section = clues.section_named(run.text)
        is_label = section or run.text.endswith(":") or run.is_bold or clues.names_part(run.text)
        is_label = is_label or run.size > LARGER * rows[index - 1][0].size
        if not is_label and gap <= 1.7:
            continue
        left, right = ([row[0] for row in side] for side in _sides(rows[start:index], x))
        # A column of steps with no heading of its own goes on from the foot of the left one.
        has_steps = section in clues.MAIN_SECTIONS and Look.ORDER in _looks(right)
        flows = has_steps and (section is Section.INGREDIENTS or not clues.section_named(right[0].text))
        heads_wide_text = end < len(rows) and gap > 1.7 and not is_list(row[0] for row in rows[index:end])
        is_past = index > rights[-1] and (heads_wide_text or (section is not None and not flows))
        if left and (is_past or (is_label and is_list(right))):
            return index
    return end


def _looks(lines: Iterable[Word]) -> list[Look]:
    texts = filter(None, (fields.without_bullet(line.text) for line in lines))
    looks = ((text, clues.look(fields.without_number(text))) for text in texts)
    # The end of a sentence may name a food, and is no ingredient for that.
    return [
        Look.AMOUNT if clues.is_only_measure(text) else Look.PROSE if look is Look.NAME and "." in text else look
        for text, look in looks
    ]


def is_list(lines: Iterable[Word]) -> bool:
    """Return True if lines are mostly ingredients, or their amounts."""
    looks = _looks(islice(lines, 30))
    return 2 * (looks.count(Look.AMOUNT) + looks.count(Look.NAME)) >= len(looks) > 4 * looks.count(Look.ORDER)


def _is_measures(runs: Iterable[Word]) -> bool:
    """Return True for a column of amounts, units, remarks or the numbers of steps, with or without a header."""
    tests = (MARKER.fullmatch, clues.is_only_measure, clues.is_unit, fields.is_remark)
    bare = [any(test(fields.without_bullet(run.text)) for test in tests) for run in runs]
    return 2 * sum(bare) >= len(bare)


def _is_one_table(left: list[Row], right: list[Row]) -> bool:
    """Return True if the two sides are cells of the same rows: "200 g" and "flour", or "Serves:" and "4"."""
    is_led_by_amounts = _is_measures(row[0] for row in left)
    if _is_measures(row[-1] for row in left):
        return is_led_by_amounts or any(len(row) == 1 for row in left)
    if _is_measures(row[0] for row in right):
        return not is_led_by_amounts or _is_measures(row[-1] for row in right)
    labels = [[row[edge].text.endswith(":") for row in side] for side, edge in ((left, -1), (right, 0))]
    return len(left) == len(right) and all(labels[0]) and not any(labels[1])


def _bridged(row: Row, x: float, has_amounts_first: bool) -> Row:
    """Return a row with the two runs beside a gutter as one."""
    place = sum(run.right <= x for run in row)
    if not 0 < place < len(row):
        return row
    before, after, *rest = row[place - 1 :]
    # A name may be followed by its amount in other units.
    amounts = takewhile(lambda run: clues.is_only_measure(run.text) or keys.column_named(run.text), rest)
    others = [] if has_amounts_first else list(amounts)
    text = f"{before.text} {after.text}"
    if headers := [run for run in (before, after) if keys.column_named(run.text)]:
        text = "Amount" if len(headers) == 2 else "Ingredients"
    elif not has_amounts_first and not before.text.endswith(":") and not facts.is_label(before.text):
        text = fields.measured(fields.without_bullet(before.text), after.text) + "".join(f" ({o.text})" for o in others)
    bridge = before._replace(text=text, right=[after, *others][-1].right, is_bold=before.is_bold and after.is_bold)
    return [*row[: place - 1], bridge, *rest[len(others) :]]
