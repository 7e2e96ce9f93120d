"""What the lexicon says is in each of its foods, with all that a food inherits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from kg.core.food import Food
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
        self._makeups: dict[Food, Makeup] = {}

    def of(self, food: Food) -> Makeup:
        """The makeup of `food`. Nothing is known of one that the lexicon lacks."""
        return self._makeups.get(food) or self._makeups.setdefault(food, self._derive(food, frozenset()))

    def kinds(self, group: Food) -> list[Food]:
        """The foods below `group`."""
        return self._below.get(group, [])

    @cached_property
    def _below(self) -> dict[Food, list[Food]]:
        below: dict[Food, list[Food]] = {}
        for food in self._foods.all():
            for group in self._foods.ancestors(food):
                below.setdefault(group, []).append(food)
        return below

    def _derive(self, food: Food, path: frozenset[Food]) -> Makeup:
        entry = self._foods.entry(food)
        if entry is None or food in path:
            return Makeup({}, frozenset({food}), complete=False, simple=False)

        def makeup(key: str) -> Makeup:
            other = self._foods.by_key(key) or Food(key, key)
            return self._makeups.get(other) or self._derive(other, path | {food})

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
        return Makeup(
            allergens=dict(sorted(stated)),  # True sorts last, and so it stays.
            sources=frozenset({food}).union(*(other.sources for other in (*parents, *parts))),
            complete=complete,
            simple=complete and not compound and all(part.simple for part in parts),
            without=frozenset(self._foods.listed(entry, CG.madeWithout)).union(*(each.without for each in parents)),
        )
