"""The RDF terms for a recipe's computed nutrients."""

from typing import NamedTuple


class NutrientTerms(NamedTuple):
    """Our property for the whole dish's amount, schema.org's for a serving's if we state it, and the unit."""

    total: str
    per_serving: str
    unit: str


NUTRIENT_TERMS = {
    "kcal": NutrientTerms("kcal", "calories", "kcal"),
    "protein_g": NutrientTerms("proteinGrams", "proteinContent", "g"),
    "fat_g": NutrientTerms("fatGrams", "fatContent", "g"),
    "carbohydrate_g": NutrientTerms("carbohydrateGrams", "carbohydrateContent", "g"),
    "sodium_mg": NutrientTerms("sodiumMilligrams", "sodiumContent", "mg"),
    "saturated_fat_g": NutrientTerms("saturatedFatGrams", "", "g"),
    "sugar_g": NutrientTerms("sugarGrams", "", "g"),
    "fiber_g": NutrientTerms("fiberGrams", "", "g"),
}
