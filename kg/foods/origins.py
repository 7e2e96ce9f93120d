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

    def species(self, food: Food) -> frozenset[str]:
        """The species that a food itself is a part of."""
        return self._above(self._own(food)) & self._species

    def foods(self, taxon: str) -> list[Food]:
        """The foods that are stated to come from a taxon or from one below it."""
        return [food for food, stated in self._stated.items() if taxon in self._above(stated)]

    def _of(self, food: Food) -> frozenset[str]:
        """The taxa of a food and of all that it is made from, with those above them."""
        parts = steps_from(food.key, lambda key: [part.key for part in self._foods.parts(self._food(key))])
        return self._above([taxon for key in parts for taxon in self._own(self._food(key))])

    def _food(self, key: str) -> Food:
        return self._foods.by_key(key) or Food(key, key)

    def _own(self, food: Food) -> list[str]:
        """A food has the origin of its nearest kind that states one."""
        return next(filter(None, map(self._stated.get, (food, *self._foods.ancestors(food)))), [])

    def _above(self, taxa: list[str]) -> frozenset[str]:
        def parents(key: str) -> list[str]:
            return self.taxa[key].keys(SKOS.broader) if key in self.taxa else []

        return frozenset(key for taxon in taxa for key in steps_from(taxon, parents))
