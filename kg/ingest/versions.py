"""Decides whether a recipe is a new version of another one with the same key, or a different recipe.

A key alone proves little: many recipes share a blog's address, and many files have a row with the id 1. Where the
evidence is weak both recipes are kept, since a duplicate can be removed and a replaced recipe is gone.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from kg.core.recipe import Recipe
from kg.lexicon.loading import Lexicon
from kg.parse.lines import read_lines


def plain_title(recipe: Recipe) -> str:
    """Return a recipe's title without its case and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", recipe.title.casefold()))


@dataclass(frozen=True)
class VersionRules:
    """The rules for one ingest. With `has_source`, the user has said that all its files are one collection."""

    lexicon: Lexicon
    has_source: bool

    def is_edit(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which an earlier ingest stored and this one has not met."""
        if new.id and old.id and new.id != old.id and (_same_file(new, old) or plain_title(new) != plain_title(old)):
            return False
        same_place = (self.has_source and not new.url) or _same_file(new, old)
        if plain_title(new) != plain_title(old):
            return same_place and _overlap((*new.ingredients, *new.steps), (*old.ingredients, *old.steps)) >= 0.6
        if same_place and new.title and (self.has_source or _is_named(new.file)):
            return True
        if same_place or not _still_exists(old.file):
            return self._shared_foods(new, old) >= 0.5
        # Both files exist. Only a URL can say that they hold one recipe, as two exports from an app do.
        return bool(new.url) and _overlap(new.ingredients, old.ingredients) >= 0.6

    def is_repeat(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which came earlier in the same ingest. That takes the same id."""
        if not new.id or new.id != old.id or plain_title(new) != plain_title(old):
            return False
        return (self.has_source or _same_file(new, old)) and self._shared_foods(new, old) >= 0.5

    def likeness(self, new: Recipe, old: Recipe) -> tuple[bool, bool, float]:
        """Return a sort key for choosing among several recipes that `new` may be an edit of."""
        text = _overlap((*new.ingredients, *new.steps), (*old.ingredients, *old.steps))
        return plain_title(new) == plain_title(old), _same_file(new, old), text

    def _shared_foods(self, one: Recipe, other: Recipe) -> float:
        first, second = ({item.food for item in read_lines(each.ingredients, self.lexicon)} for each in (one, other))
        return _overlap(first, second)


def _overlap(one: Iterable[object], other: Iterable[object]) -> float:
    """Return the share of the larger collection that is also in the smaller."""
    first, second = Counter(one), Counter(other)
    return (first & second).total() / max(first.total(), second.total(), 1)


def _is_named(file: str | None) -> bool:
    return file not in (None, "-")


def _same_file(one: Recipe, other: Recipe) -> bool:
    if one.file and other.file and one.file != other.file:
        return os.path.realpath(one.file) == os.path.realpath(other.file)
    return one.file == other.file


def _still_exists(file: str | None) -> bool:
    """Tell whether a recipe's file, or the archive that held it, is still there, and so was not just moved."""
    path = file or ""
    while path and path != os.path.dirname(path) and not os.path.exists(path):  # noqa: PTH110, PTH120
        path = os.path.dirname(path)  # noqa: PTH120 - Path raises on a name that is too long
    return os.path.isfile(path)  # noqa: PTH113
