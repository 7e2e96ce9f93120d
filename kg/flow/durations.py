"""Lengths of time in the words of a step."""

import re
from typing import NamedTuple

from kg.foods.measures import NUMBER, RANGE_JOINT, number_value

OVERNIGHT = (480.0, 720.0)

_MINUTES = {"s": 1 / 60, "mi": 1, "h": 60, "d": 1440, "w": 10080, "mo": 43200}
_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|(?<=\d)h|(?<=\d )h|days?|weeks?|months?)(?![^\W\d])"
_PARTS = {"half": 0.5, "quarter": 0.25, "three": 0.75}
_PART = r"(?:half|(?:an? |one[ -])?(?:half|quarter)|three[ -]quarters?)"
_VAGUE = r"(?:a few|several|a couple(?: of)?)"
_COUNT = (
    rf"(?:{NUMBER}(?: and a half)?(?![ -](?:half|quarter))(?: (?:of )?an?\b)?|{_PART}(?: of)?(?: an?\b)?"
    rf"|{_VAGUE}|an?\b|another)"
)
_SPELL = re.compile(
    rf"(?P<low>{_COUNT})(?:(?:{RANGE_JOINT}|(?P<between> and ))(?P<high>{_COUNT}))?[ -]?"
    rf"(?:(?:more|additional|further|extra|full|good) )?(?P<unit>{_UNIT})"
    rf"(?:(?P<half> and a (?:half|quarter))| or (?P<second>two)\b(?! {_UNIT})"
    rf"|(?:(?<=hour)|(?<=hours)|(?<=hr)|(?<=hrs)|(?<=h))\.?,? ?(?:and |plus )?(?P<rest>{NUMBER})"
    rf"(?:{RANGE_JOINT}(?P<rest_high>{NUMBER}))? ?(?:min(?:ute)?s?|m)\b)?"
    r"|(?P<overnight>over ?night)",
    re.I,
)
_START = re.compile(rf"(?<![\w/.⁄])(?:{_SPELL.pattern})", re.I)
_HINT = re.compile(r"min|hour|hr|sec|day|week|month|night|\d ?h\b|\dh\d", re.I)
_NOT_A_LENGTH_BEFORE = re.compile(
    r"\b(?:every|each|last|final|first|after|within|for -)(?: (?:about|the))? ?$|\d ?[-–] ?$", re.I
)
_NOT_A_LENGTH_AFTER = re.compile(
    r"[ -](?:intervals?|increments?|bursts?|at a time|ahead|in advance|beforehand|earlier|old|less|into|later)\b", re.I
)
_CEILING = re.compile(r"\b(?:up to|no (?:more|longer) than|not (?:more|longer) than|at most|a maximum of) $", re.I)
_OTHER_END = re.compile(
    r"\.?,? ?\(?(?:-|–|(?:(?:to|or|and|but|preferably|ideally|even|better|still|for|up|at least|as long as"
    r"|no (?:more|longer) than)\b,? )+)",
    re.I,
)
_SECONDS_MORE = re.compile(r",? (?:and )?([0-5]?[0-9]) ?sec(?:ond)?s?\b", re.I)
_EACH_SIDE = re.compile(
    r"\.?(?: (?:or so|more|longer))?,? ?(?:(?:on|for) (?:each|either|both)|per|a|each|/) ?sides?\b", re.I
)
_OTHER_SIDE = re.compile(r" on (?:one|the first) side,? (?:and|then) (?:about )?", re.I)
_RATE = re.compile(r"\.? ?(?:per|a|for (?:each|every)|to the|/) ?(?:\d+ ?)?(?:pound|lb|kg|kilo\w*|g|inch)\b", re.I)


class Duration(NamedTuple):
    """A length of time at `text[start:end]`. It has no minutes if it is vague ("a few minutes") or a rate."""

    start: int
    end: int
    minutes: tuple[float, float] | None


def first_duration(text: str) -> Duration | None:
    """Find the first length of time. "Every 15 minutes" and "2 days ahead" are none."""
    if not _HINT.search(text):
        return None
    for spell in _START.finditer(text):
        before = text[max(spell.start() - 24, 0) : spell.start()]
        is_ordinal = spell[0].lower() == "a second" and re.match(r" (?!or\b|until\b|to\b)\w", text[spell.end() :])
        if not (is_ordinal or _NOT_A_LENGTH_BEFORE.search(before) or _NOT_A_LENGTH_AFTER.match(text, spell.end())):
            return _whole(text, spell, before)
    return None


def _whole(text: str, spell: re.Match[str], before: str) -> Duration:
    """Extend one spell of time over "up to", the other end of a range, and "a side"."""
    start, end, minutes = spell.start(), spell.end(), _minutes(spell)
    if minutes and (seconds := _SECONDS_MORE.match(text, end)) and minutes[0] >= 1:
        more = int(seconds[1]) / 60
        end, minutes = seconds.end(), (minutes[0] + more, minutes[1] + more)
    if (joint := _OTHER_END.match(text, end)) and (other := _SPELL.match(text, joint.end())):
        second, end = _minutes(other), other.end()
        if minutes and second:
            minutes = min(minutes[0], second[0]), max(minutes[1], second[1])
        end += "(" in joint[0] and text[end : end + 1] == ")"
    elif ceiling := _CEILING.search(before):
        start, minutes = start - len(ceiling[0]), minutes and (0.0, minutes[1])
    if side := _EACH_SIDE.match(text, end):
        end, minutes = side.end(), minutes and (2 * minutes[0], 2 * minutes[1])
    elif (joint := _OTHER_SIDE.match(text, end)) and (other := _SPELL.match(text, joint.end())):
        second, end = _minutes(other), other.end()
        minutes = minutes and second and (minutes[0] + second[0], minutes[1] + second[1])
    elif rate := _RATE.match(text, end):
        end, minutes = rate.end(), None
    return Duration(start, end, minutes and (round(minutes[0], 2), round(minutes[1], 2)))


def _minutes(spell: re.Match[str]) -> tuple[float, float] | None:
    if spell["overnight"]:
        return OVERNIGHT
    unit = spell["unit"].casefold()
    size = _MINUTES.get(unit[:2]) or _MINUTES.get(unit[0], 0)
    low = _count(spell["low"])
    high = _count(spell["high"] or spell["second"] or spell["low"])
    if spell["between"] and high < low:
        low = high
    more = size * (0.5 if "half" in spell["half"].lower() else 0.25) if spell["half"] else 0
    least, most = low * size, high * size + more + _count(spell["rest_high"] or spell["rest"] or "0")
    if not spell["high"]:
        least += more + _count(spell["rest"] or "0")
    return (least, most) if 0 < least <= most else None


def _count(words: str) -> float:
    """Return the number that a count states, or 0 for "a few"."""
    words = words.casefold()
    if words in ("a", "an", "another"):
        return 1
    if words.startswith(("a few", "several", "a couple")):
        return 2 if "couple" in words else 0
    if words.endswith("and a half"):
        return _count(words.removesuffix(" and a half")) + 0.5
    if "half" in words or "quarter" in words:
        return next(part for word, part in reversed(_PARTS.items()) if word in words)
    number = re.match(NUMBER, words)
    return number_value(number[0]) if number else 0
