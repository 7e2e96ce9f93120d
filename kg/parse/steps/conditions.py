"""How long and how hot, in the author's words, and whether they put the food on the heat or take it off."""

import re
from collections.abc import Sequence
from typing import Literal

from kg.lexicon.wordlists import WordLists
from kg.parse import grammar
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

HeatSaid = Literal["on", "off"] | None

_LEVEL = r"(?:very )?(?:low|medium|med|moderate|moderately|high|gentle)(?:[ -](?:to[ -])?(?:low|medium|high))?"
_HEAT = re.compile(rf"\b{_LEVEL} (?:heat|flame|oven)\b|(?:(?<=heat to )|(?<=cook on )){_LEVEL}\b", re.IGNORECASE)
_PLACINGS = frozenset({"over", "on", "onto", "in", "into", "under", "to", "at"})
_UNTIL = frozenset({"until", "till", "til"})
_OPENERS = _UNTIL | (grammar.PREPOSITIONS - {"of"}) | {";"}


def stated(quantities: Quantities, step: str, clause: str) -> tuple[str | None, str | None]:
    """Return a clause's words for its first length of time, and for its heat.

    The heat is the degrees around the food, else "medium heat", else the degrees for the food to reach.
    """
    lower, found = clause.lower(), quantities.within(step, clause, QuantityKind.DURATION, QuantityKind.TEMPERATURE)
    time = next((each for each in found if each.kind is QuantityKind.DURATION), None)
    degrees = min((q for q in found if q.kind is QuantityKind.TEMPERATURE), key=lambda q: q.is_target, default=None)
    heat = clause[degrees.start : degrees.measure.end] if degrees else None
    may_have_level = "heat" in lower or "flame" in lower or "oven" in lower or "cook on" in lower
    if may_have_level and (not degrees or degrees.is_target) and (level := _HEAT.search(clause)):
        heat = level[0]
    return clause[time.start : time.end] if time else None, heat


def heat_said(stems: Sequence[str], lists: WordLists) -> HeatSaid:
    """Return `on` for "whisk over low heat" and "drop into hot oil", and `off` for "take off the stove"."""
    words, opener = tuple(" ".join(stems).split()), ""
    is_on, sources, hot = lists["heat_program"].within(words), lists["heat_source"], lists["heat_adjective"]
    for at, word in enumerate(words):
        if sources.begins(word) and (length := sources.at(words, at)):
            after = "".join(words[at + length : at + length + 1])
            if opener in ("from", "off", "out") or after == "off":
                return "off"
            is_on |= opener in _PLACINGS and words[at - 1] != "dutch" and after not in ("proof", "safe", "dish")
        if opener in _UNTIL:
            is_on |= bool(lists["heat_effect"].at(words, at))
        elif word in hot:
            is_on |= lists["heat_carrier"].within(words[at + 1 : at + 3])
        opener = word if word in _OPENERS else opener
    return "on" if is_on else None
