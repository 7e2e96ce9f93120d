"""Judges one food for one concern. Any evidence can make a conflict; only the lexicon can make it clear."""

from functools import lru_cache, partial

from kg.core import Food
from kg.core.walks import steps_from
from kg.diets.avoid import Concern, DietNames
from kg.diets.naming import NameReader
from kg.diets.verdicts import CLEAR, Verdict, worst
from kg.foods.contents import TRACES, Contents, Origins
from kg.foods.knowledge import Knowledge
from kg.vocabulary import CG, RDF

_CACHED = 1 << 13
_ONLY_IF_STATED = ("named", "disputed")
_unknown = partial(Verdict, "unknown")


class Judge:
    """Weighs the lexicon, a food's name, FoodOn and the user's corrections. A clear verdict has no reason yet."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._foods, self._lexicon = knowledge, knowledge.foods, knowledge.lexicon
        self._contents, self._diets = self._lexicon.view(Contents), self._lexicon.view(DietNames)
        self._reading = lru_cache(_CACHED)(lambda food: self._lexicon.view(NameReader).read(food))
        self._reach = lru_cache(_CACHED)(self._classes_reached)
        self._samples = lru_cache(_CACHED)(self._find_samples)
        self._markers = lru_cache(_CACHED)(self._find_markers)

    def verdict(self, food: Food, concern: Concern) -> Verdict:
        """Whether `food` is without what `concern` names."""
        corrected = self._by_correction(food, concern) if food.key in self._knowledge.corrections else None
        is_known = self._foods.known(food)
        if not (own := self._despite_claim(food, concern) if concern.key in self._diets.left_by_claims else None):
            if corrected and corrected.verdict != "unknown" and not is_known:
                return corrected
            own = self._by_lexicon(food, concern) if is_known else self._by_name(food, concern)
        # FoodOn has errors, and takes gluten-free bread for bread, so it is asked only where something is missing.
        if own.verdict == "unknown" and not (self._contents.of(food) if is_known else self._reading(food)).complete:
            own = self._by_foodon(food, concern) or own
        return worst([own, corrected]) if corrected else own

    def _by_lexicon(self, food: Food, concern: Concern) -> Verdict:
        if concern.kind in ("food", "origin"):
            return self._for_food(food, concern)
        if concern.kind == "class":
            return self._for_class(food, concern)
        makeup = self._contents.of(food)
        if concern.kind == "allergen":
            if concern.key in makeup.allergens:
                may = _unknown(f"some kinds or brands of {food.name} contain {concern.label}")
                return _holds(food, concern) if makeup.allergens[concern.key] else may
            return CLEAR if makeup.complete and concern.key in self._diets.listed else _not_known(food)
        (avoided,) = self._samples(concern)
        if avoided in makeup.sources:
            disputed = _unknown(f"views or brands differ on {concern.label}")
            return disputed if concern.kind == "disputed" else _holds(food, concern)
        if concern.kind == "named" and food in self._foods.lineage(avoided):
            return _unknown(f"{food.name} may be {concern.label}")
        return CLEAR if makeup.complete else _not_known(food)

    def _for_food(self, food: Food, concern: Concern) -> Verdict:
        """For a food, or for a plant or an animal. A food that is named after one stands for all that it yields."""
        # Whatever has no meat has no pork, however many ingredients it has.
        markers = self._markers(concern)
        if any(self._by_lexicon(food, marker) == CLEAR for marker in markers):
            return CLEAR
        entry, origins, avoided = self._foods.entry(food), self._lexicon.view(Origins), Food(concern.key, concern.label)
        meant = next(iter(self._foods.listed(entry, CG.usually)), food) if entry else food
        makeup = self._contents.of(meant)
        taxon = concern.key if concern.kind == "origin" else origins.named_by.get(avoided)

        def has(other: Food) -> bool:
            is_in_it = concern.kind == "food" and avoided in self._contents.of(other).sources
            return is_in_it or taxon in origins.of(other)

        if has(meant):
            return _holds(food, concern)
        if avoided in makeup.without:
            return CLEAR
        # The meat of parmesan is rennet, from an animal that the lexicon does not name.
        wider = frozenset().union(*(self._contents.of(sample).sources for sample in self._samples(concern)))
        if not makeup.simple or (markers and makeup.sources.isdisjoint(wider)):
            return _unknown(f"{food.name} may contain {concern.label}") if makeup.complete else _not_known(food)
        is_open = markers or (entry and CG.OpenGroup.value in entry.values(RDF.type))
        is_possible = origins.is_possible(taxon, food) if taxon else food in wider
        if is_possible or (is_open and any(map(has, self._contents.kinds[food]))):
            return _unknown(f"{food.name} may be or contain {concern.label}")
        if not taxon and origins.species & origins.own(avoided) & origins.of(meant):
            return _unknown(f"{food.name} comes from the same plant or animal as {concern.label}")
        return CLEAR

    def _find_samples(self, concern: Concern) -> list[Food]:
        """The food that is avoided, or those that an avoided plant or animal yields."""
        if concern.kind == "origin":
            return self._lexicon.view(Origins).foods(concern.key)
        return [] if concern.kind == "class" else [Food(concern.key, concern.label)]

    def _find_markers(self, concern: Concern) -> list[Concern]:
        """The allergens that show wherever the avoided thing is: gluten for wheat."""
        if concern.kind not in ("food", "origin"):
            return [concern] if concern.kind == "allergen" else []
        makeups = map(self._contents.of, self._samples(concern))
        sure = [{key for key, is_sure in makeup.allergens.items() if is_sure} for makeup in makeups]
        return [self._diets.allergen(key) for key in sorted(set.intersection(*sure or [set()]) - TRACES)]

    def _despite_claim(self, food: Food, concern: Concern) -> Verdict | None:
        """A gluten-free product may have wheat starch, unless it is also called wheat-free."""
        reading, allergen = self._reading(food), self._diets.left_by_claims[concern.key]
        if f"{concern.label}-free" in food.name and reading.recognised and food.name.count(concern.label) == 1:
            return CLEAR
        parts = map(self._contents.of, [food] if self._foods.known(food) else reading.foods)
        if allergen not in reading.claims or all(part.simple and not part.allergens.get(allergen) for part in parts):
            return None
        return _unknown(f"{food.name} may be made with {concern.label} all the same")

    def _for_class(self, food: Food, concern: Concern) -> Verdict:
        # The lexicon's own terms for a class come first. It knows that mayonnaise has egg, which FoodOn does not.
        same = [Concern("food", f.key, f.name) for f in self._knowledge.same_foods.get(concern.key, ())]
        roots = (key for key, entry in self._diets.allergens.items() if concern.key in entry.values(CG.foodOnRoot))
        if equivalents := [*same, *map(self._diets.allergen, roots)]:
            return worst(self._by_lexicon(food, other) for other in equivalents)
        makeup, own = self._contents.of(food), self._knowledge.link(self._foods.base(food))
        if any(link and concern.key in self._reach(link.iri) for link in map(self._knowledge.link, makeup.sources)):
            return _holds(food, concern)
        is_placed = self._knowledge.foodon and own and own.match == "close" and own.method in ("lexicon", "correction")
        if own and is_placed and makeup.simple and own.iri not in self._reach(concern.key):
            return CLEAR
        return _unknown(f"FoodOn does not show whether {food.name} has {concern.label}")

    def _by_name(self, food: Food, concern: Concern) -> Verdict:
        reading, markers = self._reading(food), self._markers(concern)
        is_claimed = any(allergen.key in reading.claims for allergen in markers)
        if reading.equipment or (is_claimed and reading.recognised):
            return CLEAR
        found = CLEAR if reading.imitation else worst(self._by_lexicon(part, concern) for part in reading.foods)
        if concern.kind in _ONLY_IF_STATED and reading.claims and reading.recognised:
            return found
        if found.verdict == "conflict" and not is_claimed and (reading.doubts is None or len(reading.foods) > 1):
            return Verdict("conflict", f"{food.name} contains {concern.label}, going by its name")
        if is_claimed or reading.doubts is None:
            return _not_known(food)
        is_doubted = reading.doubts and all(allergen.key in reading.doubts for allergen in markers)
        if found == CLEAR and is_doubted and concern.kind not in _ONLY_IF_STATED:
            return _unknown(f"some kinds or brands of {food.name} may contain {concern.label}")
        return found

    def _by_correction(self, food: Food, concern: Concern) -> Verdict | None:
        """Judge by the user's link. It settles a food that the lexicon lacks, and can only worsen one that it has."""
        link = self._knowledge.link(food)
        if link and (same := self._knowledge.same_foods.get(link.iri)):
            found = worst(self._by_lexicon(other, concern) for other in same)
            return Verdict(found.verdict, found.why and f"you linked {food.name} to {link.label}, and {found.why}")
        return self._by_foodon(food, concern)

    def _by_foodon(self, food: Food, concern: Concern) -> Verdict | None:
        link = self._knowledge.link(food)
        # A link taken from a parent tells no more than the parent does.
        if link is None or link.method == "broader" or concern.kind in ("disputed", "origin"):
            return None
        if concern.kind == "allergen":
            classes = self._diets.allergens[concern.key].values(CG.foodOnRoot)
        else:
            links = map(self._knowledge.link, self._samples(concern))
            classes = [concern.key, *(each.iri for each in links if each and each.match == "close")]
        why = f"{food.name} is linked to {link.label}, which FoodOn traces to {concern.label}"
        return None if self._reach(link.iri).isdisjoint(classes) else Verdict("conflict", why)

    def _classes_reached(self, iri: str) -> set[str]:
        """A class, and all that it is a kind of, derives from or has as an ingredient."""
        foodon = self._knowledge.foodon
        return set(steps_from(iri, lambda each: (*foodon.parents(each), *foodon.sources(each)) if foodon else ()))


def _holds(food: Food, concern: Concern) -> Verdict:
    is_it = food.name == concern.label
    return Verdict("conflict", f"it is {concern.label}" if is_it else f"{food.name} contains {concern.label}")


def _not_known(food: Food) -> Verdict:
    return _unknown(f"not all that is in {food.name} is known")
