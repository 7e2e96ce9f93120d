"""Judges one food for one concern. Any evidence can make a conflict; only the lexicon can make it clear."""

from collections.abc import Iterator
from functools import lru_cache

from kg.core.food import Food, Link
from kg.core.walks import steps_from
from kg.diets.avoid import Concern, DietNames
from kg.diets.naming import NameParts, NameReader
from kg.diets.verdicts import Verdict, worst
from kg.foods.contents import TRACES, Contents
from kg.foods.knowledge import Knowledge
from kg.foods.origins import Origins
from kg.vocabulary import CG, RDF

_CLEAR = Verdict("clear", "")
_CACHED = 1 << 16


class Judge:
    """Weighs the lexicon, a food's name, FoodOn and the user's corrections. A clear verdict has no reason yet."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._foods = knowledge.foods
        self._contents = knowledge.lexicon.view(Contents)
        self._diets = knowledge.lexicon.view(DietNames)
        self._reading = lru_cache(_CACHED)(lambda food: knowledge.lexicon.view(NameReader).read(food))
        self._reach = lru_cache(_CACHED)(self._classes_reached)
        self._origins = knowledge.lexicon.view(Origins)
        self._markers = lru_cache(_CACHED)(self._find_markers)
        self._equivalents = lru_cache(_CACHED)(self._find_equivalents)

    def verdict(self, food: Food, concern: Concern) -> Verdict:
        """Whether `food` is without what `concern` names."""
        corrected = self._by_correction(food, concern)
        if claimed := self._by_claim(food, concern):
            own = claimed
        elif not self._foods.known(food):
            if corrected and corrected.verdict != "unknown":
                return corrected
            own = self._by_name(food, concern)
        else:
            own = self._by_lexicon(food, concern)
        if own.verdict == "unknown" and not self._is_settled(food):
            own = self._by_foodon(food, concern) or own
        return worst([own, corrected]) if corrected else own

    def _is_settled(self, food: Food) -> bool:
        """Whether FoodOn has nothing to add. It has errors, and it takes gluten-free bread for bread."""
        if self._foods.known(food):
            return self._contents.of(food).complete
        reading = self._reading(food)
        return bool(reading.doubts == frozenset() or reading.claims or reading.imitation)

    def _by_lexicon(self, food: Food, concern: Concern) -> Verdict:
        if concern.kind == "allergen":
            return self._for_allergen(food, concern)
        if concern.kind in ("named", "disputed"):
            return self._for_stated_food(food, concern)
        return self._for_class(food, concern) if concern.kind == "class" else self._for_food(food, concern)

    def _for_allergen(self, food: Food, allergen: Concern) -> Verdict:
        makeup = self._contents.of(food)
        sure = makeup.allergens.get(allergen.key)
        if sure:
            return _holds(food, allergen)
        if sure is not None:
            return Verdict("unknown", f"some kinds or brands of {food.name} contain {allergen.label}")
        return _CLEAR if makeup.complete and allergen.key in self._diets.listed else _not_known(food)

    def _for_food(self, food: Food, concern: Concern) -> Verdict:
        """For a food, or for a plant or an animal. A food that is named after one stands for all that it yields."""
        entry, avoided = self._foods.entry(food), Food(concern.key, concern.label)
        meant = next(iter(self._foods.listed(entry, CG.usually)), food) if entry else food
        makeup, markers = self._contents.of(meant), self._markers(concern)
        taxon = concern.key if concern.kind == "origin" else self._origins.named_by.get(avoided)

        def has(other: Food) -> bool:
            is_named = concern.kind == "food" and avoided in self._contents.of(other).sources
            return is_named or taxon in self._origins.of(other)

        # Whatever has no meat has no pork, however many ingredients it has.
        if any(self._for_allergen(food, marker) == _CLEAR for marker in markers):
            return _CLEAR
        if has(meant):
            return _holds(food, concern)
        if avoided in makeup.without:
            return _CLEAR
        # The meat of parmesan is rennet, from an animal that the lexicon does not name.
        samples = self._origins.foods(concern.key) if concern.kind == "origin" else [avoided]
        wider = frozenset().union(*(self._contents.of(sample).sources for sample in samples))
        if not makeup.simple or (markers and makeup.sources.isdisjoint(wider)):
            may = Verdict("unknown", f"{food.name} may contain {concern.label}")
            return may if makeup.complete else _not_known(food)
        is_open = markers or (entry and CG.OpenGroup.value in entry.values(RDF.type))
        if (food in wider and not taxon) or (is_open and any(map(has, self._contents.kinds(food)))):
            return Verdict("unknown", f"{food.name} may be or contain {concern.label}")
        if not taxon and not self._origins.species(avoided).isdisjoint(self._origins.of(meant)):
            return Verdict("unknown", f"{food.name} comes from the same plant or animal as {concern.label}")
        return _CLEAR

    def _by_claim(self, food: Food, concern: Concern) -> Verdict | None:
        """A gluten-free product may have wheat starch, unless it is also called wheat-free."""
        leaving = {key for key, entry in self._diets.allergens.items() if concern.key in entry.keys(CG.claimLeaves)}
        if concern.kind != "food" or not leaving:
            return None
        reading = self._reading(food)
        if f"{concern.label}-free" in food.name and reading.recognised and food.name.count(concern.label) == 1:
            return _CLEAR
        parts = [self._contents.of(part) for part in ([food] if self._foods.known(food) else reading.foods)]
        if leaving.isdisjoint(reading.claims) or all(each.simple and not any(map(each.allergens.get, leaving)) for each in parts):
            return None
        return Verdict("unknown", f"{food.name} may be made with {concern.label} all the same")

    def _for_stated_food(self, food: Food, concern: Concern) -> Verdict:
        avoided, makeup = Food(concern.key, concern.label), self._contents.of(food)
        if avoided in makeup.sources:
            is_disputed = concern.kind == "disputed"
            return (
                Verdict("unknown", f"views or brands differ on {concern.label}")
                if is_disputed
                else _holds(food, concern)
            )
        if concern.kind == "named" and food in self._foods.ancestors(avoided):
            return Verdict("unknown", f"{food.name} may be {concern.label}")
        return _CLEAR if makeup.complete else _not_known(food)

    def _find_markers(self, concern: Concern) -> list[Concern]:
        """The allergens that show wherever an avoided food is: gluten for wheat."""
        if concern.kind not in ("food", "origin"):
            return []
        foods = self._origins.foods(concern.key) if concern.kind == "origin" else [Food(concern.key, concern.label)]
        sure = [{key for key, is_sure in self._contents.of(food).allergens.items() if is_sure} for food in foods]
        return [self._diets.allergen(key) for key in sorted(set.intersection(*sure or [set()]) - TRACES)]

    def _for_class(self, food: Food, concern: Concern) -> Verdict:
        makeup = self._contents.of(food)
        if equivalents := self._equivalents(concern.key):
            return worst(self._by_lexicon(food, other) for other in equivalents)
        links = [link for source in makeup.sources if (link := self._knowledge.link(source))]
        if any(concern.key in self._reach(link.iri) for link in links):
            return _holds(food, concern)
        own = self._knowledge.link(self._foods.base(food))
        placed = self._knowledge.foodon and own and own.match == "close" and own.method in ("lexicon", "correction")
        if own and placed and makeup.simple and own.iri not in self._reach(concern.key):
            return _CLEAR
        return Verdict("unknown", f"FoodOn does not show whether {food.name} has {concern.label}")

    def _find_equivalents(self, iri: str) -> list[Concern]:
        """The lexicon's own terms for a class. It knows that mayonnaise has egg, which FoodOn does not."""
        foods = [Concern("food", food.key, food.name) for food in self._contents.linked_to(iri)]
        roots = [key for key, entry in self._diets.allergens.items() if iri in entry.values(CG.foodOnRoot)]
        return foods + [self._diets.allergen(key) for key in roots]

    def _by_name(self, food: Food, concern: Concern) -> Verdict:
        reading = self._reading(food)
        if reading.equipment:
            return _CLEAR
        watched = [concern] if concern.kind == "allergen" else self._markers(concern)
        if any(allergen.key in reading.claims for allergen in watched):
            return _CLEAR if reading.recognised else _not_known(food)
        if concern.kind in ("named", "disputed") and reading.claims and reading.recognised:
            return _CLEAR if reading.imitation else worst(self._by_lexicon(part, concern) for part in reading.foods)
        if reading.imitation:
            return _not_known(food)
        found = worst(self._by_lexicon(part, concern) for part in reading.foods)
        is_understood = reading.doubts is not None and not self._is_remade(reading)
        if found.verdict == "conflict" and not (is_understood and len(reading.foods) == 1):
            return Verdict("conflict", f"{food.name} contains {concern.label}, going by its name")
        if not is_understood:
            return _not_known(food)
        is_doubted = reading.doubts and not any(allergen.key not in reading.doubts for allergen in watched)
        if found.verdict == "clear" and is_doubted and concern.kind not in ("named", "disputed"):
            return Verdict("unknown", f"some kinds or brands of {food.name} may contain {concern.label}")
        return found

    def _is_remade(self, reading: NameParts) -> bool:
        """Vegan yogurt has something else in the place of its milk; gluten-free oats are still only oats."""
        return any(self._contents.of(food).allergens.get(key) for food in reading.foods for key in reading.claims)

    def _by_correction(self, food: Food, concern: Concern) -> Verdict | None:
        """Judge by the user's link. It settles a food that the lexicon lacks, and can only worsen one that it has."""
        link = self._knowledge.link(food) if food.key in self._knowledge.corrections else None
        if link is None:
            return None
        if same := self._contents.linked_to(link.iri):
            found = worst(self._by_lexicon(other, concern) for other in same)
            return Verdict(found.verdict, found.why and f"you linked {food.name} to {link.label}, and {found.why}")
        return self._by_foodon(food, concern)

    def _by_foodon(self, food: Food, concern: Concern) -> Verdict | None:
        link = self._knowledge.link(food)
        # A link taken from a parent tells no more than the parent does.
        if link and link.method != "broader" and not self._reach(link.iri).isdisjoint(self._classes_of(concern)):
            return _through(food, link, concern)
        return None

    def _classes_of(self, concern: Concern) -> Iterator[str]:
        if concern.kind == "class":
            yield concern.key
        elif concern.kind == "allergen":
            yield from self._diets.allergens[concern.key].values(CG.foodOnRoot)
        elif concern.kind in ("disputed", "origin"):
            return
        elif (link := self._knowledge.link(Food(concern.key, concern.label))) and link.match == "close":
            yield link.iri

    def _classes_reached(self, iri: str) -> frozenset[str]:
        """A class, and all that it is a kind of, derives from or has as an ingredient."""
        foodon = self._knowledge.foodon
        if foodon is None:
            return frozenset([iri])
        return frozenset(steps_from(iri, lambda each: (*foodon.parents(each), *foodon.sources(each))))


def _holds(food: Food, concern: Concern) -> Verdict:
    if food.name == concern.label:
        return Verdict("conflict", f"it is {concern.label}")
    return Verdict("conflict", f"{food.name} contains {concern.label}")


def _through(food: Food, link: Link, concern: Concern) -> Verdict:
    return Verdict("conflict", f"{food.name} is linked to {link.label}, which FoodOn traces to {concern.label}")


def _not_known(food: Food) -> Verdict:
    return Verdict("unknown", f"not all that is in {food.name} is known")
