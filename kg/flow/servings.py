"""The number of servings that a recipe's yield states."""

import re

from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_MOST_SERVINGS = 1000
_FEWEST_PIECES = 4
""" "24 cookies" are servings, but "2 pies" are not."""


def servings_in(text: str | None, lexicon: Lexicon) -> float | None:
    """Return 4 for "Serves 4-6" and 24 for "2 dozen cookies", but None for "1 loaf", "2 cups" and "0 servings"."""
    words, text = lexicon.view(WordLists), (text or "")[:200]
    pieces = None
    for count in lexicon.view(Quantities).read(text):
        number, unit = count.measure.low, count.measure.unit
        before = words.stems(text[: count.start])[-2:]
        after = words.stems(re.split(r"[\d(,;]", text[count.measure.number_end :])[0])
        is_measure = unit and not (unit.key in words["single_portion"] or unit.key in words["servings"])
        is_negative = text[: count.start].strip() == "-"
        if count.kind is not QuantityKind.COUNT or is_measure or is_negative or not 1 <= number <= _MOST_SERVINGS:
            continue
        if words["servings"].within(before + after[:3]) or text[count.start : count.end] == text.strip(" ."):
            return number
        if pieces is None and number >= _FEWEST_PIECES:
            pieces = number
    return pieces


def checked_servings(servings: float | None) -> float | None:
    """Return a number of servings that a user asked for, or raise InputError if it is out of range."""
    if servings is not None and not 0 < servings <= _MOST_SERVINGS:
        raise InputError(f"The number of servings must be above 0 and at most {_MOST_SERVINGS:,}, not {servings:g}.")
    return servings


def checked_dish(flow: Flow) -> Flow:
    """Return a flow, or raise InputError if it is some other procedure, which has no servings, nutrients or cook."""
    if flow.recipe.domain:
        raise InputError(f"{flow.recipe.title or 'This'} is a procedure of {flow.recipe.domain}, not a dish.")
    return flow
