"""How scaling and adapting change a recipe's words: they find the place among its spans, and make an `Edit` there."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from kg.core import Flow, Ingredient
from kg.core.spans import Span, TextPart
from kg.flow.uses import FlowUses
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities

_ARTICLE = re.compile(r"\b[Aa](n?) $")
_SAID_WITH_A_VOWEL = re.compile(r"[aeiou8]|1[18](?!\d)", re.I)
_LONGEST_SPAN, _MOST_RIVALS = 200, 8
_START, _END = attrgetter("start"), attrgetter("end")


class Edit(NamedTuple):
    """New words for `text[start:end]`."""

    start: int
    end: int
    text: str


class EditedText:
    """`text` is an old text after some `edits`. Of two that overlap, the one that is given first counts."""

    def __init__(self, old: str, edits: Iterable[Edit]) -> None:
        kept = self.edits = list[Edit]()
        for edit in edits:
            if all(edit.end <= other.start or other.end <= edit.start for other in kept[-_MOST_RIVALS:]):
                kept.append(edit)
        kept.sort(key=lambda edit: edit[:2])
        ends = Edit(0, 0, ""), *kept, Edit(len(old), len(old), "")
        self.text = "".join(old[before.end : edit.start] + edit.text for before, edit in pairwise(ends))
        self._growth = list(accumulate((len(edit.text) - edit.end + edit.start for edit in kept), initial=0))

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """Return the new start and end of some words. Those that were rewritten keep to what replaced them."""
        first, last = bisect_right(self.edits, start, key=_END), bisect_left(self.edits, end, key=_START)
        if first < last:
            start, end = min(start, self.edits[first].start), max(end, self.edits[last - 1].end)
        return start + self._growth[first], end + self._growth[last]


def article_edits(text: str, start: int, words: str) -> list[Edit]:
    """Make an "a" or "an" that stands before `start` agree with the new words there."""
    article = _ARTICLE.search(text, max(start - 3, 0), start)
    return [Edit(*article.span(1), "n" if _SAID_WITH_A_VOWEL.match(words) else "")] if article else []


class FlowText(FlowUses):
    """A flow with the reading of its words at hand."""

    def __init__(self, flow: Flow, lexicon: Lexicon) -> None:
        super().__init__(flow, lexicon)
        self.quantities, self.by_id = lexicon.view(Quantities).read, {each.id: each for each in flow.ingredients}
        self.on_line, self._spans = defaultdict[int, list[Ingredient]](list), defaultdict[object, list[Span]](list)
        for each in flow.ingredients:
            self.on_line[each.line].append(each)
        for span in sorted(flow.spans, key=_START):
            self._spans[span.part, span.index].append(span)

    def spans(self, part: TextPart, index: int, start: int = 0, end: int = sys.maxsize) -> list[Span]:
        """Return the spans of one text, or those that overlap a stretch of it."""
        spans = self._spans[part, index]
        near = spans[bisect_left(spans, start - _LONGEST_SPAN, key=_START) : bisect_left(spans, end, key=_START)]
        return [span for span in near if start < span.end]
