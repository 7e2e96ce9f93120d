"""The pieces of a hand-kept recipe, whatever the format that it was saved in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from kg.core.recipe import SubRecipe
from kg.readers import clues, facts, fields, limits

UNRANKED = 9
"""The level of a heading that is only a line in bold, in capitals or with a colon."""

BlockKind = Literal["heading", "bullet", "numbered", "paragraph", "rule", "quote", "hidden"]
"""A hidden block is text that a viewer would not show, such as a comment."""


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
