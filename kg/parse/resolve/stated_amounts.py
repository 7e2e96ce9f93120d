"""Compares the amount that a step states ("2 tablespoons of the sugar") with the amount of a line."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from kg.core.flow import Ingredient
from kg.lexicon.loading import Lexicon
from kg.parse import grammar
from kg.vocabulary import CG, SKOS

_NUMBER = re.compile(r"(?:(\d{1,4})[/⁄]([1-9]\d?)(?!\d)|(\d{1,5}(?:\.\d{1,3})?))?([¼-¾⅐-⅞])?-?([a-z]*)", re.ASCII)
_FRACTIONS = {"half": 1 / 2, "third": 1 / 3, "thirds": 1 / 3, "quarter": 1 / 4, "quarters": 1 / 4}


class StatedAmount(NamedTuple):
    """A number, and what it measures: `volume` in milliliters, `weight` in grams, a `count`, or a `share` of a line."""

    value: float
    dimension: str


class AmountComparer:
    """Reads amounts in the units of the lexicon: `lexicon.view(AmountComparer)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units: dict[str, StatedAmount] = {}
        for entry in lexicon.of_type(CG.Unit):
            for predicate, dimension in ((CG.milliliters, "volume"), (CG.grams, "weight")):
                if size := entry.value(predicate):
                    for label in entry.values(SKOS.prefLabel) + entry.values(SKOS.altLabel):
                        self._units[label] = self._units[f"{label}s"] = StatedAmount(float(size), dimension)

    def of_words(self, modifiers: Sequence[str]) -> StatedAmount | None:
        """Return the amount in the words before a name: 354 ml for "remaining 1 1/2 cups of the"."""
        if "plus" in modifiers:
            at = modifiers.index("plus")
            first, second = self.of_words(modifiers[:at]), self.of_words(modifiers[at + 1 :])
            if first and second and first.dimension == second.dimension:
                return StatedAmount(first.value + second.value, first.dimension)
            return second
        total = 0.0
        for word in modifiers:
            number, suffix = _number(word)
            total += number
            if word in _FRACTIONS:
                return StatedAmount((total or 1) * _FRACTIONS[word], "share")
            if unit := self._units.get(suffix):
                return StatedAmount((total or 1) * unit.value, unit.dimension)
            if suffix in ("inch", "in", "cm"):
                total = 0.0
            elif total and not number:
                break
        return StatedAmount(total, "share" if total < 1 else "count") if total else None

    def share(self, stated: StatedAmount, ingredient: Ingredient) -> float | None:
        """Return the part of the line that the amount is, or None if the two cannot be compared."""
        if stated.dimension == "share":
            return stated.value
        unit = self._units.get(ingredient.unit or "", StatedAmount(1, "count"))
        if not ingredient.amount or unit.dimension != stated.dimension:
            return None
        return stated.value / (ingredient.amount * unit.value)


def _number(word: str) -> tuple[float, str]:
    """Split a word into its number, or 0, and the letters after it: (100, "g") for "100g/3½oz"."""
    if not word[0].isnumeric():
        return grammar.NUMBERS.get(word, 0), word
    found = _NUMBER.match(word)
    assert found  # Every part of the pattern is optional.
    top, bottom, whole, sign, suffix = found.groups()
    number = int(top) / int(bottom) if top else float(whole or 0)
    return number + (unicodedata.numeric(sign) if sign else 0), suffix
