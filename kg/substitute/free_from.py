"""The free-from form of a product, such as gluten-free stock, which suits if its label says so."""

from functools import lru_cache
from typing import NamedTuple

from kg.core import Food, Ingredient
from kg.diets import Avoid, Diets
from kg.diets.avoid import Concern
from kg.flow.uses import KitchenKinds
from kg.foods.knowledge import Knowledge
from kg.vocabulary import CG, SKOS


class LabelledFood(NamedTuple):
    """A food, with what its label must claim for it to be clear."""

    plain: Food
    claims: tuple[str, ...]
    food: Food
    """The food that the claims and the plain name make."""

    @property
    def name(self) -> str:
        """The claims and the name: "dairy-free margarine"."""
        return " ".join((*self.claims, self.plain.name))

    @classmethod
    def bare(cls, food: Food) -> "LabelledFood":
        """Return a food that needs no claim."""
        return cls(food, (), food)


class FreeFrom:
    """Finds the claims that make a food clear of what one cook avoids."""

    def __init__(self, knowledge: Knowledge, diets: Diets, avoid: Avoid) -> None:
        lexicon = knowledge.lexicon
        self._foods, self._kinds, self._diets, self._avoid = knowledge.foods, lexicon.view(KitchenKinds), diets, avoid
        self._products = lexicon.of_type(CG.FreeFromProduct)
        avoided = (entry for entry in lexicon.of_type(CG.Diet) if entry.value(SKOS.prefLabel) in avoid.names)
        self._of_diets = [claim for entry in avoided for claim in entry.values(CG.claim)[:1]]
        self._widest = [claim for entry in lexicon.of_type(CG.Diet) for claim in entry.values(CG.claim)[:1]]
        self._of_allergens = {entry.key: entry.values(CG.claim)[:1] for entry in lexicon.of_type(CG.Allergen)}
        entries = (entry for kind in (CG.Diet, CG.Allergen) for entry in lexicon.of_type(kind))
        self._claims = {claim.casefold() for entry in entries for claim in entry.values(CG.claim)}
        self._labelled = lru_cache(1 << 14)(self._find_claims)

    def has_claim(self, food: Food) -> bool:
        """Return True for a product that is sold by what it lacks, such as vegan butter."""
        return not self._claims.isdisjoint(food.name.casefold().split())

    def cleared(self, food: Food) -> LabelledFood | None:
        """Return a food as it is if it is clear, with claims if only some brands are, and else None."""
        return self._labelled(food, frozenset())

    def product(self, ingredient: Ingredient) -> LabelledFood | None:
        """Return the free-from form of an ingredient that is not clear, if shops sell one that does its job."""
        kinds = self._kinds.of_food(ingredient.food)
        sold_without = frozenset(
            key
            for entry in self._products
            if not kinds.isdisjoint(entry.keys(CG.swapForAny))
            and kinds.isdisjoint(entry.keys(CG.notFor))
            and ingredient.job not in entry.keys(CG.notWhereJob)
            for key in entry.keys(CG.soldFreeOf)
        )
        must_go = self._verdict(ingredient.food, self._avoid) == "conflict"
        # What is made anew comes in fewer variants: there is vegan cheddar, but no vegan lean ground beef.
        is_remade = must_go and not kinds.isdisjoint(("meat", "dairy_product"))
        found = self._labelled(self._foods.base(ingredient.food) if is_remade else ingredient.food, sold_without)
        # Words that nobody knows, such as a brand, are dropped only from a food that needs a claim anyway.
        if not found and (nearest := self._foods.nearest(ingredient.food)) and nearest.name in ingredient.food.name:
            found = self._labelled(nearest, sold_without)
        return found if found and found.claims else None

    def claims_for(self, food: Food) -> tuple[str, ...]:
        """Return the claims that make a dish clear, for one that is cooked from clear ingredients."""
        found = self._labelled(food, frozenset(concern.key for concern in self._avoid.concerns))
        return found.claims if found else ()

    def _find_claims(self, food: Food, sold_without: frozenset[str]) -> LabelledFood | None:
        kept = (concern for concern in self._avoid.concerns if concern.key not in sold_without)
        if any(self._verdict(food, _only(concern)) == "conflict" for concern in kept):
            return None
        found = LabelledFood.bare(food)
        # A product that is made anew may have anything in it, so one claim can call for another.
        for concern in self._avoid.concerns * 2:
            if self._verdict(found.food, _only(concern)) != "clear":
                claims = (*self._of_diets, *self._of_allergens.get(concern.key, ()))
                tried = (self._with_claim(found, claim) for claim in claims)
                found = next((each for each in tried if self._verdict(each.food, _only(concern)) == "clear"), found)
        # Shops sell vegan parmesan, and none that is called "dairy-free egg-free".
        single = (self._with_claim(LabelledFood.bare(food), claim) for claim in self._widest if len(found.claims) > 1)
        return next((each for each in (*single, found) if self._verdict(each.food, self._avoid) == "clear"), None)

    def _with_claim(self, labelled: LabelledFood, claim: str) -> LabelledFood:
        more = labelled._replace(claims=(*labelled.claims, claim))
        return more._replace(food=self._foods.food(more.name))

    def _verdict(self, food: Food, avoid: Avoid) -> str:
        return self._diets.food_verdict(food, avoid).verdict if avoid else "clear"


def _only(concern: Concern) -> Avoid:
    return Avoid((concern.label,), (concern,))
