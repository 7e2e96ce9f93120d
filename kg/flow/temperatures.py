"""Temperatures in the words of a step."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kg.foods.measures import RANGE_JOINT, number_value

Scale = Literal["C", "F"]

_GAS_MARKS = {0.25: 110, 0.5: 120, 1: 140, 2: 150, 3: 165, 4: 180, 5: 190, 6: 200, 7: 220, 8: 230, 9: 240, 10: 260}
_COLDEST, _HOTTEST = -200, 550
_ALWAYS_FAHRENHEIT = 260
"""Above this, a number with no scale is too hot to be Celsius."""

_DEGREES = r"(?:[°º˚]|-? ?(?:degrees?|degs?)\b\.?)"
_SCALE = r"(?:celsius|centigrade|fahrenheit|[cf])\b"
_TEMPERATURE = re.compile(
    r"(?=[-−–\dmg])(?<![\w.])(?:"
    r"gas(?: mark)?:? ?(?P<gas>1/[24]|[¼½]|\d\d?)(?![\d/]\d)"
    rf"|(?P<minus>(?<![\d°)] )(?<![°)])[-−–]|minus )?(?P<number>\d{{1,5}}(?:\.\d)?)(?![\d/]\d|\d)"
    rf"(?:(?: ?[°º])?{RANGE_JOINT}(?P<high>\d{{2,3}})(?!\d))?"
    rf"(?: ?(?P<sign>{_DEGREES}|[*'o](?= ?[cf]\b)|(?<=\d{3})[*'o](?!\w)))?(?:(?P<gap> ?)(?P<scale>{_SCALE}|[℃℉]))?)",
    re.I,
)
_HINT = re.compile(r"\d\d|[°º℃℉]|gas|degree", re.I)
_SETS = re.compile(r"(?:\bat|\bto|\boven(?: temperature)?(?: on|:)?|\breach(?:es)?|@) (?:about |around )?$", re.I)
_BARE_BEFORE = re.compile(
    r"(?:\b(?:oven|preheat\w*|heat|temp\w*|oil|grill|smoker|fryer|dehydrator)(?: \w+)? (?:to|at|on)|\b(?:oven:?|bake)"
    r"|\b(?:bak|roast|cook|fry|smok)\w*\b.*(?:\bat|@)) (?:about |around )?$",
    re.I,
)
_BARE_AFTER = re.compile(r" ?(?:$|[.,;:)(]|(?:for|and|until|about|then|or|oven|in|with|fan|\d+)\b)", re.I)
_OVEN_AFTER = re.compile(r" (?:preheated )?oven\b", re.I)
_NO_TEMPERATURE_BEFORE = re.compile(
    r"(?:\bby|\banother|\b(?:rotat|turn|ris|reduc|lower|increas|rais|decreas)\w*(?: (?!to\b|at\b|in\b)\w+){0,4})"
    r"(?<!\bto)(?<!\bat) (?:about )?$",
    re.I,
)
_NO_TEMPERATURE_AFTER = re.compile(r"[ -]?(?:angle|turn\b(?! )|lower|higher|hotter|cooler|less|more|clockwise)", re.I)
_TARGET_BEFORE = re.compile(r"\b(?:thermometer|reads?|registers?|reach(?:es|ed)?|internal|core|stage|until)\b", re.I)
_TARGET_AFTER = re.compile(r"[^.;]{0,24}?\b(?:thermometer|internal|stage|inside|in the cent)", re.I)
_SETTING_BEFORE = re.compile(r"(?:\bat|\bin an?(?: preheated)?|\boven to|\bheat to) $", re.I)
_SAME_AGAIN = re.compile(r"[ .,/(\[]*(?:(?:or|(?:\d{3} ?)?fan|about|convection)\b[ ./(]*)*", re.I)


class Temperature(NamedTuple):
    """A temperature at `text[start:end]`. `last` is the end of its repeats in other scales, as in "200C/400F"."""

    start: int
    end: int
    last: int
    number: float
    high: float | None
    scale: Scale | None
    is_target: bool
    """The words say that the food is to reach it: "until it registers 165°F"."""

    def celsius(self, usual: Scale) -> float | None:
        """Return it in whole degrees Celsius, or None if no kitchen has it. `usual` is the recipe's own scale."""
        scale = self.scale or ("F" if self.number > _ALWAYS_FAHRENHEIT else usual)
        degrees = self.number if scale == "C" else round((self.number - 32) / 1.8)
        return float(degrees) if _COLDEST <= degrees <= _HOTTEST else None


def temperatures_in(text: str) -> list[Temperature]:
    """Find each temperature. Of "200C/180C fan/gas 6" the first counts, and of a range the lower end."""
    found: list[Temperature] = []
    for each in _scan(text) if _HINT.search(text) else ():
        if found and _SAME_AGAIN.fullmatch(text, found[-1].last, each.start):
            first = found[-1]
            scale = first.scale or (each.scale and ("F" if first.number > each.number * 1.4 else "C"))
            found[-1] = first._replace(last=each.end, scale=scale)
        else:
            found.append(each)
    return found


def _scan(text: str) -> Iterator[Temperature]:
    for match in _TEMPERATURE.finditer(text):
        start, end = match.span()
        if match["gas"]:
            if degrees := _GAS_MARKS.get(number_value(match["gas"])):
                yield Temperature(start, end, end, degrees, None, "C", False)
            continue
        if not (match["sign"] or match["scale"] or len(match["number"]) == 3):
            continue
        before = re.split(r"\. (?=[A-Z])|; ", text[max(start - 90, 0) : start])[-1]
        if _is_temperature(match, before):
            letter = (match["scale"] or "")[:1].upper()
            scale: Scale | None = "C" if letter in ("C", "℃") else "F" if letter else None
            is_target = bool(_TARGET_BEFORE.search(before) or _TARGET_AFTER.match(text, end))
            number = float(match["number"]) * (-1 if match["minus"] and float(match["number"]) < 100 else 1)
            end -= match[0].endswith(".")
            high = float(match["high"]) if match["high"] else None
            yield Temperature(start, end, end, number, high, scale, is_target and not _is_setting(match, before))


def _is_setting(match: re.Match[str], before: str) -> bool:
    """Tell the oven's heat in "bake until set, at 350°F" from the food's."""
    is_read = "thermometer" in before or "internal" in before
    return bool(_OVEN_AFTER.match(match.string, match.end()) or (_SETTING_BEFORE.search(before) and not is_read))


def _is_temperature(match: re.Match[str], before: str) -> bool:
    """Rule out "2 c flour", "add 250 g", "turn the pan 180 degrees" and "reduce the heat by 25°F"."""
    text, end, number = match.string, match.end(), float(match["number"])
    if _NO_TEMPERATURE_AFTER.match(text, end):
        return False
    if match["sign"]:
        is_small = number <= 180 if not match["scale"] else number <= 75
        return not (is_small and _NO_TEMPERATURE_BEFORE.search(before))
    if match["scale"]:
        is_close = not match["gap"] and match["scale"].isupper() and (number >= 20 or bool(match["minus"]))
        is_set = _SETS.search(before) and (number >= 20 or not match["gap"])
        return bool(len(match["scale"]) > 1 or match["scale"] in "℃℉" or number >= 100 or is_close or is_set)
    is_bare_setting = _BARE_BEFORE.search(before) and _BARE_AFTER.match(text, end)
    return 100 <= number <= 600 and bool(is_bare_setting or _OVEN_AFTER.match(text, end))
