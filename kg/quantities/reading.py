"""Reads a text, once, into its quantities. Lines, steps, weights, times, scaling and the file readers all ask here."""

import re
from bisect import bisect_left
from functools import lru_cache
from operator import attrgetter

from kg.lexicon.loading import Lexicon
from kg.quantities.degrees import degrees_at
from kg.quantities.measures import MeasureReader
from kg.quantities.numerals import OPENING, numeral_at
from kg.quantities.spans import Quantity, QuantityKind
from kg.quantities.times import time_at

_PLACE = attrgetter("start")
_START = re.compile(rf"(?<!(?-i:[a-wyz]))(?:{OPENING}|(?=[go])\b(?:gas|over ?night))", re.I)
"""Looking behind first rules out most places in one step."""


class Quantities:
    """The quantities of texts. Get it with `lexicon.view(Quantities)`; with no lexicon it reads times and degrees."""

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self._measures = lexicon and lexicon.view(MeasureReader)
        self.read = lru_cache(1 << 12)(self._read)

    def within(self, text: str, part: str, *kinds: QuantityKind) -> list[Quantity]:
        """Return the quantities of these kinds in a `part` of a text, placed from the start of the part.

        They come from the reading of the whole text. A part that the text does not hold is read by itself.
        """
        if (start := text.find(part)) < 0:
            text, start = part, 0
        found, end = self.read(text), start + len(part)
        found = found[bisect_left(found, start, key=_PLACE) : bisect_left(found, end, key=_PLACE)]
        return [_moved(each, -start) if start else each for each in found if each.kind in kinds]

    def duration(self, text: str, part: str | None = None) -> Quantity | None:
        """Return the first length of time in a text, or `within` a part of it."""
        return next(iter(self.within(text, text if part is None else part, QuantityKind.DURATION)), None)

    def _read(self, text: str) -> tuple[Quantity, ...]:
        """Return each quantity of a text, in order. No two overlap."""
        found: list[Quantity] = []
        at = 0
        while opening := _START.search(text, at):
            start = opening.start()
            numeral = numeral_at(text, start)
            quantity = time_at(text, start, numeral) or degrees_at(text, start, numeral)
            if not quantity and numeral and self._measures:
                quantity = self._measures.quantity_at(text, numeral, found[-1] if found else None)
            if quantity:
                found.append(quantity)
            at = quantity.end if quantity else opening.end()
        return tuple(found)


def _moved(quantity: Quantity, by: int) -> Quantity:
    spellings = tuple(each._replace(start=each.start + by, end=each.end + by) for each in quantity.spellings)
    return quantity._replace(start=quantity.start + by, end=quantity.end + by, spellings=spellings)
