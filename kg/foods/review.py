"""Links as a person looks them over and corrects them."""

from dataclasses import dataclass

from kg.core import InputError, NotFoundError
from kg.core.food import Food, Link
from kg.foods.knowledge import Knowledge
from kg.foods.names import UNNAMED
from kg.vocabulary import OBO, obo_class


@dataclass(frozen=True, slots=True)
class Candidate:
    """A FoodOn class with a name like the food's."""

    iri: str
    label: str
    cosine: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FoodLink:
    """A food and its link."""

    food: Food
    in_lexicon: bool
    link: Link | None
    corrected: bool
    """The user set this link, or its absence."""
    uses: int
    """How many stored ingredients are this food."""
    candidates: tuple[Candidate, ...] = ()


def food_named(name: str, knowledge: Knowledge) -> Food:
    """The food that a name, or a lexicon key, means."""
    food = knowledge.foods.by_key(name) or knowledge.foods.food(name)
    if food == UNNAMED:
        raise InputError(f"{name!r} is not the name of a food.")
    return food


def reviewed(food: Food, uses: int, knowledge: Knowledge, candidates: int = 0) -> FoodLink:
    """The link of `food`, with that many candidates."""
    words = knowledge.foods.words.stems(food.name)
    hits = knowledge.foodon.search(words, candidates) if knowledge.foodon and candidates > 0 else []
    return FoodLink(
        food=food,
        in_lexicon=knowledge.foods.known(food),
        link=knowledge.link(food),
        corrected=food.key in knowledge.corrections,
        uses=uses,
        candidates=tuple(Candidate(hit.iri, hit.label, round(hit.cosine, 3)) for hit in hits),
    )


def class_named(name: str, knowledge: Knowledge) -> str:
    """The IRI of a live class, from its IRI, its id (FOODON:03310351) or its label."""
    foodon, name = knowledge.foodon, name.strip()
    numbered = obo_class(name)
    if foodon is None:
        if numbered:
            return numbered
        raise InputError("Name the class by its id, as FOODON:03310351, or run `cookgraph ontology load` first.")
    if (live := foodon.current(numbered or name)) and live in foodon:
        return live
    if numbered:
        raise NotFoundError(f"FoodOn ({foodon.version}) has no live class {name}.")
    labelled = foodon.labelled(name)
    if len(labelled) > 1:
        raise InputError(f"Several classes are called {name!r}. Name one of: {', '.join(map(OBO, labelled))}.")
    if not labelled:
        hits = foodon.search(knowledge.foods.words.stems(name), 3)
        nearest = ", ".join(f"{hit.label!r} ({OBO(hit.iri)})" for hit in hits)
        raise NotFoundError(f"No FoodOn class {name!r}." + (f" Nearest: {nearest}." if hits else ""))
    return labelled[0]
