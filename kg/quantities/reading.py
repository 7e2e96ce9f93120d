"""Reads a text, once, into its quantities. Lines, steps, yields, times, scaling and the file readers all ask here."""

import re
from bisect import bisect_left
from functools import lru_cache
from operator import attrgetter

from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WordLists
from kg.quantities.measures import MeasureReader
from kg.quantities.numerals import OPENING, SHARE, Numeral, number_value, numeral_at
from kg.quantities.spans import Measure, Quantity, QuantityKind, Scale

MOST_SERVINGS = 1000
_FEWEST_PIECES = 4
""" "24 cookies" are servings, but "2 pies" are not."""
_OVERNIGHT = re.compile("over ?night", re.I)
_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 1440, "w": 10080, "mo": 43200}
_MORE = "(?:(?:more|additional|further|extra|full|good) )?"
_UNIT_WORD = "sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|months?"
_UNIT_LETTER = r"(?:(?<=\d)|(?<=\d ))(?:h|[smd](?=\.?$| ?\d|[,)])|(?<=\d)m(?!/\d))"
_UNIT = re.compile(rf"(?: of)?(?: an?\b)?[ -]?{_MORE}({_UNIT_WORD}|{_UNIT_LETTER})(?![^\W\d])", re.I)
_AND_A_SHARE = re.compile(rf" and ({SHARE})| or two\b(?! (?:sec|min|hour|day|week))", re.I)
_SMALLER_PART = re.compile(r"\.?,? ?(?:and |plus )?(?=\w)", re.I)
_BARE_MINUTES = re.compile(r"(?:(?<=h)| (?=\d\d(?:$|[.,;)](?!\d)| (?:at|or|until)\b)))([0-5]\d)(?![\d°/])", re.I)
_WHICH_TIME = "every|each|last|final|first|after|within|for -"
_MOMENT_BEFORE = re.compile(rf"\b(?:{_WHICH_TIME})(?: (?:about|the))? ?$|\d ?[-–] ?$", re.I)
_IN_TURNS = "intervals?|increments?|bursts?|at a time"
_MOMENT_AFTER = re.compile(rf"[ -](?:{_IN_TURNS}|ahead|in advance|beforehand|earlier|old|less|into|later)\b", re.I)
_CEILING = re.compile(r"\b(?:up to|no (?:more|longer) than|not (?:more|longer) than|at most|a maximum of) $", re.I)
_OR_ELSE = "to|or|and|but|preferably|ideally|even|better|still|for|up|at least|as long as|no (?:more|longer) than"
_OTHER_END = re.compile(rf"\.?,? ?\(?(?:[-–—] ?|(?:(?:{_OR_ELSE})\b,? )+)", re.I)
_PER = "(?:on|for) (?:each|either|both)|per|a|each|/"
_EACH_SIDE = re.compile(rf"\.?(?: (?:or so|more|longer))?,? ?(?:{_PER}) ?sides?\b", re.I)
_OTHER_SIDE = re.compile(r" on (?:one|the first) side,? (?:and|then) (?:about )?", re.I)
_RATE = re.compile(r"\.? ?(?:per|a|for (?:each|every)|to the|/) ?(\d{1,4})? ?(pound|lb|kg|kilo\w*|g|inch)\b", re.I)
_KILOS = {"p": 0.4536, "l": 0.4536, "k": 1, "g": 0.001}
_ORDINAL = re.compile(r"a second (?!or\b|until\b|to\b)\w", re.I)
_GAS_MARKS = {0.25: 110, 0.5: 120, 1: 140, 2: 150, 3: 165, 4: 180, 5: 190, 6: 200, 7: 220, 8: 230, 9: 240, 10: 260}
_GAS = re.compile(r"gas(?: mark)?:? ?", re.I)
_DEGREE_WORD = r"-? ?(?:degrees?|degs?)\b(?:\.(?= ?[cf]\b))?"
_MAKESHIFT_SIGN = r"(?<=\d)[*'oø](?= ?[cf]\b)|(?<=\d{3} )(?-i:[*'oø](?=[CF]\b))|(?<=\d{3})[*'oø](?!\w)"
_SCALE = r"(?P<gap> ?)(?P<scale>(?:celsius|centigrade|fahrenheit|[cf])\b|[℃℉])"
_DEGREES = re.compile(rf"(?: ?(?P<sign>[°º˚]|{_DEGREE_WORD}|{_MAKESHIFT_SIGN}))?(?:{_SCALE})?", re.I)
_MINUS = re.compile(r"(?:(?<![\w°)])(?<![\d°)] )[-−–]|\bminus )$", re.I)
_SETS = re.compile(r"(?:\b(?:at|to|by)|\boven(?: temperature)?(?: on|:)?|\breach(?:es)?|@) (?:about |around )?$", re.I)
_HEATS_TO = r"\b(?:oven|preheat\w*|heat|temp\w*|oil|grill|smoker|fryer|dehydrator)(?: \w+)? (?:to|at|on)"
_COOKS_AT = r"\b(?:bak|roast|cook|fry|smok)\w*\b.*(?:\bat|@)"
_BARE_BEFORE = re.compile(rf"(?:{_HEATS_TO}|\b(?:oven:?|bake)|{_COOKS_AT}) (?:about |around )?$", re.I)
_BARE_AFTER = re.compile(r" ?(?:$|[.,;:)(]|(?:for|and|until|about|then|or|oven|in|with|fan|\d+)\b)", re.I)
_OVEN_AFTER = re.compile(r" (?:preheated )?oven\b", re.I)
_CHANGES = r"\b(?:rotat|turn|ris|reduc|lower|increas|rais|decreas)\w*(?: (?!to\b|at\b|in\b)\w+){0,4}"
_CHANGE_BEFORE = re.compile(rf"(?:\bby|\banother|{_CHANGES})(?<!\bto)(?<!\bat) (?:about |around )?$", re.I)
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
_PLACE = attrgetter("start")
_START = re.compile(rf"(?<!(?-i:[a-wyz]))(?:{OPENING}|(?=[go])\b(?:gas|over ?night))", re.I)
"""Looking behind first rules out most places in one step."""


