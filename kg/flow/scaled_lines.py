"""Which quantities of an ingredient line grow with the recipe, and which are the size of one piece."""

import math
import re
from collections.abc import Sequence

from kg.core.flow import Ingredient
from kg.flow.grams import LineWeigher
from kg.flow.restating import Edit, Measured, Restater
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.foods.weights import Weights
from kg.quantities.measures import MeasureReader
from kg.quantities.reading import Quantities
from kg.quantities.spans import Quantity, QuantityKind
from kg.quantities.writing import AmountStyle

_BEFORE_EQUIVALENT = re.compile(
    r"(?:[(\[;,/+]|\b(?:about|approx\w*\.?|around|roughly|from|or|plus|and|with|reserv\w+|makes?|use|of)) ?$", re.I
)
_RATE = re.compile(r"[^,;()]*\b(?:per|each|ea|apiece|count|ct|proof|times|to (?:the|a) (?:pound|lb))\b|-[a-z]", re.I)
_WORD_AFTER = re.compile(r" (?!and )[\w(]")
_EACH_BEFORE = re.compile(r"\beach\b[^,;()]*$|\binto (?:about )?$", re.I)
_ASIDE_START = re.compile(r"(?:(?P<open> ?[(\[])|[;,] ?)(?:(?:about|approx\w*\.?|roughly) )?$", re.I)
_ASIDE_END = re.compile(r"\.?(?: total)?(?:(?P<close>[)\]])|[;,] ?|$)", re.I)


