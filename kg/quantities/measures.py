"""The part of the grammar that reads amounts, counts and sizes, in the units of a lexicon."""

import math
import re

from kg.foods.units import Unit, Units
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WordLists
from kg.quantities.numerals import FIGURE, SHARE, Numeral, number_value, numeral_at
from kg.quantities.spans import Measure, Quantity, QuantityKind

NEXT_WORD = re.compile(r"[\s-]{0,3}([^\W\d_¼-¾⅐-⅞]+(?![^\W\d¼-¾⅐-⅞]|['’]\w)|[\"”″#]|'')")
"""The next word, or a sign for inches or pounds."""

_SIGNS = {'"': "inch", "”": "inch", "″": "inch", "''": "inch", "#": "pound"}
_UNIT_END = re.compile(r"\(e?s\)|\.(?!$| +[A-Z]|[a-zA-Z.])")
_COUNTRY = re.compile(r" ?\((\w{2,10})\)")
_AND_A_SHARE = re.compile(rf" and ({SHARE})(?= of |$)", re.I)
_PLUS_OR_MINUS = r"(?:,? [a-z]+ed)?[,;]? ?(?P<open>\()?(?P<joint>plus|\+|minus|less)"
_PART = re.compile(rf"(?:{_PLUS_OR_MINUS}| (?:and|&)|,)? ?(?=[\w.])", re.I)
_UPPER_END = re.compile(r" ?(?:-? ?to |[-–—]) ?", re.I)
_LOST_UNIT = re.compile("m?/")
_TIMES = re.compile(r"[ -]{0,2}(?:[x×]|by)[ -]{0,2}", re.I)
_ROUGHLY = r"(?:(?:about|approx\w*\.?|roughly|or) |~)?"
_SPELLING = re.compile(rf"-? ?(?:(?P<open>[(\[])|(?P<slash>[/|=])|[,;]|or )? ?{_ROUGHLY}", re.I)
_BEFORE_SIZE = re.compile(r"[ -]?(?:[x×*] ?|ea\.? )?(?:(?:large|small|medium|big|whole) )?[(\[]?", re.I)
_FIGURE = re.compile(FIGURE, re.I)
_GOES_ON = re.compile(r"\)?[ -]\w")
_FOLLOWING = re.compile(r"[\w )-]{0,40}")
_DOTTED_THOUSANDS, _COMMA_DECIMALS = re.compile(r"[1-9]\.\d\d0"), re.compile(r"\d,\d{3}")
_PARTS_OF_FRUIT = ("uice of ", "est of ", "ind of ")
_RUN_TOGETHER = {("pound", "ounce"), ("kilogram", "gram"), ("pint", "fluid_ounce"), ("cup", "tablespoon")}
_MOST_WORDS, _MOST_SPELLINGS, _WIDEST_RANGE, _FARTHEST_PART = 4, 4, 3, 36


