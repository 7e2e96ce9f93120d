"""Read the details that a source states: times, nutrition, rating and date, and lines such as "Serves 4 | By Gran"."""

import re
from collections.abc import Iterable, Mapping

from kg.quantities.reading import Quantities
from kg.readers import fields, keys

Fact = tuple[str, str]

_NOT_DETAILS = ("", "ingredients", "steps", "title", "notes", "description", "id", "settings", *keys.NUTRIENT_UNITS)
_STAGE = r"prep(?:aration)?|cook(?:ing)?|total|active|bak(?:e|ing)|(?:rest|chill|cool|wait|ris)\w{0,3}|additional"
_TIME_LABEL = rf"(?:{_STAGE}) time"
_NEXT_LABEL = re.compile(
    rf" ?[|·•;] ?|,? (?={_TIME_LABEL}|(?:prep|cook|total|course|cuisine|author|calories|servings) ?:|serves\b|yield)"
    r"|(?<=[a-z\d])[,.]? (?=(?:prep|cook|total|ready in|takes) (?:about )?\d)|(?:,| [-–—]) (?=\d+ ?(?:min|hour|hr))",
    re.I,
)
_LABELLED = re.compile(r"([^\W\d][\w .'’()/-]{0,30}?) ?(?:::?| [-–—] |=) ?(.+)")
_UNLABELLED = [(key, pattern) for key, patterns in keys.PHRASES["details"].items() for pattern in patterns]
_ANY_UNLABELLED = re.compile("|".join(pattern for _, pattern in _UNLABELLED), re.I)
_TIME = re.compile(rf"({_TIME_LABEL}|prep|total|ready in|takes|time) ((?:~|about )?\d.{{0,40}})", re.I)
_ABOUT = r":? (?:about |approx\w*\.? |around |up to )?"
_PEOPLE = r"((?:\d{1,3}|two|three|four|five|six|eight|ten|twelve)(?: ?(?:-|–|to|or) ?(?:\d{1,3}|four|six|eight))?)"
_SERVES = re.compile(
    rf"\b(?:serves|feeds|servings(?=:)){_ABOUT}{_PEOPLE}\b(?![./,]\d| ?(?:%|g\b|oz|cups?|times|purposes))"
    rf"|(?:\b(?:makes|yields?|enough for){_ABOUT}|^|\(|\. ){_PEOPLE} (?:[a-z-]+ )?(?:servings|portions)"
    r"(?= ?(?:[.)(]|$))",
    re.M,
)
_MAKES = re.compile(rf"(?:^|[.!(] ?)(?:this recipe |recipe )?(?:makes|yields?){_ABOUT}(\d[^.()\n]{{0,40}})[.)]*$", re.M)
_DECORATION = re.compile(r"^(?::[a-z_-]+:|[^\w#★☆⭐<])+")
_TIMES = Quantities()
_ISO_DURATION = re.compile(
    r"P(?:0Y)?(?:0M)?(?:(\d{1,4})D)?T?(?:(\d{1,5}(?:\.\d{1,9})?)H)?(?:(\d{1,7}(?:\.\d{1,9})?)M)?(?:(\d{1,8})(?:\.\d*)?S)?",
    re.I,
)
_CLOCK = re.compile(r"(\d{1,2}):([0-5]\d)(?::00)?")
_MINUTES_IN = {"d": 1_440, "h": 60, "m": 1, "s": 1 / 60}
_BARE = re.compile(r"\d{1,7}(?:\.\d{1,20})?")
_FIGURE = r"[<~]? ?\d[\d.,]{0,9} ?(?:kcal|kj|cal|mg|[mµ]cg|µg|g|(?:milli)?grams?|iu|%)?(?![a-z])"
_NUTRIENT = keys.LINES["nutrients"].pattern
_NAME_FIRST = re.compile(rf"\b(?P<name>{_NUTRIENT}) ?:? ?(?P<figure>{_FIGURE})", re.I)
_FIGURE_FIRST = re.compile(rf"(?P<figure>{_FIGURE}) ?(?:of )?(?P<name>{_NUTRIENT})\b", re.I)
_STARS = re.compile(r"(\d{1,3}(?:[.,]\d{1,20})?)(?: ?(?:/|out of|of) ?(\d{1,3}))?")


