"""Which actions heat their food: by their verb, by their words, or by the heat of what the food goes into."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from kg.parse.resolve.kitchen import Mixture
from kg.parse.resolve.reading import Reading
from kg.parse.steps import Manner


class Warmth(IntEnum):
    """How hot a result is. What has just left the heat is `HOT`."""

    COLD = 0
    HOT = 1
    ON_HEAT = 2


def heated(readings: Sequence[Reading]) -> Iterator[bool]:
    """Yield whether each clause heats its food."""
    warmth: dict[str, Warmth] = {}
    for reading in readings:
        heats = False
        if reading.result:
            heats, warmth[reading.result.node] = _stated(reading) or _implied(reading, warmth)
        elif reading.clause.heat == "off" and (last := reading.kitchen.last):
            warmth[last.node] = min(warmth.get(last.node, Warmth.COLD), Warmth.HOT)
        yield heats and not reading.lining


def _stated(reading: Reading) -> tuple[bool, Warmth] | None:
    """Decide for "fry" and for "whisk over low heat". What is baked or microwaved is out before the next clause."""
    clause = reading.clause
    if clause.action not in reading.words.heating and clause.heat != "on":
        return None
    if clause.action == "melt" and clause.heat != "on" and not reading.is_pan(reading.vessel):
        return True, Warmth.COLD
    is_out = clause.family in ("bake", "grill") or clause.action in ("microwave", "toast", "steam")
    return True, Warmth.HOT if is_out or clause.heat == "off" else Warmth.ON_HEAT


def _implied(reading: Reading, warmth: dict[str, Warmth]) -> tuple[bool, Warmth]:
    """Decide for "add the eggs" to a pan on the stove, and for "whisk the milk into the yolks" when it has boiled."""
    clause, words, outline = reading.clause, reading.words, reading.outline
    if clause.family in ("chill", "wait", "set_aside", "serve") or clause.action == "rinse":
        return False, Warmth.COLD
    is_worked_in = clause.manner in (Manner.ADDS, Manner.MIXES) and clause.action not in words.finishes
    is_taken_off = clause.heat == "off" or clause.manner is Manner.TAKES or clause.family in ("drain", "separate")
    if not is_taken_off and any(_is_on_heat(reading, m, warmth) for m in reading.targets or reading.objects):
        is_tended = clause.family == "cover" or words.is_a(clause.action, "turn") or bool(reading.targets)
        return is_worked_in or is_tended, Warmth.ON_HEAT
    # Off the heat, only eggs are changed by it, and a little melted butter is not enough for that.
    hot = [m for m in reading.mixtures if warmth.get(m.node) and m.last_action != "melt" and m.foods & ~outline.fats]
    eggs = (mixture.foods & outline.of_kinds("egg") for mixture in reading.mixtures if mixture not in hot)
    return bool(hot) and is_worked_in and any(eggs), Warmth.HOT if hot else Warmth.COLD


def _is_on_heat(reading: Reading, mixture: Mixture, warmth: dict[str, Warmth]) -> bool:
    """Return True if the mixture stays where it is heated. A frying pan is only greased to be cooked in."""
    if reading.vessel not in (None, mixture.vessel) and (mixture.vessel or mixture not in reading.targets):
        return False
    kind, is_a = mixture.vessel.kind if mixture.vessel else "", reading.words.equipments.is_a
    is_greased = mixture.lining and any(is_a(kind, pan) for pan in ("skillet", "wok", "griddle"))
    return is_greased or warmth.get(mixture.node) is Warmth.ON_HEAT