class MeasureReader:
    """Reads a numeral with its unit. Get it with `lexicon.view(MeasureReader)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units, self._lists = lexicon.view(Units), lexicon.view(WordLists)
        self._between, self._no_unit = self._lists["before_unit"], self._lists["no_unit"]

    def quantity_at(self, text: str, numeral: Numeral, before: Quantity | None) -> Quantity | None:
        """Read an amount, a count or a size. The quantity `before` it may be the count of things of this size."""
        first = self._measure(text, numeral)
        goes_on = _FIGURE.search(text, first.end, first.end + _FARTHEST_PART)
        first = self._spelling(text, first) if goes_on else first
        start, unit = first.start, first.unit
        if numeral.is_loose and not self._is_counted(text, numeral, first):
            return None
        if unit is None or not (unit.is_exact or unit.centimeters):
            is_pan = unit is None and first.end > first.number_end
            return Quantity(QuantityKind.SIZE if is_pan else QuantityKind.COUNT, start, first.end, (first,))
        spellings, end = self._spellings(text, first) if goes_on else ((first,), first.end)
        is_size = unit.centimeters or self._is_size(text, spellings, end, before)
        return Quantity(QuantityKind.SIZE if is_size else QuantityKind.AMOUNT, start, end, spellings)

    def unit_at(self, text: str, word: re.Match[str]) -> tuple[Unit, int] | None:
        """Return the unit whose name opens with a `NEXT_WORD`, and where the name ends."""
        name, end = word[1], word.end()
        unit, at = self._units.get(_SIGNS.get(name, name)), end
        while self._units.begins_name(name) and (more := NEXT_WORD.match(text, at + text.startswith(".", at))):
            name, at = f"{name} {more[1]}", more.end()
            if longer := self._units.get(name):
                unit, word, end = longer, more, more.end()
        if (country := _COUNTRY.match(text, end)) and (local := self._units.get(f"{country[1]} {name}")):
            return local, country.end()
        may_be_other = unit and self._no_unit.begins(word[1].lower())
        if unit is None or (may_be_other and self._no_unit.at(self._words_at(text, word.start(1)), 0)):
            return None
        is_short = not word[1].lower().startswith(unit.name.rpartition(" ")[2][:5])
        if (ending := _UNIT_END.match(text, end)) and (is_short or ending[0] != "."):
            end = ending.end()
        return unit, end

    def package_after(self, text: str, end: int) -> re.Match[str] | None:
        """Return the word after a quantity if it is one such as "can" or "bags"."""
        word = NEXT_WORD.match(text, end + text.startswith(")", end))
        found = word and self.unit_at(text, word)
        return word if found and found[0].is_package else None

    def _measure(self, text: str, numeral: Numeral) -> Measure:
        """Read one numeral with the unit that follows it, past such words as "heaped" and "of a"."""
        low, high, at = numeral.low, numeral.high, numeral.end
        if high is not None and high <= low:
            return self._measure(text, numeral.low_alone())
        is_bracketed = numeral.start > 2 and text[numeral.start - 1] + text[at : at + 1] == "()"  # "1 (3) pound roast"
        word = NEXT_WORD.match(text, at + 1) if is_bracketed and text[numeral.start - 3] in "0123456789x" else None
        if word and (found := self.unit_at(text, word)) and found[0].grams:
            return Measure(numeral.start - 1, found[1], low, high, found[0], numeral.end, word.start(1))
        for _ in range(_MOST_WORDS):
            if not (word := NEXT_WORD.match(text, at)):
                break
            if (found := self.unit_at(text, word)) and not self._is_other_word(text, numeral, word, found[0]):
                unit, end = found
                if high and high > _WIDEST_RANGE * low >= 3 and unit.grams and text[numeral.low_end] == "-" and low < 9:
                    return self._measure(text, numeral.low_alone())  # "2-14 oz cans"
                if not high and text[numeral.start + 1 : numeral.start + 2] in ".,":
                    low *= _thousands(text[numeral.start : numeral.end], unit)
                if share := _AND_A_SHARE.match(text, end):
                    low, end = low + number_value(share[1]), share.end()
                return Measure(numeral.start, end, low, high, unit, numeral.end, word.start(1))
            if word[1].lower() not in self._between:
                break
            at = word.end()
        return Measure(numeral.start, numeral.end, low, high, None, numeral.end, numeral.end)

    def _is_other_word(self, text: str, numeral: Numeral, word: re.Match[str], unit: Unit) -> bool:
        """Rule out the "in" of "cut 1 in half", and a letter or a length after a word: "a t", "1 T-bone"."""
        if not (unit.centimeters or len(word[1]) == 1):
            return False
        is_hyphened = len(word[1]) == 1 and re.match("-[a-z]", text[word.end() :][:2]) and word[0][0] == " "
        if numeral.is_loose or is_hyphened or (word.start() > numeral.end and unit.centimeters):
            return word[1].lower() != unit.name
        is_apart = word[0].lower() == " in" and text[word.end() :][:1] not in (".", "-", "/", ")")
        return is_apart and not self._lists["after_length"].at(self._words_at(text, word.end()), 0)

    def _measure_after(self, joint: re.Match[str] | None) -> Measure | None:
        numeral = joint and numeral_at(joint.string, joint.end())
        return self._measure(joint.string, numeral) if joint and numeral and not numeral.is_loose else None

    def _spelling(self, text: str, measure: Measure) -> Measure:
        """Read the rest of one way to give a quantity: "9 x 13 inches", "1 cup plus 2 tbsp", "750 g to 1 kg"."""
        other = not measure.unit and measure.low >= 20 and self._measure_after(_LOST_UNIT.match(text, measure.end))
        if other and other.unit and other.unit.is_exact and other.unit.system == "us":  # "225/8oz flour"
            measure = measure._replace(end=other.start - 1, unit=self._units.get("g" if other.unit.grams else "ml"))
        if measure.unit is None or measure.unit.centimeters:
            measure = self._with_sides(text, measure)
        if measure.unit is None or not measure.unit.size:
            return measure
        measure = self._with_parts(text, measure)
        if (upper := self._measure_after(_UPPER_END.match(text, measure.end))) and upper.unit:
            upper = self._with_parts(text, upper)
            high = _in_unit_of(measure, upper)
            if high and high > measure.low and upper.unit and measure.unit:
                is_repeat = {upper.unit.system, measure.unit.system} == {"metric", "us"}  # "200g-7oz"
                return measure if is_repeat else measure._replace(end=upper.end, high=high)
        return measure

    def _with_sides(self, text: str, first: Measure) -> Measure:
        sides = [first]
        while len(sides) < 3 and (side := self._measure_after(_TIMES.match(text, sides[-1].end))):
            if side.unit and (not side.unit.centimeters or (first.unit and first.unit.system != side.unit.system)):
                break
            sides.append(side)
        last = sides[-1]
        # "2 x 20cm tins" and "2 x 1/2 lemon" count.
        is_few = len(sides) == 2 and first.low <= 4 and not (last.unit and last.low < 2.5 * first.low)
        is_opening = not first.start and not self._lists["vessel"].within(self._words_at(text, last.end))
        is_count = not first.unit and text.startswith(" x", first.end) and (is_few or is_opening)
        return first if is_count else first._replace(end=last.end, unit=last.unit, unit_start=last.unit_start)

    def _with_parts(self, text: str, whole: Measure) -> Measure:
        for _ in range(2):
            joint = _PART.match(text, whole.end)
            part = self._measure_after(joint)
            more = part and not whole.high and _in_unit_of(whole, part)
            if not (joint and part and part.unit and whole.unit and more):
                break
            if not joint[0].strip(" ,") and (whole.unit.key, part.unit.key) not in _RUN_TOGETHER:
                break
            total = whole.low + (-more if (joint["joint"] or "").lower() in ("minus", "less") else more)
            if total <= 0 or (joint["open"] and text[part.end :][:1] != ")"):
                break
            whole = whole._replace(end=part.end + bool(joint["open"]), low=total)
        return whole

    def _spellings(self, text: str, first: Measure) -> tuple[tuple[Measure, ...], int]:
        """Add the rest of "150g/5oz" and "1 cup (4 oz/120 g)". A bracket counts only if it holds nothing else."""
        found, at, is_open = [first], first.end, False
        kept, end = 1, at
        while len(found) < _MOST_SPELLINGS and (joint := _SPELLING.match(text, at)):
            other = (other := self._measure_after(joint)) and self._spelling(text, other)
            if not (other and _is_same_again(found[-1], other, joint, is_open)):
                break
            found.append(other)
            at, is_open = other.end, is_open or bool(joint["open"])
            if is_open and text[at : at + 1] in (")", "]"):
                at, is_open = at + 1, False
            if not is_open:
                kept, end = len(found), at
        return tuple(found[:kept]), end

    def _is_counted(self, text: str, numeral: Numeral, measure: Measure) -> bool:
        """Whether "a" is a number: in "a pinch", "a cup of milk" and "a 28-ounce can", but not "in a cup"."""
        if numeral.low != 1 or text[numeral.start : numeral.end].lower() == "another":
            return False
        if measure.unit:
            return not numeral.start or text.startswith((" of ", " ("), measure.end) or measure.low != 1
        if text[numeral.end + 1 : numeral.end + 2].isnumeric():
            return True
        is_placed = not numeral.start or text.endswith(_PARTS_OF_FRUIT, 0, numeral.start)
        return is_placed and not self._lists["no_count"].within(self._words_at(text, numeral.end)[:3])

    def _is_size(self, text: str, spellings: tuple[Measure, ...], end: int, before: Quantity | None) -> bool:
        """Tell "2 x 400 g", "1 can (15 oz)", "a 3-pound hen", "400 g tin" and "2 quart dish" from an amount."""
        first = spellings[0]
        if before and before.kind is QuantityKind.COUNT and _BEFORE_SIZE.fullmatch(text, before.end, first.start):
            counted = before.measure.unit
            if counted is None or counted.is_package:
                return not text.startswith(" total", end)
        is_adjective = text[first.number_end : first.unit_start] == "-" and text[first.end - 1] != "s"
        if first.start and is_adjective and _GOES_ON.match(text, end):
            return True
        if package := self.package_after(text, end):
            return not package[1].lower().endswith("s")
        if not first.start or not (first.unit and first.unit.milliliters) or first.unit.system is None:
            return False
        words = self._words_at(text, end)
        at = next((n for n, each in enumerate(words[:3]) if each not in self._lists["before_vessel"]), 3)
        return bool(self._lists["vessel"].at(words, at)) and not self._no_unit.at(words, at)

    def _words_at(self, text: str, start: int) -> tuple[str, ...]:
        following = _FOLLOWING.match(text, start)
        return self._lists.stems(following[0] if following else "")


def _thousands(number: str, unit: Unit) -> float:
    """Return what puts "1.500 g" and "1,500 kg" right: Europe swaps the point and the comma."""
    if unit.key in ("gram", "milliliter") and _DOTTED_THOUSANDS.fullmatch(number):
        return 1000
    return 0.001 if unit.key in ("kilogram", "liter") and _COMMA_DECIMALS.fullmatch(number) else 1


def _in_unit_of(measure: Measure, other: Measure) -> float | None:
    """Return the other measure in this one's unit, if both are weights, volumes or lengths."""
    ours, theirs = measure.unit, other.unit
    if ours and theirs and ours.size and theirs.size and ours.dimension == theirs.dimension:
        return other.ends[-1] * theirs.size / ours.size
    return None


def _is_same_again(measure: Measure, other: Measure, joint: re.Match[str], is_open: bool) -> bool:
    ours, theirs = measure.unit, other.unit
    if theirs is None or ours is None:
        return bool(joint["slash"]) and ours is not None  # It has lost its unit: "75g/2½ butter".
    if not theirs.size or bool(ours.centimeters) != bool(theirs.centimeters) or ours is theirs:
        return False
    if is_open or joint["open"] or joint["slash"]:
        return True
    is_equal = math.isclose(_in_unit_of(measure, other) or 0, measure.ends[-1], rel_tol=0.2)  # "30 ml 2 tbsp"
    return joint[0].strip() not in (",", ";") and (is_equal or {ours.system, theirs.system} == {"metric", "us"})
