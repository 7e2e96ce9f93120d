"""Which quantities of an ingredient line grow with the recipe, and which are the size of one piece."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from kg.core import Ingredient
from kg.flow.editing import Edit
from kg.flow.restating import PLAIN, Measured, Restater
from kg.quantities.spans import DEGREES, Measure, Quantity, QuantityKind

_LEADS_ON = r"about|approx\w*\.?|around|roughly|from|or|plus|and|with|reserv\w+|makes?|use|of"
_BEFORE_EQUIVALENT = re.compile(rf"(?:[(\[;,/+]|\b(?:{_LEADS_ON})) ?$", re.I)
_PER = "per|each|ea|apiece|count|ct|proof|times|to (?:the|a) (?:pound|lb)"
_RATE = re.compile(rf"[^,;()]{{0,60}}\b(?:{_PER})\b|-[a-z]", re.I)
_WORD_AFTER = re.compile(r" (?!and )[\w(]")
_EACH_BEFORE = re.compile(r"\beach\b[^,;()]*$|\binto (?:about )?$", re.I)
_SAYS_WHICH = re.compile(r"\b(?:each|ea|total)\b", re.I)
_NEAR = 60
_ASIDE_START = re.compile(r"(?:(?P<open> ?[(\[])|[;,] ?)(?:(?:about|approx\w*\.?|roughly) )?$", re.I)
_ASIDE_END = re.compile(r"\.?(?: total)?(?:(?P<close>[)\]])|[;,] ?|$)", re.I)


class LineScaler:
    """Scales one line. A line that the recipe locks is only converted."""

    def __init__(self, restater: Restater, number: int, factor: float) -> None:
        recipe, self._ingredients = restater.flow.recipe, restater.on_line[number]
        self._restater, self._line = restater, recipe.ingredients[number]
        self._factor, self._first = 1 if number in recipe.locked else factor, next(iter(self._ingredients), None)
        self._units, self._weigher, self._measures = restater.units, restater.weigher, restater.weigher.measures
        unit = self._units.get(self._first.unit) if self._first else None
        self._is_weighed, self._is_packed = bool(unit and unit.is_exact), bool(unit and unit.is_package)
        self._unplaced = [each for each in self._ingredients if each.amount]
        self._own, self._new_words = dict(self._weigher.own_quantities(self._line)), dict[str, str]()
        self.edited = restater.edited(self._line, self._edits())

    def ingredients(self) -> Iterator[Ingredient]:
        """Yield the line's ingredients, with the amounts that the new words give."""
        for each in self._ingredients:
            numbers, unit = [n and n * self._factor for n in (each.grams, each.amount, each.max_amount)], each.unit
            for new in self._restater.quantities(self._new_words.get(each.id, ""))[:1]:
                numbers[1:], unit = [new.measure.low, new.measure.high], new.measure.unit_name
            grams, low, high = (n and float(f"{n:.5g}") for n in numbers)
            yield replace(each, grams=grams, amount=low, max_amount=high, unit=unit)

    def _edits(self) -> list[Edit]:
        edits: list[Edit] = []
        first, quantities, count_end = self._first, self._restater.quantities(self._line), -_NEAR
        for quantity in quantities:
            unit = quantity.measure.unit
            if quantity.kind in DEGREES:
                edits += self._restater.degree_edits(quantity)
            elif quantity.kind is QuantityKind.COUNT:
                edits, count_end = edits + self._count(quantity), quantity.end
            elif unit and unit.centimeters:
                edits += self._restater.size_edits(self._line, quantity, self._factor if self._owner(quantity) else 1)
            elif unit:
                edits += self._amount(quantity, has_count=quantity.start - count_end < 12)
        if first and first.unit and first.amount is None and not quantities and self._factor >= 1.5:
            edits += self._uncounted(first.unit)
        # Its amount is in markup, or has a typing error. With no digit, it may be on a line of its own.
        if first in self._unplaced and self._factor != 1 and (quantities or re.search(r"\d", self._line)):
            return [Edit(0, 0, f"{self._factor:.3g} × ")]
        return edits

    def _owner(self, quantity: Quantity) -> Ingredient | None:
        """Return the ingredient whose amount this is. Each is found only once."""
        measure = quantity.measure
        for each in self._unplaced:
            unit = self._units.get(each.unit)
            is_alike = (unit.dimension if unit else "count") == (measure.unit.dimension if measure.unit else "count")
            # The amount of "2 x 1/2 lemon" is none of the numbers that make it.
            is_worked_out = each is self._first and not quantity.start and self._line[measure.end :][:1] == " "
            if is_alike and (is_worked_out or math.isclose(measure.low, each.amount or 0, rel_tol=1e-3)):
                self._unplaced.remove(each)
                return each
        return None

    def _count(self, quantity: Quantity) -> list[Edit]:
        """Scale the 2 in "2 large eggs" and in "1/4 cup juice (about 2 limes)", but not in "cut into 2"."""
        line, measure = self._line, quantity.measure
        if self._restater.foods_in(line, measure.start, measure.start + 1):
            return []  # The numbers of "five spice powder" and "half and half" count nothing.
        owner = self._owner(quantity)
        if owner and not self._own and (weight := self._restater.sticks(measure, owner.food)):
            return self._restated(owner, self._restater.amount_edits(line, weight, self._factor, None))
        if self._factor == 1 or not (owner or self._is_equivalent(measure)):
            return []
        unit = owner.unit if owner else measure.unit_name
        if not unit and (size := next((each for each in self._own if each.start > measure.end), None)):
            unit = self._units.name(package[1]) if (package := self._measures.package_after(line, size.end)) else None
        return self._restater.count_edits(line, measure, [end * self._factor for end in measure.ends], unit)

    def _is_equivalent(self, count: Measure) -> bool:
        """Whether a further count grows too. A grade does not: "(21-25)", "21 to 25 per lb"."""
        line, before = self._line, self._before(count.start)
        if "each" in before or _RATE.match(line, count.number_end):
            return False
        is_bare = not _WORD_AFTER.match(line, count.number_end)
        if is_bare and before and (count.low < 1 or (count.high and before.endswith("("))):
            return False
        is_shared_out = before.endswith("into ") and self._is_weighed and count.low > 2
        return bool(is_shared_out or _BEFORE_EQUIVALENT.search(before) or count.end - count.start == len(line))

    def _amount(self, quantity: Quantity, *, has_count: bool) -> list[Edit]:
        line, first, restater = self._line, self._first, self._restater
        owner = None if has_count and quantity.kind is QuantityKind.SIZE else self._owner(quantity)
        package = self._measures.package_after(line, quantity.end)
        if quantity.kind is QuantityKind.SIZE and (package or not owner):
            edits = restater.size_edits(line, quantity)
            if package and not has_count and self._factor != 1 and (owner or not self._is_packed):  # "400 g can"
                edits.insert(0, Edit(quantity.start, quantity.start, f"{PLAIN.number(self._factor)} x "))
                edits += restater.noun_edits(line, quantity.end, self._units.name(package[1]), many=self._factor > 1)
            return edits
        if owner:
            return self._restated(owner, self._main(quantity, owner))
        if first and first.amount and quantity in self._own and not self._is_weighed:
            return self._of_pieces(quantity, first, first.amount)
        after = re.split(r"[,;()]", line[quantity.end : quantity.end + _NEAR])[0]
        named = restater.foods_in(line, quantity.end, quantity.end + len(after))
        of = next((Measured(span.food, after) for span in named if span.food), None)
        if _EACH_BEFORE.search(self._before(quantity.start)) or (_RATE.match(line, quantity.end) and not of):
            return restater.size_edits(line, quantity)
        if first and not of and quantity not in self._own:
            of = Measured(first.food, line)  # "plus 2 tbsp for dusting"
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
        start = _ASIDE_START.search(self._line, max(quantity.start - _NEAR, 0), quantity.start)
        end = _ASIDE_END.match(self._line, quantity.end)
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
        restater, of = self._restater, None if self._is_packed else Measured(first.food, line)
        factor = 1 if is_each else self._factor
        edits = restater.size_edits(line, quantity) if is_each else restater.amount_edits(line, quantity, factor, of)
        weight = restater.weights.weigh(first.food, measure.middle * factor, measure.unit.key, line)
        is_clear = self._is_packed or _WORD_AFTER.match(line, quantity.end) or _SAYS_WHICH.search(line)
        is_in_cups = "cup" in (edits[-1].text if edits else line[quantity.start : quantity.end])
        is_open = now > 1 and (edits or self._factor != 1) and not (is_clear or is_in_cups)
        seems_each = weight and self._weigher.seems_one(first.food, now, first.unit, line, weight.grams)
        if weight and is_open and (is_one or seems_each != is_each):
            edits.append(Edit(quantity.end, quantity.end, " each" if is_each else " total"))
        return edits

    def _uncounted(self, unit: str) -> list[Edit]:
        """Count a unit that has no number: "small handful of basil"."""
        nouns = self._restater.noun_edits(self._line, 0, unit, many=True)
        is_singular = nouns and nouns[0].text != self._line[nouns[0].start : nouns[0].end]
        is_unit = is_singular and self._units.name(nouns[0].text) == unit
        return [Edit(0, 0, f"{PLAIN.number(self._factor)} "), *nouns] if is_unit else []

    def _before(self, start: int) -> str:
        return self._line[max(start - _NEAR, 0) : start].lower()

    def _restated(self, owner: Ingredient, edits: list[Edit]) -> list[Edit]:
        if edits:
            self._new_words[owner.id] = edits[0].text
        return edits
