"""The part of the grammar that reads times."""

import re

from kg.quantities.numerals import SHARE, Numeral, number_value, numeral_at
from kg.quantities.spans import Measure, Quantity, QuantityKind

_OVERNIGHT = re.compile("over ?night", re.I)
_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 1440, "w": 10080, "mo": 43200}
_UNIT = re.compile(
    r"(?: of)?(?: an?\b)?[ -]?(?:(?:more|additional|further|extra|full|good) )?"
    r"(sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|months?"
    r"|(?:(?<=\d)|(?<=\d ))(?:h|[smd](?=\.?$| ?\d|[,)])|(?<=\d)m(?!/\d)))(?![^\W\d])",
    re.I,
)
_AND_A_SHARE = re.compile(rf" and ({SHARE})| or two\b(?! (?:sec|min|hour|day|week))", re.I)
_SMALLER_PART = re.compile(r"\.?,? ?(?:and |plus )?(?=\w)", re.I)
_BARE_MINUTES = re.compile(r"(?:(?<=h)| (?=\d\d(?:$|[.,;)](?!\d)| (?:at|or|until)\b)))([0-5]\d)(?![\d°/])", re.I)
_MOMENT_BEFORE = re.compile(
    r"\b(?:every|each|last|final|first|after|within|for -)(?: (?:about|the))? ?$|\d ?[-–] ?$", re.I
)
_MOMENT_AFTER = re.compile(
    r"[ -](?:intervals?|increments?|bursts?|at a time|ahead|in advance|beforehand|earlier|old|less|into|later)\b", re.I
)
_CEILING = re.compile(r"\b(?:up to|no (?:more|longer) than|not (?:more|longer) than|at most|a maximum of) $", re.I)
_OTHER_END = re.compile(
    r"\.?,? ?\(?(?:[-–—] ?|(?:(?:to|or|and|but|preferably|ideally|even|better|still|for|up|at least|as long as"
    r"|no (?:more|longer) than)\b,? )+)",
    re.I,
)
_EACH_SIDE = re.compile(
    r"\.?(?: (?:or so|more|longer))?,? ?(?:(?:on|for) (?:each|either|both)|per|a|each|/) ?sides?\b", re.I
)
_OTHER_SIDE = re.compile(r" on (?:one|the first) side,? (?:and|then) (?:about )?", re.I)
_RATE = re.compile(r"\.? ?(?:per|a|for (?:each|every)|to the|/) ?(\d{1,4})? ?(pound|lb|kg|kilo\w*|g|inch)\b", re.I)
_KILOS = {"p": 0.4536, "l": 0.4536, "k": 1, "g": 0.001}
_ORDINAL = re.compile(r"a second (?!or\b|until\b|to\b)\w", re.I)


def time_at(text: str, start: int, numeral: Numeral | None) -> Quantity | None:
    """Read a time with all that belongs to it: "up to", the other end of a range, and "a side"."""
    spell = _spell(text, start, numeral)
    if spell is None or _ORDINAL.match(text, start):
        return None
    before = text[max(start - 24, 0) : start]
    end, least, most = spell
    is_moment = _MOMENT_BEFORE.search(before) or _MOMENT_AFTER.match(text, end)
    per_kilo = None
    if (joint := _OTHER_END.match(text, end)) and joint[0].strip(" ,") != "for" and (other := _spell_after(joint)):
        end = other[0] + ("(" in joint[0] and text[other[0] : other[0] + 1] == ")")
        if most and other[2]:
            least, most = min(least, other[1]), max(most, other[2])
    elif ceiling := _CEILING.search(before):
        start, least = start - len(ceiling[0]), 0.0
    if side := _EACH_SIDE.match(text, end):
        end, least, most = side.end(), 2 * least, 2 * most
    elif (joint := _OTHER_SIDE.match(text, end)) and (other := _spell_after(joint)):
        end, least, most = other[0], least + other[1], most and other[2] and most + other[2]
    elif rate := _RATE.match(text, end):
        kilos = _KILOS.get(rate[2].lower()[:1], 0) * int(rate[1] or 1)
        end, least, most, per_kilo = rate.end(), 0.0, 0.0, (least + most) / 2 / kilos if kilos and most else None
    kind = QuantityKind.MOMENT if is_moment else QuantityKind.DURATION
    roughly = None if most else least or None
    return Quantity(kind, start, end, (Measure(start, end, least, most),), roughly=roughly, minutes_per_kilo=per_kilo)


def _spell_after(joint: re.Match[str]) -> tuple[int, float, float] | None:
    return _spell(joint.string, joint.end(), numeral_at(joint.string, joint.end()))


def _spell(text: str, start: int, numeral: Numeral | None) -> tuple[int, float, float] | None:
    """Return the end, least and most of "1 hour 10 to 15 minutes". The most is 0 if the words give no number."""
    if numeral is None:
        night = _OVERNIGHT.match(text, start)
        return (night.end(), 480.0, 720.0) if night else None
    unit = _UNIT.match(text, numeral.end)
    if unit is None:
        return None
    end, size = unit.end(), _size(unit)
    least, most = numeral.low * size, (numeral.high or numeral.low) * size
    is_range = numeral.high is not None
    if more := _AND_A_SHARE.match(text, end):
        extra = size * (number_value(more[1]) if more[1] else 1)
        end, least, most = more.end(), least + extra * bool(more[1] and not is_range), most + extra
    while (joint := _SMALLER_PART.match(text, end)) and (part := numeral_at(text, joint.end())):
        unit = _UNIT.match(text, part.end)
        if not unit or not size / 60 <= _size(unit) < size or part.is_loose:
            break
        end, size = unit.end(), _size(unit)
        least, most = least + part.low * size * (not is_range), most + (part.high or part.low) * size
    if size == 60 and (bare := _BARE_MINUTES.match(text, end)):  # "1h30"
        end, least, most = bare.end(), least + int(bare[1]) * (not is_range), most + int(bare[1])
    if numeral.is_loose and numeral.low > 1:
        return end, least, 0.0
    return (end, least, most) if 0 < least <= most else (end, 0.0, 0.0)


def _size(unit: re.Match[str]) -> float:
    name = unit[1].casefold()
    return _MINUTES.get(name[:2]) or _MINUTES.get(name[0], 1)
