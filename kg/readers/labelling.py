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

from kg.readers import clues, fields, figures
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import MAIN_SECTIONS, Look, Section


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


_LISTED = (Look.AMOUNT, Look.NAME, Look.SHORT)
_SENTENCES = (Look.ORDER, Look.PROSE)
_ASIDES = (Section.NOTES, Section.EQUIPMENT, Section.NUTRITION, Section.OTHER)
_AHEAD = 40
"""Blocks that are looked ahead at, so that the time stays in proportion to the text."""
_LONGEST_LABEL = 120
_ONE_NOTE = re.compile(r".*\b(?:note|tip|hint|n b|nb|warning|important|caution|info|variation)")


def label(blocks: Sequence[Block], start: Section = Section.OPENING, *, has_list: bool = False) -> list[LabelledBlock]:
    """Return each block with its purpose. `has_list` says that the ingredients were given elsewhere."""
    return list(_Labeller(_Text(blocks), start, has_list).run())


class _Text:
    """The blocks with their looks, and what lies ahead of each."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = [*blocks, Block("rule")]
        self.end = len(blocks)
        self.looks = [clues.look(_unnumbered(block)) if block.text else Look.CLUTTER for block in self.blocks]
        self.sections = [clues.section_named(block.text) if block.kind == "heading" else None for block in self.blocks]
        self.story_end = self._story_end()
        self.sections[: self.story_end] = [section and Section.OPENING for section in self.sections[: self.story_end]]
        self.coming: list[Section | None] = [None] * len(self.blocks)
        """Whether the next heading of the two is that of ingredients or of steps."""
        for index in reversed(range(self.end)):
            following = self.sections[index + 1]
            self.coming[index] = following if following in MAIN_SECTIONS else self.coming[index + 1]

    def after(self, index: int) -> Iterator[int]:
        """Yield the next blocks that are no clutter."""
        for other in range(index + 1, min(index + _AHEAD, self.end)):
            if self.looks[other] is not Look.CLUTTER or self.blocks[other].kind in ("rule", "heading"):
                yield other

    def next(self, index: int) -> int:
        """Return the next block that is no clutter, or the end."""
        return next(self.after(index), self.end)

    def run(self, index: int) -> list[int]:
        """Return a block and those of the same list or kind that follow it."""
        first, members = self.blocks[index], [index]
        for other in self.after(index):
            block = self.blocks[other]
            if block.kind != first.kind and not (block.is_item and first.is_item and block.level > first.level):
                break
            if not first.is_item and self.looks[other] not in _LISTED:
                break
            members.append(other)
        return members

    def starts_list(self, index: int, *, bare: bool = False) -> bool:
        """Return True if ingredients start here. With `bare`, names without any amount are enough."""
        block, look = self.blocks[index], self.looks[index]
        if index < self.story_end or block.kind not in ("bullet", "numbered", "paragraph") or look not in _LISTED:
            return False
        members = self.run(index)
        if not block.is_item and look is not Look.AMOUNT:
            is_apart = len(members) < 2 or self.blocks[members[1]].gap or block.text.endswith((".", "!", ":"))
            if is_apart or look is Look.SHORT:
                return False
        looks = [self.looks[member] for member in members]
        while looks[-1] in _SENTENCES and block.kind == "bullet":
            looks.pop()
        amounts, names = looks.count(Look.AMOUNT), looks.count(Look.NAME)
        return 2 * (amounts + names) >= len(looks) and (amounts > 0 or (bare and names > 1))

    def leads_to_list(self, index: int) -> bool:
        """Return True if only an introduction stands between a title and a list of ingredients."""
        for other in islice(self.after(index), 15):
            if self.sections[other] is Section.INGREDIENTS or self.starts_list(other):
                return True
            if self.sections[other] is Section.STEPS or self.blocks[other].kind == "numbered":
                return False
            if self.looks[other] is Look.ORDER and self.blocks[other].kind != "heading":
                return False
            if other > index + 1 and self.blocks[other].kind == "rule" and self.blocks[index].kind != "heading":
                return False
        return False

    def _story_end(self) -> int:
        """Return where the recipe's own list starts, if a blog talks about the ingredients or the method before it."""
        lists, methods = (
            [n for n, section in enumerate(self.sections) if section is wanted] for wanted in MAIN_SECTIONS
        )
        if len(lists) > 1 and self._discusses(lists[0], lists[1]):
            return lists[1]
        is_told_twice = lists and len(methods) > len(lists) and methods[0] < lists[0] < methods[-1]
        return lists[0] if is_told_twice and not any(map(self._is_amount_item, range(lists[0]))) else 0

    def _is_amount_item(self, index: int) -> bool:
        return self.looks[index] is Look.AMOUNT and self.blocks[index].is_item

    def _discusses(self, first: int, second: int) -> bool:
        talk, card = self._under(first), self._under(second)
        amounts = [sum(self.looks[index] is Look.AMOUNT for index in part) for part in (talk, card)]
        listed = clues.foods_in("\n".join(self.blocks[index].text for index in card))
        words = {word for key in listed for word in key.split("_")}
        named = [foods for index in talk if (foods := clues.foods_in(self.blocks[index].text[:40]))]
        repeated = sum(any(words.intersection(key.split("_")) for key in foods) for foods in named)
        is_talk = any(self.looks[n] in _SENTENCES or re.search(r": | [-–—] ", self.blocks[n].text) for n in talk)
        return 3 * amounts[0] <= len(talk) and amounts[1] > 1 and 2 * repeated >= len(named) and is_talk

    def _under(self, heading: int) -> list[int]:
        ends = (index for index in range(heading + 1, self.end) if self.sections[index])
        return list(range(heading + 1, min(next(ends, self.end), heading + _AHEAD)))


