"""The named graphs of a store. Each triple is in exactly one, and queries see their union."""

from kg.vocabulary import GRAPH

ABOUT = GRAPH.about
"""The store itself: its versions, and the model in use."""
ONTOLOGY = GRAPH.ontology
"""The vocabulary and the lexicon."""
FOODON = GRAPH.foodon
"""FoodOn's labels and hierarchy."""
FOODS = GRAPH.foods
"""What is derived for each food in use: its link, its classes and its diet verdicts."""
RECIPES = GRAPH.recipes
VERDICTS = GRAPH.verdicts
"""Each recipe's verdicts on allergens and diets, and its links to the recipes that it uses."""
ANNOTATIONS = GRAPH.annotations
USER = GRAPH.user
"""Feedback, link corrections and RDF that the user loaded. Nothing here is derived, and only the user removes it."""
INHERITED = GRAPH.inherited
"""The values that foods inherit from their kinds in joined tables."""

ALL = (ABOUT, ONTOLOGY, FOODON, FOODS, VERDICTS, RECIPES, ANNOTATIONS, USER, INHERITED)
