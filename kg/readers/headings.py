"""Tell the headings that authors word themselves, with or without markup, from ingredients and steps."""

import re

from kg.readers import clues
from kg.readers.blocks import PlacedBlock, Purpose
from kg.readers.clues import LABELS, LISTED, SENTENCES, Look, Section


def is_heading(block: PlacedBlock, above: PlacedBlock, section: Section, is_first: bool) -> bool:
    """Return True if a block is a title, or the name of a part of the dish. It `is_first` right below a heading."""
    text, look, below = block.text, block.look, block.below
    if block.kind == "heading":
        is_alone = below.kind in ("heading", "rule")
        return not (section is Section.STEPS and look is Look.ORDER and is_alone and not text.istitle())
    if block.kind not in ("paragraph", "bullet") or len(text) > 120 or below is block.among[-1]:
        return False
    if block.kind == "bullet":
        holds_foods = below.look is Look.AMOUNT and clues.names_food(below.text)
        is_parent = below.level > block.level and below.is_item and (holds_foods or clues.names_part(text))
        heads = look in LABELS and (text.endswith(":") or is_parent or _is_bare_label(block))
        return heads and (section is Section.INGREDIENTS or below.starts_list())
    if clues.GREETING.fullmatch(text) and not clues.is_capitalised(text):
        return False
    if text.endswith((":", ".", ",")):
        return text.endswith(":") and (look in LABELS or clues.names_part(text))
    if not block.index and " " in text and _is_top_line(block):
        return True
    if look is Look.PROSE and not clues.is_capitalised(text):
        return False
    if section is Section.INGREDIENTS:
        return _heads_group(block, is_first)
    return _is_title(block, above, section, is_first)


def _is_bare_label(block: PlacedBlock) -> bool:
    """Return True for an item such as "Strawberry Glaze" above amounts, in a list that has other groups."""
    top = block.among[0]

    def may_head(item: PlacedBlock) -> bool:
        line, following = item.text, block.among[item.index + 1]
        if item.look not in LABELS or following.look is not Look.AMOUNT or not line[0].isupper():
            return False
        is_like_others = not line.istitle() or following.text.istitle()
        is_bought = is_like_others and line.lower() in map(str.lower, clues.food_names_in(line))
        is_dish = top.kind == "heading" and top.text.lower().endswith(line.lower())
        is_part = clues.is_part_word(line.rpartition(" ")[2]) and not is_bought
        return line.endswith(":") or clues.names_part(line) or is_part or is_dish or line.isupper()

    heads_two = clues.names_part(block.text) and block.among[block.index + 2].look is Look.AMOUNT
    return may_head(block) and (heads_two or any(may_head(b) for b in block.near() if b is not block and b.is_item))


def _is_top_line(block: PlacedBlock) -> bool:
    """Return True if the first line of a text is neither a sentence nor an ingredient."""
    line, look = block.text, block.look
    if look is Look.AMOUNT and not clues.has_unit(line) and line.count(" ") > 1:
        is_apart = [other.gap for other in block.among[1:3]] == [True, False]
        is_singular = line.split()[0] not in ("1", "One") and not re.search(r"s\b|[,(/]", line)
        if (is_apart and line[0].isalpha()) or (is_singular and clues.is_capitalised(line)):
            return True  # "Half moon cookies", "7 Layer Dip"
    if look is Look.AMOUNT and block.coming is Section.INGREDIENTS and block.below.look is not Look.AMOUNT:
        return line[0].isalpha() or not clues.has_unit(line)  # "Three bean salad"
    if clues.is_capitalised(line):
        is_counted = look is Look.AMOUNT and (line.count(" ") < 2 or line.split()[0].isdigit())
        return not is_counted and not clues.has_unit(line)
    return look in SENTENCES and line[0].isupper() and not line.endswith("!") and not any(map(str.isdigit, line))


def _heads_group(block: PlacedBlock, is_first: bool) -> bool:
    """Return True for a bare heading among ingredients, such as "BECHAMEL" or "For the sauce"."""
    text, look, below = block.text, block.look, block.below
    if look is Look.AMOUNT or any(map(str.isdigit, text)):
        return False
    if below.section is Section.INGREDIENTS:
        return block.gap and clues.is_capitalised(text)
    if below.kind in ("heading", "rule") or (look is Look.ORDER and not text.isupper()):
        return False
    stands_out = (block.gap and not below.gap) or is_first or below.is_item
    if clues.names_part(text):
        return stands_out or look is not Look.NAME or text.isupper() or text.lower().startswith("for ")
    if below.look not in LISTED:
        return look is Look.SHORT and block.gap and below.look is Look.ORDER
    if text.isupper() and not below.text.isupper():
        return True
    # "Soy sauce" may be the first ingredient, unless the list goes on in groups.
    is_among_groups = not is_first or text.istitle() or any(one.gap and one.look in LABELS for one in block.run()[2:-1])
    is_label = look is Look.SHORT or below.is_item or (is_among_groups and clues.is_part_word(text.split()[-1]))
    return stands_out and is_label and text[0].isupper() and below.starts_list(bare=below.is_item)


def _is_title(block: PlacedBlock, above: PlacedBlock, section: Section, is_first: bool) -> bool:
    """Return True for a short line that heads a recipe or a part of one."""
    text, look, below, is_capitalised = block.text, block.look, block.below, clues.is_capitalised(block.text)
    is_apart = below.gap or below.kind != "paragraph" or below.look not in LISTED
    if look is Look.AMOUNT:
        return is_capitalised and not clues.has_unit(text) and is_apart and block.leads_to_list()
    if section is Section.OPENING:
        if block.opens_spaced_list() and not clues.names_part(text):
            return False
        if look is Look.ORDER and not is_capitalised:
            return not block.index and text.count(" ") < 4
        stands_out = above.purpose is not Purpose.HEADING or block.gap or is_capitalised
        is_unlike = below.look is Look.AMOUNT or (not block.index and below.text[:1].islower())
        return is_apart or (text[0].isupper() and is_unlike and stands_out) or not block.starts_list(bare=True)
    if clues.names_part(text) and look is not Look.ORDER:
        return True
    is_free = block.gap or above.kind != "paragraph" or above.text.endswith((".", "!"))
    is_named = is_capitalised or (look is not Look.ORDER and text[0].isupper())
    return is_free and is_named and not is_first and block.leads_to_list()
