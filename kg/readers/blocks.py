"""The pieces of a hand-kept recipe, whatever the format that it was saved in."""

from dataclasses import dataclass
from typing import Literal

from kg.core.recipe import SubRecipe

UNRANKED = 9
"""The level of a heading that is only a line in bold, in capitals or with a colon."""

BlockKind = Literal["heading", "bullet", "numbered", "paragraph", "rule", "quote", "hidden"]
"""A hidden block is text that a viewer would not show, such as a comment."""


@dataclass(frozen=True, slots=True)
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
        """Whether it is a member of a list."""
        return self.kind in ("bullet", "numbered")
