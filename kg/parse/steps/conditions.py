"""How long and how hot, in the author's words."""

import re

from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_LEVEL = r"(?:very )?(?:low|medium|med|moderate|moderately|high|gentle)(?:[ -](?:to[ -])?(?:low|medium|high))?"
_HEAT = re.compile(rf"\b{_LEVEL} (?:heat|flame|oven)\b|(?:(?<=heat to )|(?<=cook on )){_LEVEL}\b", re.IGNORECASE)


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
