"""One shopping list for some dishes: summed by food, in the units that shops sell."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.foods.weights import Weights
from kg.lexicon.loading import Lexicon
from kg.quantities.writing import TEASPOON_MILLILITERS, AmountStyle
from kg.vocabulary import CG

_AISLES = ("produce", "meat and fish", "dairy and eggs", "bakery", "frozen", "cupboard")
_KEPT_AS = {"frozen": "frozen", "canned": "cupboard", "dried": "cupboard"}
"""The aisle of a food that comes in one of these forms, whatever its own."""
_OUNCE_GRAMS, _FLUID_OUNCE_MILLILITERS = 28.3495, 29.574
_SPARE = 0.1
"""The part of a piece that a cook does without: 2.1 onions are 2."""
_LIGHTEST_PIECE = 30
_SPOONFULS = 60
"""A volume of fewer milliliters comes from the cupboard, so it is given in spoons."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ShoppingItem:
    """A food to buy."""

    food: str
    grams: float | None
    """The weight that the recipes call for; None if no line gives one."""
    text: str
    """What to buy, rounded up: "3 onions", "2 cans chickpeas"."""
    recipes: tuple[str, ...]
    aisle: str


class _Use(NamedTuple):
    ingredient: Ingredient
    line: str
    title: str


class Shopper:
    """Sums ingredients, in the system of units that is asked for or else in the one that most lines use."""

    def __init__(self, flows: Sequence[Flow], lexicon: Lexicon, units: str | None) -> None:
        self._flows, self._foods = flows, lexicon.view(Foods)
        self._units, self._weights = lexicon.view(Units), lexicon.view(Weights)
        used = (self._units.get(each.unit) for flow in flows for each in flow.ingredients)
        systems = Counter(unit.system for unit in used if unit)
        self._style = AmountStyle(metric=units == "metric" if units else systems["metric"] >= systems["us"], short=True)

    def items(self, bought: Sequence[Sequence[Ingredient]]) -> tuple[ShoppingItem, ...]:
        """Return the list, by aisle, for these ingredients of each flow and for the foods that only its steps name."""
        uses: dict[tuple[Food, str], list[_Use]] = defaultdict(list)
        for flow, ingredients in zip(self._flows, bought, strict=True):
            lines = [(each, flow.recipe.ingredients[each.line]) for each in ingredients]
            listed = {word for each in flow.ingredients for word in each.food.name.split()}
            unlisted = (food for food in flow.unlisted if food.name.rpartition(" ")[2] not in listed)
            lines += [(Ingredient(id="", line=0, food=food, optional=True), "") for food in unlisted]
            for each, line in lines:
                whole = self._weights.facts(each.food).value(CG.boughtAs)
                food, form = self._foods.by_key((whole or "").rpartition("/")[2]) or each.food, self._form(each, line)
                if self._weights.facts(food).value(CG.aisle) != "tap":
                    uses[each.food if form else food, form].append(_Use(each, line, flow.recipe.title))
        items = (self._item(food, form, several) for (food, form), several in uses.items())
        return tuple(sorted(items, key=lambda item: ((*_AISLES, item.aisle).index(item.aisle), item.food)))

    def summed(self, ingredients: Sequence[Ingredient]) -> str:
        """Write how much some lines of one food come to, in their own units: "3 onions", "2 cups + 100 g carrot"."""
        totals: dict[str | None, float] = defaultdict(float)
        for each in ingredients:
            totals[each.unit] += each.max_amount or each.amount or 1
        name, count = ingredients[0].food.name, totals.pop(None, 0)
        measures = " + ".join(
            self._style.write((total,), unit)
            if (unit := self._units.get(key))
            else self._style.number(total, key or "")
            for key, total in totals.items()
        )
        return " + ".join(filter(None, (count and self._style.number(count, name), measures and f"{measures} {name}")))

    def _form(self, ingredient: Ingredient, line: str) -> str:
        """Return `canned`, `dried` or `frozen` if the line or the food's name says so, as these are bought apart."""
        words = self._foods.words
        opening = words.stems(f"{ingredient.food.name} {line.partition(',')[0].partition(' or ')[0]}")
        return next((form for form in _KEPT_AS if words[f"bought_{form}"].within(opening)), "")

    def _item(self, food: Food, form: str, uses: list[_Use]) -> ShoppingItem:
        aisle = _KEPT_AS.get(form) or self._weights.facts(food).value(CG.aisle) or _AISLES[-1]
        # The author's word is the one on the shelf: passata, caster sugar.
        line = uses[0].line
        said = next((line[each.start : each.end] for each in self._foods.find(line) if each.food == food), food.name)
        is_formed = not form or self._foods.words[f"bought_{form}"].within(self._foods.words.stems(said))
        name, said = (
            each if is_formed else f"{form} {each}" for each in (food.name, said.lower() if said.isupper() else said)
        )
        measured = [use for use in uses if use.ingredient.amount or use.ingredient.grams]
        weighed = [use for use in measured if use.ingredient.grams]
        unweighed = [replace(use.ingredient, food=Food(food.key, name)) for use in measured if use not in weighed]
        amounts = (weighed and self._to_buy(food, name, said, aisle, weighed), unweighed and self.summed(unweighed))
        text = " + ".join(filter(None, amounts)) or said
        if all(use.ingredient.optional for use in uses):
            text += " (optional)" if any(use.line for use in uses) else " (a step names it)"
        elif measured and len(measured) < sum(bool(use.line) for use in uses):
            text += ", and a little more"
        return ShoppingItem(
            food=name,
            grams=round(sum(use.ingredient.grams or 0 for use in weighed), 1) or None,
            text=text,
            recipes=tuple(dict.fromkeys(use.title for use in uses)),
            aisle=aisle,
        )

    def _to_buy(self, food: Food, name: str, said: str, aisle: str, uses: list[_Use]) -> str:
        """Write a food's weight as packages, bunches, pieces, spoons, a volume or a weight: the first that suits."""
        facts, own = self._weights.facts(food), [use.ingredient for use in uses if use.ingredient.food == food]
        grams = sum(use.ingredient.grams or 0 for use in uses)
        units = {self._units.get(use.ingredient.unit) for use in uses}
        unit = next(iter(units)) if len(units) == 1 else None
        count = sum(each.max_amount or each.amount or 1 for each in own)
        if unit and unit.key in self._foods.words["container"].single and unit.name not in name.split():
            packages, sizes = math.ceil(count - 1e-6), {round((e.grams or 0) / (e.amount or 1)) for e in own}
            size = self._weight(max(sizes) if len(sizes) == 1 else grams, exactly=True)
            size += " each" * (len(sizes) == 1 < packages) + " in all" * (len(sizes) > 1)
            text = f"{self._style.number(packages, unit.name)} {said.removeprefix('canned ')}"
            return f"{text} ({size})" if all(each.grams_method == "stated" for each in own) else text
        sold = self._units.get((facts.value(CG.soldBy) or "").rpartition("/")[2]) if aisle == "produce" else None
        if sold and not sold.grams and (one := self._weights.weigh(food, 1, sold.key)):
            return f"{self._style.number(_whole(grams / one.grams), sold.name)} {said if sold.key == 'bunch' else name}"
        is_loose = aisle == "produce" and not sold and (facts.number(CG.gramsEach) or 0) >= _LIGHTEST_PIECE
        is_weighed = any(unit and unit.grams for unit in units)
        if (
            len(own) < len(uses)
            or (units == {None} and not sold)
            or (unit and unit.name in name.split())
            or (is_loose and not is_weighed)
        ):
            return self._style.number(_whole(self._pieces(food, uses)), name)
        if unit and not unit.is_exact and not sold:
            return self.summed([replace(each, food=Food(food.key, name)) for each in own])
        milliliters = self._weights.convert(food, grams, "gram", "milliliter")
        if milliliters and not is_weighed and milliliters < _SPOONFULS and aisle != "produce":
            return f"{self._style.write((milliliters / TEASPOON_MILLILITERS,), self._units.get('teaspoon'))} {said}"
        if milliliters and facts.value(CG.poured) == "true" and not is_weighed:
            if self._style.metric:
                return f"{self._style.write((_rounded_up(milliliters),), self._units.get('milliliter'))} {said}"
            return f"{_whole(milliliters / _FLUID_OUNCE_MILLILITERS)} fl oz {name}"
        return f"{self._weight(grams)} {said}"

    def _pieces(self, food: Food, uses: list[_Use]) -> float:
        """How many of a food the lines need. One egg gives both a yolk and a white, and one lemon zest and juice."""
        by_part: dict[Food, float] = defaultdict(float)
        for each, _, _ in uses:
            one = self._weights.facts(each.food).number(CG.gramsEach)
            is_count = each.unit is None or each.unit in each.food.name.split() or not one
            by_part[each.food] += each.max_amount or each.amount or 1 if is_count else (each.grams or 0) / (one or 1)
        return by_part.pop(food, 0) + max(by_part.values(), default=0)

    def _weight(self, grams: float, *, exactly: bool = False) -> str:
        if self._style.metric:
            return self._style.write((grams if exactly else _rounded_up(grams),), self._units.get("gram"))
        ounces = grams / _OUNCE_GRAMS
        return self._style.write((ounces if exactly else _rounded_up(ounces, (1, 1, 4), 16),), self._units.get("ounce"))


def _whole(count: float) -> int:
    return max(math.ceil(count - _SPARE), 1)


def _rounded_up(number: float, steps: tuple[int, int, int] = (5, 25, 100), large: int = 1000) -> int:
    """Round up by a small, a middling or a large step."""
    step = steps[2 if number > large else 1 if number > large / 10 else 0]
    return step * _whole(number / step)
