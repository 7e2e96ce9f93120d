"""Allergens and diets: whether a food or a recipe suits someone. What is unknown never reads as clear."""

from kg.diets.avoid import Avoid, claimed
from kg.diets.diets import Diets, FindRecipe
from kg.diets.rdf import recipe_verdict_triples, verdict_triples
from kg.diets.verdicts import RecipeCheck

__all__ = ["Avoid", "Diets", "FindRecipe", "RecipeCheck", "claimed", "recipe_verdict_triples", "verdict_triples"]