def stated_in(line: str) -> list[Fact]:
    """Return the keys and values in a line that holds nothing else; otherwise nothing."""
    if len(line) > 400:
        return []
    line = _DECORATION.sub("", line)
    nutrients, left = nutrition(line) if re.search(r"(?i)calories|kcal", line) else ({}, "")
    if nutrients and not left:
        return [("nutrition", line)]
    parts = [_DECORATION.sub("", part) for part in _NEXT_LABEL.split(line) if part.strip()]
    found = [_fact(part, among_others=len(parts) > 1) for part in parts]
    stated = [fact for fact in found if fact] if all(found) else list(filter(None, [_fact(line)]))
    ratings = (value for key, value in stated if keys.field_named(key) == "rating")
    votes = (re.search(r"(?i)([\d,]+) ?(?:votes?|reviews?|ratings?)", value) for value in ratings)
    return [*stated, *(("votes", found[1]) for found in votes if found)]


def servings_among(texts: Iterable[str]) -> str | None:
    """Return "4" if a text says "Serves 4" anywhere, or else "24 cookies" if one ends "Makes 24 cookies."."""
    text = "\n".join(texts).lower()
    if found := _SERVES.search(text) if "serv" in text or "feeds" in text or "portions" in text else None:
        return found[1] or found[2]
    found = _MAKES.search(text) if "makes" in text or "yield" in text else None
    return found[1] if found else None


def is_label(line: str) -> bool:
    """Return True if a line is a detail's label alone, with the value to come on the next: "Prep Time"."""
    field = keys.field_named(line) if len(line) < 25 else None
    is_unkept = field == "ignored" and keys.plain(line).endswith(("time", "difficulty"))
    return is_unkept or (field or "").endswith(("_minutes", "servings", "cuisines", "categories", "calories"))


def _fact(text: str, *, among_others: bool = False) -> Fact | None:
    if labelled := _LABELLED.fullmatch(text):
        field = keys.field_named(labelled[1]) or ""
        is_stated = not field.endswith("_minutes") or keys.LINES["times"].match(labelled[2])
        if field == "calories" or (field not in _NOT_DETAILS and is_stated):
            return labelled[1], labelled[2]
    if stated := _TIME.fullmatch(text) or (among_others and keys.LINES["bare_times"].fullmatch(text)):
        return stated[1] or "time", stated[2]
    if (stated := _ANY_UNLABELLED.fullmatch(text)) and (group := stated.lastindex):
        key, _ = _UNLABELLED[group - 1]
        return key, stated[group].replace(" #", ",") if key == "tags" else stated[group]
    return None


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
    return round(float(total), 2) if 0 < total <= 366 * _MINUTES_IN["d"] else None


def is_only_time(text: str) -> bool:
    """Return True if a stated time has no further words, as "20 min plus chilling" has."""
    times = [each for each in _TIMES.read(text) if each.minutes]
    rest = text[: times[0].start] + text[times[0].end :] if times else text
    return bool(_ISO_DURATION.fullmatch(text)) or not keys.LINES["time_fillers"].sub("", rest)


def nutrient(key: str, value: object) -> dict[str, str]:
    """Return a figure with its unit, by schema.org's property; nothing if it is no nutrient's or has no number."""
    if (name := keys.field_named(key) or "") not in keys.NUTRIENT_UNITS:
        return {}
    if _BARE.fullmatch(figure := fields.text(value)):
        figure = f"{float(figure):g} {keys.NUTRIENT_UNITS[name]}"
    return {name: figure} if len(figure) < 40 and any(map(str.isdigit, figure)) else {}


def nutrition(value: object) -> tuple[dict[str, str], str]:
    """Return the nutrients in an object or in "Calories: 210 | Fat: 3 g", and the words that are left over."""
    if isinstance(value, Mapping):
        return dict(pair for key, figure in value.items() for pair in nutrient(str(key), figure).items()), ""
    found, text = dict[str, str](), fields.squeeze(" | ".join(fields.texts(value)))
    pattern = max(_NAME_FIRST, _FIGURE_FIRST, key=lambda pattern: len(pattern.findall(text)))
    for stated in pattern.finditer(text):
        found = nutrient(stated["name"], stated["figure"].strip(" .,")) | found
    left = re.sub(r"(?i)\b(?:per|each|serving|portion|nutrition\w*|daily value|dv)\b", "", pattern.sub("", text))
    return found, left if any(map(str.isalpha, left)) else ""


def rating(value: object) -> tuple[float | None, int | None]:
    """Return a rating out of 5 and its number of votes, from an AggregateRating, "8/10" or "★★★★"."""
    record = next(iter(fields.objects(value, "ratingValue")), {})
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
    day = re.match(r"\d{4}-\d\d-\d\d(?!\d)", text)
    is_date = len(text) < 40 and any(map(str.isdigit, text)) and not (_BARE.fullmatch(text) and len(text) != 4)
    return day[0] if day else text if is_date else None
