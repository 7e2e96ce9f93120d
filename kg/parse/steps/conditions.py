"""How long and how hot, in the author's words."""

import re

from kg.flow.durations import first_duration
from kg.flow.temperatures import temperatures_in
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_LEVEL = r"(?:very )?(?:low|medium|med|moderate|moderately|high|gentle)(?:[ -](?:to[ -])?(?:low|medium|high))?"
_HEAT = re.compile(rf"\b{_LEVEL} (?:heat|flame|oven)\b|(?:(?<=heat to )|(?<=cook on )){_LEVEL}\b", re.IGNORECASE)


def duration(text: str) -> str | None:
    """Return the words for the first length of time: "20 to 25 minutes" in "bake for 20 to 25 minutes"."""
    found = first_duration(text)
    return text[found.start : found.end] if found else None


def temperature(text: str) -> str | None:
    """Return the words for the heat: degrees around the food, else "medium heat", else degrees for it to reach."""
    numbers = sorted(temperatures_in(text), key=lambda each: each.is_target)
    lower = text.lower()
    may_have_level = "heat" in lower or "flame" in lower or "oven" in lower or "cook on" in lower
    if may_have_level and (not numbers or numbers[0].is_target) and (level := _HEAT.search(text)):
        return level[0]
    return text[numbers[0].start : numbers[0].end].strip() if numbers else None


def stated(quantities: Quantities, step: str, clause: str) -> tuple[str | None, str | None]:
    """Return a clause's words for its first length of time, and for its heat.

    The heat is the degrees around the food, else "medium heat", else the degrees for the food to reach.
    """
    time = quantities.duration(step, clause)
    degrees = sorted(quantities.within(step, clause, QuantityKind.TEMPERATURE), key=lambda each: each.is_target)
    heat = clause[degrees[0].start : degrees[0].measure.end] if degrees else None
    lower = clause.lower()
    may_have_level = "heat" in lower or "flame" in lower or "oven" in lower or "cook on" in lower
    if may_have_level and (not degrees or degrees[0].is_target) and (level := _HEAT.search(clause)):
        heat = level[0]
    return clause[time.start : time.end] if time else None, heat