class LineScaler:
    """The edits to one line. `restated` has the new words for the weight or volume of each ingredient, by id."""

    def __init__(self, restater: Restater, line: str, ingredients: Sequence[Ingredient], factor: float) -> None:
        lexicon = restater.lexicon
        self._restater, self._line, self._factor = restater, line, factor
        self._units, self._foods, self._weigher = lexicon.view(Units), lexicon.view(Foods), lexicon.view(LineWeigher)
        self._measures, self._weights = lexicon.view(MeasureReader), lexicon.view(Weights)
        self._quantities = lexicon.view(Quantities).read(line)
        self._first = ingredients[0] if ingredients else None
        self._unplaced = [each for each in ingredients if each.amount]
        self._own = dict(self._weigher.own_quantities(line))
        self.restated: dict[str, str] = {}

    def edits(self) -> list[Edit]:
        """Return the edits. Where two overlap, the earlier one counts."""
        edits: list[Edit] = []
        for quantity in self._quantities:
            unit = quantity.measure.unit
            if quantity.kind in (QuantityKind.TEMPERATURE, QuantityKind.CHANGE):
                edits += self._restater.degree_edits(quantity)
            elif quantity.kind is QuantityKind.COUNT:
                edits += self._count(quantity)
            elif unit and unit.centimeters:
                edits += self._restater.size_edits(self._line, quantity, self._factor if self._owner(quantity) else 1)
            elif unit:
                edits += self._amount(quantity)
        first = self._first
        if first and first.unit and first.amount is None and not self._quantities and self._factor >= 1.5:
            edits += self._uncounted(first.unit)
        return edits

    @property
    def is_whole(self) -> bool:
        """Whether the amount of the line's food was found among its quantities."""
        return self._first not in self._unplaced

    def _owner(self, quantity: Quantity) -> Ingredient | None:
        """Return the ingredient whose amount this is. Each is found only once."""
        measure = quantity.measure
        for each in self._unplaced:
            unit = self._units.get(each.unit)
            is_alike = (unit.dimension if unit else "count") == (measure.unit.dimension if measure.unit else "count")
            if is_alike and (each is self._first or math.isclose(measure.low, each.amount or 0, rel_tol=1e-3)):
                self._unplaced.remove(each)
                return each
        return None

    def _count(self, quantity: Quantity) -> list[Edit]:
        """Scale the 2 in "2 large eggs" and in "1/4 cup juice (about 2 limes)", but not in "cut into 2"."""
        line, measure, owner = self._line, quantity.measure, self._owner(quantity)
        if owner and not self._own and (weight := self._restater.sticks(measure, owner.food)):
            return self._restated(owner, self._restater.amount_edits(line, weight, self._factor, None))
        if not owner:
            if any(each.start == measure.start for each in self._foods.find(line)):
                return []  # "five spice powder"
            is_grade = measure.high and line[measure.start - 1 : measure.start] + line[measure.end :][:1] == "()"
            is_shared_out = line.lower().endswith("into ", 0, measure.start) and self._is_weighed() and measure.low > 2
            is_more = _BEFORE_EQUIVALENT.search(line, 0, measure.start) or is_shared_out or measure.end == len(line) < 8
            if (
                is_grade
                or (measure.low < 1 and not _WORD_AFTER.match(line, measure.number_end))
                or not is_more
                or _RATE.match(line, measure.number_end)
                or "each" in line[: measure.start]
            ):
                return []
        unit = owner.unit if owner else measure.unit and measure.unit.name
        if not unit and (size := next((each for each in self._own if each.start > measure.end), None)):
            unit = (package := self._measures.package_after(line, size.end)) and self._unit_name(package[1])
        ends = [end * self._factor for end in measure.ends]
        return self._restater.count_edits(line, measure, ends, unit) if self._factor != 1 else []

    def _amount(self, quantity: Quantity) -> list[Edit]:
        line, first, restater = self._line, self._first, self._restater
        has_count = any(
            each.kind is QuantityKind.COUNT and 0 <= quantity.start - each.end < 12 for each in self._quantities
        )
        owner = None if has_count and quantity.kind is QuantityKind.SIZE else self._owner(quantity)
        package = self._measures.package_after(line, quantity.end)
        if quantity.kind is QuantityKind.SIZE and (package or not owner):
            edits = restater.size_edits(line, quantity)
            if package and not has_count and self._factor != 1 and (owner or not self._is_packed()):  # "400 g can"
                edits.insert(0, Edit(quantity.start, quantity.start, f"{_number(self._factor)} x "))
                edits += restater.noun_edits(line, quantity.end, self._unit_name(package[1]), many=self._factor > 1)
            return edits
        if owner:
            return self._restated(owner, self._main(quantity, owner))
        if first and first.amount and quantity in self._own and not self._is_weighed():
            return self._of_pieces(quantity, first, first.amount)
        named = next(iter(self._foods.find(re.split(r"[,;()]", line[quantity.end :])[0][:50])), None)
        if _EACH_BEFORE.search(line, 0, quantity.start) or (_RATE.match(line, quantity.end) and not named):
            return restater.size_edits(line, quantity)
        # With no name after it, it is more of the line's food: "plus 2 tbsp for dusting".
        is_more = first and not named and quantity not in self._own
        of = (
            Measured(named.food, line[quantity.end :])
            if named
            else Measured(first.food, line)
            if first and is_more
            else None
        )
        return restater.amount_edits(line, quantity, self._factor, of)

    def _main(self, quantity: Quantity, owner: Ingredient) -> list[Edit]:
        """When "1 cup parmesan (3 ounces)" is converted, the bracket is one more spelling, and goes."""
        line, of = self._line, Measured(owner.food, self._line)
        asides = {each: cut for each in self._own if each.start > quantity.start and (cut := self._aside(each))}
        weight = self._weigher.weigh(owner, line)
        is_other_food = owner is not self._first or not (weight and weight.method == "stated")
        spellings = [*quantity.spellings, *(one for each in asides if not is_other_food for one in each.spellings)]
        if words := self._restater.amount(line, spellings, self._factor, of):
            return [Edit(quantity.start, quantity.end, words), *(() if is_other_food else asides.values())]
        return self._restater.amount_edits(line, quantity, self._factor, of)

    def _aside(self, quantity: Quantity) -> Edit | None:
        """Return the edit that takes out an amount which stands by itself, in brackets or between commas."""
        start, end = _ASIDE_START.search(self._line, 0, quantity.start), _ASIDE_END.match(self._line, quantity.end)
        if not (start and end and quantity.kind is QuantityKind.AMOUNT):
            return None
        if start["open"]:
            return Edit(start.start(), end.end(), "" if end["close"] or not end[0] else start["open"])
        return Edit(start.start(), end.end(), end[0].lstrip(".").removeprefix(" total"))

    def _of_pieces(self, quantity: Quantity, first: Ingredient, count: float) -> list[Edit]:
        """Restate the weight in "4 fillets (6 oz)", and say "each" or "total" where the new count hides which."""
        line, measure, now = self._line, quantity.measure, count * self._factor
        assert measure.unit
        is_one = count == 1 < now and not first.unit and bool(measure.unit.grams) and "total" not in line
        is_each = is_one or self._weigher.is_of_each(first.food, count, first.unit, line, quantity)
        if is_each:
            edits = self._restater.size_edits(line, quantity)
        else:
            of = None if self._is_packed() else Measured(first.food, line)
            edits = self._restater.amount_edits(line, quantity, self._factor, of)
        weight = self._weights.weigh(
            first.food, measure.middle * (1 if is_each else self._factor), measure.unit.key, line
        )
        is_open = weight and now > 1 and not self._is_packed() and not re.search(r"\b(?:each|ea|total)\b", line, re.I)
        is_in_cups = "cup" in (edits[-1].text if edits else line[quantity.start : quantity.end])
        if weight and is_open and (edits or self._factor != 1) and not is_in_cups:
            seems_each = self._weigher.seems_one(first.food, now, first.unit, line, weight.grams)
            if is_one or seems_each != is_each:
                edits.append(Edit(quantity.end, quantity.end, " each" if is_each else " total"))
        return edits

    def _uncounted(self, unit: str) -> list[Edit]:
        """Count a unit that has no number: "small handful of basil"."""
        nouns = self._restater.noun_edits(self._line, 0, unit, many=True)
        if (
            not nouns
            or nouns[0].text == self._line[nouns[0].start : nouns[0].end]
            or self._unit_name(nouns[0].text) != unit
        ):
            return []
        return [Edit(0, 0, f"{_number(self._factor)} "), *nouns]

    def _restated(self, owner: Ingredient, edits: list[Edit]) -> list[Edit]:
        if edits:
            self.restated[owner.id] = edits[0].text
        return edits

    def _unit_name(self, word: str) -> str | None:
        return (unit := self._units.get(word)) and unit.name

    def _is_weighed(self) -> bool:
        unit = self._units.get(self._first and self._first.unit)
        return bool(unit and unit.is_exact)

    def _is_packed(self) -> bool:
        return self._measures.is_package(self._units.get(self._first and self._first.unit))


def _number(number: float) -> str:
    return AmountStyle(signs=False).number(number)
