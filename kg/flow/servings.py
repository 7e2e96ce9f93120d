"""The number of servings that a recipe's yield states."""

import re

from kg.core.errors import InputError
from kg.foods.measures import NUMBER, RANGE_JOINT, number_value
from kg.foods.units import Units
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists

_MOST_SERVINGS = 1000
_FEWEST_PIECES = 4
""" "24 cookies" are servings, but "2 pies" are not."""

_COUNT = re.compile(rf"(?<![\w.,/-])({NUMBER})(?:{RANGE_JOINT}{NUMBER})?(?!\d)( ?dozen)?", re.I)


def servings_in(text: str | None, lexicon: Lexicon) -> float | None:
    """Return 4 for "Serves 4-6" and 24 for "2 dozen cookies", but None for "1 loaf", "2 cups" and "0 servings"."""
    words, units, text = lexicon.view(WordLists), lexicon.view(Units), (text or "")[:200]
    pieces = None
    for count in _COUNT.finditer(text):
        number = number_value(count[1]) * (12 if count[2] else 1)
        before = words.stems(text[: count.start()])[-2:]
        after = words.stems(re.split(r"[\d(,;]", text[count.end() :])[0])
        is_measure = bool(after and after[0] not in words["single_portion"] and units.get(after[0]))
        if not 1 <= number <= _MOST_SERVINGS or (is_measure and after[0] not in words["servings"]):
            continue
        if words["servings"].within(before + after[:3]) or count[0] == text.strip(" ."):
            return number
        if pieces is None and number >= _FEWEST_PIECES:
            pieces = number
    return pieces


def checked_servings(servings: float) -> float:
    """Return a number of servings that a user asked for, or raise InputError if it is out of range."""
    if not 0 < servings <= _MOST_SERVINGS:
        raise InputError(f"The number of servings must be above 0 and at most {_MOST_SERVINGS:,}, not {servings:g}.")
    return servings
