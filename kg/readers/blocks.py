"""The pieces of a hand-kept recipe, whatever the format that it was saved in, and what lies around each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import islice, pairwise, takewhile
from typing import Literal

from kg.core import SubRecipe
from kg.readers import clues, facts, fields, limits
from kg.readers.clues import LISTED, MAIN_SECTIONS, SENTENCES, Look, Section

UNRANKED = 9
"""The level of a heading that is only a line in bold, in capitals or with a colon."""

BlockKind = Literal["heading", "bullet", "numbered", "paragraph", "rule", "quote", "hidden"]
"""A hidden block is text that a viewer would not show, such as a comment."""
AHEAD = 40
"""Blocks that are looked ahead at, so that the time stays in proportion to the text."""


@dataclass
class Block:
    """A heading, list item, paragraph or dividing rule, as plain text."""

    kind: BlockKind
    text: str = ""
    level: int = 0
    """The rank of a heading, or how deep an item is nested."""
    line: int | None = None
    photos: tuple[str, ...] = ()
    gap: bool = False
    """Whether an empty line stands above it."""
    number: int | None = None
    """The number that the author gave an item."""
    links: tuple[SubRecipe, ...] = ()
    may_be_item: bool = False
    """Whether a heading was written like the ingredients around it, and so may be one."""

    @property
    def is_item(self) -> bool:
        return self.kind in ("bullet", "numbered")

    def names_section(self) -> clues.Section | None:
        return clues.section_named(self.text) if self.kind == "heading" else None


def tidied(blocks: Iterable[Block]) -> list[Block]:
    """Number the blocks, and join each amount, remark or value that copying from a page has torn from its line."""
    numbered = [block if block.line else replace(block, line=index) for index, block in enumerate(blocks, 1)]
    limits.require(len(numbered), limits.TEXT_LINES, "lines or paragraphs")
    kept: list[Block] = []
    for block in numbered:
        if block.kind == "bullet" and not block.links:
            block = replace(block, text=clues.unbracketed(block.text))
        is_counted = block.kind == "heading" and block.text[:1].isnumeric() and not block.text.istitle()
        if is_counted and kept and block.level > 1 and clues.has_unit(block.text):
            # A line of dashes below an ingredient makes it a heading in Markdown.
            block = replace(block, kind="paragraph", level=0)
        if block.kind != "rule" and not block.photos and not any(map(str.isalnum, block.text.replace("★", "x"))):
            continue
        if kept and (joined := _joined(kept[-1], block)):
            kept[-1] = replace(kept[-1], text=joined, links=kept[-1].links + block.links)
            kept[-1] = replace(kept[-1], kind="paragraph", level=0) if kept[-1].kind == "heading" else kept[-1]
        else:
            kept.append(block)
    return kept


def _joined(above: Block, block: Block) -> str | None:
    if block.kind not in ("paragraph", "bullet") or above.kind in ("rule", "numbered", "hidden") or not block.text:
        return None
    if facts.is_label(above.text) and len(block.text) < 40 and not facts.is_label(block.text):
        fact = f"{above.text.rstrip(': ')}: {block.text}"
        return fact if facts.stated_in(fact) and clues.look(block.text) is not clues.Look.AMOUNT else None
    if above.kind == "heading" or block.kind != "paragraph" or len(above.text) > 200:
        return None
    takes_amount = not (block.text[0].isnumeric() or block.text.endswith(":"))
    if takes_amount and clues.is_only_measure(above.text) and not clues.section_named(block.text):
        is_step = above.text.isdigit() and clues.look(block.text) in clues.SENTENCES
        return block.text if is_step and not clues.is_unit(block.text) else f"{above.text} {block.text}"
    is_tail = block.text[0] == "," or (block.text in ("to serve", "to taste") and not clues.is_measured(above.text))
    is_remark = clues.is_remark(block.text) and clues.look(above.text) in (clues.Look.AMOUNT, clues.Look.NAME)
    if (is_tail or is_remark) and not block.gap:
        return f"{above.text.rstrip(',')}, {block.text.lstrip(', ')}"
    # Only an item of a list may have its amount below it. A bare line may as well end the ingredient before.
    has_amount_below = above.kind == "bullet" and not block.gap and clues.is_only_measure(block.text)
    is_bare = has_amount_below and not clues.is_measured(above.text) and clues.names_food(above.text)
    return fields.measured(above.text, block.text) if is_bare else None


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
            is_spaced_off = self.below.gap and not self.opens_spaced_list()
            is_apart = len(looks) < 2 or is_spaced_off or self.text.endswith((".", "!", ":"))
            if is_apart or self.look is Look.SHORT:
                return False
        while looks[-1] in SENTENCES and self.kind == "bullet":
            looks.pop()
        amounts, names = looks.count(Look.AMOUNT), looks.count(Look.NAME)
        return 2 * (amounts + names) >= len(looks) and (amounts > 0 or (bare and names > 1))

    def opens_spaced_list(self) -> bool:
        """Return True for "Salt and pepper" between a title and a list that has an empty line below each member.

        There a gap sets nothing apart, so the words decide: "Leek soup" below "Soups" is a title.
        """
        rest = self.run()[1:] if self.kind == "paragraph" and self.look is Look.NAME else []
        if len(rest) < 2 or not (rest[0].gap and rest[1].gap) or not clues.is_bare_ingredient(self.text):
            return False
        earlier = reversed(self.among[max(self.index - AHEAD, 0) : self.index])
        title = next((b for b in earlier if b.kind == "heading" or b.look in (*LISTED, Look.ORDER)), None)
        if title is None or title.is_item or title.section or title.text.endswith((".", "!")):
            return False
        # Between two recipes, a few words without a food are more often a credit than a title.
        is_title = not title.index or title.kind == "heading" or title.look is not Look.SHORT
        return is_title and not clues.may_be_chapter(title.text, self.text)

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
