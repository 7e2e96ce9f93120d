"""The blocks of a hand-kept recipe with their looks, and what lies ahead of each."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from kg.readers import clues, fields
from kg.readers.blocks import Block
from kg.readers.clues import LISTED, MAIN_SECTIONS, SENTENCES, Look, Section

AHEAD = 40
"""Blocks that are looked ahead at, so that the time stays in proportion to the text."""


class BlockSequence:
    """The blocks of one text, which end with a rule."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = [*blocks, Block("rule")]
        self.end = len(blocks)
        texts = (fields.without_number(b.text) if b.kind in ("numbered", "heading") else b.text for b in self.blocks)
        self.looks = list(map(clues.look, texts))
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
        for other in range(index + 1, min(index + AHEAD, self.end)):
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
            if not first.is_item and self.looks[other] not in LISTED:
                break
            members.append(other)
        return members

    def starts_list(self, index: int, *, bare: bool = False) -> bool:
        """Return True if ingredients start here. With `bare`, names without any amount are enough."""
        block, look = self.blocks[index], self.looks[index]
        if index < self.story_end or block.kind not in ("bullet", "numbered", "paragraph") or look not in LISTED:
            return False
        members = self.run(index)
        is_introduction = block.text.startswith(("A ", "An ")) and self.blocks[self.next(index)].is_item
        if not block.is_item and (look is not Look.AMOUNT or is_introduction):
            is_apart = len(members) < 2 or self.blocks[members[1]].gap or block.text.endswith((".", "!", ":"))
            if is_apart or look is Look.SHORT:
                return False
        looks = [self.looks[member] for member in members]
        while looks[-1] in SENTENCES and block.kind == "bullet":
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
        lists, methods = ([n for n, one in enumerate(self.sections) if one is wanted] for wanted in MAIN_SECTIONS)
        if len(lists) > 1 and self._discusses(lists[0], lists[1]):
            return lists[1]
        if not (lists and len(methods) > len(lists) and methods[0] < lists[0] < methods[-1]):
            return 0
        return 0 if any(self.looks[n] is Look.AMOUNT and self.blocks[n].is_item for n in range(lists[0])) else lists[0]

    def _discusses(self, first: int, second: int) -> bool:
        talk, card = self._under(first), self._under(second)
        amounts = [sum(self.looks[index] is Look.AMOUNT for index in part) for part in (talk, card)]
        if [self.looks[index] for index in talk[:2]] == [Look.AMOUNT] * 2:
            return False
        listed = clues.foods_in("\n".join(self.blocks[index].text for index in card))
        words = {word for key in listed for word in key.split("_")}
        named = [foods for index in talk if (foods := clues.foods_in(self.blocks[index].text[:40]))]
        repeated = sum(any(words.intersection(key.split("_")) for key in foods) for foods in named)
        is_talk = any(self.looks[n] in SENTENCES or re.search(r": | [-–—] ", self.blocks[n].text) for n in talk)
        return 3 * amounts[0] <= len(talk) and amounts[1] > 1 and 2 * repeated >= len(named) and is_talk

    def _under(self, heading: int) -> list[int]:
        ends = (index for index in range(heading + 1, self.end) if self.sections[index])
        return list(range(heading + 1, min(next(ends, self.end), heading + AHEAD)))
