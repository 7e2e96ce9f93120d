"""Takes the amount and unit that open a line from the line's quantities."""

import re
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from kg.foods.names import Foods
from kg.foods.units import Unit, Units
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WORD
from kg.quantities.measures import NEXT_WORD, MeasureReader
from kg.quantities.numerals import numeral_at
from kg.quantities.reading import Quantities
from kg.quantities.spans import OF_FOOD, Measure, Quantity

_JOINT = re.compile(r"[ ~-]*(?:(plus\b|\+|and\b|to\b|or\b|/|[x×](?= ?\d)|by\b|,) ?)?", re.I)
_FILLER = re.compile(r"(?:[ ,.:/*-]+|(?:of|each|ea|x|a|an|the)\b(?![-.'’]))*", re.I)
_HYPHENED = re.compile(r"-([^\W\d]{3,12}[ -][^\W\d][^,;(]{0,40})")
_NAME_END = re.compile(r"[,;:]| or | for | to ")
_PORTIONS = frozenset({"piece", "knob", "stick", "strip", "cube", "stalk"})
_SPOONS = frozenset({"teaspoon", "tablespoon", "cup"})
_MOST_PARTS = 10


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


class Amounts:
    """Tells a line's amount from its food's name. Get it with `lexicon.view(Amounts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._units = lexicon.view(Foods), lexicon.view(Units)
        self._quantities, self._measures = lexicon.view(Quantities), lexicon.view(MeasureReader)
        self._lists, self.unit = self._foods.words, self._units.name
        self._before_unit, self._before_name = self._lists["before_unit"], self._lists["before_name"]
        self._goes_on = self._before_unit | self._before_name | self._lists["after_unit"] | self._lists["no_count"]
        self._role, self._opening = lru_cache(1 << 14)(self._find_role), lru_cache(1 << 14)(self._read)

    def read(self, text: str, start: int = 0) -> AmountSpan:
        """The amount at `start`. Of "150g/5oz" the first counts, and of "2 14-ounce cans" the cans."""
        at, before = 0, "amount"
        for word in () if start or "plus" in text else text.split(" ", _MOST_PARTS)[:_MOST_PARTS]:
            role = self._role(word)
            if role == "name" and before == "amount":
                # Most lines open with one of a few hundred amounts, and the name cannot change their reading.
                return self._opening(text[:at] + "z", 0)
            if role == "name":
                break
            at, before = at + len(word) + 1, before if word == "of" else role
        return self._opening(text, start)

    def is_length(self, amount: Amount) -> bool:
        """Whether an amount is in inches, centimetres or millimetres."""
        unit = self._units.get(amount.unit)
        return bool(unit and unit.centimeters)

    def _find_role(self, word: str) -> Literal["amount", "name", "doubtful"]:
        """Whether a word can only be part of an amount, can only be part of a name, or depends on what follows."""
        bare = word.strip("(),.").partition("-")[0] if word[:1].isalpha() else word.strip("(),.")
        stem, is_unit = self._lists.stem(bare.lower()), self._units.get(bare) is not None
        if not bare.isalpha() or is_unit or numeral_at(f"{bare} ", 0):
            is_plain = "-" not in word and not self._lists["no_unit"].begins(stem)
            return "amount" if is_plain and not self._foods.labels.begins(stem) else "doubtful"
        if stem in self._goes_on.words or self._units.begins_name(bare):
            return "doubtful" if "-" in word else "amount"
        return "name"

    def _read(self, text: str, start: int) -> AmountSpan:
        quantities = {each.start: each for each in self._quantities.read(text) if each.kind in OF_FOOD}
        amount, at, end = NO_AMOUNT, start, start
        units: list[str] = []
        for _ in range(_MOST_PARTS):
            joint = _JOINT.match(text, at)
            assert joint  # Every part of the pattern is optional.
            if quantity := quantities.get(joint.end()):
                measure = self._without_name(text, quantity)
                joined = measure and _joined(amount, (joint[1] or "").lower(), measure, is_first=end == start)
                if not measure or not joined:
                    break
                amount, end = joined, quantity.end if measure.unit else max(measure.end, measure.number_end)
                at, units = end, [*units, measure.unit.name] if measure.unit else units
                continue
            if (joint[1] and joint[1] != "to") or not (word := NEXT_WORD.match(text, at)):
                break
            if found := self._bare_unit(text, word, units, counted=amount.low is not None):
                amount, at = amount._replace(unit=amount.unit or found[0].name), found[1]
                end, units = at, [*units, found[0].name]
            elif word[1].lower() in self._before_unit or word[1].lower() in ("x", "ea"):
                at = word.end() + text.startswith(".", word.end())
            else:
                break
        if end == start:
            return AmountSpan(NO_AMOUNT, start)
        is_portion = any(unit in _PORTIONS for unit in units) or text.startswith(" length", end)
        if self.is_length(amount) and ((not is_portion and "-" in text[start:end]) or "x" in text[start:end]):
            amount = NO_AMOUNT  # The size of a "9-inch pie crust".
        return AmountSpan(amount, self._name_start(text, end), tuple(units))

    def _name_start(self, text: str, start: int) -> int:
        """Where the name begins, past words such as "of", "length of" and "your choice of"."""
        for _ in range(_MOST_PARTS):
            filler = _FILLER.match(text, start)
            start = filler.end() if filler else start
            words = list(islice(WORD.finditer(text, start), 5))
            stems = tuple(self._lists.stem(word[0].lower()) for word in words)
            length = self._before_name.at(stems, 0)
            if not 0 < length < len(words) or text[words[length - 1].end()] in ",;":
                break
            start = words[length - 1].end()
        return start

    def _without_name(self, text: str, quantity: Quantity) -> Measure | None:
        """The quantity's measure, less a unit that is the food's name; None if even its number is."""
        measure = quantity.measure
        if self._begins_name(text, measure):
            return None
        word = NEXT_WORD.match(text, measure.unit_start)
        if measure.unit and word and self._is_name(text, word, measure.unit):
            return measure._replace(end=measure.number_end, unit=None)
        return measure

    def _bare_unit(self, text: str, word: re.Match[str], units: list[str], *, counted: bool) -> tuple[Unit, int] | None:
        """A unit with no number of its own: "pinch of salt", and the cans of "2 14-ounce cans"."""
        found = self._measures.unit_at(text, word)
        if not found or found[0].centimeters or (len(word[1]) == 1 and (not counted or text[word.end() :][:1] == "-")):
            return None
        is_repeat = found[0].name in units and not found[0].is_exact
        return None if is_repeat or self._is_name(text, word, found[0]) else found

    def _is_name(self, text: str, word: re.Match[str], unit: Unit) -> bool:
        """Whether a word for a unit names the food here: "6 cloves", "1 pound cake", "2 rib eye steaks"."""
        if unit.size and len(word[1]) <= 3 and word[1].lower() != "t":
            return False
        stem, rest = self._lists.stem(word[1].lower()), text[word.end() :]
        if rest.startswith(" of ") and stem not in self._lists["unit_or_food"]:
            return False
        if not unit.size and rest[:1] == "-" and rest[1:2].isalpha() and not rest.startswith("-size"):
            return True  # "rib-eye", "slice-and-bake"
        if not self._foods.labels.begins(stem):
            return not unit.is_exact and not rest.strip(" .*")[:1].isalnum() and stem in self._lists["part"]
        words = self._lists.stems(_NAME_END.split(text[word.start(1) : word.end() + 60], 1)[0])
        if len(words) == 1:
            return self._foods.exact(words) is not None
        whole = self._foods.of_words(words)
        if stem == "rib":  # Only celery and its like are measured in ribs.
            return not self._lists["in_ribs"].within(words)
        return self._foods.known(whole) and whole != self._foods.of_words(words[1:])

    def _begins_name(self, text: str, measure: Measure) -> bool:
        """Whether a number opens a name: "half-and-half", "five spice powder", "7-Up", "9-grain bread"."""
        number = text[measure.start : measure.number_end]
        rest = not measure.unit and not measure.high and measure.low > 1 and _HYPHENED.match(text, measure.end)
        if rest:
            # Some people type "2-large eggs" or "2-chicken breasts".
            words = self._lists.stems(rest[1])
            is_food = number.isdecimal() and self._foods.known(self._foods.of_words(words))
            if not (is_food or 0 in self._foods.idle_positions(words) or rest[1].split()[0].endswith("s")):
                return True
        if not self._foods.labels.begins(number.lower()):
            return False
        named = self._foods.span_at(self._lists.stems(text[measure.start : measure.number_end + 40]), 0)
        return bool(named and named.end > 1)


def _joined(amount: Amount, joint: str, measure: Measure, *, is_first: bool) -> Amount | None:
    """The amount once a further measure has been read, or None if that is no part of it."""
    low, unit = round(measure.low, 4) or measure.low, measure.unit
    own = Amount(low, measure.high and round(measure.high, 4), measure.unit_name)
    if is_first:
        return None if joint and joint != "to" else own
    if amount.low and not amount.unit and not amount.high:
        if joint in ("plus", "+") and not own.unit:  # "4 plus 1 eggs"
            return amount._replace(low=amount.low + low)
        if joint in ("x", "×") and (own.unit in _SPOONS or (not unit and low < 1)):  # "2 x 1/2 lemon"
            return own._replace(low=amount.low * low, high=None)
        is_size = unit and unit.size and unit.key not in (*_SPOONS, "gram", "milliliter")
        if not joint and low == amount.low and not is_size:  # It was typed twice: "1 1 tbsp flour".
            return own
    return amount if unit or measure.end > measure.number_end else None
