"""Find the recipe among the rest of a web page, and hold a page's markup against what the page shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from lxml.html import HtmlElement

from kg.core import Recipe, Unread
from kg.readers import clues, facts, html_text, unread
from kg.readers.blocks import UNRANKED, Block, Purpose, tidied
from kg.readers.clues import MAIN_SECTIONS, Look, Section
from kg.readers.labelling import label

_SMALL_PAGE = 60
"""Blocks of a page that holds nothing but its recipes: no site's menus, adverts or comments."""
_SMALL_TEXT = 3_000
"""Characters of such a page."""
_LONGEST_CARD = 400
_LONGEST_LIST = 80


def recipe_blocks(blocks: Sequence[Block]) -> Sequence[Block]:
    """Return the blocks of the recipes on a page without markup; none if it has no amounts under "Ingredients"."""
    if len(blocks) <= _SMALL_PAGE:
        return blocks if any(block.kind == "heading" for block in blocks) else []
    if not (starts := [start for start, listed in _lists(blocks).items() if _has_amounts(listed)]):
        return []
    headings = [n for n in range(starts[0]) if blocks[n].kind == "heading" and not blocks[n].names_section()]
    tops = [index for index in headings if blocks[index].level == 1] if len(starts) == 1 else []
    title = (tops or headings)[-1:]
    between = blocks[max([*title, starts[0] - _LONGEST_LIST, -1]) + 1 : starts[0]]
    stated = [block for block in between if facts.stated_in(block.text) or clues.has_unit(block.text)]
    return [*(blocks[index] for index in title), *stated, *blocks[starts[0] : _card_end(blocks, starts[-1])]]


def _lists(blocks: Sequence[Block]) -> dict[int, list[Block]]:
    """Return the blocks under each heading of ingredients, by the heading's index."""

    def under(heading: Block, following: Sequence[Block]) -> list[Block]:
        return list(takewhile(lambda b: not (b.names_section() in MAIN_SECTIONS or _outranks(b, heading)), following))

    starts = (index for index, block in enumerate(blocks) if block.names_section() is Section.INGREDIENTS)
    return {start: under(blocks[start], blocks[start + 1 : start + _LONGEST_LIST]) for start in starts}


def _has_amounts(listed: Sequence[Block]) -> bool:
    has_line = any(clues.has_unit(block.text) and not clues.is_sentence(block.text) for block in listed[:10])
    return has_line or 4 * sum(clues.is_measured(block.text) for block in listed) > len(listed)


def _outranks(block: Block, heading: Block) -> bool:
    return block.kind == "heading" and block.level <= min(heading.level, 6) and not clues.names_part(block.text)


def _card_end(blocks: Sequence[Block], start: int) -> int:
    """Return the first heading after the list at `start` that is of no section of a recipe."""
    heading, has_steps, end = blocks[start], False, min(len(blocks), start + _LONGEST_CARD)
    for index in range(start + 1, end):
        section = blocks[index].names_section()
        if section is Section.OTHER and has_steps:
            return index
        if section not in (None, Section.OPENING, Section.OTHER):
            heading, has_steps = blocks[index], has_steps or section is Section.STEPS
        elif (has_steps or index > start + _LONGEST_LIST) and _outranks(blocks[index], heading):
            return index
    return end


def with_shown(recipes: Sequence[Recipe], page: HtmlElement) -> Iterator[Recipe]:
    """Yield each marked-up recipe of a page with the lines, amounts and notes that only the page shows."""
    blocks, is_small = list(html_text.blocks(page)), len(page.text_content()) < _SMALL_TEXT
    links = set() if is_small else {line for link in page.iter("a") for line in html_text.lines(link)}
    shown, lists = [unread.words(block.text) if len(block.text) < 300 else set() for block in blocks], _lists(blocks)
    held = [unread.words(unread.text_held(recipe)) for recipe in recipes]
    for index, recipe in enumerate(recipes):
        card = blocks if is_small else _card(recipe, blocks, shown, lists)
        yield _with_card(recipe, card, set().union(*held[:index], *held[index + 1 :]), links, is_small)


