"""The plants and animals that foods come from: split peas and snow peas are both peas, and veal is beef."""

from functools import lru_cache

from kg.core.food import Food
from kg.core.walks import steps_from
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG, SKOS


class Origins:
    """The taxa of `ontology/foods/origins.ttl`, by their keys. Get it with `lexicon.view(Origins)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = foods = lexicon.view(Foods)
        self.taxa = {entry.key: entry for kind in (CG.Taxon, CG.Species) for entry in lexicon.of_type(kind)}
        self._species = frozenset(entry.key for entry in lexicon.of_type(CG.Species))
        self._stated: dict[Food, list[str]] = {}
        self.named_by: dict[Food, str] = {}
        """The taxon that a food stands for when it is avoided: cattle for beef."""
        for key, entry in self.taxa.items():
            self.named_by |= dict.fromkeys(foods.listed(entry, CG.namesake), key)
            for food in (*foods.listed(entry, CG.namesake), *foods.listed(entry, CG.yields)):
                self._stated.setdefault(food, []).append(key)
        self.of = lru_cache(1 << 14)(self._of)
        self._above = lru_cache(None)(lambda taxon: steps_from(taxon, self._parents))

    def species(self, food: Food) -> frozenset[str]:
        """The species that a food itself is a part of."""
        return self._species & self._own(food)

    def foods(self, taxon: str) -> list[Food]:
        """The foods that are stated to come from a taxon or from one below it."""
        return [food for food in self._stated if taxon in self._own(food)]

    def _of(self, food: Food) -> set[str]:
        """The taxa of a food and of all that it is made from, with those above them."""
        parts = [food]
        for part in parts:
            parts += [other for other in self._foods.parts(part) if other not in parts]
        return set().union(*map(self._own, parts))

    def _own(self, food: Food) -> set[str]:
        """A food has the origin of its nearest kind that states one."""
        stated = next(filter(None, map(self._stated.get, self._foods.lineage(food))), [])
        return set().union(*map(self._above, stated))

    def _parents(self, taxon: str) -> list[str]:
        return self.taxa[taxon].keys(SKOS.broader) if taxon in self.taxa else []
