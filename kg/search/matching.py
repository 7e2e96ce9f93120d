"""Matching the words of a search to recipes."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from pyoxigraph import NamedNode

from kg.lexicon.loading import Actions, Equipments, Kinds
from kg.lexicon.words import Words
from kg.search.index import SearchIndex
from kg.vocabulary import ACTION, CG, EQUIPMENT, FOOD, Namespace, obo_class

_LONGEST_NAME = 6


class Closeness(IntEnum):
    """Where a word was found, best first."""

    TITLE_WORD = 0
    FOOD_NAME = 1
    TITLE_PART = 2
    KIND = 3
    DESCRIPTION = 4


class WordMatch(NamedTuple):
    """How a recipe has a word, and the name of the food, action or tool in which it has it."""

    closeness: Closeness
    through: str = ""


WordMatches = dict[str, WordMatch]
"""By recipe id."""


def match_words(index: SearchIndex, words: list[str]) -> list[WordMatches]:
    """Return the recipes that have each word. A name of several words counts for each of them."""
    found = [_by_one_word(index, word) for word in words]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            stems = index.stems(" ".join(words[start:end]))
            food = index.workspace.knowledge.foods.exact(stems)
            classes = set(index.classes_by_name.get(" ".join(stems), ()))
            foods = [each for iri in classes for each in index.foods_under(NamedNode(iri))]
            named = with_foods(index, [*foods, *(index.kinds_of(FOOD[food.key]) if food else ())])
            # "Butter" and "cream" are verbs too, but nobody who searches for them means that.
            if not food and (by_method := _by_action_or_tool(index, stems)) is not None:
                named |= by_method
                if end - start > 1:  # A recipe that stirs and fries is no stir fry.
                    found[start:end] = map(_in_titles, found[start:end])
            if named:
                found[start:end] = [_closest(each, named) for each in found[start:end]]
    for number, word in enumerate(words[:-1]):
        if word in ("no", "without"):  # "No bake" is a title, and does not ask for baking.
            found[number : number + 2] = map(_in_titles, found[number : number + 2])
    return found


def with_foods(index: SearchIndex, foods: Iterable[str], closeness: Closeness = Closeness.KIND) -> WordMatches:
    """Return the recipes that list any of these foods."""
    uses = index.recipes_using(CG.food, foods)
    matches = {food: WordMatch(closeness, index.food_names.get(food, FOOD(food))) for food in uses}
    return {recipe: matches[food] for food in uses for recipe in uses[food]}


def with_action(index: SearchIndex, key: str) -> WordMatches:
    """Return the recipes with this action, or a kind of it."""
    return _with_kind(index, index.workspace.lexicon.view(Actions), ACTION, CG.action, key)


def _by_one_word(index: SearchIndex, word: str) -> WordMatches:
    if iri := obo_class(word):
        return with_foods(index, index.foods_under(NamedNode(iri)))
    stem = " ".join(index.stems(word))
    whole, in_part = index.catalogue.with_word(word)
    return (
        dict.fromkeys(index.described.get(stem, "").split(), WordMatch(Closeness.DESCRIPTION))
        | dict.fromkeys(in_part, WordMatch(Closeness.TITLE_PART))
        | with_foods(index, index.foods_by_word.get(stem, ()), Closeness.FOOD_NAME)
        | dict.fromkeys(whole, WordMatch(Closeness.TITLE_WORD))
    )


def _by_action_or_tool(index: SearchIndex, stems: Words) -> WordMatches | None:
    """Return the recipes with any kind of the action or tool that a phrase names; None if it names neither."""
    actions, tools = index.workspace.lexicon.view(Actions), index.workspace.lexicon.view(Equipments)
    action, tool = next(filter(None, map(actions.key, _verb_forms(stems))), None), tools.key(" ".join(stems))
    if not action and not tool:
        return None
    by_tool = _with_kind(index, tools, EQUIPMENT, CG.equipment, tool) if tool else {}
    return by_tool | (with_action(index, action) if action else {})


def _verb_forms(stems: Words) -> Iterator[str]:
    """Yield what the infinitive may be: "stir fried" gives "stir fry", and "baking" gives "bake"."""
    for phrase in (" ".join(stems), "-".join(stems)):
        root = re.sub("(?:ed|ing)$", "", phrase)
        yield phrase
        if root != phrase:
            yield from (f"{root}e", root, re.sub("i$", "y", root), re.sub(r"(.)\1$", r"\1", root))


def _with_kind(index: SearchIndex, kinds: Kinds, namespace: Namespace, predicate: NamedNode, key: str) -> WordMatches:
    below = {key, *(each for each in kinds.all() if kinds.is_a(each, key))}
    uses = index.recipes_using(predicate, (namespace[each].value for each in below))
    matches = {iri: WordMatch(Closeness.KIND, kinds.label(namespace(iri))) for iri in uses}
    return {recipe: matches[iri] for iri in uses for recipe in uses[iri]}


def _in_titles(matches: WordMatches) -> WordMatches:
    return {recipe: match for recipe, match in matches.items() if match.closeness == Closeness.TITLE_WORD}


def _closest(one: WordMatches, other: WordMatches) -> WordMatches:
    return one | {recipe: match for recipe, match in other.items() if recipe not in one or match < one[recipe]}