def _with_card(recipe: Recipe, card: Sequence[Block], elsewhere: set[str], links: set[str], is_small: bool) -> Recipe:
    """The words `elsewhere` are those of the page's other recipes, and the `links` are the texts of its links."""
    lines, notes, left = list(recipe.ingredients), list(recipe.notes), list(recipe.unread)
    held = elsewhere | unread.words(unread.text_held(recipe), recipe.author or "", *recipe.tags)
    listed, in_list = unread.words(*lines) | elsewhere, True
    for one in label(tidied(card)):
        text, look = one.text, clues.look(one.text)
        is_line = (look is Look.AMOUNT or (look is Look.NAME and one.is_item)) and not clues.names_equipment(text)
        is_step = one.purpose is Purpose.STEP and look is Look.ORDER and text.count(" ") > 3
        in_list = one.section is Section.INGREDIENTS if one.section else in_list and one.purpose is not Purpose.STEP
        if text in links and not (in_list and one.purpose is Purpose.INGREDIENT):
            continue
        if one.purpose is Purpose.INGREDIENT and not _is_new(text, listed):
            lines = _with_amount(lines, text)
        elif one.purpose is Purpose.INGREDIENT and (in_list or is_small) and is_line:
            lines.append(text)
            listed |= unread.words(text)
        elif one.purpose is Purpose.NOTE and not unread.words(text) <= held:
            notes.append(text)
        elif one.purpose in (Purpose.CLUTTER, Purpose.NUTRITION) or (one.purpose is Purpose.FACT and "alori" in text):
            continue
        # The labels and buttons of a card are too various to list as clutter, so only steps and foods count.
        elif (is_step or clues.foods_in(text)) and _is_new(text, held):
            left.append(Unread("the page's text", text))
    return replace(recipe, ingredients=tuple(lines), notes=tuple(notes), unread=tuple(dict.fromkeys(left)))


def _card(recipe: Recipe, blocks: list[Block], shown: list[set[str]], lists: dict[int, list[Block]]) -> list[Block]:
    """Return the part of a page that shows a recipe: from the list that is most like its own, by the words `shown`."""
    wanted = [words for line in recipe.ingredients if (words := unread.words(line))]
    shows = [any(len(one) < 2 * len(one & own) and len(own) < 2 * len(one) + 4 for one in wanted[:40]) for own in shown]
    counts = {start: sum(shows[start + 1 : start + 1 + len(listed)]) for start, listed in lists.items()}
    start = max(reversed(counts), key=counts.__getitem__, default=None)
    if start is not None and 2 * counts[start] >= min(len(wanted), 6):
        return blocks[start : _card_end(blocks, start)]
    windows = {n: sum(shows[n : n + len(wanted)]) for n in range(len(blocks)) if shows[n]}
    start = max(windows, key=windows.__getitem__, default=None)
    if start is None or 2 * windows[start] < len(wanted):
        return []
    headed = [Block("heading", "Ingredients", UNRANKED), *blocks[start:]]
    return headed[: _card_end(headed, 0)]


def _is_new(text: str, held: set[str]) -> bool:
    """Return True if a text names a food that is not held, or mostly has other words."""
    words = {word for word in unread.words(text) if not clues.is_unit(word)}
    missing = {word for word in words if held.isdisjoint((word, word.removesuffix("s"), f"{word}s"))}
    is_food = any(missing & unread.words(name) for name in clues.food_names_in(text)) if missing else False
    return is_food or 2 * len(missing) > len(words)


def _with_amount(lines: list[str], shown: str) -> list[str]:
    """Return the lines with `shown` in place of the one that is the same but for its amount."""
    if not clues.is_measured(shown) or shown in lines:
        return lines
    words = unread.words(shown)
    bare = [n for n, line in enumerate(lines) if not any(map(str.isnumeric, line)) and not line.endswith(":")]
    alike = [index for index in bare if set() < unread.words(lines[index]) <= words]
    index = max(alike, key=lambda index: len(lines[index]), default=None)
    is_other = any(clues.is_measured(line) and unread.words(line) == words for line in lines)
    return lines if index is None or is_other else [*lines[:index], shown, *lines[index + 1 :]]
