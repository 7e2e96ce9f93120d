"""Decide what each block of a hand-kept recipe is for.

A block is judged by its look and its neighbours. A heading only says what to expect, so a list of amounts is read as
ingredients under any heading, and a numbered step that follows a note is still a step.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from kg.readers import clues, figures
from kg.readers.block_sequence import AHEAD, BlockSequence
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import SENTENCES, Look, Section
from kg.readers.headings import Place, is_heading


class Purpose(Enum):
    """What a block is for. Every block has one."""

    SECTION = auto()
    """A heading such as "Ingredients"."""
    HEADING = auto()
    """Any other heading: a title, or the name of a part."""
    INTRODUCTION = auto()
    FACT = auto()
    NUTRITION = auto()
    INGREDIENT = auto()
    STEP = auto()
    NOTE = auto()
    CLUTTER = auto()
    UNREAD = auto()


class LabelledBlock(NamedTuple):
    """A block with its purpose."""

    block: Block
    purpose: Purpose
    section: Section | None = None
    """The section that it opens."""


_ASIDES = (Section.NOTES, Section.EQUIPMENT, Section.NUTRITION, Section.OTHER)
_ONE_NOTE = re.compile(r".*\b(?:note|tip|hint|n b|nb|warning|important|caution|info|variation)$")


def label(blocks: Sequence[Block], *, has_list: bool = False) -> list[LabelledBlock]:
    """Return each block with its purpose. `has_list` says that the ingredients were given elsewhere."""
    return list(_Labeller(BlockSequence(blocks), has_list).run())


class _Labeller:
    """Walks through the blocks once."""

    def __init__(self, text: BlockSequence, has_list: bool) -> None:
        self._text, self._section, self._interrupted = text, Section.OPENING, Section.OPENING
        self._rank = 0
        """The level of the heading that opened the section; 0 if none did."""
        self._doubtful = False
        """Whether the steps stand under a heading that may as well be of notes."""
        self._has_list, self._has_steps, self._one_note = has_list, False, False
        self._since_heading, self._last_step = 0, ""
        self._number: int | None = None
        self._last = LabelledBlock(Block("rule"), Purpose.CLUTTER)
        self._foods: set[str] = set()

    def run(self) -> Iterator[LabelledBlock]:
        """Yield every block with its purpose."""
        text = self._text
        for index, block in enumerate(text.blocks[: text.end]):
            place = Place(self._section, self._since_heading, self._last.block, self._last.purpose is Purpose.HEADING)
            if section := text.sections[index]:
                self._open(section, block)
                found = LabelledBlock(block, Purpose.SECTION, section)
            elif purpose := self._regardless(index):
                found = LabelledBlock(block, purpose)
            elif is_heading(text, index, place):
                if block.kind != "heading":
                    may_be_item = block.is_item and not block.text.endswith(":")
                    block = replace(block, kind="heading", level=UNRANKED, may_be_item=may_be_item)
                self._pass_heading(index, block)
                found = LabelledBlock(block, Purpose.HEADING)
            else:
                found = LabelledBlock(block, self._content(index))
                self._count(found)
            if found.purpose is not Purpose.CLUTTER or block.kind == "rule":
                self._last = found
            yield found

    def _open(self, section: Section, heading: Block | None = None) -> None:
        if self._section not in _ASIDES:
            self._interrupted = self._section
        if section is Section.INGREDIENTS and heading:
            self._has_steps, self._number = False, None
        self._section, self._rank = section, heading.level if heading else 0
        self._since_heading, self._doubtful = 0, False
        self._one_note = self._rank == UNRANKED and bool(heading and _ONE_NOTE.match(clues.heading_words(heading.text)))

    def _count(self, found: LabelledBlock) -> None:
        self._since_heading += 1
        if found.purpose is Purpose.INGREDIENT:
            self._has_list = True
            self._foods |= clues.foods_in(found.block.text[:200])
        elif found.purpose is Purpose.STEP:
            self._has_steps, self._last_step = True, found.block.text
            self._number = found.block.number if found.block.number and found.block.level <= 1 else self._number

    def _regardless(self, index: int) -> Purpose | None:
        """Return the purpose of a block that has it in any section."""
        block, look = self._text.blocks[index], self._text.looks[index]
        if block.kind == "hidden":
            return Purpose.UNREAD
        if block.kind == "numbered" and block.text and (look is not Look.FACT or ":" in block.text):
            return None
        if look is Look.CLUTTER:
            is_food = clues.names_food_plainly(block.text) and not clues.is_control(block.text)
            return Purpose.UNREAD if is_food else Purpose.CLUTTER
        if look is Look.FACT:
            is_step = self._section is Section.STEPS and block.text.lower().startswith(("bake:", "cook:", "prep:"))
            return None if is_step and self._text.looks[self._text.next(index)] in SENTENCES else Purpose.FACT
        is_person = block.text.count(" ") < 3 and block.text[:1].isupper()
        is_signed = self._is_sign_off(index) or (is_person and index and self._is_sign_off(index - 1))
        if is_signed and not clues.names_food(block.text):
            self._open(Section.OTHER)
            return Purpose.CLUTTER
        return Purpose.NOTE if look is Look.NOTE and block.kind != "heading" else None

    def _is_sign_off(self, index: int) -> bool:
        block = self._text.blocks[index]
        is_late = self._has_list and block.kind == "paragraph" and len(block.text) < 40
        return is_late and bool(clues.SIGN_OFF.fullmatch(block.text))

    def _pass_heading(self, index: int, heading: Block) -> None:
        """Change the section, if what follows a heading of the author's own says so."""
        text = self._text
        following = text.next(index)
        is_under = 0 < self._rank < heading.level
        is_part = clues.names_part(heading.text)
        is_peer = heading.level <= self._rank and heading.level < UNRANKED
        words, dish = (clues.heading_words(one.text).split(" ") for one in (heading, text.blocks[0]))
        if self._has_steps and words[0] == "for" and "the" not in words and words[2:][-1:] == dish[-1:]:
            self._open(Section.NOTES, heading)  # "For banana pancakes", below the steps of "Pancakes".
            return
        if self._section in _ASIDES and is_under and not (is_part and self._interrupted is Section.INGREDIENTS):
            if heading.level < UNRANKED or text.sections[following] is not Section.INGREDIENTS:
                return
        elif self._section is Section.INGREDIENTS and not is_peer:
            self._since_heading = 0
            return
        if text.starts_list(following, bare=is_part):
            is_repeated = self._section is Section.STEPS and is_under and self._repeats(following)
            if (self._has_list or text.coming[index] is not Section.INGREDIENTS) and not is_repeated:
                self._open(Section.INGREDIENTS)
        elif text.leads_to_list(index) and not (is_under and self._section is Section.STEPS):
            self._open(Section.OPENING)
        elif self._section in _ASIDES and (is_peer or is_part) and self._has_list:
            self._open(Section.INGREDIENTS if text.coming[index] is Section.STEPS else Section.STEPS)
            self._doubtful = not is_part
        elif self._section is Section.STEPS and (is_peer or not self._rank):
            self._doubtful = not is_part

    def _repeats(self, index: int) -> bool:
        """Return True if a list within the steps only names again what the recipe has listed."""
        members = (member for member in self._text.run(index) if self._text.looks[member] is Look.AMOUNT)
        named = [clues.foods_in(self._text.blocks[member].text[:200]) for member in members]
        return all(foods and foods <= self._foods for foods in named)

    def _content(self, index: int) -> Purpose:
        if self._text.blocks[index].kind == "quote":
            return Purpose.INTRODUCTION if self._section is Section.OPENING else Purpose.NOTE
        if self._section in _ASIDES and (section := self._resumed(index)):
            self._open(section)
        if self._section is Section.OPENING:
            return self._in_opening(index)
        if self._section is Section.INGREDIENTS:
            return self._in_list(index)
        if self._section is Section.STEPS:
            return self._in_steps(index)
        if self._section is Section.NUTRITION and not figures.nutrition(self._text.blocks[index].text)[1]:
            return Purpose.NUTRITION
        return Purpose.UNREAD if self._section is Section.OTHER else Purpose.NOTE

    def _resumed(self, index: int) -> Section | None:
        """Return the section that goes on after notes, equipment or the like."""
        text = self._text
        block, look = text.blocks[index], text.looks[index]
        if block.number and self._number and block.number == self._number + 1 and self._last.block.kind != "numbered":
            return Section.STEPS
        is_fresh = block.gap or block.kind != self._last.block.kind
        is_loose = self._rank == UNRANKED or (self._section is not Section.NOTES and not self._has_steps)
        if look is Look.AMOUNT and not self._has_steps and not clues.names_equipment(block.text):
            is_figure = self._section is Section.NUTRITION and not figures.nutrition(block.text)[1]
            is_due = self._interrupted is Section.INGREDIENTS or text.coming[index] is not Section.INGREDIENTS
            return Section.INGREDIENTS if is_due and not is_figure and (is_loose or not self._has_list) else None
        if look is not Look.ORDER or not self._since_heading or not is_fresh or text.coming[index] is Section.STEPS:
            return None
        awaits_steps = self._has_list and not self._has_steps and (is_loose or block.kind == "numbered")
        return Section.STEPS if awaits_steps or (self._one_note and self._interrupted is Section.STEPS) else None

    def _in_opening(self, index: int) -> Purpose:
        text = self._text
        block, look = text.blocks[index], text.looks[index]
        is_labelled = text.coming[index] is Section.INGREDIENTS
        is_plainly_listed = clues.has_unit(block.text) and not clues.is_sentence(block.text)
        if text.starts_list(index, bare=not is_labelled) and (is_plainly_listed or not is_labelled):
            self._open(Section.INGREDIENTS)
            return Purpose.INGREDIENT
        opens_method = block.kind == "numbered" or block.text.endswith(":") or (self._has_list and not self._has_steps)
        if look is Look.ORDER and opens_method and not is_labelled and text.coming[index] is None:
            self._open(Section.STEPS)
            return Purpose.STEP
        is_prose = look in SENTENCES or block.text.endswith((".", "!")) or block.text.count(" ") > 2
        is_line = look is Look.AMOUNT and block.text[0].isnumeric() and not clues.is_sentence(block.text)
        return Purpose.INTRODUCTION if is_prose and not is_line else Purpose.UNREAD

    def _in_list(self, index: int) -> Purpose:
        text = self._text
        block, look = text.blocks[index], text.looks[index]
        if look is Look.AMOUNT:
            return Purpose.INGREDIENT
        if not self._is_step_like(index):
            is_stray = look is Look.SHORT and block.kind == "paragraph" and self._last.block.is_item
            return Purpose.UNREAD if is_stray else Purpose.INGREDIENT
        goes_on = text.starts_list(text.next(index)) or (look is Look.PROSE and not self._has_list)
        if block.kind != "numbered" and (text.coming[index] is Section.STEPS or (goes_on and look is not Look.ORDER)):
            return Purpose.INGREDIENT if block.is_item and not _is_plain_order(block, look) else Purpose.NOTE
        self._open(Section.STEPS)
        return Purpose.STEP

    def _is_step_like(self, index: int) -> bool:
        """Return True if a block without an amount, in a list of ingredients, is a sentence rather than a member."""
        text = self._text
        block, look, above = text.blocks[index], text.looks[index], self._last
        adjoins = above.purpose is Purpose.INGREDIENT and block.kind == above.block.kind and not block.gap
        later = [text.looks[member] for member in text.run(index)[1:]]
        if block.kind == "numbered" and above.block.kind != "numbered":
            return block.level <= 1 and not text.starts_list(index, bare=True) and (self._has_list or look in SENTENCES)
        if block.is_item:
            is_last_remark = look is Look.PROSE and adjoins and not later
            is_last = look in SENTENCES and Look.AMOUNT not in later and not is_last_remark
            return (is_last or _is_plain_order(block, look)) and block.level <= 1
        if look not in SENTENCES:
            is_ended = block.text.endswith((".", "!")) and not above.block.text.endswith(".")
            return is_ended and Look.AMOUNT not in later and self._has_list and not (adjoins and look is Look.NAME)
        is_brief = not (clues.is_sentence(block.text) or block.text.endswith((".", ":")))
        is_within = text.coming[index] is Section.STEPS or text.looks[text.next(index)] is Look.AMOUNT
        return not (is_brief and is_within and clues.names_food(block.text) and (adjoins or not self._since_heading))

    def _in_steps(self, index: int) -> Purpose:
        text = self._text
        block, look = text.blocks[index], text.looks[index]
        is_line = look is Look.AMOUNT and block.kind != "numbered" and not clues.is_sentence(block.text)
        if is_line and not (self._rank and self._repeats(index)):
            if not self._rank:
                self._open(Section.INGREDIENTS)
            return Purpose.INGREDIENT
        if look is Look.ORDER or block.kind == "numbered":
            self._doubtful = False
            return Purpose.STEP
        is_label = look is Look.SHORT or (look is Look.NAME and clues.is_capitalised(block.text))
        is_bare = block.kind == "paragraph" and block.text[-1].isalnum() and block.text.count(" ") < 6
        if is_label and is_bare and self._last_step.endswith("."):  # Such as a photo's credit.
            times = sum(other.text == block.text for other in text.blocks[max(0, index - AHEAD) : index + AHEAD])
            return Purpose.CLUTTER if times > 1 and look is Look.SHORT else Purpose.UNREAD
        is_apart = self._number and block.kind == "paragraph" and block.gap and self._last.block.kind != "heading"
        is_afterword = is_apart and not any(text.blocks[n].number for n in islice(text.after(index), 3))
        return Purpose.NOTE if self._doubtful or is_afterword else Purpose.STEP


def _is_plain_order(block: Block, look: Look) -> bool:
    """Return True for "Boil for 20 minutes"; not for "Roast beef, sliced", which may be an ingredient."""
    is_told = block.text.endswith(".") or " the " in block.text or not clues.names_food(block.text)
    return look is Look.ORDER and block.text.count(" ") > 1 and is_told
