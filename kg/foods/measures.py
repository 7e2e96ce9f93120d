"""Numbers and units as a cook writes them."""

import re
import unicodedata
from fractions import Fraction

_WORDS = {
    word: number
    for number, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "  # noqa: SIM905
        "seventeen eighteen nineteen".split(),
        start=1,
    )
}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SIGN = "[¼-¾⅐-⅞]"
_PART = rf"(?:\d{{1,2}}[/⁄][1-9]\d?(?!\d)|{_SIGN})"

DIGITS = (
    rf"(?:(?:\d{{1,4}}(?: and | & |[ -]|(?={_SIGN})))?{_PART}"
    r"|[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d{1,7}(?:\.\d{1,6}|,\d{1,2}(?!\d))?|\.\d{1,6})"
)
"""A pattern for a number in digits: "2", "1 1/2", "1½", "1,5", "1,000"."""

NUMBER = (
    rf"(?:{DIGITS}|(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(list(_WORDS)[:9])}))?"
    rf"|{'|'.join(sorted(_WORDS, key=len, reverse=True))})\b)"
)
"""A pattern for a number in digits or in words, up to ninety-nine."""

RANGE_JOINT = r"(?:[ -]{0,2}(?:to|or)[ -]{0,2}| ?[-–—] ?)"
"""A pattern for what stands between the ends of a range."""

_FRACTION = re.compile(rf"(?:(\d+)(?: and | & |[ -]|(?={_SIGN})))?(?:(\d+)[/⁄](\d+)|({_SIGN}))", re.I)


def number_value(text: str) -> float:
    """Return the value of a text that matches `NUMBER`."""
    if text.isdecimal():
        return float(text)
    if fraction := _FRACTION.fullmatch(text):
        if fraction[4]:
            return int(fraction[1] or 0) + unicodedata.numeric(fraction[4])
        whole, above, below = int(fraction[1] or 0), int(fraction[2]), int(fraction[3])
        if not whole and above > 10 and 0 < above % 10 < below < 10:
            whole, above = divmod(above, 10)  # "11/2" is 1 1/2 with its space lost.
        return whole + above / below
    if text[0].isalpha():
        return float(sum(_WORDS.get(word) or _TENS.get(word, 0) for word in re.split("[ -]", text.casefold())))
    return float(text.replace(",", "" if re.search(r",\d{3}", text) else "."))


def mixed_number(value: float) -> str:
    """Write a number for a recipe: "1 1/2" for 1.5, but "0.07" and "0.2", for which no spoon is made."""
    fraction = Fraction(value).limit_denominator(8)
    if abs(fraction - value) > 0.004 or fraction.denominator in (5, 7) or not fraction:
        return f"{value:g}"
    return " ".join(str(part) for part in divmod(fraction, 1) if part)


def unit_for(number: float | Fraction, unit: str) -> str:
    """Return a unit, or the name of a counted food, in the plural if there is more than one of it."""
    if number <= 1:
        return unit
    if unit.endswith(("leaf", "loaf", "half")):
        return unit[:-1] + "ves"
    if re.search("[^aeiou]y$", unit):
        return unit[:-1] + "ies"
    return unit + ("es" if unit.endswith(("ch", "sh", "x", "ss", "ato")) else "s")
