"""The weight of an ingredient: the one that its line states, or else the lexicon's."""

import html
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from kg.core import Flow, Food, Ingredient
from kg.foods.units import Units, Weight, Weights
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WordLists
from kg.quantities.measures import MeasureReader
from kg.quantities.reading import Quantities
from kg.quantities.spans import Quantity, QuantityKind

MOST_GRAMS = 1_000_000
"""A line that comes to more than a tonne is taken for a mistake, and gets no weight."""

_MOST_DISAGREEMENT = 2.5
"""A second measure that is so many times off the lexicon's weight is of something else: "1 cup juice (2 lb limes)"."""
_ONE_NUMBER = re.compile(r"[\d/ ]+[a-zA-Z ,-]+")
_SPOONED = ("cup", "tablespoon", "teaspoon")
_BRITISH = {"pint": "imperial pint", "quart": "imperial quart", "gallon": "imperial gallon"}
_AUSTRALIAN = _BRITISH | {"cup": "metric cup", "tablespoon": "Australian tablespoon"}
_BY_COUNTRY = {"uk": _BRITISH, "ie": _BRITISH, "au": _AUSTRALIAN, "nz": _BRITISH | {"cup": "metric cup"}}
_COUNTRY = re.compile(r"https?://[^/?#]*\.(\w\w)(?:[:/]|$)")


