"""Cut a text into its recipes, and find the title of each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from kg.readers import clues, unread
from kg.readers.blocks import UNRANKED, PlacedBlock, Purpose
from kg.readers.clues import Section

Blocks = Sequence[PlacedBlock]

_MOST_PARTS = 8
"""No dish has more parts with their own ingredients and steps."""


class RecipeText(NamedTuple):
    """The blocks of one recipe."""

    title: str
    blocks: Blocks
    categories: tuple[str, ...] = ()
    """The headings that it stands under, such as "Soups"."""


def split(blocks: Blocks, parent: str = "", rank: int = 0, categories: tuple[str, ...] = ()) -> list[RecipeText]:
    """Return the recipes in the blocks, which stand below a title `parent` of a `rank`, or in front matter.

    The highest headings above the lists are the titles of recipes, or else the parts of the dish `parent`.
    """
    whole = [RecipeText(parent, blocks, categories)]
    openings = list(_openings(blocks))
    level = min((blocks[n].level for found in openings for n in found if blocks[n].level > rank), default=0)
    times = Counter(one.text.casefold() for one in blocks if one.purpose is Purpose.HEADING)
    is_book = level < UNRANKED and len(openings) > 1
    peers = filter(None, ([index for index in found if blocks[index].level == level] for found in openings))
    heads = [max(found, key=lambda n: (_fitness(blocks, n, times, n == found[0], is_book), n)) for found in peers]
    if not heads:
        return whole
    is_of_parent = _has(blocks[: heads[0]], Purpose.INGREDIENT) and heads[0] not in openings[0]
    if parent and (is_of_parent or _are_parts(parent, blocks, heads)):
        return whole
    starts = [index for index, end in pairwise([*heads, len(blocks)]) if _is_recipe(blocks, heads[0], index, end)]
    if not starts:
        return whole
    if parent and not clues.COLLECTION.fullmatch(parent):
        categories = (*categories, parent)
    found = [RecipeText("", blocks[: starts[0]], categories)] if is_of_parent else []
    for start, end in pairwise([*starts, len(blocks)]):
        above = _without_strangers(blocks[:start], level) if start == starts[0] and not is_of_parent else []
        own = _without_strangers(blocks[start + 1 : end], level) if len(starts) > 1 else blocks[start + 1 : end]
        first, *others = split(own, blocks[start].text.strip("#*=_~:—– -"), level, categories)
        found += [first._replace(blocks=[*above, *first.blocks]), *others]
    return found


def _openings(blocks: Blocks) -> Iterator[list[int]]:
    """Yield the headings above each list of ingredients, back to the step or the ingredient before them."""
    headings: list[int] = []
    is_first, is_labelled = True, False
    for index, one in enumerate(blocks):
        opens_list = one.section is Section.INGREDIENTS or one.purpose is Purpose.INGREDIENT
        if one.purpose is Purpose.HEADING:
            headings.append(index)
        elif opens_list or one.section is Section.STEPS or one.purpose is Purpose.STEP:
            # Between "Ingredients" and the steps, a heading is that of a group.
            if is_first or (headings and opens_list and not (is_labelled and one.section is None)):
                yield headings
            headings, is_first = [], False
            is_labelled = opens_list and (is_labelled or one.section is not None)
    if is_first:
        yield headings


def _fitness(blocks: Blocks, index: int, times: Counter[str], is_first: bool, in_book: bool) -> int:
    """Score a heading as a title, among the others of a page's or a mail's top.

    In a book the nearest will do, as those before it head chapters without a recipe.
    """
    text = blocks[index].text
    is_no_title = clues.names_part(text) or text.endswith((":", "?")) or clues.COLLECTION.fullmatch(text)
    is_top = is_first and not (index and blocks[index - 1].purpose in (Purpose.STEP, Purpose.NOTE))
    is_repeated, is_capitals = times[text.casefold()] > 1, text.istitle() or text.isupper()
    likeness = 3 * is_repeated + 2 * clues.names_food(text) + 2 * is_top + is_capitals
    return likeness * (not in_book) - 6 * bool(is_no_title) - 3 * (">" in text or "»" in text)


def _are_parts(parent: str, blocks: Blocks, heads: list[int]) -> bool:
    """Return True for "Soup" and "Topping" under "Leek soup"; not for "Tea" and "Rice" under "Cookbook"."""
    titles = [blocks[index].text for index in heads]
    if any(map(clues.names_part, titles)) and len(titles) <= _MOST_PARTS:
        return True
    if clues.COLLECTION.fullmatch(parent) or len(titles) > _MOST_PARTS:
        return False
    if len(titles) == 1:
        return clues.names_food(parent) or not clues.names_food(titles[0]) or blocks[heads[0]].level == UNRANKED
    spans = [blocks[start:end] for start, end in pairwise([*heads, len(blocks)])]
    dish = _stems(parent)
    if not all(_has(span, Purpose.STEP) for span in spans[:-1]) or any(_stems(title) <= dish for title in titles):
        return True
    # "Tomato pasta" is a kind of "Pasta", and a part of a dish has no servings of its own.
    has_details = all(_has(span, Purpose.FACT) for span in spans)
    if has_details or any(title.lower().endswith(f" {parent.lower()}") for title in titles):
        return False
    is_plural = parent.lower().endswith("s") and (len(dish) == 1 or all(_stems(title) & dish for title in titles))
    return clues.names_food(parent) and not is_plural


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in unread.words(text)}


def _is_recipe(blocks: Blocks, first: int, index: int, end: int) -> bool:
    """Return True if the heading at `index` starts a recipe, rather than a part of the one above."""
    heading = blocks[index]
    if index == first:
        return not clues.names_part(heading.text) or (heading.level == 1 and end == len(blocks))
    if clues.names_part(heading.text) or heading.text.endswith(":"):
        return False
    earlier = blocks[max(first, index - 100) : index]
    is_labelled = any(one.section is Section.INGREDIENTS for one in blocks[index:end])
    has_steps = [_has(span, Purpose.STEP) for span in (earlier, blocks[index:end])]
    if is_labelled or blocks[index - 1].kind == "rule" or heading.level == 1:
        return is_labelled or any(has_steps) or heading.level == 1
    last_word = heading.text.rpartition(" ")[2].lower()
    is_used = clues.is_part_word(last_word) and any(last_word in one.text.lower() for one in earlier)
    return all(has_steps) and not is_used


def _without_strangers(blocks: Blocks, level: int) -> Blocks:
    """Mark as unread what follows a title without ingredients, which is no part of the recipe above it."""
    headings = (n for n, one in enumerate(blocks) if one.purpose is Purpose.HEADING and one.level <= level)
    start = next((n for n in headings if level < UNRANKED and not clues.names_part(blocks[n].text)), len(blocks))
    if _has(blocks[start:], Purpose.INGREDIENT):
        return blocks
    rest = (one for one in blocks[start:] if one.purpose not in (Purpose.CLUTTER, Purpose.SECTION))
    return [*blocks[:start], *(replace(one, purpose=Purpose.UNREAD) for one in rest)]


def _has(blocks: Blocks, purpose: Purpose) -> bool:
    return any(one.purpose is purpose for one in blocks)
