"""What a search asks for and finds, and reading it from plain words: their spelling, diets, times and nutrients."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from kg.core import InputError, NotFoundError
from kg.diets.verdicts import Level
from kg.foods.claims import Claims
from kg.lexicon.words import OrdinaryWords, words_of
from kg.search.index import SearchIndex
from kg.store.layout import NUTRIENT_TERMS
from kg.vocabulary import obo_class


class Bound(NamedTuple):
    """A limit on a recipe's total `minutes`, or on a nutrient in a serving."""

    figure: str
    amount: float
    is_least: bool = False

    def __str__(self) -> str:
        name, _, unit = self.figure.rpartition("_")
        what = f"{unit} of {name.replace('_', ' ')}" if name else unit
        return f"at {'least' if self.is_least else 'most'} {self.amount:g} {what}{' a serving' * (unit != 'minutes')}"

    def passing(self, figures: Mapping[str, float]) -> set[str]:
        """Return the recipes whose figure is within it."""
        least, most = (self.amount, math.inf) if self.is_least else (0, self.amount)
        return {recipe for recipe, figure in figures.items() if least <= figure <= most}


def bounds_of(minutes: float | None, at_most: Mapping[str, float], at_least: Mapping[str, float]) -> list[Bound]:
    """Return the bounds in the arguments of `CookGraph.search`."""
    for name in {*at_most, *at_least} - NUTRIENT_TERMS.keys():
        raise NotFoundError.among("nutrient", name, NUTRIENT_TERMS, f"There are: {', '.join(NUTRIENT_TERMS)}.")
    bounds = [] if minutes is None else [Bound("minutes", minutes)]
    return bounds + [Bound(*each) for each in at_most.items()] + [Bound(*each, True) for each in at_least.items()]


class Shortfall(NamedTuple):
    """The foods that a recipe lacks, the swaps in stock for others, and how many of the named foods it uses."""

    missing: tuple[str, ...]
    swaps: dict[str, str]
    used: int


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchHit:
    """A stored recipe that a search found."""

    id: str
    title: str
    iri: str
    source_id: str | None
    matched: tuple[str, ...]
    """The foods, techniques and tools through which it was found."""
    verdict: Level | None
    """None where nothing is avoided."""
    minutes: float | None
    """How long one cook should expect it to take."""
    per_serving: dict[str, float]
    """The computed `kcal` of a serving, and each nutrient that was filtered on, where they are known."""
    serves_estimated: bool = False
    """The recipe states no servings, so those figures rest on an estimate."""
    missing: tuple[str, ...] | None = None
    """With `have`, the foods that it needs and that are not there."""
    swaps: dict[str, str] = field(default_factory=dict)
    """With `have`, what is there to use for each other food that is not."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchResults:
    """One page of a search, best first."""

    total: int
    total_is_exact: bool
    """If not, it is an upper bound: verdicts on single foods are worked out only as far as the page needs."""
    unsuitable: int
    """How many more recipes were found, and left out for their verdict."""
    avoid: tuple[str, ...]
    """What the verdicts are about. It includes any diet among the words, such as "gluten-free"."""
    recipes: tuple[SearchHit, ...]
    understood: tuple[str, ...] = ()
    """How diets, times, nutrients and misspellings among the words were read."""
    is_approximate: bool = False
    """No recipe has every word, so these are the nearest by the flow model. Every filter still holds."""
    notes: tuple[str, ...] = ()
    """What else the user should know, such as the filter that left nothing."""


PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
_MOST_WORDS, _MOST_LETTERS = 40, 1000

_Found = Iterator[tuple[tuple[int, int], Bound]]
"""Bounds, each after the place of its words."""


class Phrasing:
    """What a search's text asks for. Within a stored title, as in "7 Minute Eggs", times and nutrients stay words."""

    def __init__(self, index: SearchIndex, text: str) -> None:
        if len(text.split()) > _MOST_WORDS or len(text) > _MOST_LETTERS:
            raise InputError(f"A search takes at most {_MOST_WORDS} words and {_MOST_LETTERS:,} characters.")
        self._index, self.words, self.named = index, words_of(text), index.catalogue.with_id(text)
        self.avoid: list[str] = []
        self.bounds: list[Bound] = []
        self.understood: list[str] = []
        """How each part that is more than a word to find was read."""
        if self.named or not self.words:
            return
        text = re.sub(r"(?<![\w:/])[a-zA-Z]{5,30}(?![\w:])", lambda word: self._mended(word[0]), text)
        ignored = PHRASES["fillers"]
        if len(self.words) == 1 or not index.catalogue.has_phrase(text):
            text, ignored = self._without_bounds(text.lower()), ignored + PHRASES["vague"]
            for usual, pattern in PHRASES["rewordings"].items():
                text = " ".join(re.sub(pattern, f" {usual} ", text).split())
        for claim in index.workspace.lexicon.view(Claims).in_text(text):
            self.avoid += claim.names
            said, names = text[claim.start : claim.end], ", ".join(claim.names)
            self.understood.append(f"{said}: {'the diet' if said.lower() == names else f'avoiding {names}'}")
        pieces = index.without_claims(text).split()
        words = [word for piece in pieces for word in ([piece] if obo_class(piece) else words_of(piece))]
        self.words = [word for word in words if word not in ignored] or ([] if self.understood else words)

    def _mended(self, typed: str) -> str:
        """Return the nearest spelling of a word that is not ordinary, and that neither recipes nor lexicon have."""
        index, knowledge, word = self._index, self._index.workspace.knowledge, typed.lower()
        [stem], foods, lexicon = index.stems(word), knowledge.foods, knowledge.lexicon
        if foods.has_word(stem) or word in PHRASES["fillers"] or lexicon.view(OrdinaryWords).has(stem):
            return typed
        if stem in index.foods_by_word or index.catalogue.with_word(word)[1] or stem in index.described:
            return typed
        nearest = get_close_matches(word, (each for each in index.spellings if each[0] == word[0]), 1, 0.82)
        self.understood += (f"{typed}: taken as {each}" for each in nearest)
        return nearest[0] if nearest else typed

    def _without_bounds(self, text: str) -> str:
        rest = text
        for (start, end), bound in (*_stated_bounds(self._index, text), *_vague_bounds(text)):
            rest = rest[:start] + " " * (end - start) + rest[end:]
            # Of two bounds on one side of a figure the first holds: "a quick stew in 45 minutes".
            if not any((other.figure, other.is_least) == (bound.figure, bound.is_least) for other in self.bounds):
                self.bounds.append(bound)
                self.understood.append(f"{text[start:end]}: {bound}")
        return rest


