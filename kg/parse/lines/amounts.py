"""Reads the amount and unit that open a line."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD, singular
from kg.parse.lines.figures import WHOLE_NUMBERS
from kg.vocabulary import CG, SKOS

_NUMBER_WORDS = {
    **WHOLE_NUMBERS, "half": 0.5, "quarter": 0.25,
    "one half": 0.5, "one third": 1 / 3, "two thirds": 2 / 3, "one quarter": 0.25, "three quarters": 0.75,
}  # fmt: skip
_SPELLED = "|".join(word.replace(" ", "[ -]") for word in sorted(_NUMBER_WORDS, key=len, reverse=True))
_NUMBER = (
    r"(?:(?:\d{1,4}(?: and | & | ?- ?| ))?\d{1,2} ?/ ?[1-9]\d?(?!\d)|\d{1,3}(?:,\d{3}){1,2}(?!\d)"
    rf"|(?!00)\d{{1,7}}(?:[.,]\d{{1,20}})?|\.\d{{1,20}}|(?:{_SPELLED})\b)"
)
_QUANTITY = re.compile(
    rf"[ ~]*({_NUMBER})(?:(?: ?-? ?(?:to|or) ?-? ?| ?- ?)({_NUMBER}))?(?![.,/]?\d| ?%| percent)", re.I
)
_FRACTION = re.compile(r"(?:(\d+)[^\d/]+)?(\d+) ?/ ?(\d+)")
_WORD = re.compile(r"[ -]{0,3}([^\W\d_]+(?![\w'’])|[^\W\d_]{1,2}(?=\d)|\"|#)\.?")
_JOINT = re.compile(
    r"(?:[,;](?= (?:plus|\+|and|minus|less) ))?"
    r" ?-? ?(?:(plus|\+|and|minus|less|to|-|or|/|x|by|,) ?)?(?=[~\d.]|\b[a-z])",
    re.I,
)
_FILLER = re.compile(r"(?:[ ,.:/*-]+|(?:of|each|ea|x|a|an|the)\b(?![-.'’]))*", re.I)
_PLAIN_OPENING = re.compile(r"[\d/ ]{1,8} (?!pound |fl)([a-zA-Z]{1,12}) ([a-zA-Z]{2,20})(?![\w'’])")
_CONNECTIVES = {*_NUMBER_WORDS, "plus", "and", "minus", "less", "or", "by", "each", "ea", "the", "dozen", "fluid"}
_MORE = re.compile(rf" ?(plus|\+|x)? ?({_NUMBER})(?![./]?\d| ?%|-)", re.I)
_HYPHENED = re.compile(r"-([^\W\d]{3,12}[ -][^\W\d][^,;(]{0,40})")
_NAME_END = re.compile(r"[,;:]| or | for | to ")
_LENGTHS = frozenset({"inch", "centimeter", "millimeter"})
_PORTIONS = frozenset({"piece", "knob", "stick", "strip", "cube", "stalk"})
_SPOONS = frozenset({"teaspoon", "tablespoon", "cup"})
_MOST_MEASURES = 6


class Amount(NamedTuple):
    """How much: `high` is the upper end of a range."""

    low: float | None = None
    high: float | None = None
    unit: str | None = None


NO_AMOUNT = Amount()


class AmountSpan(NamedTuple):
    """An amount, where the text after it starts, and the units that came with it, as "can" in "400 g can"."""

    amount: Amount
    end: int
    units: tuple[str, ...] = ()


NO_SPAN = AmountSpan(NO_AMOUNT, 0)


class Amounts:
    """Reads numbers and units. Get it with `lexicon.view(Amounts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._before_unit = self._foods.words["before_unit"]
        self._before_name = self._foods.words["before_name"]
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

    def read(self, text: str, start: int = 0) -> AmountSpan:
        """The amount at `start`. Of "150g/5oz" the first counts, and of "2 14-ounce cans" the cans."""
        plain = None if start else _PLAIN_OPENING.match(text)
        if plain and self.unit(plain[1]) in self._sizes and not self._may_go_on(plain[2].lower()):
            # Most lines open with one of a few hundred measures, and what follows cannot change its reading.
            text = text[: plain.start(2)]
        return self._scanned(text, start)

    def is_length(self, amount: Amount) -> bool:
        """Whether an amount is in inches, centimetres or millimetres."""
        return amount.unit in _LENGTHS

    def _may_go_on(self, word: str) -> bool:
        return (
            word in _CONNECTIVES
            or word in self._before_unit
            or self._before_name.begins(singular(word))
            or self.unit(word) is not None
        )

    def _scan(self, text: str, start: int) -> AmountSpan:
        amount, end = self._measure(text, start, first=True)
        if end == start:
            return AmountSpan(NO_AMOUNT, start)
        if amount.unit is None and amount.high is None:
            amount, end = self._with_second_number(text, amount, end)
        units = [amount.unit]
        for _ in range(_MOST_MEASURES):
            joint = _JOINT.match(text, end)
            if not joint:
                break
            other, after = self._measure(text, joint.end(), first=False)
            if after == joint.end() and joint[1] == "/" and (bare := _QUANTITY.match(text, after)):
                end = bare.end()  # The second measure has lost its unit: "75g/2 1/2 butter".
                continue
            is_repeat = other.unit in units and other.unit not in self._sizes
            if after == joint.end() or (other.low is None and (joint[1] or is_repeat)):
                break
            amount, end = self._joined(amount, (joint[1] or "").lower(), other), after
            units.append(other.unit)
        is_portion = any(unit in _PORTIONS for unit in units) or text.startswith(" length", end)
        if amount.unit in _LENGTHS and not is_portion and "-" in text[start:end]:
            amount = NO_AMOUNT  # The size of a "9-inch pie crust".
        return AmountSpan(amount, self.name_start(text, end), tuple(filter(None, units)))

    def name_start(self, text: str, start: int) -> int:
        """Where the name begins, past words such as "of", "length of" and "your choice of"."""
        for _ in range(_MOST_MEASURES):
            filler = _FILLER.match(text, start)
            start = filler.end() if filler else start
            words = list(islice(WORD.finditer(text, start), 5))
            stems = tuple(self._foods.words.stem(word[0].lower()) for word in words)
            length = self._before_name.at(stems, 0)
            if not 0 < length < len(words) or text[words[length - 1].end()] in ",;":
                break
            start = words[length - 1].end()
        return start

    def _with_second_number(self, text: str, amount: Amount, end: int) -> tuple[Amount, int]:
        """Adds up "4 plus 1 eggs", and reads a number that was written twice, "1 1 tbsp flour", as one."""
        more = _MORE.match(text, end)
        if not more or amount.low is None or not (more[1] or (text[end] == " " and _value(more[2]) == amount.low)):
            return amount, end
        second, after = self._measure(text, more.start(2), first=True)
        if more[1] in ("x", "X"):
            # "2 x 1/2 lemon" multiplies, but "2 x 400 g cans" counts.
            is_share = second.low is not None and ((second.unit is None and second.low < 1) or second.unit in _SPOONS)
            return (Amount(amount.low * (second.low or 1), None, second.unit), after) if is_share else (amount, end)
        if more[1]:
            return Amount(amount.low + (second.low or 0), None, second.unit), after
        # "2 2 lb chickens" and "1 1 litre bottle" give a size.
        is_size = second.unit in _LENGTHS or (
            second.unit in self._sizes and second.unit not in {*_SPOONS, "gram", "milliliter"}
        )
        return (amount, end) if is_size or second.low is None else (second, after)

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
            return Amount(round(amount.low + more, 4), None, amount.unit)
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
        """Whether a number opens a name: "half-and-half", "five spice powder", "7-Up", "9-grain bread"."""
        if (rest := _HYPHENED.match(text, quantity.end())) and not quantity[2] and _value(quantity[1]) > 1:
            # Some people type "2-large eggs" or "2-chicken breasts".
            words = self._foods.words.stems(rest[1])
            is_count = self.unit(words[0]) or words[0] in _CONNECTIVES or 0 in self._foods.idle_positions(words)
            is_food = quantity[1].isdecimal() and self._foods.known(self._foods.of_words(words))
            if not (is_count or is_food or rest[1].split()[0].endswith("s")):
                return True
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
    value = float(number.replace(",", "" if thousands else "."))
    return round(value, 4) or value
