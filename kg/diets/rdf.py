"""Verdicts as RDF."""

from collections.abc import Iterator
from functools import lru_cache

from pyoxigraph import NamedNode, Triple

from kg.core.food import Food
from kg.diets.avoid import DietNames
from kg.diets.diets import Diets
from kg.foods.knowledge import Knowledge
from kg.vocabulary import CG, FOOD

_diets = lru_cache(1)(Diets)


def verdict_triples(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """`cg:conflictsWith` or `cg:clearFor` for each allergen and diet; neither where the verdict is unknown."""
    diets = _diets(knowledge)
    for iri, avoid in knowledge.lexicon.view(DietNames).by_iri.items():
        verdict = diets.food_verdict(food, avoid).verdict
        if verdict != "unknown":
            yield Triple(FOOD[food.key], CG.clearFor if verdict == "clear" else CG.conflictsWith, NamedNode(iri))
