"""Decides whether a recipe is a new version of another one with the same key, or a different recipe.

A key alone proves little: many recipes share a blog's address, and many files have a row with the id 1. Where the
evidence is weak both recipes are kept, since a duplicate can be removed and a replaced recipe is gone.
"""

import os
from dataclasses import dataclass

from kg.core.recipe import Recipe
from kg.lexicon.loading import Lexicon
from kg.parse.lines import read_lines
from kg.store.file_paths import holder_of
from kg.store.identity import is_rewording, overlap, plain_title


@dataclass(frozen=True)
class VersionRules:
    """The rules for one ingest. With `has_source`, the user has said that all its files are one collection."""

    lexicon: Lexicon
    has_source: bool

    def is_edit(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which an earlier ingest stored and this one has not met."""
        if new.id and old.id and new.id != old.id and (new.file == old.file or plain_title(new) != plain_title(old)):
            return False
        same_place = (self.has_source and not new.url) or new.file == old.file
        is_gone = not (old.file and os.path.isabs(old.file) and holder_of(old.file))  # noqa: PTH117
        if plain_title(new) != plain_title(old):
            return (same_place or (is_gone and _is_named(old.file))) and is_rewording(new, old)
        if same_place and new.title and (self.has_source or _is_named(new.file)):
            return True
        if same_place or not _is_named(old.file):
            return self._shared_foods(new, old) >= 0.5
        # While both files exist, only a URL can say that they hold one recipe, as two exports from an app do.
        return (is_gone or bool(new.url)) and is_rewording(new, old)

    def is_repeat(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which came earlier in the same ingest. That takes the same id."""
        if not new.id or new.id != old.id or plain_title(new) != plain_title(old):
            return False
        return (self.has_source or new.file == old.file) and self._shared_foods(new, old) >= 0.5

    def likeness(self, new: Recipe, old: Recipe) -> tuple[bool, bool, float]:
        """Return a sort key for choosing among several recipes that `new` may be an edit of."""
        text = overlap((*new.ingredients, *new.steps), (*old.ingredients, *old.steps))
        return plain_title(new) == plain_title(old), new.file == old.file, text

    def _shared_foods(self, one: Recipe, other: Recipe) -> float:
        first, second = ({item.food for item in read_lines(each.ingredients, self.lexicon)} for each in (one, other))
        return overlap(first, second)


def _is_named(file: str | None) -> bool:
    return file not in (None, "-")