class _Labeller:
    """Walks through the blocks once."""

    def __init__(self, text: _Text, start: Section, has_list: bool) -> None:
        self._text = text
        self._section = start
        self._rank = 0
        """The level of the heading that opened the section; 0 if none did."""
        self._interrupted = start
        self._one_note = False
        self._doubtful = False
        """Whether the steps stand under a heading that may as well be of notes."""
        self._since_heading = 0
        self._has_list = has_list
        self._has_steps = False
        self._last_step = ""
        self._number: int | None = None
        self._last = LabelledBlock(Block("rule"), Purpose.CLUTTER)
        self._foods: set[str] = set()

    def run(self) -> Iterator[LabelledBlock]:
        """Yield every block with its purpose."""
        text = self._text
        for index, block in enumerate(text.blocks[: text.end]):
            if section := text.sections[index]:
                self._open(section, block)
                found = LabelledBlock(block, Purpose.SECTION, section)
            elif purpose := self._regardless(index):
                found = LabelledBlock(block, purpose)
            elif self._is_heading(index):
                block = block if block.kind == "heading" else replace(block, kind="heading", level=UNRANKED)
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
        self._one_note = bool(
            heading and self._rank == UNRANKED and _ONE_NOTE.fullmatch(clues.heading_words(heading.text))
        )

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
            return None if is_step and self._text.looks[self._text.next(index)] in _SENTENCES else Purpose.FACT
        if self._is_signature(index) or (index and self._is_signature(index - 1) and _is_person(block.text)):
            self._open(Section.OTHER)
            return Purpose.CLUTTER
        return Purpose.NOTE if look is Look.NOTE and block.kind != "heading" else None

    def _is_signature(self, index: int) -> bool:
        block = self._text.blocks[index]
        is_late = self._has_list and block.kind == "paragraph" and len(block.text) < 40
        return is_late and bool(clues.SIGN_OFF.fullmatch(block.text)) and not clues.names_food(block.text)

    def _is_heading(self, index: int) -> bool:
        text = self._text
        block, look, following = text.blocks[index], text.looks[index], text.next(index)
        if block.kind == "heading":
            is_alone = text.blocks[following].kind in ("heading", "rule")
            return not (self._section is Section.STEPS and look is Look.ORDER and is_alone and not block.text.istitle())
        if block.kind not in ("paragraph", "bullet") or len(block.text) > _LONGEST_LABEL or following == text.end:
            return False
        if block.kind == "bullet":
            is_parent = text.blocks[following].level > block.level and clues.names_part(block.text)
            heads = (block.text.endswith(":") or is_parent) and look in (Look.NAME, Look.SHORT)
            return heads and (self._section is Section.INGREDIENTS or text.starts_list(following))
        if block.text.endswith(":"):
            return look in (Look.NAME, Look.SHORT) or clues.names_part(block.text)
        if self._is_top_line(index):
            return True
        if block.text.endswith((".", ",")) or (look is Look.PROSE and not _is_capitalised(block.text)):
            return False
        return self._heads_group(index) if self._section is Section.INGREDIENTS else self._is_title(index)

    def _is_top_line(self, index: int) -> bool:
        """Return True for the first line of a text, if it is neither a sentence nor an ingredient."""
        text = self._text
        line, look = text.blocks[index].text, text.looks[index]
        if index or self._section is not Section.OPENING or " " not in line or line.endswith((".", ",")):
            return False
        if _is_capitalised(line):
            return not clues.has_unit(line) and (
                look is not Look.AMOUNT or (line.count(" ") > 1 and not line.split()[0].isdigit())
            )
        return look in _SENTENCES and line[0].isupper() and not line.endswith("!") and not any(map(str.isdigit, line))

    def _heads_group(self, index: int) -> bool:
        """Return True for a bare heading among ingredients, such as "BECHAMEL" or "For the sauce"."""
        text = self._text
        block, look, following = text.blocks[index], text.looks[index], text.next(index)
        below = text.blocks[following]
        if look is Look.AMOUNT or any(map(str.isdigit, block.text)):
            return False
        if text.sections[following] is Section.INGREDIENTS:
            return block.gap and _is_capitalised(block.text)
        if below.kind in ("heading", "rule") or (look is Look.ORDER and not block.text.isupper()):
            return False
        stands_out = (block.gap and not below.gap) or not self._since_heading or below.is_item
        if clues.names_part(block.text):
            return stands_out or look is not Look.NAME or block.text.isupper() or block.text.lower().startswith("for ")
        if text.looks[following] not in _LISTED:
            return look is Look.SHORT and block.gap and text.looks[following] is Look.ORDER
        if block.text.isupper() and not below.text.isupper():
            return True
        is_named_so = clues.is_part_word(block.text.rpartition(" ")[2]) and bool(
            self._since_heading or block.text.istitle()
        )
        is_label = look is Look.SHORT or below.is_item or is_named_so
        return stands_out and is_label and block.text[0].isupper() and text.starts_list(following, bare=below.is_item)

    def _is_title(self, index: int) -> bool:
        """Return True for a short line that heads a recipe or a part of one."""
        text = self._text
        block, look, following = text.blocks[index], text.looks[index], text.next(index)
        below = text.blocks[following]
        is_apart = below.gap or below.kind != "paragraph" or text.looks[following] not in _LISTED
        if look is Look.AMOUNT:
            return (
                _is_capitalised(block.text)
                and not clues.has_unit(block.text)
                and is_apart
                and text.leads_to_list(index)
            )
        if self._section is Section.OPENING:
            if look is Look.ORDER and not _is_capitalised(block.text):
                return not index and block.text.count(" ") < 4
            is_first = self._last.purpose is not Purpose.HEADING or block.gap or _is_capitalised(block.text)
            above_amounts = block.text[0].isupper() and text.looks[following] is Look.AMOUNT and is_first
            return is_apart or above_amounts or not text.starts_list(index, bare=True)
        if clues.names_part(block.text) and look is not Look.ORDER:
            return True
        is_free = block.gap or self._last.block.kind != "paragraph" or self._last.block.text.endswith((".", "!"))
        is_named = _is_capitalised(block.text) or (look is not Look.ORDER and block.text[0].isupper())
        return is_free and is_named and self._since_heading > 0 and text.leads_to_list(index)

    def _pass_heading(self, index: int, heading: Block) -> None:
        """Change the section, if what follows a heading of the author's own says so."""
        text = self._text
        following = text.next(index)
        is_under = 0 < self._rank < heading.level
        is_part = clues.names_part(heading.text)
        is_peer = heading.level <= self._rank and heading.level < UNRANKED
        if self._section in _ASIDES and is_under and not (is_part and self._interrupted is Section.INGREDIENTS):
            if heading.level < UNRANKED or text.sections[following] is not Section.INGREDIENTS:
                return
        elif self._section is Section.INGREDIENTS and not is_peer:
            self._since_heading = 0
            return
        if text.starts_list(following, bare=is_part):
            if self._has_list or text.coming[index] is not Section.INGREDIENTS:
                self._open_list(following, is_under)
        elif text.leads_to_list(index) and not (is_under and self._section is Section.STEPS):
            self._open(Section.OPENING)
        elif self._section in _ASIDES and (is_peer or is_part) and self._has_list:
            self._open(Section.INGREDIENTS if text.coming[index] is Section.STEPS else Section.STEPS)
            self._doubtful = not is_part
        elif self._section is Section.STEPS and (is_peer or not self._rank):
            self._doubtful = not is_part

    def _open_list(self, first: int, is_under: bool) -> None:
        if not (self._section is Section.STEPS and is_under and self._repeats(first)):
            self._open(Section.INGREDIENTS)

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
        if text.starts_list(index, bare=not is_labelled) and (not is_labelled or clues.has_unit(block.text)):
            self._open(Section.INGREDIENTS)
            return Purpose.INGREDIENT
        opens_method = block.kind == "numbered" or block.text.endswith(":") or (self._has_list and not self._has_steps)
        if look is Look.ORDER and opens_method and not is_labelled and text.coming[index] is None:
            self._open(Section.STEPS)
            return Purpose.STEP
        is_prose = look in _SENTENCES or block.text.endswith((".", "!")) or block.text.count(" ") > 2
        is_line = look is Look.AMOUNT and not clues.is_sentence(block.text)
        return Purpose.INTRODUCTION if is_prose and not is_line else Purpose.UNREAD

    def _in_list(self, index: int) -> Purpose:
        text = self._text
        block, look = text.blocks[index], text.looks[index]
        if look is Look.AMOUNT:
            return Purpose.INGREDIENT
        if not self._is_step_like(index):
            is_stray = look is Look.SHORT and block.kind == "paragraph" and self._last.block.is_item
            return Purpose.UNREAD if is_stray else Purpose.INGREDIENT
        following = text.next(index)
        list_goes_on = text.starts_list(following) or (look is Look.PROSE and not self._has_list)
        if block.kind != "numbered" and (
            text.coming[index] is Section.STEPS or (list_goes_on and look is not Look.ORDER)
        ):
            return Purpose.INGREDIENT if block.is_item else Purpose.NOTE
        self._open(Section.STEPS)
        return Purpose.STEP

    def _is_step_like(self, index: int) -> bool:
        """Return True if a block without an amount, in a list of ingredients, is a sentence rather than a member."""
        text = self._text
        block, look, above = text.blocks[index], text.looks[index], self._last
        adjoins = above.purpose is Purpose.INGREDIENT and block.kind == above.block.kind and not block.gap
        later = [text.looks[member] for member in text.run(index)[1:]]
        if block.kind == "numbered" and above.block.kind != "numbered":
            return (
                block.level <= 1 and not text.starts_list(index, bare=True) and (self._has_list or look in _SENTENCES)
            )
        if block.is_item:
            is_last_remark = look is Look.PROSE and adjoins and not later
            return look in _SENTENCES and Look.AMOUNT not in later and not is_last_remark and block.level <= 1
        if look not in _SENTENCES:
            is_ended = block.text.endswith((".", "!")) and not above.block.text.endswith(".")
            return is_ended and Look.AMOUNT not in later and self._has_list and not (adjoins and look is Look.NAME)
        is_brief = (
            not clues.is_sentence(block.text) and not block.text.endswith((".", ":")) and clues.names_food(block.text)
        )
        is_within = text.coming[index] is Section.STEPS or text.looks[text.next(index)] is Look.AMOUNT
        return not (is_brief and is_within and (adjoins or not self._since_heading))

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
        if self._is_caption(index):
            is_repeated = (
                sum(other.text == block.text for other in text.blocks[max(0, index - _AHEAD) : index + _AHEAD]) > 1
            )
            return Purpose.CLUTTER if is_repeated and look is Look.SHORT else Purpose.UNREAD
        ends_numbers = self._number and block.kind == "paragraph" and self._last.block.kind != "heading"
        is_afterword = (
            ends_numbers and block.gap and not any(text.blocks[n].number for n in islice(text.after(index), 3))
        )
        return Purpose.NOTE if self._doubtful or is_afterword else Purpose.STEP

    def _is_caption(self, index: int) -> bool:
        """Return True for a name or a label, such as a photo's credit, among steps that end with full stops."""
        block, look = self._text.blocks[index], self._text.looks[index]
        is_label = look is Look.SHORT or (look is Look.NAME and _is_capitalised(block.text))
        is_bare = block.kind == "paragraph" and block.text[-1].isalnum() and block.text.count(" ") < 6
        return is_label and is_bare and self._last_step.endswith(".")


def _unnumbered(block: Block) -> str:
    return fields.without_number(block.text) if block.kind in ("numbered", "heading") else block.text


def _is_capitalised(text: str) -> bool:
    """Return True for "Leek Soup", "Mac and Cheese" or "LEEK SOUP"."""
    words = [word for word in text.split() if word[0].isalpha()]
    return (
        bool(words)
        and words[0][0].isupper()
        and all(word[0].isupper() or len(word) < 5 for word in words)
        and words[-1][0].isupper()
    )


def _is_person(text: str) -> bool:
    return text.count(" ") < 3 and text[:1].isupper() and not clues.names_food(text)
