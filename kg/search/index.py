"""What a search reads from one state of a store. Each part is read on first use, and what takes a scan is cached."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, wraps
from typing import TypeVar

from pyoxigraph import NamedNode

from kg.core import Food, batched
from kg.core.batches import lists_by_key
from kg.diets import Diets
from kg.diets.avoid import DietNames
from kg.foods.claims import Claims
from kg.lexicon.words import WordLists, Words, words_of
from kg.store import graphs
from kg.store.identity import last_part
from kg.store.layout import NUTRIENT_TERMS
from kg.vocabulary import CG, FOOD, SKOS
from kg.workspace.catalogue import Catalogue, property_values
from kg.workspace.workspace import Workspace

_DECORATION = re.compile(r" \(.*| (?:food product|product|food|plant)$")
"""What FoodOn adds to the name by which people know a class."""

Part = TypeVar("Part")


def _compiled(read: Callable[["SearchIndex"], Part]) -> "cached_property[Part]":
    """Make a property that is kept in the store's cache."""
    return cached_property(wraps(read)(lambda index: index.workspace.compiled(read.__name__, lambda: read(index))))


class SearchIndex:
    """Maps from words, foods, actions and tools to recipe ids, and from recipe ids to their figures."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.catalogue = workspace, Catalogue(workspace)
        self._uses: dict[tuple[NamedNode, str], frozenset[str]] = {}
        self.figures, self.with_verdict = cache(self._figures), cache(self._with_verdict)

    @cached_property
    def diets(self) -> Diets:
        """What judges foods, and remembers its verdicts."""
        return Diets(self.workspace.knowledge)

    def stems(self, text: str) -> Words:
        """Return a text's words in lower case, in the singular and without accents."""
        return self.workspace.lexicon.view(WordLists).stems(text)

    def without_claims(self, text: str) -> str:
        """Cut out what a text rules out, so that a search for nuts does not find the keyword "Tree Nut Free"."""
        for claim in reversed(self.workspace.lexicon.view(Claims).in_text(text)):
            text = f"{text[: claim.start]} {text[claim.end :]}"
        return text

    @_compiled
    def described(self) -> dict[str, str]:
        """For each word, the recipes with it in their description, keywords, cuisine or category, between spaces."""
        texts = ((last_part(iri), self.without_claims(text)) for iri, text in self.workspace.select("search-texts"))
        recipes = lists_by_key((stem, recipe) for recipe, text in texts for stem in self.stems(text))
        return {stem: " ".join(set(ids)) for stem, ids in recipes.items()}

    @_compiled
    def food_names(self) -> dict[str, str]:
        """The name of each food in use, by IRI."""
        known, made = (property_values(self.workspace, g, SKOS.prefLabel) for g in (graphs.ONTOLOGY, graphs.FOODS))
        return {iri: known.get(iri) or made.get(iri) or FOOD(iri) for (iri,) in self.workspace.select("search-foods")}

    def food(self, iri: str) -> Food:
        """Return a food of the lexicon or of the store."""
        return self.workspace.knowledge.foods.by_key(FOOD(iri)) or Food(FOOD(iri), self.food_names.get(iri, FOOD(iri)))

    @_compiled
    def foods_by_word(self) -> dict[str, list[str]]:
        """The foods in use that have each word in their name."""
        return lists_by_key((stem, iri) for iri, name in self.food_names.items() for stem in self.stems(name))

    @_compiled
    def classes_by_name(self) -> dict[str, list[str]]:
        """The FoodOn classes above the foods in use, by the stems of their label, with and without its decoration."""
        rows = self.workspace.select("search-classes")
        names = ((name, iri) for iri, label in rows for name in (label, _DECORATION.sub("", label)))
        return lists_by_key((" ".join(self.stems(name)), iri) for name, iri in names)

    @_compiled
    def spellings(self) -> list[str]:
        """The words of the titles and of the lexicon's foods and diets."""
        foods = self.workspace.knowledge.foods
        names = [*self.catalogue.titles.values(), *(name for food in foods.all() for name in foods.names(food))]
        return list(set(words_of(" ".join([*names, *self.workspace.lexicon.view(DietNames).by_name]))))

    @_compiled
    def needs(self) -> dict[str, list[str]]:
        """Each recipe's ingredients: the keys of a food and its alternatives, and last "optional" if it is."""
        needs = {node: FOOD(food) for node, food in self._values(CG.food).items()}
        for node, food in self.workspace.select("property-values", graph=graphs.RECIPES, predicate=CG.alternative):
            needs[node] += f"|{FOOD(food)}"
        for node in self._values(CG.optional).keys() & needs.keys():
            needs[node] += " optional"
        return lists_by_key((node.rsplit("/", 2)[1], need) for node, need in needs.items())

    @_compiled
    def estimated_servings(self) -> dict[str, str]:
        """For the recipes that state no servings, so that a serving's figures rest on an estimate."""
        return {last_part(iri): value for iri, value in self._values(CG.servesEstimated).items()}

    @_compiled
    def evidence(self) -> dict[str, str]:
        """What each recipe's verdicts rest on, as `cg:foodEvidence` has it."""
        stated = property_values(self.workspace, graphs.VERDICTS, CG.foodEvidence)
        return {last_part(iri): marks for iri, marks in stated.items()}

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
            rows = self.workspace.select("search-uses", predicate=predicate, terms=map(NamedNode, batch))
            recipes = lists_by_key((term, node.rsplit("/", 2)[1]) for term, node in rows)
            self._uses |= {(predicate, term): frozenset(recipes.get(term, ())) for term in batch}
        return {term: self._uses[predicate, term] for term in wanted}

    def _figures(self, name: str) -> dict[str, float]:
        """Return each recipe's total `minutes`, or the computed amount of a nutrient in a serving."""

        def read() -> dict[str, float]:
            if name == "minutes":
                return {last_part(iri): float(minutes) for iri, minutes in self._values(CG.totalMinutes).items()}
            totals, serves = self._values(CG[NUTRIENT_TERMS[name].total]), self._values(CG.serves)
            wholes = ((node.rpartition("/")[0], float(total)) for node, total in totals.items())
            return {last_part(iri): total / parts for iri, total in wholes if (parts := float(serves.get(iri, 0)))}

        return self.workspace.compiled(name, read)

    def _with_verdict(self, kind: str, diet: NamedNode) -> set[str]:
        """Return the recipes whose `clearSet` or `conflictSet` has an allergen or a diet."""
        rows = self.workspace.select("recipes-with-verdict", kind=CG[kind], diet=diet)
        name = f"{kind}-{last_part(diet.value)}"
        return set(self.workspace.compiled(name, lambda: [last_part(iri) for (iri,) in rows]))

    def _values(self, predicate: NamedNode) -> dict[str, str]:
        return property_values(self.workspace, graphs.RECIPES, predicate)
