"""The part of the grammar that reads temperatures, and changes of temperature."""

import re

from kg.quantities.numerals import Numeral, numeral_at
from kg.quantities.spans import Measure, Quantity, QuantityKind, Scale

_GAS_MARKS = {0.25: 110, 0.5: 120, 1: 140, 2: 150, 3: 165, 4: 180, 5: 190, 6: 200, 7: 220, 8: 230, 9: 240, 10: 260}
_GAS = re.compile(r"gas(?: mark)?:? ?", re.I)
_DEGREES = re.compile(
    r"(?: ?(?P<sign>[°º˚]|-? ?(?:degrees?|degs?)\b(?:\.(?= ?[cf]\b))?|(?<=\d)[*'oø](?= ?[cf]\b)"
    r"|(?<=\d{3} )(?-i:[*'oø](?=[CF]\b))|(?<=\d{3})[*'oø](?!\w)))?"
    r"(?:(?P<gap> ?)(?P<scale>(?:celsius|centigrade|fahrenheit|[cf])\b|[℃℉]))?",
    re.I,
)
_MINUS = re.compile(r"(?:(?<![\w°)])(?<![\d°)] )[-−–]|\bminus )$", re.I)
_SETS = re.compile(r"(?:\b(?:at|to|by)|\boven(?: temperature)?(?: on|:)?|\breach(?:es)?|@) (?:about |around )?$", re.I)
_BARE_BEFORE = re.compile(
    r"(?:\b(?:oven|preheat\w*|heat|temp\w*|oil|grill|smoker|fryer|dehydrator)(?: \w+)? (?:to|at|on)|\b(?:oven:?|bake)"
    r"|\b(?:bak|roast|cook|fry|smok)\w*\b.*(?:\bat|@)) (?:about |around )?$",
    re.I,
)
_BARE_AFTER = re.compile(r" ?(?:$|[.,;:)(]|(?:for|and|until|about|then|or|oven|in|with|fan|\d+)\b)", re.I)
_OVEN_AFTER = re.compile(r" (?:preheated )?oven\b", re.I)
_CHANGE_BEFORE = re.compile(
    r"(?:\bby|\banother|\b(?:rotat|turn|ris|reduc|lower|increas|rais|decreas)\w*(?: (?!to\b|at\b|in\b)\w+){0,4})"
    r"(?<!\bto)(?<!\bat) (?:about |around )?$",
    re.I,
)
_CHANGE_AFTER = re.compile(r"[ -]?(?:(?P<down>lower|cooler|less)|higher|hotter|more)\b", re.I)
_FALLS = re.compile(r"\b(?:reduc|lower|decreas|down|drop|cool)", re.I)
_OF_HEAT = re.compile(r"\b(?:heat|temp|oven|ris|reduc|lower|increas|rais|decreas)", re.I)
_ANGLE_AFTER = re.compile(r"[ -]?(?:angle|turn\b(?! )|clockwise)", re.I)
_TARGET_BEFORE = re.compile(r"\b(?:thermometer|reads?|registers?|reach(?:es|ed)?|internal|core|stage|until)\b", re.I)
_TARGET_AFTER = re.compile(r"[^.;]{0,24}?\b(?:thermometer|internal|stage|inside|in the cent)", re.I)
_SETTING_BEFORE = re.compile(r"(?:\bat|\bin an?(?: preheated)?|\boven to|\bheat to) $", re.I)
_SAME_AGAIN = re.compile(r"[ .,/(\[]*(?:(?:or|fan|oven|about|convection)\b[ ,./()]*){0,3}", re.I)
_FAN = re.compile(r" ?(?:fan|convection)\b", re.I)
_SENTENCE_END = re.compile(r"\. (?=[A-Z])|; ")