def _vague_bounds(text: str) -> _Found:
    """Read "low sodium", "protein-rich" and "quick"."""
    for name, nutrient in PHRASES["nutrients"].items():
        if re.search(names := f"(?:{nutrient['names']})", text):
            if words := re.search(rf"\b(?:{PHRASES['low']})[ -]?{names}\b", text):
                yield words.span(), Bound(name, nutrient["low"])
            if words := re.search(rf"\b(?:{PHRASES['high']})[ -]{names}\b|\b{names}[ -]rich\b", text):
                yield words.span(), Bound(name, nutrient["high"], is_least=True)
    if words := re.search(rf"\b(?:{PHRASES['quick']['words']})\b", text):
        yield words.span(), Bound("minutes", PHRASES["quick"]["minutes"])


def _stated_bounds(index: SearchIndex, text: str) -> _Found:
    """Read "under 30 minutes" and "at least 20 g protein"."""
    if not re.search(PHRASES["measured"], text):
        return
    from kg.quantities.reading import Quantities  # Its patterns take longer to compile than most searches take.
    from kg.quantities.spans import QuantityKind

    for quantity in index.workspace.lexicon.view(Quantities).read(text):
        start, end, name = quantity.start, quantity.end, "minutes" * (quantity.kind is QuantityKind.DURATION)
        for key, nutrient in () if name else PHRASES["nutrients"].items():
            if named := re.compile(rf"[ -]?(?:of )?(?:{nutrient['names']})\b(?: (?:a|per) serving)?").match(text, end):
                name, end = key, named.end()
        (start, end), is_least = _compared(text, start, end, is_least=name in ("protein_g", "fiber_g"))
        if name == "minutes" and quantity.minutes and "night" not in text[start:end]:
            yield (start, end), Bound(name, quantity.minutes[not is_least], is_least)
        elif name not in ("", "minutes"):
            unit, amount = quantity.measure.unit, quantity.measure.ends[0 if is_least else -1]
            milligrams = 400 if "salt" in text[start:end] else 1000  # Two fifths of salt are sodium.
            amount *= unit.grams * (milligrams if name == "sodium_mg" else 1) if unit and unit.grams else 1
            yield (start, end), Bound(name, amount, is_least)


def _compared(text: str, start: int, end: int, *, is_least: bool) -> tuple[tuple[int, int], bool]:
    """Take in words such as "under" and "or more" around a figure, and tell whether it is a lower bound."""
    for kind in ("at_most", "at_least"):
        before = re.search(rf"(?<!\w)(?:{PHRASES[f'{kind}_before']}) ?$", text[:start])
        after = re.compile(rf" (?:{PHRASES[f'{kind}_after']})\b").match(text, end)
        if before or after:
            return (before.start() if before else start, after.end() if after else end), kind == "at_least"
    return (start, end), is_least
