"""How long and how hot, in the author's words."""

import re

_COUNT = (
    r"(?:\d{1,4}(?:[ -]\d/\d|[./]\d{1,2})?[¼-¾]?|[¼-¾]|an?|half an|one|two|three|four|five|six|seven|eight|nine|ten"
    r"|twelve|fifteen|twenty|thirty|forty|a few|several|a couple of)"
)
_RANGE = rf"{_COUNT}(?: ?(?:to|or|-|–) ?{_COUNT})?"
_SPELL = rf"{_RANGE}[ -]?(?:more |additional |further )?(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?)\b"
_DURATION = re.compile(rf"(?<![\w/.])(?<!every )(?:{_SPELL}(?:(?: to| and)? {_SPELL})?|overnight)", re.IGNORECASE)

_LEVEL = r"(?:very )?(?:low|medium|med|moderate|moderately|high|gentle)(?:[ -](?:to[ -])?(?:low|medium|high))?"
_TEMPERATURE = re.compile(
    r"\b\d{2,3} ?(?:(?:[°º]|-?degrees?\b|deg\b) ?(?:[CF]\b|celsius|fahrenheit)?|(?-i:[CF])\b|(?<=\d{3})[cf]\b)"
    rf"|\bgas (?:mark )?\d|\b{_LEVEL} (?:heat|flame|oven)\b|(?:(?<=heat to )|(?<=cook on )){_LEVEL}\b",
    re.IGNORECASE,
)
_TIME_WORDS = ("min", "hour", "hr", "sec", "day", "week", "overnight")


def duration(text: str) -> str | None:
    """ "20 to 25 minutes" in "bake for 20 to 25 minutes"."""
    lowered = text.lower()
    found = _DURATION.search(text) if any(word in lowered for word in _TIME_WORDS) else None
    return found.group() if found else None


def temperature(text: str) -> str | None:
    """ "350°F" in "bake at 350°F", and "medium heat" in "fry over medium heat"."""
    found = _TEMPERATURE.search(text)
    return found.group().strip() if found else None
