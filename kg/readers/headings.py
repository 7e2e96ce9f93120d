"""Tell the headings that authors word themselves, with or without markup, from ingredients and steps."""

import re
from typing import NamedTuple

from kg.readers import clues
from kg.readers.block_sequence import AHEAD, BlockSequence
from kg.readers.blocks import Block
from kg.readers.clues import LABELS, LISTED, SENTENCES, Look, Section

_LONGEST_LABEL = 120


class Place(NamedTuple):
    """Where in a recipe a block stands."""

    section: Section
    since_heading: int
    """How many blocks stand between it and the last heading."""
    above: Block
    is_below_title: bool


def is_heading(text: BlockSequence, index: int, place: Place) -> bool:
    """Return True if a block is a title, or the name of a part of the dish."""
    block, look, following = text.blocks[index], text.looks[index], text.next(index)
    if block.kind == "heading":
        is_alone = text.blocks[following].kind in ("heading", "rule")
        return not (place.section is Section.STEPS and look is Look.ORDER and is_alone and not block.text.istitle())
    if block.kind not in ("paragraph", "bullet") or len(block.text) > _LONGEST_LABEL or following == text.end:
        return False
    if block.kind == "bullet":
        below = text.blocks[following]
        holds_foods = text.looks[following] is Look.AMOUNT and clues.names_food(below.text)
        is_parent = below.level > block.level and below.is_item and (holds_foods or clues.names_part(block.text))
        heads = look in LABELS and (block.text.endswith(":") or is_parent or _is_bare_label(text, index))
        return heads and (place.section is Section.INGREDIENTS or text.starts_list(following))
    if clues.GREETING.fullmatch(block.text) and not clues.is_capitalised(block.text):
        return False
    if block.text.endswith(":"):
        return look in LABELS or clues.names_part(block.text)
    if _is_top_line(text, index, place):
        return True
    if block.text.endswith((".", ",")) or (look is Look.PROSE and not clues.is_capitalised(block.text)):
        return False
    return _heads_group(text, index, place) if place.section is Section.INGREDIENTS else _is_title(text, index, place)


def _is_bare_label(text: BlockSequence, index: int) -> bool:
    """Return True for an item such as "Strawberry Glaze" above amounts, in a list that has other groups."""

    def may_head(item: int) -> bool:
        line = text.blocks[item].text
        if text.looks[item] not in LABELS or text.looks[item + 1] is not Look.AMOUNT or not line[0].isupper():
            return False
        is_like_others = not line.istitle() or text.blocks[item + 1].text.istitle()
        is_bought = is_like_others and line.lower() in map(str.lower, clues.food_names_in(line))
        is_dish = text.blocks[0].kind == "heading" and text.blocks[0].text.lower().endswith(line.lower())
        is_part = clues.is_part_word(line.rpartition(" ")[2]) and not is_bought
        return line.endswith(":") or clues.names_part(line) or is_part or is_dish or line.isupper()

    near = range(max(index - AHEAD, 0), min(index + AHEAD, text.end))
    heads_two = clues.names_part(text.blocks[index].text) and text.looks[min(index + 2, text.end)] is Look.AMOUNT
    return may_head(index) and (heads_two or any(may_head(n) for n in near if n != index and text.blocks[n].is_item))


def _is_top_line(text: BlockSequence, index: int, place: Place) -> bool:
    """Return True for the first line of a text, if it is neither a sentence nor an ingredient."""
    line, look = text.blocks[index].text, text.looks[index]
    if index or place.section is not Section.OPENING or " " not in line or line.endswith((".", ",")):
        return False
    if look is Look.AMOUNT and not clues.has_unit(line) and line.count(" ") > 1:
        is_apart = [block.gap for block in text.blocks[1:3]] == [True, False]
        is_singular = line.split()[0] not in ("1", "One") and not re.search(r"s\b|[,(/]", line)
        if (is_apart and line[0].isalpha()) or (is_singular and clues.is_capitalised(line)):
            return True  # "Half moon cookies", "7 Layer Dip"
    if look is Look.AMOUNT and text.coming[0] is Section.INGREDIENTS and text.looks[text.next(0)] is not Look.AMOUNT:
        return line[0].isalpha() or not clues.has_unit(line)  # "Three bean salad"
    if clues.is_capitalised(line):
        is_counted = look is Look.AMOUNT and (line.count(" ") < 2 or line.split()[0].isdigit())
        return not is_counted and not clues.has_unit(line)
    return look in SENTENCES and line[0].isupper() and not line.endswith("!") and not any(map(str.isdigit, line))


def _heads_group(text: BlockSequence, index: int, place: Place) -> bool:
    """Return True for a bare heading among ingredients, such as "BECHAMEL" or "For the sauce"."""
    block, look, following = text.blocks[index], text.looks[index], text.next(index)
    below = text.blocks[following]
    if look is Look.AMOUNT or any(map(str.isdigit, block.text)):
        return False
    if text.sections[following] is Section.INGREDIENTS:
        return block.gap and clues.is_capitalised(block.text)
    if below.kind in ("heading", "rule") or (look is Look.ORDER and not block.text.isupper()):
        return False
    stands_out = (block.gap and not below.gap) or not place.since_heading or below.is_item
    if clues.names_part(block.text):
        return stands_out or look is not Look.NAME or block.text.isupper() or block.text.lower().startswith("for ")
    if text.looks[following] not in LISTED:
        return look is Look.SHORT and block.gap and text.looks[following] is Look.ORDER
    if block.text.isupper() and not below.text.isupper():
        return True
    # "Soy sauce" may be the first ingredient, unless the list goes on in groups.
    has_groups = any(text.blocks[n].gap and text.looks[n] in LABELS for n in text.run(index)[2:-1])
    is_among_groups = place.since_heading > 0 or block.text.istitle() or has_groups
    is_label = look is Look.SHORT or below.is_item or (is_among_groups and clues.is_part_word(block.text.split()[-1]))
    return stands_out and is_label and block.text[0].isupper() and text.starts_list(following, bare=below.is_item)


def _is_title(text: BlockSequence, index: int, place: Place) -> bool:
    """Return True for a short line that heads a recipe or a part of one."""
    block, look, following = text.blocks[index], text.looks[index], text.next(index)
    below = text.blocks[following]
    is_apart = below.gap or below.kind != "paragraph" or text.looks[following] not in LISTED
    if look is Look.AMOUNT:
        is_named = clues.is_capitalised(block.text) and not clues.has_unit(block.text)
        return is_named and is_apart and text.leads_to_list(index)
    if place.section is Section.OPENING:
        if look is Look.ORDER and not clues.is_capitalised(block.text):
            return not index and block.text.count(" ") < 4
        is_first = not place.is_below_title or block.gap or clues.is_capitalised(block.text)
        is_unlike = text.looks[following] is Look.AMOUNT or (not index and below.text[:1].islower())
        above_amounts = block.text[0].isupper() and is_unlike and is_first
        return is_apart or above_amounts or not text.starts_list(index, bare=True)
    if clues.names_part(block.text) and look is not Look.ORDER:
        return True
    is_free = block.gap or place.above.kind != "paragraph" or place.above.text.endswith((".", "!"))
    is_named = clues.is_capitalised(block.text) or (look is not Look.ORDER and block.text[0].isupper())
    return is_free and is_named and place.since_heading > 0 and text.leads_to_list(index)
