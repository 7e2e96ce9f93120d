"""What a search reads from one state of a store. Each part is read on first use and then kept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from pyoxigraph import NamedNode

from kg.core.batches import batched
from kg.diets.avoid import DietNames
from kg.foods.claims import Claims
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.spelling import words_of
from kg.lexicon.wordlists import WordLists, Words
from kg.store import graphs
from kg.store.iris import last_part
from kg.store.nutrient_terms import NUTRIENT_TERMS
from kg.vocabulary import CG, FOOD, SKOS
from kg.workspace.catalogue import Catalogue, property_values
from kg.workspace.workspace import Workspace

_FOOD_GRAPHS = (graphs.ONTOLOGY, graphs.FOODS)
_DECORATION = re.compile(r" \(.*| (?:food product|product|food|plant)$")
"""What FoodOn adds to the name by which people know a class."""


class SearchIndex:
    """Maps from words, foods, actions and tools to recipe ids, and from recipe ids to their figures."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._uses: dict[tuple[NamedNode, str], frozenset[str]] = {}
        self._nutrients: dict[str, dict[str, float]] = {}

    @cached_property
    def catalogue(self) -> Catalogue:
        """The titles and ids."""
        return Catalogue(self.workspace)

    def stems(self, text: str) -> Words:
        """Return a text's words in lower case, in the singular and without accents."""
        return self.workspace.lexicon.view(WordLists).stems(text)

    @property
    def claims(self) -> Claims:
        """The reader of what a text rules out."""
        return self.workspace.lexicon.view(Claims)

    def without_claims(self, text: str) -> str:
        """Cut out what a text rules out, so that a search for nuts does not find the keyword "Tree Nut Free"."""
        for claim in reversed(self.claims.in_text(text)):
            text = f"{text[: claim.start]} {text[claim.end :]}"
        return text

    @cached_property
    def described(self) -> Mapping[str, set[str]]:
        """The recipes with each word in their description, keywords, cuisine or category."""
        recipes = defaultdict(set)
        for iri, text in self.workspace.select("search-texts"):
            recipe = last_part(iri)
            for stem in self.stems(self.without_claims(text)):
                recipes[stem].add(recipe)
        return dict(recipes)

    @cached_property
    def food_names(self) -> Mapping[str, str]:
        """The name of each food in use, by IRI."""
        in_lexicon, made = (property_values(self.workspace, each, SKOS.prefLabel) for each in _FOOD_GRAPHS)
        foods = (iri for (iri,) in self.workspace.select("search-foods"))
        return {iri: in_lexicon.get(iri) or made.get(iri) or FOOD(iri) for iri in foods}

    @cached_property
    def foods_by_word(self) -> Mapping[str, list[str]]:
        """The foods in use that have each word in their name."""
        foods = defaultdict(list)
        for iri, name in self.food_names.items():
            for stem in set(self.stems(name)):
                foods[stem].append(iri)
        return dict(foods)

    @cached_property
    def classes_by_name(self) -> Mapping[Words, set[str]]:
        """The FoodOn classes above the foods in use, by their label, with and without its decoration."""
        classes = defaultdict(set)
        for iri, label in self.workspace.select("search-classes"):
            for name in (label, _DECORATION.sub("", label)):
                classes[self.stems(name)].add(iri)
        return dict(classes)

    def knows(self, word: str) -> bool:
        """Tell whether a word is spelt rightly: the recipes or the lexicon have it, or it is an ordinary one."""
        knowledge, [stem, *_] = self.workspace.knowledge, self.stems(word) or (word,)
        is_known = knowledge.foods.has_word(stem) or knowledge.lexicon.view(OrdinaryWords).has(stem)
        return (
            is_known or stem in self.foods_by_word or bool(self.catalogue.with_word(word)[1]) or stem in self.described
        )

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The words that a misspelt one may stand for: those of titles, foods and diets."""
        foods, diets = self.workspace.knowledge.foods, self.workspace.lexicon.view(DietNames)
        names = [name for food in foods.all() for name in foods.names(food)]
        names += (each.title for each in self.catalogue.entries.values())
        return frozenset(words_of(" ".join([*names, *(word for words in diets.by_words for word in words)])))

    @cached_property
    def needs(self) -> list[tuple[str, list[str], bool]]:
        """Each ingredient's recipe, the IRIs of its food and its alternatives, and whether it is optional."""
        foods = {node: [food] for node, food in self._values(CG.food).items()}
        for node, food in self.workspace.select("property-values", graph=graphs.RECIPES, predicate=CG.alternative):
            foods[node].append(food)
        optional = self._values(CG.optional)
        return [(node.rsplit("/", 2)[1], choices, node in optional) for node, choices in foods.items()]

    @cached_property
    def with_estimated_servings(self) -> set[str]:
        """The recipes that state no servings, so that a serving's figures rest on an estimate."""
        return set(map(last_part, self._values(CG.servesEstimated)))

    def kinds_of(self, food: NamedNode) -> list[str]:
        """Return the foods in use that are this one or a kind of it, by the lexicon or through FoodOn."""
        return [iri for (iri,) in self.workspace.select("search-kinds", food=food)]

    def foods_under(self, foodon_class: NamedNode) -> list[str]:
        """Return the foods in use that FoodOn puts under a class."""
        return [iri for (iri,) in self.workspace.select("search-class-foods", parent=foodon_class)]

    def recipes_using(self, predicate: NamedNode, terms: Iterable[str]) -> dict[str, frozenset[str]]:
        """Return, for each food, action or tool, the recipes with a node that has it as its `predicate`."""
        wanted = sorted(set(terms))
        for batch in batched([term for term in wanted if (predicate, term) not in self._uses], 500):
            recipes = defaultdict(set)
            for term, node in self.workspace.select("search-uses", predicate=predicate, terms=map(NamedNode, batch)):
                recipes[term].add(node.rsplit("/", 2)[1])
            self._uses |= {(predicate, term): frozenset(recipes[term]) for term in batch}
        return {term: self._uses[predicate, term] for term in wanted}

    @cached_property
    def minutes(self) -> Mapping[str, float]:
        """How long one cook should expect each recipe to take."""
        return {last_part(iri): minutes for iri, minutes in self._numbers(CG.totalMinutes).items()}

    def per_serving(self, nutrient: str) -> Mapping[str, float]:
        """Return the computed amount of a nutrient in a serving."""
        if nutrient not in self._nutrients:
            totals = self._numbers(CG[NUTRIENT_TERMS[nutrient].total])
            wholes = ((node.rpartition("/")[0], total) for node, total in totals.items())
            self._nutrients[nutrient] = {
                last_part(iri): total / serves for iri, total in wholes if (serves := self._serves.get(iri))
            }
        return self._nutrients[nutrient]

    @cached_property
    def _serves(self) -> dict[str, float]:
        return self._numbers(CG.serves)

    def _numbers(self, predicate: NamedNode) -> dict[str, float]:
        return {iri: float(value) for iri, value in self._values(predicate).items()}

    def _values(self, predicate: NamedNode) -> dict[str, str]:
        return property_values(self.workspace, graphs.RECIPES, predicate)
