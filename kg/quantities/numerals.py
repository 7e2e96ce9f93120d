"""Numbers and ranges as people write them: "1 1/2", "1½", "1,5", "two and a half", "2-3", "a dozen"."""

import re
import unicodedata
from functools import cache, lru_cache, partial
from typing import NamedTuple

_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WHOLES = {word: n for n, word in enumerate(_ONES + _TEENS, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "eighth": 8}

_SIGN = "[¼-¾⅐-⅞]"
# No measure has any other denominator: "80/20" and "26/30" are grades.
_FRACTION = rf"(?:\d\d? ?[/⁄\\] ?(?:1[026]|32|64|[2-9])(?!\d)(?: ?(?:rd|th|nd)s?\b)?|{_SIGN})"
SHARE = rf"(?:an?|one|two|three)[ -](?:{'|'.join(_PARTS)})s?\b"
_WHOLE = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES)}))?|{'|'.join(_ONES + _TEENS)})\b"

_MIXED = rf"(?:\d{{1,3}}(?: and | & | ?- ?|\s\s?|(?={_SIGN})))?{_FRACTION}|\d{{1,3}}[ -](?:and|&)[ -]{SHARE}"
_DECIMAL = r"[1-9]\d{0,2}(?:(?:,\d{3}){1,2}|\s000)(?!\d)|(?!00)\d{1,7}(?:[.,]\d{1,20})?|\.\d{1,20}"
NUMBER = rf"(?:{_MIXED}|{_DECIMAL}|{SHARE}|{_WHOLE}(?:[ -](?:and|&)[ -]{SHARE})?|(?:half|quarter)\b)"
"""A pattern for one number, in digits or in words up to ninety-nine. Compile it with `re.IGNORECASE`."""

_WHOLLY = r"(?![.,]?\d|(?<!\d{3})/\d|[ -]?(?:%|per ?cent\b)|(?:st|nd|rd|th)\b)"
_JOINT = rf"[ -]{{0,2}}(?:to|or)[ -]{{0,2}}| ?[-–—~] ?|[°º] ?(?:[-–]|to) ?| and (?={NUMBER} (?:min|hour|sec|degree))"
_RANGE = rf"(?P<low>{NUMBER}){_WHOLLY}(?:(?:{_JOINT})(?P<high>{NUMBER}){_WHOLLY})?"
_UNNUMBERED = r"(?P<couple>(?:a )?couple(?: of)?\b)|(?P<vague>a few\b|several\b)|(?:an?|another)(?= )"
_NUMERAL = rf"(?:{_RANGE}|{_UNNUMBERED})(?P<dozen>(?: an?)?[ -]dozen\b)?"
_compiled = cache(partial(re.compile, flags=re.I))
"""A long pattern is compiled only by a command that reads a number."""
_SIZED_PIECES = r"inch-thick|(?<=^[2-6] [13]/[24]-)(?:ounce|oz|inch)\.? [a-z]+s\b"
_COUNT_AND_SIZE = re.compile(rf"(\d\d?) {_FRACTION}-({_SIZED_PIECES})?", re.I)
"""It is no mixed number in "4 1/2-inch-thick chops", "2 1/4-ounce packets" or "2 3/4- to 1-pound trout"."""
_DIVIDED = re.compile(rf"(?:(\d+)[^\d/⁄\\]*?)??(?:(\d+) ?[/⁄\\] ?(\d+)[ a-z]*|({_SIGN}))", re.I)

_FIRST_DIGIT = rf"(?=[\d.¼-¾⅐-⅞])(?<![^\W\dx])(?<![\d$£€#])(?<!\d[.,])(?:\d|\.\d|{_SIGN})"
OPENING = rf"{_FIRST_DIGIT}|(?=[acefhnoqst])\b(?:an?|another|couple|several|half|quarter|{'|'.join(_WHOLES)})\b"
"""A pattern for the places where a numeral may start."""
FIGURE = rf"\d|{_SIGN}|(?<![a-wyz])(?=[cdefhnoqst])(?:couple|dozen|{'|'.join((*_PARTS, *_WHOLES))})"
"""A pattern for what every numeral holds, unless it is loose."""


class Numeral(NamedTuple):
    """A number or a range at `text[start:end]`. "A few" is 3, and `high` is as written, even if it is the smaller."""

    start: int
    end: int
    low: float
    high: float | None
    low_end: int
    is_loose: bool = False
    """It is "a", "another" or "a few", which is a number only before a unit."""

    def low_alone(self) -> "Numeral":
        """Return the first number, where the two are no range after all: "2-14 oz cans"."""
        return self._replace(end=self.low_end, high=None)


def numeral_at(text: str, start: int) -> Numeral | None:
    """Read the numeral that begins at `start`. A percentage and an ordinal are none."""
    if not (found := _compiled(_NUMERAL).match(text, start)):
        return None
    low, high, couple, vague, dozen = found.groups()
    times, end = 12 if dozen else 1, found.end()
    if low:
        most = number_value(high) * times if high else None
        count = _COUNT_AND_SIZE.match(text, start)
        if count and (most < number_value(low) if most else not start and count[2]):
            return Numeral(start, count.end(1), float(count[1]), None, count.end(1))
        return Numeral(start, end, number_value(low) * times, most, found.end("low") if high else end)
    return Numeral(start, end, (2.0 if couple else 3.0 if vague else 1.0) * times, None, end, not (couple or dozen))


@lru_cache(1 << 12)
def number_value(text: str) -> float:
    """Return the value of a text that matches `NUMBER`."""
    if fraction := _DIVIDED.fullmatch(text):
        if fraction[4]:
            return int(fraction[1] or 0) + unicodedata.numeric(fraction[4])
        whole, above, below = int(fraction[1] or 0), int(fraction[2]), int(fraction[3])
        if not whole and above > 10 and 0 < above % 10 < below < 10:
            whole, above = divmod(above, 10)  # "11/2" is 1 1/2 with its space lost.
        return whole + above / below
    if not text[-1].isalpha():
        has_thousands = re.fullmatch(r"[1-9]\d{0,2}(?:[,\s]\d{3})+", text)
        return float(re.sub(r"\D", "", text) if has_thousands else text.replace(",", "."))
    words = re.split("[ -]", text.casefold())
    part = _PARTS.get(words[-1].removesuffix("s"))
    share = _WHOLES.get(words[-2] if words[1:] else "a", 1) / part if part else 0
    return float(share + sum(int(w) if w.isdecimal() else _WHOLES.get(w, 0) for w in (words[:-2] if part else words)))
