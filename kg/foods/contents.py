"""What the lexicon says is in each of its foods, and the plants and animals that it comes from."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pyoxigraph import NamedNode

from kg.core import Food
from kg.core.batches import lists_by_key
from kg.core.walks import steps_from
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG, RDF, SKOS

TRACES = frozenset({"sulphite", "alcohol"})
"""They are left unstated where a little wine goes in, so their absence does not show that of wine."""


@dataclass(frozen=True, slots=True)
class Makeup:
    """What is in one food."""

    allergens: Mapping[str, bool]
    """True for those that it has as a rule; False for those that some brands have."""
    sources: frozenset[Food]
    """Itself, and every food that it is a kind of or made from."""
    complete: bool
    """Whether it has no listed allergen besides these."""
    simple: bool
    """Whether it has no ingredient besides these."""
    without: frozenset[Food] = frozenset()
    """Foods that it is stated not to have."""


class Contents:
    """The makeup of lexicon foods. Get it with `lexicon.view(Contents)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._foods = lexicon, lexicon.view(Foods)
        self._makeups: dict[str, Makeup] = {}

    def of(self, food: Food) -> Makeup:
        """The makeup of `food`. Nothing is known of one that the lexicon lacks."""
        return self._makeups.get(food.key) or self._derive(food, frozenset())

    @cached_property
    def kinds(self) -> Mapping[Food, list[Food]]:
        """The foods below each group."""
        below = lists_by_key((group, food) for food in self._foods.all() for group in self._foods.ancestors(food))
        return defaultdict(list, below)

    def _derive(self, food: Food, path: frozenset[Food]) -> Makeup:
        entry = self._foods.entry(food)
        if entry is None or food in path:
            return Makeup({}, frozenset({food}), complete=False, simple=False)

        def makeup(key: str) -> Makeup:
            return self._makeups.get(key) or self._derive(self._foods.by_key(key) or Food(key, key), path | {food})

        parents = [makeup(key) for key in entry.keys(SKOS.broader)]
        parts = [makeup(key) for key in entry.keys(CG.madeFrom)]
        lacks = entry.keys(CG.freeOf)
        stated = [
            *((key, sure) for parent in parents for key, sure in parent.allergens.items() if key not in lacks),
            *(pair for part in parts for pair in part.allergens.items()),
            *((key, False) for key in entry.keys(CG.mayContain)),
            *((key, True) for key in entry.keys(CG.contains)),
        ]
        simple, compound = CG.SimpleFood.value in entry.values(RDF.type), self._foods.is_compound(food)
        # A misspelt allergen, parent or ingredient must not pass for the absence of one.
        named = (SKOS.broader, CG.madeFrom, CG.contains, CG.mayContain)
        defined = all(iri in self._lexicon.entries for predicate in named for iri in entry.values(predicate))
        complete = (simple or compound) and defined and all(part.complete for part in parts)
        is_simple = complete and not compound and all(part.simple for part in parts)
        sources = frozenset({food}).union(*(other.sources for other in (*parents, *parts)))
        without = frozenset(self._foods.listed(entry, CG.madeWithout)).union(*(each.without for each in parents))
        derived = Makeup(dict(sorted(stated)), sources, complete, is_simple, without)  # True sorts last, so it stays.
        return derived if path else self._makeups.setdefault(food.key, derived)  # Within a cycle it is not whole.


class Origins:
    """The taxa of `ontology/foods/origins.ttl`, by their keys: veal is cattle. Get it with `lexicon.view(Origins)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = foods = lexicon.view(Foods)
        self.taxa = {entry.key: entry for kind in (CG.Taxon, CG.Species) for entry in lexicon.of_type(kind)}
        self.species = frozenset(entry.key for entry in lexicon.of_type(CG.Species))
        self.named_by = {food: key for key, entry in self.taxa.items() for food in foods.listed(entry, CG.namesake)}
        """The taxon that a food stands for when it is avoided: cattle for beef."""
        self._stated, self._possible = self._taxa_by(CG.namesake, CG.yields), self._taxa_by(CG.mayYield)
        self.of = lru_cache(1 << 13)(self._of)

    def own(self, food: Food) -> set[str]:
        """The taxa of a food itself, with those above them. They are those of its nearest kind that states any."""
        return next(filter(None, map(self._stated.get, self._foods.lineage(food))), set())

    def is_possible(self, taxon: str, food: Food) -> bool:
        """Whether some makers use a taxon for a food, as they do the potato for vodka."""
        return any(taxon in self._possible.get(kind, ()) for kind in self._foods.lineage(food))

    def foods(self, taxon: str) -> list[Food]:
        """The foods that are stated to come from a taxon or from one below it."""
        return [food for food, taxa in self._stated.items() if taxon in taxa]

    def _of(self, food: Food) -> set[str]:
        """The taxa of a food and of all that it is made from."""
        parts = [food]
        for part in parts:
            parts += [other for other in self._foods.parts(part) if other not in parts]
        return set().union(*map(self.own, parts))

    def _taxa_by(self, *relations: NamedNode) -> dict[Food, set[str]]:
        found: dict[Food, set[str]] = {}
        for key, entry in self.taxa.items():
            above = steps_from(key, lambda taxon: self.taxa[taxon].keys(SKOS.broader) if taxon in self.taxa else ())
            for food in (food for relation in relations for food in self._foods.listed(entry, relation)):
                found.setdefault(food, set()).update(above)
        return found
