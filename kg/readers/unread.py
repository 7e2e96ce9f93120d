"""Find the text of a source that a recipe does not hold, and word it for the user."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from kg.core import Recipe, Unread
from kg.readers import details, keys
from kg.readers.admission import storable

Read = TypeVar("Read")

_NO_LETTERS = re.compile(r"[\W\d_]+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_PLACES_SHOWN = 5
_WARNINGS_SHOWN = 50
_QUOTED = 50


def words(*texts: str) -> set[str]:
    """Return the words in the texts, in lower case."""
    return set(_WORD.findall(" ".join(texts).casefold()))


def letters(*texts: str) -> str:
    """Return the texts as one run of small letters."""
    return _NO_LETTERS.sub("", "".join(texts)).casefold()


def text_held(recipe: Recipe) -> str:
    """Return all the parts of a recipe that a verdict looks at."""
    written = (recipe.title, recipe.description or "", *recipe.ingredients, *recipe.steps, *recipe.notes)
    return "\n".join((*written, *(piece.text for piece in recipe.unread)))


def missed(pieces: Iterable[Unread], lines: Iterable[str], whole: str) -> list[Unread]:
    """Return the pieces that are none of the lines, nor a longer part of the whole: "butter" is not "peanut butter"."""
    shown, run = set(map(letters, lines)), letters(whole)
    apart = (piece for piece in dict.fromkeys(pieces) if letters(piece.text) not in shown)
    return [piece for piece in apart if piece.text.count(" ") < 2 or letters(piece.text) not in run]


def with_more(found: Read, pieces: Iterable[Unread], doubts: Iterable[str] = ()) -> Read:
    """Return a recipe with more unread text and doubts, or anything else as it is."""
    if not isinstance(found, Recipe):
        return found
    more = (Unread(storable(piece.place), storable(piece.text)) for piece in pieces)
    return replace(found, unread=tuple(dict.fromkeys((*found.unread, *more))), doubts=(*found.doubts, *doubts))


def with_leftovers(recipe: Recipe, lists: Mapping[str, object]) -> Recipe:
    """Return the recipe with the texts in `lists`, its ingredients and steps as given, that it does not hold yet.

    The name of a step or of a section becomes a note. Any other text is unread.
    """
    kinds = {key: set(map(type, value if isinstance(value, list) else [value or ""])) for key, value in lists.items()}
    if not (nested := {key: value for key, value in lists.items() if kinds[key] - {str}}):
        return recipe
    held = words(text_held(recipe)) | keys.OTHERS["fillers"]
    notes, unread = list[str](), list[Unread]()
    for outer, value in nested.items():
        for key, text in details.leaves(value, outer, without=keys.OTHERS["records"]):
            missing = words(text) - held
            if not missing or any(step.startswith(text.rstrip(".… ")) for step in recipe.steps):
                continue  # Sites name a step by its first characters.
            held |= missing
            if keys.plain(key) in keys.OTHERS["labels"] or keys.field_named(key) == "notes":
                notes.append(text)
            else:
                unread.append(Unread(f"key {outer!r}" if key == outer else f"key {key[:80]!r} in {outer!r}", text))
    return replace(recipe, notes=(*recipe.notes, *notes), unread=(*recipe.unread, *unread))


def describe_unread(recipe: Recipe) -> str | None:
    """Return one line that says what was left unread of a recipe and where, and any doubts; None if all is well."""
    pieces = [f"{piece.place} ({_shortened(piece.text)!r})" for piece in recipe.unread[:_PLACES_SHOWN]]
    said = [*recipe.doubts, *[f"not read: {_listed(pieces, len(recipe.unread))}"] * bool(pieces)]
    name = f"{_shortened(recipe.title)!r}: " if recipe.title else ""
    return name + "; ".join(said) if said else None


class UnreadSummary:
    """Counts what was left unread of many recipes, by file and place."""

    def __init__(self) -> None:
        self._doubts, self._places = list[str](), defaultdict[str, Counter[str]](Counter)

    def add(self, recipe: Recipe) -> None:
        file = recipe.file or "input"
        self._doubts += (f"{file}: {_shortened(recipe.title)!r}: {why}" for why in recipe.doubts)
        for place in dict.fromkeys(one.place for one in recipe.unread):
            self._places[file][place] += 1

    def messages(self) -> list[str]:
        """Return one line for each doubt and for each file, or for the first of very many."""
        lines = list(self._doubts)
        for file, places in self._places.items():
            common = places.most_common(_PLACES_SHOWN)
            counted = [f"{place} in {count:,} recipes" if count > 1 else place for place, count in common]
            lines.append(f"{file}: not read: {_listed(counted, len(places))}")
        more = len(lines) - _WARNINGS_SHOWN
        return [*lines[:_WARNINGS_SHOWN], f"{more:,} more warnings of text that was not read"] if more > 0 else lines


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[: _QUOTED - 1]}…"


def _listed(shown: list[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
