"""The nutrients of foods, from USDA Standard Reference 28."""

from collections.abc import Mapping
from dataclasses import dataclass

from kg.core.food import Food
from kg.foods.units import figure
from kg.foods.weights import Weights
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists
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


@dataclass(frozen=True, slots=True)
class UsdaRecord:
    """A food's nutrients in 100 g of its edible part. A figure that USDA does not give is 0."""

    number: str
    name: str
    per_100_grams: Mapping[str, float]

    def in_grams(self, grams: float) -> dict[str, float]:
        """Return the nutrients in so many edible grams."""
        return {name: amount * grams / 100 for name, amount in self.per_100_grams.items()}


class FoodNutrients:
    """Looks up nutrients. Get it with `lexicon.view(FoodNutrients)`. `text` and `form` are as in `Weights`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._weights = lexicon.view(Weights)
        self._words = lexicon.view(WordLists)
        self._records: dict[str, UsdaRecord] = {}

    def of(self, food: Food, grams: float, text: str = "") -> dict[str, float] | None:
        """Return the nutrients in so many grams of a food as bought, or None if it has no USDA record."""
        record = self.record(food, text)
        return record.in_grams(grams * self.edible_share(food, text)) if record else None

    def record(self, food: Food, text: str = "", form: str | None = None) -> UsdaRecord | None:
        """Return the food's own USDA record, or that of its nearest ancestor with one."""
        iri = self._weights.facts(food, text, form).value(CG.usdaFood)
        if iri is None or iri not in self._lexicon.entries:
            return None
        if iri not in self._records:
            entry = self._lexicon.entries[iri]
            amounts = {name: figure(entry, predicate) or 0.0 for name, predicate in NUTRIENTS.items()}
            self._records[iri] = UsdaRecord(entry.key, entry.value(RDFS.label) or entry.key, amounts)
        return self._records[iri]

    def edible_share(self, food: Food, text: str = "", form: str | None = None) -> float:
        """Return the part of the food's weight that is not bone, shell, rind or rendered fat."""
        share = self._weights.facts(food, text, form).number(CG.edibleShare)
        if share is None or (not form and self._words["all_edible"].within(self._words.stems(text))):
            return 1.0
        return min(share, 1.0)