class LineWeigher:
    """Weighs ingredients. Get it with `lexicon.view(LineWeigher)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units, self._weights, self._words = lexicon.view(Units), lexicon.view(Weights), lexicon.view(WordLists)
        self._quantities, self.measures = lexicon.view(Quantities), lexicon.view(MeasureReader)
        self._weigh = lru_cache(1 << 13)(self._new_weight)

    def weighed(self, flow: Flow) -> tuple[Ingredient, ...]:
        """Return the ingredients with their grams, and with a pint or a spoon as the recipe's own country has it."""
        local, found = self.local_units(flow), []
        for before, each in zip((None, *flow.ingredients), flow.ingredients, strict=False):
            line = flow.recipe.ingredients[each.line]
            unit = each.unit if "US " in line else local.get(each.unit or "", each.unit)
            weight = self.weigh(each, line, first=not before or before.line != each.line, unit=unit)
            grams, method = (float(f"{weight.grams:.4g}"), weight.method) if weight else (None, None)
            is_given = each.grams_method == "supplied"
            found.append(each if is_given else replace(each, unit=unit, grams=grams, grams_method=method))
        return tuple(found)

    def weigh(self, ingredient: Ingredient, line: str, *, first: bool = True, unit: str | None = None) -> Weight | None:
        """Return the weight of an ingredient. Only the `first` ingredient of a line takes a weight from its text."""
        amount = ingredient.amount and (ingredient.amount + (ingredient.max_amount or ingredient.amount)) / 2
        return self._weigh(ingredient.food, amount, unit or ingredient.unit, line, first)

    def local_units(self, flow: Flow) -> dict[str, str]:
        """Return the units that are not the US ones here. "1 pint (568 ml)", the site's country or grams show it."""
        lines = (line for line in flow.recipe.ingredients if "ml" in line.lower() or "litre" in line)
        for each in (each for line in lines for each in self._quantities.read(line) if len(each.spellings) == 2):
            sizes = {measure.unit.key: measure.low for measure in each.spellings if measure.unit and measure.low}
            milliliters = sizes.get("milliliter", 0) + 1000 * sizes.get("liter", 0)
            if milliliters and "pint" in sizes:
                return _BRITISH if milliliters / sizes["pint"] > 520 else {}
            if milliliters == 20 * sizes.get("tablespoon", -1) and each.end > each.spellings[1].end:  # In brackets.
                return _AUSTRALIAN
        if (country := _COUNTRY.match(flow.recipe.url or "")) and country[1] in _BY_COUNTRY:
            return _BY_COUNTRY[country[1]]
        units = {each.unit for each in flow.ingredients}
        return _BRITISH if "gram" in units and "cup" not in units else {}

    def own_quantities(self, line: str) -> Iterator[tuple[Quantity, float | None]]:
        """Yield the weights and volumes of a line's food, each with the count before it if it is the size of one.

        They end before that of the water in "1 egg, beaten with 1 tbsp water".
        """
        quantities = self._quantities.read(line)
        for before, each in pairwise((None, *quantities)):
            if each and each.measure.unit and each.measure.unit.is_exact:
                is_counted = before and before.kind is QuantityKind.COUNT and each.kind is QuantityKind.SIZE
                count = before if before and is_counted and each.start - before.end < 12 else None
                start = (count or each).start
                lead = [word for word in self._words.stems(line[max(start - 30, 0) : start]) if word != "about"]
                is_other = lead and (lead[-1] in self._words["other_measure"] or (count and lead[-1] == "of"))
                if is_other and each is not quantities[0]:
                    return
                yield each, count.measure.middle if count else None

    def is_of_each(self, food: Food, count: float, unit: str | None, line: str, quantity: Quantity) -> bool:
        """Tell the size of one piece from the weight of all: by the line's words, or else by the food's usual size."""
        near = self._words.stems(f"{line[max(quantity.start - 16, 0) : quantity.start]} {line[quantity.end :][:24]}")
        measure, is_packed = quantity.measure, bool((known := self._units.get(unit)) and known.is_package)
        if self._words["weight_of_all"].within(near) or not measure.unit:
            return False
        if self.measures.package_after(line, quantity.end):
            return is_packed  # "12 tortillas (10 oz package)"
        if quantity.kind is QuantityKind.SIZE or self._words["weight_of_each"].within(near):
            return True
        if measure.unit.key in _SPOONED or is_packed:
            return measure.unit.key not in _SPOONED
        stated = self._weights.weigh(food, measure.middle, measure.unit.key, line)
        return stated is not None and self.seems_one(food, count, unit, line, stated.grams)

    def seems_one(self, food: Food, count: float, unit: str | None, line: str, grams: float) -> bool:
        """Return True if a weight is nearer to the usual weight of one piece than to that of all."""
        one = self._weights.weigh(food, 1, unit, line)
        return one is not None and _times_apart(grams, one.grams) < _times_apart(grams, one.grams * count)

    def _new_weight(self, food: Food, amount: float | None, name: str | None, line: str, first: bool) -> Weight | None:
        unit = self._units.get(name)
        if amount is None and unit and not unit.is_exact:
            amount = 1  # "Pinch of salt"
        if not amount:
            return None
        weight = self._weights.weigh(food, amount, name, line)
        if first and not (unit and unit.grams) and not (unit and unit.is_exact and _ONE_NUMBER.fullmatch(line)):
            weight = self._stated(food, amount, name, html.unescape(line), weight) or weight
        return weight if weight and 0 < weight.grams <= MOST_GRAMS else None

    def _stated(self, food: Food, amount: float, name: str | None, line: str, usual: Weight | None) -> Weight | None:
        """Read the weight in "1 cup (120 g) flour", "2 (14 ounce) cans" and "1 onion (about 1 cup)"."""
        unit = self._units.get(name)
        is_volume = bool(unit and unit.milliliters)
        found = [(each, measure, count) for each, count in self.own_quantities(line) for measure in each.spellings]
        for quantity, measure, count in sorted(found, key=lambda one: not (one[1].unit and one[1].unit.grams)):
            # Beside milliliters, ounces are fluid ones: "200ml/7oz honey".
            is_fluid = name == "milliliter" and measure.unit and measure.unit.key == "ounce"
            if not measure.unit or is_fluid or (is_volume and not measure.unit.grams):
                continue
            if not (weight := self._weights.weigh(food, measure.middle, measure.unit.key, line)):
                continue
            is_each = not is_volume and self.is_of_each(food, amount, name, line, quantity)
            weight = weight._replace(grams=weight.grams * (amount if is_each else count or 1))
            is_sure = not is_volume and (measure.unit.grams or (unit and unit.is_package))
            if is_sure or usual is None or _times_apart(weight.grams, usual.grams) < _MOST_DISAGREEMENT:
                return weight
        return None


def _times_apart(one: float, other: float) -> float:
    return max(one / other, other / one) if one and other else math.inf
