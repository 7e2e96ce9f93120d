"""Reads a search in plain words: its spelling, and the diets, times and nutrients among its words."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from kg.lexicon.spelling import words_of
from kg.quantities.reading import Quantities
from kg.quantities.spans import Quantity, QuantityKind
from kg.search.index import SearchIndex
from kg.vocabulary import obo_class

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))

_RULING_OUT = re.compile(r"\b(?:no|non|not|without|except|free)\b")


@dataclass
class Phrasing:
    """What the text of a search asks for."""

    words: list[str] = field(default_factory=list)
    avoid: list[str] = field(default_factory=list)
    max_minutes: float | None = None
    at_most: dict[str, float] = field(default_factory=dict)
    at_least: dict[str, float] = field(default_factory=dict)
    understood: list[str] = field(default_factory=list)
    """How each part that is more than a word to find was read."""

    @property
    def has_unread_denial(self) -> bool:
        """Whether the words that are left rule something out, so that none of them may be dropped."""
        return bool(_RULING_OUT.search(" ".join(self.words)))


def read_phrasing(index: SearchIndex, text: str) -> Phrasing:
    """Read the text of a search. Within a stored title, as in "7 Minute Eggs", times and nutrients stay words."""
    found = Phrasing()
    if index.catalogue.with_id(text):
        return found
    text = re.sub(r"(?<![\w:/])[a-zA-Z]{5,30}(?![\w:])", lambda word: _mended(index, word[0], found), text)
    if not (len(words_of(text)) > 1 and index.catalogue.has_phrase(text)):
        text = _without_bounds(index, text.lower(), found)
    for claim in index.claims.in_text(text):
        found.avoid += claim.names
        found.understood.append(f"{text[claim.start : claim.end]}: avoiding {', '.join(claim.names)}")
    pieces = index.without_claims(text).split()
    words = [word for piece in pieces for word in ([piece] if obo_class(piece) else words_of(piece))]
    found.words = [word for word in words if word not in PHRASES["fillers"]] or ([] if found.understood else words)
    return found


def _mended(index: SearchIndex, word: str, found: Phrasing) -> str:
    """Return the nearest spelling of a word that neither the recipes nor the lexicon have."""
    if index.knows(word.lower()) or word.lower() in PHRASES["fillers"]:
        return word
    spellings = [each for each in index.spellings if each[0] == word[0].lower()]
    for nearest in get_close_matches(word.lower(), spellings, 1, 0.82):
        found.understood.append(f"{word}: taken as {nearest}")
        return nearest
    return word


def _without_bounds(index: SearchIndex, text: str, found: Phrasing) -> str:
    quantities = index.workspace.lexicon.view(Quantities).read(text)
    cuts = [cut for quantity in quantities for cut in _stated_bound(text, quantity, found)]
    for name, nutrient in PHRASES["nutrients"].items():
        names = f"(?:{nutrient['names']})"
        patterns = {
            "low": rf"\b(?:{PHRASES['low']})[ -]?{names}\b",
            "high": rf"\b(?:{PHRASES['high']})[ -]{names}\b|\b{names}[ -]rich\b",
        }
        for level, pattern in patterns.items():
            if words := re.search(pattern, text):
                cuts.append(words.span())
                _bound(found, words[0], name, nutrient[level], is_least=level == "high")
    if words := re.search(rf"\b(?:{PHRASES['quick']['words']})\b", text):
        cuts.append(words.span())
        if found.max_minutes is None:
            _time_bound(found, words[0], PHRASES["quick"]["minutes"])
    return "".join(" " if any(start <= at < end for start, end in cuts) else letter for at, letter in enumerate(text))


def _stated_bound(text: str, quantity: Quantity, found: Phrasing) -> Iterator[tuple[int, int]]:
    """Read "under 30 minutes" or "at least 20 g protein", and yield where it stands."""
    start, end, name = quantity.start, quantity.end, None
    for key, nutrient in () if quantity.kind is QuantityKind.DURATION else PHRASES["nutrients"].items():
        if named := re.compile(rf"[ -]?(?:of )?(?:{nutrient['names']})\b(?: (?:a|per) serving)?").match(text, end):
            name, end = key, named.end()
    if name is None and (
        not quantity.minutes or quantity.kind is not QuantityKind.DURATION or "night" in text[start:end]
    ):
        return
    is_least = name in ("protein_g", "fiber_g")
    for kind in ("at_least", "at_most"):
        before = re.search(rf"(?<!\w)(?:{PHRASES[f'{kind}_before']}) ?$", text[: quantity.start])
        after = re.compile(rf" (?:{PHRASES[f'{kind}_after']})\b").match(text, end)
        if before or after:
            is_least, start, end = (
                kind == "at_least",
                before.start() if before else start,
                after.end() if after else end,
            )
    if name:
        unit, amount = quantity.measure.unit, quantity.measure.ends[0 if is_least else -1]
        grams = amount * unit.grams if unit and unit.grams else None
        in_milligrams = 1000 * (0.4 if "salt" in text[start:end] else 1)  # Two fifths of salt are sodium.
        amount = amount if grams is None else grams * (in_milligrams if name == "sodium_mg" else 1)
        _bound(found, text[start:end], name, amount, is_least=is_least)
    elif quantity.minutes and not is_least:
        _time_bound(found, text[start:end], quantity.minutes[1])
    else:
        return
    yield start, end


def _bound(found: Phrasing, words: str, nutrient: str, amount: float, *, is_least: bool) -> None:
    (found.at_least if is_least else found.at_most)[nutrient] = amount
    found.understood.append(f"{words}: {bound_words(nutrient, amount, is_least=is_least)}")


def _time_bound(found: Phrasing, words: str, minutes: float) -> None:
    found.max_minutes = minutes
    found.understood.append(f"{words}: at most {minutes:g} minutes")


def bound_words(nutrient: str, amount: float, *, is_least: bool) -> str:
    """Say a bound on a nutrient: "at most 300 mg of sodium a serving"."""
    name, _, unit = nutrient.rpartition("_")
    return f"at {'least' if is_least else 'most'} {amount:g} {unit}{name and ' of '}{name.replace('_', ' ')} a serving"
