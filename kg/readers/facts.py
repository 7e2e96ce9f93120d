"""Read the lines that state a recipe's details: "Serves 4", "Prep: 10 min | Cook: 1 hour", "By Gran"."""

import re
from collections.abc import Iterable

from kg.readers import figures, keys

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
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_VOTED = r"\d(?:\.\d+)? (?:stars? )?(?:from|out of 5|\() ?[\d,]* ?(?:votes?|reviews?|ratings?|stars)?\)?"
_UNLABELLED = {
    r"(?:serves|servings?|yields?|makes|portions|feeds) ((?:about |approx\w*\.? |up to )?\d.{0,60}?)\.?": "servings",
    r"(?:serves|makes) ((?:about )?(?:one|two|three|four|six|eight|ten|twelve|a dozen)\b.{0,30}?)\.?": "servings",
    r"(?:for )?(\d{1,3}(?: ?(?:-|–|to) ?\d{1,3})? (?:servings?|portions?|people|persons))[.:]?": "servings",
    r"(?:recipe |written |posted |submitted )?by ((?-i:[A-Z])[\w.'’-]*(?: (?-i:[A-Z])[\w.'’-]*){0,3})": "author",
    r"((?:originally published|adapted from|recipe (?:by|from|courtesy)|inspired by) .*)": "source",
    r"<?(https?://[^\s>]+)>?": "url",
    r"(#[^\W\d][\w/-]*(?:,? #[\w/-]+)*)": "tags",
    rf"([★☆⭐]{{1,10}}.{{0,40}}|{_VOTED})": "rating",
    rf"(?:(?:published|posted)(?: on)? )?(\d{{4}}-\d\d-\d\d|(?:\d\d? )?{_MONTH}(?: \d\d?,)? \d{{4}})": "date",
    r"\d[\d,]* (comments?|reviews?)": "review",
}
"""The key of what each pattern's one group holds."""
_ANY_UNLABELLED = re.compile("|".join(_UNLABELLED), re.I)
_TIME = re.compile(rf"({_TIME_LABEL}|prep|total|ready in|takes|time) ((?:~|about )?\d.{{0,40}})", re.I)
_BARE_TIME = re.compile(r"(?:(cook|bake) |(?=\d+ ?(?:min|hour|hr)\w*\.?$))(\d.{0,20})", re.I)
_STARTS_TIME = re.compile(r"(?i)\W?(?:about |approx\S* |around |under )?(?:[\d½¼¾]|half an|an? h|one h|overnight|none)")
"""Not the step "Bake: put it in the oven for 20 minutes"."""
_ABOUT = r":? (?:about |approx\w*\.? |around |up to )?"
_PEOPLE = r"((?:\d{1,3}|two|three|four|five|six|eight|ten|twelve)(?: ?(?:-|–|to|or) ?(?:\d{1,3}|four|six|eight))?)"
_SERVES = re.compile(
    rf"\b(?:serves|feeds|servings(?=:)){_ABOUT}{_PEOPLE}\b(?![./,]\d| ?(?:%|g\b|oz|cups?|times|purposes))"
    rf"|(?:\b(?:makes|yields?|enough for){_ABOUT}|^|\(|\. ){_PEOPLE} (?:[a-z-]+ )?(?:servings|portions)"
    r"(?= ?(?:[.)(]|$))",
    re.M,
)
_MAKES = re.compile(rf"(?:^|[.!(] ?)(?:this recipe |recipe )?(?:makes|yields?){_ABOUT}(\d[^.()\n]{{0,40}})[.)]*$", re.M)
_VOTES = re.compile(r"([\d,]+) ?(?:votes?|reviews?|ratings?)", re.I)
_DECORATION = re.compile(r"^(?::[a-z_-]+:|[^\w#★☆⭐<])+")


def stated_in(line: str) -> list[Fact]:
    """Return the keys and values in a line that holds nothing else; otherwise nothing."""
    if len(line) > 400:
        return []
    line = _DECORATION.sub("", line)
    if re.search(r"(?i)calories|kcal", line):
        nutrients, left = figures.nutrition(line)
        if nutrients and not left:
            return [("nutrition", line)]
    parts = [_DECORATION.sub("", part) for part in _NEXT_LABEL.split(line) if part.strip()]
    found = [_fact(part, among_others=len(parts) > 1) for part in parts]
    stated = [fact for fact in found if fact] if all(found) else list(filter(None, [_fact(line)]))
    votes = (_VOTES.search(value) for key, value in stated if keys.field_named(key) == "rating")
    return [*stated, *(("votes", count[1]) for count in votes if count)]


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
        is_stated = not field.endswith("_minutes") or _STARTS_TIME.match(labelled[2])
        if field == "calories" or (field not in _NOT_DETAILS and is_stated):
            return labelled[1], labelled[2]
    if stated := _TIME.fullmatch(text) or (among_others and _BARE_TIME.fullmatch(text)):
        return stated[1] or "time", stated[2]
    if (stated := _ANY_UNLABELLED.fullmatch(text)) and (group := stated.lastindex):
        key = list(_UNLABELLED.values())[group - 1]
        return key, stated[group].replace(" #", ",") if key == "tags" else stated[group]
    return None
