"""The blocks of a hand-kept recipe with their looks, and what lies ahead of each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice, pairwise, takewhile

from kg.readers import clues, fields
from kg.readers.blocks import Block
from kg.readers.clues import LISTED, MAIN_SECTIONS, SENTENCES, Look, Section

AHEAD = 40
"""Blocks that are looked ahead at, so that the time stays in proportion to the text."""


class Purpose(Enum):
    """What a block is for. Every block has one."""

    SECTION = auto()  # A heading such as "Ingredients".
    HEADING = auto()  # Any other heading: a title, or the name of a part.
    INTRODUCTION = auto()
    FACT = auto()
    NUTRITION = auto()
    INGREDIENT = auto()
    STEP = auto()
    NOTE = auto()
    CLUTTER = auto()
    UNREAD = auto()


@dataclass(eq=False, kw_only=True)
class PlacedBlock(Block):
    """A block among the others of its text, which end with a rule. Labelling gives it its purpose."""

    among: Sequence["PlacedBlock"] = field(repr=False)
    index: int
    look: Look
    section: Section | None
    """The section that it opens."""
    coming: Section | None = None
    """Whether the next heading of the two is that of ingredients or of steps."""
    in_story: bool = False
    purpose: Purpose = Purpose.CLUTTER

    def after(self) -> Iterator["PlacedBlock"]:
        """Yield the next blocks that are no clutter."""
        ahead = self.among[self.index + 1 : min(self.index + AHEAD, len(self.among) - 1)]
        return (other for other in ahead if other.look is not Look.CLUTTER or other.kind in ("rule", "heading"))

    @property
    def below(self) -> "PlacedBlock":
        """The next block that is no clutter, or the rule at the end."""
        return next(self.after(), self.among[-1])

    def near(self) -> Sequence["PlacedBlock"]:
        return self.among[max(self.index - AHEAD, 0) : self.index + AHEAD]

    def run(self) -> list["PlacedBlock"]:
        """Return this block and those of the same list or kind that follow it."""

        def belongs(other: PlacedBlock) -> bool:
            if self.is_item:
                return other.kind == self.kind or (other.is_item and other.level > self.level)
            return other.kind == self.kind and other.look in LISTED

        return [self, *takewhile(belongs, self.after())]

    def starts_list(self, *, bare: bool = False) -> bool:
        """Return True if ingredients start here. With `bare`, names without any amount are enough."""
        if self.in_story or self.kind not in ("bullet", "numbered", "paragraph") or self.look not in LISTED:
            return False
        looks = [member.look for member in self.run()]
        is_introduction = self.text.startswith(("A ", "An ")) and self.below.is_item
        if not self.is_item and (self.look is not Look.AMOUNT or is_introduction):
            is_apart = len(looks) < 2 or self.below.gap or self.text.endswith((".", "!", ":"))
            if is_apart or self.look is Look.SHORT:
                return False
        while looks[-1] in SENTENCES and self.kind == "bullet":
            looks.pop()
        amounts, names = looks.count(Look.AMOUNT), looks.count(Look.NAME)
        return 2 * (amounts + names) >= len(looks) and (amounts > 0 or (bare and names > 1))

    def leads_to_list(self) -> bool:
        """Return True if only an introduction stands between a title and a list of ingredients."""
        for other in islice(self.after(), 15):
            if other.section is Section.INGREDIENTS or other.starts_list():
                return True
            is_step = other.kind == "numbered" or (other.look is Look.ORDER and other.kind != "heading")
            is_ruled_off = other.kind == "rule" and other.index > self.index + 1 and self.kind != "heading"
            if other.section is Section.STEPS or is_step or is_ruled_off:
                break
        return False


def placed(blocks: Iterable[Block]) -> list[PlacedBlock]:
    """Return the blocks in their places, and the rule that ends them."""
    text: list[PlacedBlock] = []
    for index, block in enumerate([*blocks, Block("rule")]):
        look = clues.look(fields.without_number(block.text) if block.kind in ("numbered", "heading") else block.text)
        text.append(PlacedBlock(**vars(block), among=text, index=index, look=look, section=block.names_section()))
    for told in text[: _story_end(text)]:
        told.section, told.in_story = told.section and Section.OPENING, True
    for below, above in pairwise(reversed(text)):
        above.coming = below.section if below.section in MAIN_SECTIONS else below.coming
    return text


def _story_end(text: Sequence[PlacedBlock]) -> int:
    """Return where the recipe's own list starts, if a blog talks about the ingredients or the method before it."""
    lists, methods = ([block.index for block in text if block.section is wanted] for wanted in MAIN_SECTIONS)
    under = [list(takewhile(lambda block: not block.section, text[n + 1 : -1][: AHEAD - 1])) for n in lists[:2]]
    if len(lists) > 1 and _discusses(*under):
        return lists[1]
    is_told_first = lists and len(methods) > len(lists) and methods[0] < lists[0] < methods[-1]
    return lists[0] if is_told_first and not any(b.look is Look.AMOUNT and b.is_item for b in text[: lists[0]]) else 0


def _discusses(talk: Sequence[PlacedBlock], card: Sequence[PlacedBlock]) -> bool:
    amounts = [sum(block.look is Look.AMOUNT for block in part) for part in (talk[:2], talk, card)]
    words = {word for key in clues.foods_in("\n".join(block.text for block in card)) for word in key.split("_")}
    named = [foods for block in talk if (foods := clues.foods_in(block.text[:40]))]
    repeated = sum(any(words.intersection(key.split("_")) for key in foods) for foods in named)
    is_talk = amounts[0] < 2 and any(one.look in SENTENCES or re.search(r": | [-–—] ", one.text) for one in talk)
    return is_talk and 3 * amounts[1] <= len(talk) and amounts[2] > 1 and 2 * repeated >= len(named)
