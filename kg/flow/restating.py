"""Writes one quantity of a text again, for a bigger or smaller recipe or in another system of units."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kg.core import Flow, Food
from kg.core.spans import Span, all_texts
from kg.flow.editing import Edit, EditedText, FlowText, article_edits
from kg.flow.grams import LineWeigher
from kg.flow.heat import usual_scale
from kg.foods.units import CUP_MILLILITERS, Unit, UnitSystem
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import singular
from kg.quantities.numerals import NUMBER, number_value
from kg.quantities.spans import Measure, Quantity, QuantityKind
from kg.quantities.writing import AmountStyle, nearest, plural, rounded
from kg.vocabulary import CG

PLAIN = AmountStyle(signs=False)
_MOST_IN_SPOONS = 90
"""Milliliters. A metric cook measures more than this in a jug or on scales."""
_SHOWN = {3: 1, 55: 5, 1000: 50}
"""The steps of the grams and milliliters that scales and jugs show."""
_NOT_AMERICAN = ("imperial", "gill", "metric", "australian", "dessert")
_WHOLE_PIECES = (None, "clove", "sprig", "leaf", "slice", "stalk", "fillet")
_SPOONFUL = re.compile(r"heap\w+|level|rounded|scant|generous", re.I)
_WORD = re.compile(r"[^\W\d_]+")
_NOUN = re.compile(r"(?=.*[aeiou]).{3,}(?<!ed)", re.I)
_NAME_END = re.compile(r"[,;:(]|\.(?: |$)| (?:-|and|of|for|to|with|in|into|on|from|plus|at|about|each)\b", re.I)
_PART = r"(?:zest|rind|juice)\b(?! (?:strip|twist|curl|piece|cube))"
_PART_OF_FRUIT = re.compile(rf"((?: \w+ly)?(?: \w+ed)?)( (?:\w+ )??)(\w+) ({_PART}(?: (?:and|&) {_PART})?)", re.I)
""" "1 lime zest" has no plural, so three are the "zest of 3 limes"."""
_AFTER_INCHES = re.compile(r"$|\W\W|[.)]| (?:apart|from|of|thick|long|wide|deep|high|in|away|above|below|up|or|and)\b")


class Measured(NamedTuple):
    """The food that an amount is of, and the line that gives its form."""

    food: Food
    line: str = ""
    density: float | None = None
    """Grams in a milliliter, where the line itself gives both."""


class Restater(FlowText):
    """The edits for the quantities of one recipe. With no `system`, each amount keeps its own."""

    def __init__(self, flow: Flow, lexicon: Lexicon, system: UnitSystem | None) -> None:
        super().__init__(flow, lexicon)
        self.system, self.weigher, self._scale = system, lexicon.view(LineWeigher), usual_scale(self)
        self._is_metric = (system or self.units.usual_system(each.unit for each in flow.ingredients)) == "metric"
        self._local_units = self.weigher.local_units(flow)
        self._cuts = self.words["shape"].single | self.words["part"].single
        self._places = {text: (part, n) for part, n, text in all_texts(flow.recipe) if part in ("line", "step")}

    def foods_in(self, text: str, start: int, end: int) -> list[Span]:
        """Return the spans that name foods in a stretch of one of the recipe's lines or steps."""
        spans = self.spans(*self._places[text], start, end)
        return [span for span in spans if span.sense != "tool" and span.food and self.kinds.foods.known(span.food)]

    def edited(self, text: str, edits: Iterable[Edit]) -> EditedText:
        """Make edits, and mend the words around them: "a 20 cm pan" for "an 8-inch pan", "2 x 400 g" for "2 400 g"."""
        kept, quantities = EditedText(text, edits).edits, self.quantities(text)
        new = {edit.start: edit.text for edit in kept if edit.end > edit.start}
        for before, each in zip((None, *quantities), quantities, strict=False):
            is_counted = before and before.kind is QuantityKind.COUNT and text[before.end : each.start] == " "
            if before and is_counted and (before.start in new or (each.start in new and text[before.start].isdigit())):
                kept += [Edit(before.end, before.end, " x")] * (each.kind is QuantityKind.SIZE)
            elif each.start in new:
                kept += article_edits(text, each.start, new[each.start])
        return EditedText(text, kept)

    def amount(self, text: str, spellings: Sequence[Measure], factor: float, of: Measured | None) -> str | None:
        """Return one amount for all the spellings, or None if they need no converting. The author's own is the best."""
        own = self._local(spellings)
        if not any(self._is_foreign(each, factor) for each in own):
            return None
        if fitting := [each for each in own if not self._is_foreign(each, factor) and _agrees(each, own[0])]:
            return self._multiplied(text, max(fitting, key=lambda each: bool(each.unit and each.unit.system)), factor)
        is_poured = bool(of and self.weights.facts(of.food, of.line).value(CG.poured) == "true")
        is_weighed = self.system == "metric" and not is_poured
        source = next((each for each in own if is_weighed and each.unit and each.unit.grams), own[0])
        assert source.unit
        sizes, by_volume = [end * factor * (source.unit.size or 1) for end in source.ends], not source.unit.grams
        is_spooned = self._is_metric and by_volume and sizes[-1] < _MOST_IN_SPOONS / 2
        # Choose between weight and volume as a cook of the wanted system would, where the food's density is known.
        if of and not is_spooned and (density := of.density or self.weights.convert(of.food, 1, "ml", "g", of.line)):
            is_scooped = is_poured or sizes[0] < 7 or self.weights.facts(of.food, of.line).value(CG.scooped) == "true"
            if self._is_metric and by_volume and not is_poured:
                by_volume, sizes = False, [size * density for size in sizes]
            elif not self._is_metric and not by_volume and is_scooped:
                by_volume, sizes = True, [size / density for size in sizes]
        if self._is_metric and not is_spooned:
            return self._written([rounded(size, _SHOWN) for size in sizes], "ml" if by_volume else "g")
        return self._written(list(map(_snapped, sizes)), "cup") if by_volume else self._written(sizes, "oz")

    def amount_edits(self, text: str, quantity: Quantity, factor: float, of: Measured | None) -> list[Edit]:
        """Multiply and convert a weight or volume."""
        if not quantity.measure.low:
            return []
        if words := self.amount(text, quantity.spellings, factor, of):
            return [Edit(quantity.start, quantity.end, words)]
        spellings = quantity.spellings if factor != 1 else ()
        edits = [Edit(each.start, each.end, self._multiplied(text, each, factor)) for each in spellings]
        unclear = (each for each in edits if text.endswith("/", 0, each.start) and each.text[1:2] == "/")
        return edits + [Edit(each.start - 1, each.start, " / ") for each in unclear]  # "380 ml/2/3 pint"

    def size_edits(self, text: str, quantity: Quantity, factor: float = 1) -> list[Edit]:
        """Convert the size of a package, a piece or a pan. A weight stays a weight, and a volume a volume."""
        own = self._local(quantity.spellings)
        fitting = [each for each in own if not self._is_foreign(each, 0)]
        if factor == 1 and len(fitting) == len(own):
            return []
        measure = next((each for each in fitting if _agrees(each, own[0])), own[0])
        unit = measure.unit
        if unit is None or (measure in fitting and factor == 1):
            words = text[measure.start : measure.end]
        elif unit.centimeters:
            words = self._length(text, measure, unit.centimeters * factor, quantity.end)
        else:
            words = self._size([end * (unit.size or 1) for end in measure.ends], unit)
        is_joined = text[quantity.end : quantity.end + 1] == "-" and words[-1].isalpha()
        return [Edit(quantity.start, quantity.end, re.sub(" (?=[a-z]+$)", "-", words) if is_joined else words)]

    def degree_edits(self, quantity: Quantity) -> Iterator[Edit]:
        """Convert a temperature, or a change, that the text does not give on the wanted scale already."""
        wanted, scale = "C" if self.system == "metric" else "F", quantity.scale(self._scale)
        stated = [each for each in quantity.spellings if each.number_end]  # A gas mark states no degrees.
        is_given = any(each.scale == wanted for each in stated)
        if not self.system or is_given or (celsius := quantity.celsius(self._scale)) is None:
            return
        is_change = quantity.kind is QuantityKind.CHANGE
        is_oven = celsius >= 100 and not quantity.is_target and not is_change
        step = 25 if is_oven and wanted == "F" and celsius >= 120 else 5 if is_oven or is_change else 1
        for each in stated or quantity.spellings:
            ends = [abs(end) if is_change else end for end in each.ends]
            if (each.scale or scale) != wanted:
                zero = 0 if is_change else 32
                ends = [round(((e - zero) / 1.8 if wanted == "C" else e * 1.8 + zero) / step) * step for e in ends]
            yield Edit(each.start, each.end, f"{' to '.join(f'{end:g}' for end in dict.fromkeys(ends))}°{wanted}")

    def count_edits(self, text: str, measure: Measure, ends: Sequence[float], unit: str | None = None) -> list[Edit]:
        """Put in a new count, and put what it counts (the `unit`, or else the food) in the singular or the plural."""
        if not measure.low:
            return []
        if unit in ("pinch", "dash", "drop"):
            ends = [max(round(end), 1) for end in ends]
        elif ends[0] > 3 and unit in _WHOLE_PIECES:  # "4 to 5 eggs", as nobody halves one of many.
            ends = [math.floor(ends[0] + 0.3), math.ceil(ends[-1] - 0.3)]
        elif unit in _WHOLE_PIECES:
            ends = [round(2 * end) / 2 if end > 1 else end for end in ends]
        numbers = [PLAIN.number(round(end) if end >= 10 else end) for end in ends]
        start = measure.number_end
        if article := re.match(r" (?:of )?an? ", text[start : start + 8], re.I):  # "half a lemon"
            start += article.end() - 1
        is_before_size = bool(article) and text[start + 1 : start + 2].isdigit()
        edits = [Edit(measure.start, start, " to ".join(dict.fromkeys(numbers)) + " x" * is_before_size)]
        part, many = _PART_OF_FRUIT.match(text, start), nearest(ends[-1]) > 1
        if part and not unit and "citrus_fruit" in self.kinds.of_food(self.kinds.foods.food(part[3])):
            fruit = plural(singular(part[3])) if many else singular(part[3])
            return [Edit(measure.start, part.end(), f"{part[1]} {part[4]} of {edits[0].text}{part[2]}{fruit}".lstrip())]
        if many != (measure.ends[-1] > 1) and not text.startswith(" of the ", start):
            edits += self.noun_edits(text, start, unit, many=many)
        return edits

    def noun_edits(self, text: str, start: int, unit: str | None, *, many: bool) -> list[Edit]:
        """Change the number of the noun after `start`: the unit's word, or else the last of the food's name."""
        if text.startswith(")", start):
            return []
        rest = re.sub(r"\([^()]*\)|(?<=less),", _blank, text[start : start + 120])
        rest = _NAME_END.split(re.sub(r"-? to (?=\d)|\.(?= [a-z])", _blank, rest))[0]
        first = rest.partition(" or ")[0]
        rest = first if self.foods_in(text, start, start + len(first)) else rest
        name_ends = [each.end - start for each in self.foods_in(text, start, start + len(rest))]
        name_ends = [end for end in name_ends if rest[end - 1 : end].strip()]  # Not those in brackets.
        words = list(_WORD.finditer(rest))
        word = next((each for each in words if unit and self.units.name(each[0]) == unit), None)
        if word is None:
            is_last_a_food = words and self.kinds.foods.exact(self.words.stems(words[-1][0]))  # "Sandwich wrap"
            name_end = len(rest) if is_last_a_food else max(name_ends, default=len(rest))
            cuts = (each for each in words if singular(each[0].lower()) in self._cuts)
            word = max((*cuts, *(each for each in words if each.end() <= name_end)), key=re.Match.start, default=None)
        said = word[0].lower() if word else ""
        is_adjective = said in self.words["descriptor"] or said in self.words["modifier"]
        if not word or not _NOUN.fullmatch(said) or (is_adjective and word.end() not in name_ends):  # "Egg white"
            return []
        new = word[0][0] + (plural(singular(said)) if many else singular(said))[1:]
        return [Edit(start + word.start(), start + word.end(), new.upper() if word[0].isupper() else new)]

    def sticks(self, measure: Measure, food: Food) -> Quantity | None:
        """Return sticks of butter as a weight, if the cook is metric and so has none."""
        is_stick = measure.unit_name == "stick" and "solid_fat" in self.kinds.of_food(food)
        if not (ounces := is_stick and self.system == "metric" and self.weights.convert(food, 1, "stick", "oz")):
            return None
        low, high = measure.low * ounces, measure.high and measure.high * ounces
        weight = measure._replace(low=low, high=high, unit=self.units.get("oz"))
        return Quantity(QuantityKind.AMOUNT, measure.start, measure.end, (weight,))

    def _local(self, spellings: Sequence[Measure]) -> list[Measure]:
        local = ((each, self.units.get(self._local_units.get(each.unit.name))) for each in spellings if each.unit)
        return [each._replace(unit=unit or each.unit) for each, unit in local]

    def _is_foreign(self, measure: Measure, factor: float) -> bool:
        unit = measure.unit
        assert unit
        if self.system == "us":
            return unit.system == "metric" or unit.key.startswith(_NOT_AMERICAN)
        if unit.system is None:
            is_level = measure.unit_start - measure.number_end < 3  # No word such as "heaped" stands between.
            milliliters = measure.low * factor * (unit.milliliters or 0) * is_level
            return self._is_metric and factor != 1 and milliliters > _MOST_IN_SPOONS
        return self.system not in (None, unit.system)

    def _multiplied(self, text: str, measure: Measure, factor: float) -> str:
        """Write a multiple in the measure's own system, as short as its author did."""
        ends, unit = tuple(end * factor for end in measure.ends), measure.unit
        if unit is None:
            return PLAIN.write(ends, None)
        written = text[measure.unit_start : measure.end]
        is_short = not written.lower().startswith(unit.name[:5])
        spoonful = _SPOONFUL.search(text, measure.number_end, measure.unit_start)
        is_metric = unit.system == "metric"
        keeps_measure = is_metric or (unit.system is None and self._is_metric)
        style = AmountStyle(metric=is_metric, short=is_short, signs=False, keeps_measure=keeps_measure)
        # No other unit can stand for a heaped spoon, or for a spoon or a cup that is not the American one.
        if (spoonful and not is_metric) or (unit.system is None and "tablespoon" in self._local_units):
            name = style.number(ends[-1], unit.name).lstrip("0123456789/ ")
            return " ".join(filter(None, (PLAIN.write(ends, None), spoonful and spoonful[0], name)))
        is_uneven = unit.size == 1 and ends[0] >= 55 and any(round(end, 6) % 1 for end in ends)
        return style.write(tuple(rounded(end, _SHOWN) for end in ends) if is_uneven else ends, unit)

    def _written(self, sizes: list[float], name: str) -> str:
        """Write grams or milliliters in a unit, or in a handier one of its kind."""
        unit = self.units.get(name)
        assert unit and unit.size
        style = AmountStyle(metric=unit.system == "metric", short=True, signs=False, keeps_measure=self._is_metric)
        return style.write(tuple(size / unit.size for size in sizes), unit)

    def _size(self, sizes: list[float], unit: Unit) -> str:
        """Write grams or milliliters as a label or a pan would have them."""
        if self.system == "metric":
            is_pan = unit.key.endswith(("quart", "cup")) and sizes[0] >= 1000
            sizes = [round(size, -2) if is_pan else rounded(size, _SHOWN) for size in sizes]
            return self._written(sizes, "g" if unit.grams else "ml")
        name, one = ("qt", 946.35) if sizes[0] >= 900 else ("fl oz", 29.57)
        halves = PLAIN.write(tuple(max(round(2 * size / one), 1) / 2 for size in sizes), None)
        return self._written(sizes, "oz") if unit.grams else f"{halves} {name}"

    def _length(self, text: str, measure: Measure, centimeters: float, end: int) -> str:
        """Write each side of a length, and each end of its range. One of its units is now so many `centimeters`."""
        words = text[measure.start : measure.unit_start]
        joints = list(map(_joint, re.split(NUMBER, words, flags=re.I)[1:-1]))
        sizes = [number_value(each) * centimeters for each in re.findall(NUMBER, words, re.I)] or [centimeters]
        if (self.system or (measure.unit and measure.unit.system)) == "us":
            inches = [round(size / 2.54) if size >= 12 else max(round(size / 0.635) / 4, 0.125) for size in sizes]
            numbers, name = list(map(PLAIN.number, inches)), " inches" if inches[-1] > 1 else " inch"
            name = name if _AFTER_INCHES.match(text, end) or not (measure.start or "-" in words) else "-inch"
        elif max(sizes) < 1:
            numbers, name = [str(max(round(10 * size), 1)) for size in sizes], " mm"
        else:
            numbers = [f"{round(size) if size >= 5 else max(math.floor(2 * size + 0.4) / 2, 0.5):g}" for size in sizes]
            name = " cm"
        return "".join(number + joint for number, joint in zip(numbers, [*joints, name], strict=True))


def _agrees(measure: Measure, first: Measure) -> bool:
    """Whether an author's second figure is near enough to use: the 1 oz of "25g/1oz" is, that of "20g/1oz" is not."""
    ours, theirs = measure.unit, first.unit
    if not (ours and theirs and ours.dimension == theirs.dimension) or ours.system == "metric":
        return True
    return math.isclose(measure.low * (ours.size or 1), first.low * (theirs.size or 1), rel_tol=0.15)


def _snapped(milliliters: float) -> float:
    """A metric amount is a round figure itself, so 250 ml are a cup."""
    near = nearest(milliliters / CUP_MILLILITERS, 4) * CUP_MILLILITERS
    return near if abs(near - milliliters) <= 0.06 * milliliters else milliliters


def _joint(written: str) -> str:
    if "or" in written or not re.search("[x×]|by", written, re.I):
        return " or " if "or" in written else " to "
    return " x " if " " in written else "x"


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
