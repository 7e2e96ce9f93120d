"""Decide what each block of a hand-kept recipe is for.

A block is judged by its look and its neighbours. A heading only says what to expect, so a list of amounts is read as
ingredients under any heading, and a numbered step that follows a note is still a step.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from kg.readers import clues, facts, keys
from kg.readers.blocks import UNRANKED, Block, PlacedBlock, Purpose, placed
from kg.readers.clues import LABELS, LISTED, SENTENCES, Look, Section

_ASIDES = (Section.NOTES, Section.EQUIPMENT, Section.NUTRITION, Section.OTHER)


def label(blocks: Sequence[Block], *, has_list: bool = False) -> list[PlacedBlock]:
    """Return each block with its purpose. `has_list` says that the ingredients were given elsewhere."""
    *text, rule = placed(blocks)
    return list(map(_Labeller(rule, has_list).labelled, text))


class _Labeller:
    """Is shown the blocks once, in order."""

    def __init__(self, above: PlacedBlock, has_list: bool) -> None:
        self._above, self._section, self._interrupted = above, Section.OPENING, Section.OPENING
        self._rank = 0
        """The level of the heading that opened the section; 0 if none did."""
        self._doubtful = False
        """Whether the steps stand under a heading that may as well be of notes."""
        self._has_list, self._has_steps, self._one_note = has_list, False, False
        self._is_first, self._last_step, self._foods = True, "", set[str]()
        self._number: int | None = None

    def labelled(self, block: PlacedBlock) -> PlacedBlock:
        if block.section:
            block.purpose = Purpose.SECTION
            self._open(block.section, block)
        elif purpose := self._regardless(block):
            block.purpose = purpose
        elif _is_heading(block, self._above, self._section, self._is_first):
            heading = replace(block, purpose=Purpose.HEADING)
            if block.kind != "heading":
                heading.kind, heading.level = "heading", UNRANKED
                heading.may_be_item = block.is_item and not block.text.endswith(":")
            self._pass_heading(heading, block)
            block = heading
        else:
            block.purpose, self._is_first = self._content(block), False
        if block.purpose is Purpose.INGREDIENT:
            self._has_list = True
            self._foods |= clues.foods_in(block.text[:200])
        elif block.purpose is Purpose.STEP:
            self._has_steps, self._last_step = True, block.text
            self._number = block.number if block.number and block.level <= 1 else self._number
        if block.purpose is not Purpose.CLUTTER or block.kind == "rule":
            self._above = block
        return block

    def _open(self, section: Section, heading: Block | None = None) -> None:
        if self._section not in _ASIDES:
            self._interrupted = self._section
        if section is Section.INGREDIENTS and heading:
            self._has_steps, self._number = False, None
        self._section, self._rank = section, heading.level if heading else 0
        self._is_first, self._doubtful = True, False
        words = clues.heading_words(heading.text) if heading and self._rank == UNRANKED else ""
        self._one_note = bool(keys.LINES["single_notes"].fullmatch(words))

    def _regardless(self, block: PlacedBlock) -> Purpose | None:
        """Return the purpose of a block that has it in any section."""
        if block.kind == "hidden":
            return Purpose.UNREAD
        if block.kind == "numbered" and block.text and (block.look is not Look.FACT or ":" in block.text):
            return None
        if block.look is Look.CLUTTER:
            is_food = clues.names_food_plainly(block.text) and not clues.is_control(block.text)
            return Purpose.UNREAD if is_food else Purpose.CLUTTER
        if block.look is Look.FACT:
            is_step = self._section is Section.STEPS and block.text.lower().startswith(("bake:", "cook:", "prep:"))
            return None if is_step and block.below.look in SENTENCES else Purpose.FACT
        is_person = block.text.count(" ") < 3 and block.text[:1].isupper()
        is_signed = self._is_sign_off(block) or (is_person and self._is_sign_off(block.among[block.index - 1]))
        if is_signed and not clues.names_food(block.text):
            self._open(Section.OTHER)
            return Purpose.CLUTTER
        return Purpose.NOTE if block.look is Look.NOTE and block.kind != "heading" else None

    def _is_sign_off(self, block: PlacedBlock) -> bool:
        is_late = self._has_list and block.kind == "paragraph" and len(block.text) < 40
        return is_late and bool(clues.SIGN_OFF.fullmatch(block.text))

    def _pass_heading(self, heading: PlacedBlock, written: PlacedBlock) -> None:
        """Change the section, if what follows a heading of the author's own says so. It may be `written` as none."""
        is_under, is_part = 0 < self._rank < heading.level, clues.names_part(heading.text)
        is_peer = heading.level <= self._rank and heading.level < UNRANKED
        words, dish = (clues.heading_words(one.text).split(" ") for one in (heading, heading.among[0]))
        if self._has_steps and words[0] == "for" and "the" not in words and words[2:][-1:] == dish[-1:]:
            self._open(Section.NOTES, heading)  # "For banana pancakes", below the steps of "Pancakes".
            return
        if self._section in _ASIDES and is_under and not (is_part and self._interrupted is Section.INGREDIENTS):
            if heading.level < UNRANKED or heading.below.section is not Section.INGREDIENTS:
                return
        elif self._section is Section.INGREDIENTS and not is_peer:
            self._is_first = True
            return
        is_in_steps = self._section is Section.STEPS and is_under
        if heading.below.starts_list(bare=is_part):
            is_due = self._has_list or heading.coming is not Section.INGREDIENTS
            if is_due and not (is_in_steps and self._repeats(heading.below)):
                self._open(Section.INGREDIENTS)
        elif written.leads_to_list() and not is_in_steps:
            self._open(Section.OPENING)
        elif self._section in _ASIDES and (is_peer or is_part) and self._has_list:
            self._open(Section.INGREDIENTS if heading.coming is Section.STEPS else Section.STEPS)
            self._doubtful = not is_part
        elif self._section is Section.STEPS and (is_peer or not self._rank):
            self._doubtful = not is_part

    def _repeats(self, block: PlacedBlock) -> bool:
        """Return True if a list within the steps only names again what the recipe has listed."""
        named = (clues.foods_in(member.text[:200]) for member in block.run() if member.look is Look.AMOUNT)
        return all(foods and foods <= self._foods for foods in named)

    def _content(self, block: PlacedBlock) -> Purpose:
        if block.kind == "quote":
            return Purpose.INTRODUCTION if self._section is Section.OPENING else Purpose.NOTE
        if self._section in _ASIDES and (section := self._resumed(block)):
            self._open(section)
        if self._section is Section.OPENING:
            return self._in_opening(block)
        if self._section in clues.MAIN_SECTIONS:
            return self._in_steps(block) if self._section is Section.STEPS else self._in_list(block)
        if self._section is Section.NUTRITION and not facts.nutrition(block.text)[1]:
            return Purpose.NUTRITION
        return Purpose.UNREAD if self._section is Section.OTHER else Purpose.NOTE

    def _resumed(self, block: PlacedBlock) -> Section | None:
        """Return the section that goes on after notes, equipment or the like."""
        if block.number and self._number and block.number == self._number + 1 and self._above.kind != "numbered":
            return Section.STEPS
        is_fresh = block.gap or block.kind != self._above.kind
        is_loose = self._rank == UNRANKED or (self._section is not Section.NOTES and not self._has_steps)
        if block.look is Look.AMOUNT and not self._has_steps and not clues.names_equipment(block.text):
            is_figure = self._section is Section.NUTRITION and not facts.nutrition(block.text)[1]
            is_due = self._interrupted is Section.INGREDIENTS or block.coming is not Section.INGREDIENTS
            return Section.INGREDIENTS if is_due and not is_figure and (is_loose or not self._has_list) else None
        if block.look is not Look.ORDER or self._is_first or not is_fresh or block.coming is Section.STEPS:
            return None
        awaits_steps = self._has_list and not self._has_steps and (is_loose or block.kind == "numbered")
        return Section.STEPS if awaits_steps or (self._one_note and self._interrupted is Section.STEPS) else None

    def _in_opening(self, block: PlacedBlock) -> Purpose:
        text, look, is_labelled = block.text, block.look, block.coming is Section.INGREDIENTS
        is_plainly_listed = clues.has_unit(text) and not clues.is_sentence(text)
        if block.starts_list(bare=not is_labelled) and (is_plainly_listed or not is_labelled):
            self._open(Section.INGREDIENTS)
            return Purpose.INGREDIENT
        opens_method = block.kind == "numbered" or text.endswith(":") or (self._has_list and not self._has_steps)
        if look is Look.ORDER and opens_method and block.coming is None:
            self._open(Section.STEPS)
            return Purpose.STEP
        is_prose = look in SENTENCES or text.endswith((".", "!")) or text.count(" ") > 2
        is_line = look is Look.AMOUNT and text[0].isnumeric() and not clues.is_sentence(text)
        return Purpose.INTRODUCTION if is_prose and not is_line else Purpose.UNREAD

    def _in_list(self, block: PlacedBlock) -> Purpose:
        if block.look is Look.AMOUNT:
            return Purpose.INGREDIENT
        if not self._is_step_like(block):
            is_stray = block.look is Look.SHORT and block.kind == "paragraph" and self._above.is_item
            return Purpose.UNREAD if is_stray else Purpose.INGREDIENT
        goes_on = block.below.starts_list() or (block.look is Look.PROSE and not self._has_list)
        if block.kind != "numbered" and (block.coming is Section.STEPS or (goes_on and block.look is not Look.ORDER)):
            return Purpose.INGREDIENT if block.is_item and not _is_plain_order(block) else Purpose.NOTE
        self._open(Section.STEPS)
        return Purpose.STEP

    def _is_step_like(self, block: PlacedBlock) -> bool:
        """Return True if a block without an amount, in a list of ingredients, is a sentence rather than a member."""
        above = self._above
        adjoins = above.purpose is Purpose.INGREDIENT and block.kind == above.kind and not block.gap
        later = [member.look for member in block.run()[1:]]
        if block.kind == "numbered" and above.kind != "numbered":
            return block.level <= 1 and not block.starts_list(bare=True) and (self._has_list or block.look in SENTENCES)
        if block.is_item:
            is_last_remark = block.look is Look.PROSE and adjoins and not later
            is_last = block.look in SENTENCES and Look.AMOUNT not in later and not is_last_remark
            return (is_last or _is_plain_order(block)) and block.level <= 1
        if block.look not in SENTENCES:
            is_ended = block.text.endswith((".", "!")) and not above.text.endswith(".")
            is_named = adjoins and block.look is Look.NAME
            return is_ended and Look.AMOUNT not in later and self._has_list and not is_named
        is_brief = not (clues.is_sentence(block.text) or block.text.endswith((".", ":")))
        is_within = block.coming is Section.STEPS or block.below.look is Look.AMOUNT
        return not (is_brief and is_within and clues.names_food(block.text) and (adjoins or self._is_first))

    def _in_steps(self, block: PlacedBlock) -> Purpose:
        is_line = block.look is Look.AMOUNT and block.kind != "numbered" and not clues.is_sentence(block.text)
        if is_line and not (self._rank and self._repeats(block)):
            if not self._rank:
                self._open(Section.INGREDIENTS)
            return Purpose.INGREDIENT
        if block.look is Look.ORDER or block.kind == "numbered":
            self._doubtful = False
            return Purpose.STEP
        is_label = block.look is Look.SHORT or (block.look is Look.NAME and clues.is_capitalised(block.text))
        is_bare = block.kind == "paragraph" and block.text[-1].isalnum() and block.text.count(" ") < 6
        if is_label and is_bare and self._last_step.endswith("."):  # Such as a photo's credit.
            times = sum(other.text == block.text for other in block.near())
            return Purpose.CLUTTER if times > 1 and block.look is Look.SHORT else Purpose.UNREAD
        is_apart = self._number and block.kind == "paragraph" and block.gap and self._above.kind != "heading"
        is_afterword = is_apart and not any(other.number for other in islice(block.after(), 3))
        return Purpose.NOTE if self._doubtful or is_afterword else Purpose.STEP


def _is_plain_order(block: PlacedBlock) -> bool:
    """Return True for "Boil for 20 minutes"; not for "Roast beef, sliced", which may be an ingredient."""
    is_told = block.text.endswith(".") or " the " in block.text or not clues.names_food(block.text)
    return block.look is Look.ORDER and block.text.count(" ") > 1 and is_told


def _is_heading(block: PlacedBlock, above: PlacedBlock, section: Section, is_first: bool) -> bool:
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