def time_at(text: str, start: int, numeral: Numeral | None) -> Quantity | None:
    """Read a time with all that belongs to it: "up to", the other end of a range, and "a side"."""
    if not (spell := _spell(text, start, numeral)) or _ORDINAL.match(text, start):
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
    if not (unit := _UNIT.match(text, numeral.end)):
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


class Quantities:
    """The quantities of texts. Get it with `lexicon.view(Quantities)`; with no lexicon it reads times and degrees."""

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self._measures = lexicon and lexicon.view(MeasureReader)
        self.read = lru_cache(1 << 12)(self._read)

    def within(self, text: str, part: str, *kinds: QuantityKind) -> list[Quantity]:
        """Return the quantities of these kinds in a `part` of a text, placed from the start of the part.

        They come from the reading of the whole text. A part that the text does not hold is read by itself.
        """
        if (start := text.find(part)) < 0:
            text, start = part, 0
        found, end = self.read(text), start + len(part)
        found = found[bisect_left(found, start, key=_PLACE) : bisect_left(found, end, key=_PLACE)]
        return [each.moved(-start) if start else each for each in found if each.kind in kinds]

    def duration(self, text: str, part: str | None = None) -> Quantity | None:
        """Return the first length of time in a text, or `within` a part of it."""
        return next(iter(self.within(text, text if part is None else part, QuantityKind.DURATION)), None)

    def _read(self, text: str) -> tuple[Quantity, ...]:
        """Return each quantity of a text, in order. No two overlap."""
        found: list[Quantity] = []
        at = 0
        while opening := _START.search(text, at):
            start = opening.start()
            numeral = numeral_at(text, start)
            quantity = time_at(text, start, numeral) or degrees_at(text, start, numeral)
            if not quantity and numeral and self._measures:
                quantity = self._measures.quantity_at(text, numeral, found[-1] if found else None)
            if quantity:
                found.append(quantity)
            at = quantity.end if quantity else opening.end()
        return tuple(found)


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
        if count.kind is not QuantityKind.COUNT or is_measure or is_negative or not 1 <= number <= MOST_SERVINGS:
            continue
        if words["servings"].within(before + after[:3]) or text[count.start : count.end] == text.strip(" ."):
            return number
        if pieces is None and number >= _FEWEST_PIECES:
            pieces = number
    return pieces
