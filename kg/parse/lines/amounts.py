"""Reads the amount and unit that open a line."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import singular
from kg.parse.grammar import NUMBERS
from kg.vocabulary import CG, SKOS

_NUMBER_WORDS = {
    **NUMBERS, "fifteen": 15, "sixteen": 16, "twenty": 20, "half": 0.5, "quarter": 0.25,
    "one half": 0.5, "one third": 1 / 3, "two thirds": 2 / 3, "one quarter": 0.25, "three quarters": 0.75,
}  # fmt: skip
_SPELLED = "|".join(word.replace(" ", "[ -]") for word in sorted(_NUMBER_WORDS, key=len, reverse=True))
_NUMBER = (
    r"(?:(?:\d{1,4}(?: and | & | ?- ?| ))?\d{1,2} ?/ ?[1-9]\d?(?!\d)|\d{1,3}(?:,\d{3}){1,2}(?!\d)"
    rf"|(?!00)\d{{1,7}}(?:[.,]\d{{1,6}})?|\.\d{{1,6}}|(?:{_SPELLED})\b)"
)
_QUANTITY = re.compile(
    rf"[ ~]*({_NUMBER})(?:(?: ?-? ?(?:to|or) ?-? ?| ?- ?)({_NUMBER}))?(?![.,/]?\d| ?%| percent)", re.I
)
_FRACTION = re.compile(r"(?:(\d+)[^\d/]+)?(\d+) ?/ ?(\d+)")
_WORD = re.compile(r"[ -]{0,3}([^\W\d_]+(?![\w'’])|[^\W\d_]{1,2}(?=\d)|\"|#)\.?")
_JOINT = re.compile(r" ?-? ?(?:(plus|\+|and|minus|less|to|-|or|/|x|by|,) ?)?(?=[~\d.]|\b[a-z])", re.I)
_FILLER = re.compile(r"(?:[ ,.:/*-]+|(?:of|each|ea|x|a|an|the)\b(?![-.'’]))*", re.I)
_PLAIN_OPENING = re.compile(r"[\d/ ]{1,8} (?!pound |fl)([a-zA-Z]{1,12}) ([a-zA-Z]{2,20})(?![\w'’])")
_CONNECTIVES = {*_NUMBER_WORDS, "plus", "and", "minus", "less", "or", "by", "each", "ea", "the", "dozen", "fluid"}
_NAME_END = re.compile(r"[,;:]| or | for | to ")
_LENGTHS = frozenset({"inch", "centimeter", "millimeter"})
_MOST_MEASURES = 6


class Amount(NamedTuple):
    """How much: `high` is the upper end of a range."""

    low: float | None = None
    high: float | None = None
    unit: str | None = None


NO_AMOUNT = Amount()


class Reading(NamedTuple):
    """An amount, where the text after it starts, and the units that came with it, as "can" in "400 g can"."""

    amount: Amount
    end: int
    units: tuple[str, ...] = ()


NO_READING = Reading(NO_AMOUNT, 0)


class Amounts:
    """Get it with `lexicon.view(Amounts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._before_unit = self._foods.words["before_unit"]
        self._names = {'"': "inch", "#": "pound"}
        self._sizes: dict[str, tuple[str, float]] = {}
        for entry in lexicon.of_type(CG.Unit):
            name = entry.value(SKOS.prefLabel) or entry.key
            spellings = [unicodedata.normalize("NFKC", label) for label in (name, *entry.values(SKOS.altLabel))]
            self._names = dict.fromkeys(map(str.lower, spellings), name) | self._names | dict.fromkeys(spellings, name)
            for scale in (CG.grams, CG.milliliters):
                if size := _size(entry.value(scale)):
                    self._sizes[name] = (scale.value, size)
        self._first_words = {name.split()[0] for name in self._names if " " in name}
        self.unit = lru_cache(1 << 14)(self._unit)
        self._scanned = lru_cache(1 << 14)(self._scan)

    def _unit(self, word: str) -> str | None:
        """The unit that `word` names."""
        return self._names.get(word) or self._names.get(singular(word.lower()))

    def read(self, text: str, start: int = 0) -> Reading:
        """The amount at `start`. Of "150g/5oz" the first counts, and of "2 14-ounce cans" the cans."""
        plain = None if start else _PLAIN_OPENING.match(text)
        if plain and self.unit(plain[1]) in self._sizes and not self._may_go_on(plain[2].lower()):
            # Most lines open with one of a few hundred measures, and what follows cannot change its reading.
            text = text[: plain.start(2)]
        return self._scanned(text, start)

    def _may_go_on(self, word: str) -> bool:
        return word in _CONNECTIVES or word in self._before_unit or self.unit(word) is not None

    def _scan(self, text: str, start: int) -> Reading:
        amount, end = self._measure(text, start, first=True)
        if end == start:
            return Reading(NO_AMOUNT, start)
        units = [amount.unit]
        for _ in range(_MOST_MEASURES):
            joint = _JOINT.match(text, end)
            if not joint:
                break
            other, after = self._measure(text, joint.end(), first=False)
            if after == joint.end() or (other.low is None and (joint[1] or other.unit in units)):
                break
            amount, end = self._joined(amount, (joint[1] or "").lower(), other), after
            units.append(other.unit)
        if amount.unit in _LENGTHS and "piece" not in units and "-" in text[start:end]:
            amount = NO_AMOUNT  # The size of a "9-inch pie crust".
        filler = _FILLER.match(text, end)
        return Reading(amount, filler.end() if filler else end, tuple(filter(None, units)))

    def _joined(self, amount: Amount, joint: str, other: Amount) -> Amount:
        if amount.unit is None:
            # "2 14-ounce cans" counts cans; the 14 ounces are their size.
            return amount._replace(unit=other.unit) if other.low is None and other.unit not in _LENGTHS else amount
        ratio = self._ratio(other.unit, amount.unit)
        if amount.low is None or other.low is None or ratio is None:
            return amount
        more = other.low * ratio
        if joint in ("to", "-") and more > amount.low:
            return amount._replace(high=round(more, 4))
        if joint in ("plus", "+", "and") or (not joint and (amount.unit, other.unit) == ("pound", "ounce")):
            larger = other.unit if ratio > 1 else amount.unit
            return Amount(round((amount.low + more) / max(ratio, 1), 4), None, larger)
        if joint in ("minus", "less") and more < amount.low:
            return Amount(round(amount.low - more, 4), None, amount.unit)
        return amount

    def _ratio(self, unit: str | None, to: str) -> float | None:
        one, other = self._sizes.get(unit or ""), self._sizes.get(to)
        return one[1] / other[1] if one and other and one[0] == other[0] else None

    def _measure(self, text: str, start: int, *, first: bool) -> tuple[Amount, int]:
        """One number with its unit. Only the first of a line may lack the unit."""
        at, low, high = start, None, None
        for _ in range(_MOST_MEASURES + 2):
            if low is None and (quantity := _QUANTITY.match(text, at)) and not self._begins_name(text, quantity):
                low, high = _range(quantity[1], quantity[2])
                at = quantity.end()
                start = at if first else start
                continue
            word = _WORD.match(text, at)
            if not word:
                break
            unit, end = self._unit_at(text, word, counted=low is not None)
            if unit:
                return Amount(
                    1.0 if low is None and first and text[start : start + 2].lower() == "a " else low, high, unit
                ), end
            if word[1].lower() == "dozen":
                low, high, start = 12.0 * (low or 1), high and 12 * high, word.end()
            elif word[1].lower() not in self._before_unit and word[1].lower() not in ("x", "ea"):
                break
            at = word.end()
        return (Amount(low, high), start) if first else (NO_AMOUNT, start)

    def _unit_at(self, text: str, word: re.Match[str], *, counted: bool) -> tuple[str | None, int]:
        second = _WORD.match(text, word.end()) if word[1].lower() in self._first_words else None
        if second and (unit := self._names.get(f"{word[1].lower()} {singular(second[1].lower())}")):
            return unit, second.end()
        unit = self.unit(word[1])
        if unit is None or (not counted and (len(word[1]) == 1 or unit in _LENGTHS)):
            return None, word.end()
        if (len(word[1]) > 3 or unit not in self._sizes or word[1].lower() == "t") and self._is_name(text, word, unit):
            return None, word.end()
        return unit, word.end()

    def _is_name(self, text: str, word: re.Match[str], unit: str) -> bool:
        """Whether a word for a unit names the food here: "6 cloves", "1 pound cake", "2 rib eye steaks"."""
        stem = self._foods.words.stem(word[1].lower())
        if not self._foods.begins_name(stem):
            return (
                unit not in self._sizes
                and not text[word.end() :].strip(" .*")[:1].isalnum()
                and stem in self._foods.words["part"]
            )
        words = self._foods.words.stems(_NAME_END.split(text[word.start(1) : word.end() + 60], 1)[0])
        if len(words) == 1:
            return self._foods.exact(words) is not None
        whole = self._foods.of_words(words)
        return self._foods.known(whole) and whole != self._foods.of_words(words[1:])

    def _begins_name(self, text: str, quantity: re.Match[str]) -> bool:
        """Whether a number opens a name: "half-and-half", "five spice powder", "7-Up"."""
        if not self._foods.begins_name(quantity[1].lower()):
            return False
        spans = self._foods.spans(self._foods.words.stems(text[quantity.start(1) : quantity.end() + 40]))
        return bool(spans) and spans[0].start == 0 and spans[0].end > 1


def _size(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"\d{1,9}(\.\d+)?", text) else None


def _range(first: str, second: str | None) -> tuple[float, float | None]:
    low = _value(first)
    high = _value(second) if second else None
    return low, high if high and high > low else None


def _value(number: str) -> float:
    if number.isdecimal():
        return float(number)
    if fraction := _FRACTION.fullmatch(number):
        whole, above, below = int(fraction[1] or 0), int(fraction[2]), int(fraction[3])
        if not whole and above > below and above // 10 and 0 < above % 10 < below:
            whole, above = divmod(above, 10)  # "11/2" is 1 1/2 with its space lost.
        return round(whole + above / below, 4)
    if number[0].isalpha():
        return round(float(_NUMBER_WORDS.get(number.casefold().replace("-", " "), 1)), 4)
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", number)
    return float(number.replace(",", "" if thousands else "."))