def degrees_at(text: str, start: int, numeral: Numeral | None) -> Quantity | None:
    """Read a temperature with its other spellings, or a change: "reduce the heat by 25°F"."""
    if numeral is None:
        gas = _gas_mark(text, start)
        return gas and _with_repeats(text, gas, QuantityKind.TEMPERATURE, is_target=False)
    degrees = _DEGREES.match(text, numeral.end)
    assert degrees  # Every part of the pattern is optional.
    end = degrees.end()
    is_possible = degrees[0] or (100 <= numeral.low <= 600 and _BARE_AFTER.match(text, end))
    if not is_possible or not text[start].isdigit() or _ANGLE_AFTER.match(text, end):
        return None
    is_cups = degrees[0].lower() == " c" and numeral.low < 20
    before = "" if is_cups else _SENTENCE_END.split(text[max(start - 90, 0) : start])[-1]
    minus = _MINUS.search(before) if numeral.low < 100 else None
    if not _is_in_degrees(numeral, degrees, before, bool(minus)):
        return None
    measure = _measure(numeral, degrees)
    after = _CHANGE_AFTER.match(text, end)
    if after or (degrees[0] and numeral.low <= (75 if measure.scale else 180) and _CHANGE_BEFORE.search(before)):
        if not (after or measure.scale or _OF_HEAT.search(before)):
            return None  # "Turn the dough 90 degrees"
        sign = -1 if (after["down"] if after else _FALLS.search(before[-60:])) else 1
        measure = measure._replace(low=sign * measure.low, high=measure.high and sign * measure.high)
        return _with_repeats(text, measure, QuantityKind.CHANGE, is_target=False)
    if minus:
        measure = measure._replace(start=start - len(minus[0]), low=-measure.low)
    is_target = bool(_TARGET_BEFORE.search(before) or _TARGET_AFTER.match(text, end))
    # The heat in "bake until set, at 350°F" is the oven's.
    is_read = "thermometer" in before or "internal" in before
    is_setting = is_target and (_OVEN_AFTER.match(text, end) or (_SETTING_BEFORE.search(before) and not is_read))
    return _with_repeats(text, measure, QuantityKind.TEMPERATURE, is_target=is_target and not is_setting)


def _is_in_degrees(numeral: Numeral, degrees: re.Match[str], before: str, is_negative: bool) -> bool:
    """Rule out "2 c flour" and "add 250"."""
    scale, number = degrees["scale"], numeral.low
    if degrees["sign"]:
        return True
    if not scale:
        return bool(_BARE_BEFORE.search(before) or _OVEN_AFTER.match(degrees.string, numeral.end))
    is_close = not degrees["gap"] and scale.isupper() and (number >= 20 or is_negative or scale == "F")
    is_set = (number >= 20 or not degrees["gap"]) and _SETS.search(before)
    return bool(len(scale) > 1 or scale in "℃℉" or number >= 100 or is_close or is_set)


def _measure(numeral: Numeral, degrees: re.Match[str]) -> Measure:
    letter = (degrees["scale"] or "")[:1].upper()
    scale: Scale | None = "C" if letter in ("C", "℃") else "F" if letter else None
    return Measure(numeral.start, degrees.end(), numeral.low, numeral.high, number_end=numeral.end, scale=scale)


def _gas_mark(text: str, start: int) -> Measure | None:
    """Read a gas mark as degrees Celsius. It has no `number_end`, since the text does not state those."""
    mark = (gas := _GAS.match(text, start)) and numeral_at(text, gas.end())
    if not mark or mark.is_loose or mark.low not in _GAS_MARKS:
        return None
    return Measure(start, mark.end if (mark.high or 0) <= 10 else mark.low_end, _GAS_MARKS[mark.low], scale="C")


def _with_repeats(text: str, first: Measure, kind: QuantityKind, *, is_target: bool) -> Quantity:
    """Add the rest of "200C/180 fan/gas 6". It may tell the scale of the first: "200° (400°F)"."""
    spellings = [first]
    while (joint := _SAME_AGAIN.match(text, spellings[-1].end)) and (other := _repeat(text, joint)):
        spellings.append(other)
    if not first.scale and (told := next((each for each in spellings if each.scale), None)):
        ratio = abs(first.low) / (abs(told.low) or 1)
        spellings[0] = first._replace(scale="F" if ratio > 1.4 else "C" if ratio < 0.7 else told.scale)
    return Quantity(kind, first.start, spellings[-1].end, tuple(spellings), is_target)


def _repeat(text: str, joint: re.Match[str]) -> Measure | None:
    numeral = numeral_at(text, joint.end())
    if not numeral or not text[numeral.start].isdigit():
        return _gas_mark(text, joint.end())
    degrees = _DEGREES.match(text, numeral.end)
    assert degrees
    is_for_fan = numeral.low >= 100 and ("fan" in joint[0].lower() or _FAN.match(text, numeral.end))
    is_marked = degrees["sign"] or (degrees["scale"] and (numeral.low >= 20 or not degrees["gap"]))
    return _measure(numeral, degrees) if is_marked or is_for_fan else None
