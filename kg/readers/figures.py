"""Read the figures that a source states about a recipe: times, nutrition, rating and date."""

import re
from collections.abc import Mapping

from kg.quantities.reading import Quantities
from kg.readers import fields, keys

_TIMES = Quantities()
_ISO_DURATION = re.compile(
    r"P(?:0Y)?(?:0M)?(?:(\d{1,4})D)?T?(?:(\d{1,5}(?:\.\d{1,9})?)H)?(?:(\d{1,7}(?:\.\d{1,9})?)M)?(?:(\d{1,8})(?:\.\d*)?S)?",
    re.I,
)
_CLOCK = re.compile(r"(\d{1,2}):([0-5]\d)(?::00)?")
_FILLER = re.compile(r"\b(?:about|approx\w*|around|ca|and|to|or|less than|under|over|total|in)\b|[\W\d_]", re.I)
_MINUTES_IN = {"d": 1_440, "h": 60, "m": 1, "s": 1 / 60}
_LONGEST = 366 * _MINUTES_IN["d"]
_BARE = re.compile(r"\d{1,7}(?:\.\d{1,20})?")
_FIGURE = r"[<~]? ?\d[\d.,]{0,9} ?(?:kcal|kj|cal|mg|[mµ]cg|µg|g|(?:milli)?grams?|iu|%)?(?![a-z])"
_NUTRIENT = (
    r"(?:total |dietary |net |added |(?:mono|poly)?(?:un)?saturated |sat\.? |trans )?"
    r"(?:calories|kcals?|energy|fats?|saturates|carb(?:ohydrate)?s?|sugars?|fib(?:er|re)|proteins?|cholesterol|sodium"
    r"|salt|potassium|calcium|iron|vitamin \w{1,3}|serving(?: size)?)"
)
_NAME_FIRST = re.compile(rf"\b(?P<name>{_NUTRIENT}) ?:? ?(?P<figure>{_FIGURE})", re.I)
_FIGURE_FIRST = re.compile(rf"(?P<figure>{_FIGURE}) ?(?:of )?(?P<name>{_NUTRIENT})\b", re.I)
_STARS = re.compile(r"(\d{1,3}(?:[.,]\d{1,20})?)(?: ?(?:/|out of|of) ?(\d{1,3}))?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")


def minutes(text: str, unit: str = "m") -> float | None:
    """Return the minutes in "PT1H30M", "1 hr 30 mins" or "1:30". A range gives its upper end; nonsense gives None."""
    text = text.strip()[:200]
    if iso := _ISO_DURATION.fullmatch(text):
        total = sum(float(part or 0) * _MINUTES_IN[name] for part, name in zip(iso.groups(), "dhms", strict=True))
    elif clock := _CLOCK.fullmatch(text):
        total = int(clock[1]) * 60 + int(clock[2])
    elif _BARE.fullmatch(text):
        total = float(text) * _MINUTES_IN[unit]
    else:
        # The second time in "20 min, plus 2 hours to chill" is another matter.
        first = next((each.minutes for each in _TIMES.read(text) if each.minutes), None)
        total = first[1] if first and not text.startswith("-") else 0
    return round(float(total), 2) if 0 < total <= _LONGEST else None


def is_only_time(text: str) -> bool:
    """Return True if a stated time has no further words, as "20 min plus chilling" has."""
    times = [each for each in _TIMES.read(text) if each.minutes]
    rest = text[: times[0].start] + text[times[0].end :] if times else text
    return bool(_ISO_DURATION.fullmatch(text)) or not _FILLER.sub("", rest)


def nutrient(name: str, value: object) -> dict[str, str]:
    """Return one nutrient's figure with its unit, or nothing if it has no number."""
    figure = fields.text(value)
    if _BARE.fullmatch(figure):
        figure = f"{float(figure):g} {keys.NUTRIENT_UNITS[name]}"
    return {name: figure} if len(figure) < 40 and any(map(str.isdigit, figure)) else {}


def nutrition(value: object) -> tuple[dict[str, str], str]:
    """Return the nutrients in an object or in "Calories: 210 | Fat: 3 g", and the words that are left over."""
    found: dict[str, str] = {}
    if isinstance(value, Mapping):
        for key, figure in value.items():
            if name := keys.nutrient_named(str(key)):
                found |= nutrient(name, figure)
        return found, ""
    text = fields.squeeze(" | ".join(fields.texts(value)))
    pattern = max(_NAME_FIRST, _FIGURE_FIRST, key=lambda pattern: len(pattern.findall(text)))
    for stated in pattern.finditer(text):
        if name := keys.nutrient_named(stated["name"]):
            found = nutrient(name, stated["figure"].strip(" .,")) | found
    left = re.sub(r"(?i)\b(?:per|each|serving|portion|nutrition\w*|daily value|dv)\b", "", pattern.sub("", text))
    return found, left if any(map(str.isalpha, left)) else ""


def rating(value: object) -> tuple[float | None, int | None]:
    """Return a rating out of 5 and its number of votes, from an AggregateRating, "8/10" or "★★★★"."""
    record = next(fields.flatten(value), None)
    record = record if isinstance(record, Mapping) else {"ratingValue": record}
    text = fields.text(record.get("ratingValue"))
    votes = count(fields.first(record, "ratingCount", "reviewCount"))
    if stated := _STARS.search(text):
        best = count(stated[2] or record.get("bestRating")) or 5
        stars = float(stated[1].replace(",", ".")) * 5 / best
    else:
        stars = text.count("★") + text.count("⭐")
    return (round(float(stars), 2), votes) if 0 < stars <= 5 and not text.startswith("-") else (None, None)


def count(value: object) -> int | None:
    """Return a whole number above zero, such as "1,204"."""
    digits = fields.text(value).replace(",", "")
    return int(digits) or None if digits.isascii() and digits.isdigit() and len(digits) < 10 else None


def date(value: object) -> str | None:
    """Return the day of an ISO date and time. Any other date stays as written, since 01/02/2024 is ambiguous."""
    text = fields.text(value)
    day = _ISO_DATE.match(text)
    is_date = len(text) < 40 and any(map(str.isdigit, text)) and not (_BARE.fullmatch(text) and len(text) != 4)
    return day[0] if day else text if is_date else None
