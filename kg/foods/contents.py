"""What the lexicon says is in each of its foods, with all that a food inherits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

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
        self._lexicon = lexicon
        self._foods = lexicon.view(Foods)
        self._makeups: dict[Food, Makeup] = {}

    def of(self, food: Food) -> Makeup:
        """The makeup of `food`. Nothing is known of one that the lexicon lacks."""
        if food not in self._makeups:
            self._makeups[food] = self._derive(food, frozenset())
        return self._makeups[food]

    def linked_to(self, iri: str) -> list[Food]:
        """The foods that are the same as a FoodOn class."""
        return self._lexicon.view(_close_matches).get(iri, [])

    def kinds(self, group: Food) -> Iterator[Food]:
        """The foods below `group`."""
        for child in self._lexicon.view(_children).get(group, ()):
            if child not in self._foods.ancestors(group) and child != group:
                yield from (child, *self.kinds(child))

    def among_kinds(self, group: Food) -> frozenset[str]:
        """The allergens that any food below `group` has or may have."""
        return frozenset(key for food in self.kinds(group) for key in self.of(food).allergens)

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
        types = entry.values(RDF.type)
        simple, compound = CG.SimpleFood.value in types, CG.CompoundFood.value in types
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


def _children(lexicon: Lexicon) -> dict[Food, list[Food]]:
    foods = lexicon.view(Foods)
    children: dict[Food, list[Food]] = {}
    for food in foods.all():
        for parent in foods.ancestors(food)[:1]:
            children.setdefault(parent, []).append(food)
    return children


def _close_matches(lexicon: Lexicon) -> dict[str, list[Food]]:
    foods = lexicon.view(Foods)
    matches: dict[str, list[Food]] = {}
    for food in foods.all():
        entry = foods.entry(food)
        if iri := entry and entry.value(SKOS.closeMatch):
            matches.setdefault(iri, []).append(food)
    return matches
