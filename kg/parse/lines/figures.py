"""Rewrites the odd ways to write a number into the usual ones, so that one grammar can read all amounts."""

import re

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WHOLE_NUMBERS = {word: n for n, word in enumerate([*_ONES.split(), "eighteen", "nineteen"], 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_DENOMINATORS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "eighth": 8}

_WHOLE = "|".join(sorted(WHOLE_NUMBERS, key=len, reverse=True))
_SHARE = rf"(an?|one|two|three)[ -]({'|'.join(_DENOMINATORS)})s?\b"
_ANY = re.compile(
    r"\d(?: ?(?:rd|th|nd)s?\b|\\)|[$£€#]|^l |no\.? ?\d"
    r"|half|third|quarter|fourth|eighth|ty[ -]|couple|\d %|per ?cent|\((?:plus|\+)",
    re.I,
)
_ORDINAL = re.compile(r"(\d/\d{1,2}) ?(?:rd|th|nd)s?\b", re.I)
_PERCENT = re.compile(r"(?<=\d)[ -]?(?:%|per ?cent\b)", re.I)
_BACKSLASH = re.compile(r"(?<=\d)\\(?=\d)")
_PRICE = re.compile(r"\(?[$£€] ?\d{1,4}(?:[.,]\d\d)?\**\)?")
_CAN_SIZE = re.compile(r"(?:(?<!\d)#|\bno\.? ?)\d{1,3}(?: 1/2)? (?=(?:size )?(?:can|tin)s?\b)", re.I)
_LETTER_FOR_ONE = re.compile(r"^l (?=(?:cup|c|tsp|tbsp?|t|teaspoon|tablespoon|lb|pound|oz|can|large|medium|small)\b)")
_COMPOUND = re.compile(rf"\b({_TENS.replace(' ', '|')})[ -](one|two|three|four|five|six|seven|eight|nine)\b", re.I)
_MIXED = re.compile(rf"\b(\d{{1,3}}|{_WHOLE})[ -](?:and|&)[ -]{_SHARE}", re.I)
_UNIT_AND_SHARE = re.compile(rf"^(an?|\d{{1,3}}|{_WHOLE}) ([a-z]{{2,12}}) and {_SHARE}(?= of )", re.I)
_OPENING_SHARE = re.compile(rf"^{_SHARE}(?![ -](?:and|&) half)", re.I)
_COUPLE = re.compile(r"^(?:a )?couple(?: of)? ", re.I)
_BRACKETED_SUM = re.compile(r"^([\d ./]{1,9}[a-z]{1,12}\.?) \(((?:plus|\+) ?\d[\d ./]{0,8}[a-z]{1,12})\.?\)", re.I)


def plain_figures(line: str) -> str:
    """`line` with its numbers in digits: "1/3rd" gives "1/3", and "two and a half" gives "2 1/2". Prices go."""
    if not _ANY.search(line):
        return line
    line = _BACKSLASH.sub("/", _ORDINAL.sub(r"\1", _PERCENT.sub("%", line)))
    line = _LETTER_FOR_ONE.sub("1 ", _CAN_SIZE.sub("", _PRICE.sub("", line)))
    line = _COMPOUND.sub(lambda found: str(_whole(found[1]) + _whole(found[2])), line)
    line = _MIXED.sub(lambda found: f"{_whole(found[1])} {_share(found[2], found[3])}", line)
    line = _UNIT_AND_SHARE.sub(lambda found: f"{_whole(found[1])} {_share(found[3], found[4])} {found[2]}", line)
    line = _OPENING_SHARE.sub(lambda found: _share(found[1], found[2]), line)
    return " ".join(_BRACKETED_SUM.sub(r"\1 \2", _COUPLE.sub("2 ", line)).split())


def _whole(word: str) -> int:
    return int(word) if word.isdecimal() else WHOLE_NUMBERS.get(word.casefold(), 1)


def _share(count: str, part: str) -> str:
    return f"{_whole(count)}/{_DENOMINATORS.get(part.casefold(), 2)}"
