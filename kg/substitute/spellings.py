"""Names as they are written. "Scallion" and "green onion" are one food, but a pantry may hold either name."""

import re

from embed.flow.corpus import FoodName
from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.spelling import singular, words_of

_PIECES = re.compile(r"[,;:()\[\]]")
_DESCRIBING_WORDS = 2


def normal(name: str) -> str:
    """In lower case and in the singular, without punctuation or accents."""
    return " ".join(map(singular, words_of(name)))


def spellings(line: str, food: Food, foods: Foods) -> list[str]:
    """The ways in which a line names one of its foods, from the barest to the fullest.

    "2 cups chopped fresh parsley" gives parsley, fresh parsley and chopped fresh parsley.
    """
    for piece in _PIECES.split(line):
        words = [singular(word) for word in words_of(piece)]
        stems = tuple(map(foods.words.stem, words))
        for start, end, found in foods.spans(stems):
            if found == food:
                return [" ".join(words[first:last]) for first, last in _widened(stems, start, end, foods)]
    # The words may stand apart: "chicken or vegetable broth".
    present = set(normal(line).split())
    names = [normal(name) for name in foods.names(food)]
    return [next((name for name in names if present.issuperset(name.split())), names[0])]


def _widened(stems: tuple[str, ...], start: int, end: int, foods: Foods) -> list[tuple[int, int]]:
    spans = [(start, end)]
    if end < len(stems) and stems[end] in foods.words["shape"]:
        end += 1
        spans.append((start, end))
    idle = {at for at in foods.idle_positions(stems[:start]) if stems[at] not in ("and", "or")}
    for first in range(start - 1, start - 1 - _DESCRIBING_WORDS, -1):
        if first not in idle:
            break
        spans.append((first, end))
    return spans


def name_of(name: str, food: Food, foods: Foods) -> FoodName:
    """A name of a food, with the wider things under which its swaps are counted too."""
    if food.domain:
        return FoodName(name, food.key, food.key, food.key)
    family = foods.base(food)
    group = next(iter(foods.ancestors(family)), family)
    return FoodName(name, food.key, family.key, group.key)


def name_in(line: str, food: Food, foods: Foods) -> FoodName:
    """A food under the fullest name that a line gives it."""
    return name_of(spellings(line, food, foods)[-1], food, foods)
