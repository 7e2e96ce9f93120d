"""The nutrients of foods, from USDA Standard Reference 28."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kg.core import Food
from kg.foods.units import Weights, figure
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WordLists
from kg.vocabulary import CG, RDFS

NUTRIENTS = {
    "kcal": CG.kcal,
    "protein_g": CG.proteinGrams,
    "fat_g": CG.fatGrams,
    "saturated_fat_g": CG.saturatedFatGrams,
    "carbohydrate_g": CG.carbohydrateGrams,
    "sugar_g": CG.sugarGrams,
    "fiber_g": CG.fiberGrams,
    "sodium_mg": CG.sodiumMilligrams,
}
_FRESH = re.compile(r"\b(?:raw|fresh|fluid|canned)\b")
_LESS_SALT = {"no_salt": (0.0, "no salt added"), "low_salt": (0.6, "less salt added")}
"""By the list of words that say so, the part of its added salt that a food keeps."""
_OWN_SODIUM = 25
_MOST_SOLIDS_WHEN_FRESH, _SOLIDS_WHEN_DRIED = 35, 87
"""Grams in 100 g."""


class UsdaRecord(NamedTuple):
    """A food's nutrients in 100 g of its edible part. A nutrient that is not known is left out."""

    number: str
    name: str
    per_100_grams: Mapping[str, float]
    basis: str | None = None
    """Which of the figures are not USDA's own for this record, and where they come from."""

    def dried(self) -> "UsdaRecord":
        """Return the record of the food with its water taken out, or this one if it is dry already."""
        solids = 1 + sum(self.per_100_grams.get(name, 0) for name in ("protein_g", "fat_g", "carbohydrate_g"))
        if solids > _MOST_SOLIDS_WHEN_FRESH or not _FRESH.search(self.name):
            return self
        amounts = {name: amount * _SOLIDS_WHEN_DRIED / max(solids, 7) for name, amount in self.per_100_grams.items()}
        return UsdaRecord(self.number, self.name, amounts, "the record of the fresh food, less its water")

    def less_salted(self, share: float, how: str) -> "UsdaRecord":
        """Return the record of the food with a share of its added salt, or this one if it is that record already."""
        added = self.per_100_grams.get("sodium_mg", 0) - _OWN_SODIUM
        if added < 100 or "sodium" in self.name:
            return self
        amounts = {**self.per_100_grams, "sodium_mg": _OWN_SODIUM + share * added}
        return UsdaRecord(self.number, self.name, amounts, f"the record of the usual food, with {how}")


class FoodNutrients:
    """Looks up nutrients. Get it with `lexicon.view(FoodNutrients)`. `text` and `form` are as in `Weights`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._weights, self._words = lexicon, lexicon.view(Weights), lexicon.view(WordLists)
        self.record, self._stated = lru_cache(1 << 13)(self._record), lru_cache(1 << 12)(self._stated_record)

    def of(self, food: Food, grams: float, text: str = "") -> dict[str, float] | None:
        """Return the nutrients in so many grams of a food as bought, or None unless all of them are known."""
        record, eaten = self.record(food, text), grams * self.edible_share(food, text)
        if record is None or len(record.per_100_grams) < len(NUTRIENTS):
            return None
        return {name: amount * eaten / 100 for name, amount in record.per_100_grams.items()}

    def _record(self, food: Food, text: str = "", form: str | None = None, counted: bool = False) -> UsdaRecord | None:
        """Return the food's own USDA record, or that of its nearest ancestor with one.

        A fresh food's record is dried where the words before the food say so, unless it is `counted` by the piece.
        """
        text = text.replace(" - ", ", ")  # "Bacon - cooked and chopped" is weighed raw.
        if not (record := self._stated(self._weights.facts(food, text, form).value(CG.usdaFood))):
            return None
        opening = self._words.stems(text.partition(",")[0].partition(" or ")[0] or food.name)
        is_dried = self._words["dried"].within(opening) and not self._words["not_dried"].within(opening)
        record = record.dried() if is_dried and not counted else record
        salting = next((how for key, how in _LESS_SALT.items() if self._words[key].within(opening)), None)
        return record.less_salted(*salting) if salting else record

    def _stated_record(self, iri: str | None) -> UsdaRecord | None:
        if (entry := self._lexicon.entries.get(iri or "")) is None:
            return None
        amounts = {name: amount for name, key in NUTRIENTS.items() if (amount := figure(entry, key)) is not None}
        return UsdaRecord(entry.key, entry.value(RDFS.label) or entry.key, amounts, entry.value(CG.borrowedFigures))

    def edible_share(self, food: Food, text: str = "", form: str | None = None) -> float:
        """Return the part of the food's weight that is not bone, shell, rind or rendered fat."""
        share = self._weights.facts(food, text.replace(" - ", ", "), form).number(CG.edibleShare)
        if share is None or (not form and self._words["all_edible"].within(self._words.stems(text))):
            return 1.0
        return min(share, 1.0)
