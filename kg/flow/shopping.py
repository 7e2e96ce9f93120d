"""One shopping list for some dishes: summed by food, in the units that shops sell."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.core import Food, Ingredient
from kg.flow.uses import FlowUses
from kg.quantities.writing import AmountStyle, plural, rounded
from kg.vocabulary import CG

_AISLES = ("produce", "meat and fish", "dairy and eggs", "bakery", "frozen", "cupboard")
_KEPT_AS = {"frozen": "frozen", "canned": "cupboard", "dried": "cupboard"}
"""The aisle of a food that comes in one of these forms, whatever its own."""
_METRIC_STEPS, _OUNCE_STEPS, _SPOON_STEPS = {0: 5, 100: 25, 1000: 100}, {0: 1, 16: 4}, {0: 0.25, 1: 0.5, 3: 3}
"""Above each amount, the step that it is rounded up by."""
_SPARE = 0.1
"""The part of a piece that a cook does without: 2.1 onions are 2."""
_LIGHTEST_PIECE, _MOST_TEASPOONS = 30, 12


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
    written: str | None
    """The author's word, which is the one on the shelf: passata, caster sugar."""
    title: str


class Shopper:
    """Sums ingredients, in the system of units that is asked for or else in the one that most lines use."""

    def __init__(self, dishes: Sequence[FlowUses], units: str | None) -> None:
        self._dishes, self._foods = dishes, dishes[0].kinds.foods
        self._units, self._weights = dishes[0].units, dishes[0].weights
        units = units or self._units.usual_system(each.unit for dish in dishes for each in dish.flow.ingredients)
        self._style = AmountStyle(metric=units != "us", short=True)

    def items(self, bought: Sequence[Sequence[Ingredient]]) -> tuple[ShoppingItem, ...]:
        """Return the list, by aisle, for these ingredients of each dish and for the foods that only its steps name."""
        uses: dict[tuple[Food, str], list[_Use]] = defaultdict(list)
        for dish, ingredients in zip(self._dishes, bought, strict=True):
            recipe = dish.flow.recipe
            names = {(s.index, s.food): s.words(recipe) for s in reversed(dish.flow.spans) if s.part == "line"}
            for each in (*ingredients, *self._unlisted(dish)):
                line = dish.line(each) if each.id else ""
                said = self._foods.words.stems(f"{each.food.name} {line.partition(',')[0].partition(' or ')[0]}")
                form = next((form for form in _KEPT_AS if self._foods.words[f"bought_{form}"].within(said)), "")
                whole = self._foods.by_key((self._weights.facts(each.food).value(CG.boughtAs) or "").rpartition("/")[2])
                food = each.food if form else whole or each.food
                uses[food, form].append(_Use(each, line and names.get((each.line, food)), recipe.title))
        items = (self._item(food, form, several) for (food, form), several in uses.items())
        listed = (item for item in items if item.aisle != "tap")
        return tuple(sorted(listed, key=lambda item: ((*_AISLES, item.aisle).index(item.aisle), item.food)))

    def summed(self, ingredients: Sequence[Ingredient], name: str, *, to_buy: bool = False) -> str:
        """Write how much some lines of one food come to, in their own units: "3 onions", "2 cups + 100 g carrot"."""
        totals: dict[str | None, float] = defaultdict(float)
        for each in ingredients:
            totals[each.unit] += each.max_amount or each.amount or 1
        parts = []
        for key, total in totals.items():
            unit = self._units.get(key)
            total = _whole(total) if to_buy and not (unit and unit.is_exact) else total
            parts.append(f"{self._style.write((total,), unit)} {name}" if unit else self._style.number(total, name))
        return " + ".join(parts)

    def _unlisted(self, dish: FlowUses) -> Iterator[Ingredient]:
        """Yield the foods that only the steps name, but not "the meat" or "the cake", which the lines account for."""
        listed = {word for food in dish.foods for key in dish.kinds.of_food(food) for word in key.split("_")}
        listed.update(self._foods.words.stems(dish.title))
        foods = (food for food in dish.flow.unlisted if food.name.rpartition(" ")[2] not in listed)
        return (Ingredient(id="", line=0, food=food, optional=True) for food in foods)

    def _item(self, food: Food, form: str, uses: list[_Use]) -> ShoppingItem:
        aisle = _KEPT_AS.get(form) or self._weights.facts(food).value(CG.aisle) or _AISLES[-1]
        words, name = self._foods.words, food.name
        is_many = name.rpartition(" ")[2] in words["used_in_plural"] or (form and self._weights.weigh(food, 1, None))
        said = (uses[0].written or (plural(name) if is_many else name)).lower()
        if form and not words[f"bought_{form}"].within(words.stems(said)):
            name, said = f"{form} {name.removeprefix(f'{form} ')}", f"{form} {said}"
        weighed = [use.ingredient for use in uses if use.ingredient.grams]
        others = [use.ingredient for use in uses if use.ingredient.amount and not use.ingredient.grams]
        amounts = [self._to_buy(food, name, said, aisle, weighed)] if weighed else []
        text = " + ".join(amounts + [self.summed(others, name, to_buy=True)] * bool(others)) or said
        if all(use.ingredient.optional for use in uses):
            text += " (optional)" if any(use.ingredient.id for use in uses) else " (a step names it)"
        elif 0 < len(weighed + others) < sum(bool(use.ingredient.id) for use in uses):
            text += ", and a little more"
        grams, titles = round(sum(each.grams or 0 for each in weighed), 1), dict.fromkeys(use.title for use in uses)
        return ShoppingItem(food=name, grams=grams or None, text=text, recipes=tuple(titles), aisle=aisle)

    def _to_buy(self, food: Food, name: str, said: str, aisle: str, lines: list[Ingredient]) -> str:
        """Write a food's weight as packages, bunches, pieces, spoons, a volume or a weight: the first that suits."""
        facts, grams = self._weights.facts(food), sum(each.grams or 0 for each in lines)
        units = {self._units.get(each.unit) for each in lines}
        unit, is_weighed = next(iter(units)) if len(units) == 1 else None, any(each and each.grams for each in units)
        if unit and unit.key in self._foods.words["container"] and unit.name not in name.split():
            count = math.ceil(sum(each.max_amount or each.amount or 1 for each in lines) - 1e-6)
            sizes = {round((each.grams or 0) / (each.amount or 1)) for each in lines}
            size = self._weight(food, max(sizes) if len(sizes) == 1 else grams)
            size += " in all" if len(sizes) > 1 else " each" * (count > 1)
            is_stated = all(each.grams_method == "stated" for each in lines)
            return f"{self._style.number(count, unit.name)} {said.removeprefix('canned ')}" + f" ({size})" * is_stated
        sold = self._units.get((facts.value(CG.soldBy) or "").rpartition("/")[2]) if aisle == "produce" else None
        if sold and not sold.grams and (one := self._weights.weigh(food, 1, sold.key)):
            return f"{self._style.number(_whole(grams / one.grams), sold.name)} {said if sold.key == 'bunch' else name}"
        is_loose = aisle == "produce" and not is_weighed and (facts.number(CG.gramsEach) or 0) >= _LIGHTEST_PIECE
        is_counted = (not sold and (is_loose or units == {None})) or (unit and unit.name in name.split())
        if is_counted or any(each.food != food for each in lines):
            return self._style.number(_whole(self._pieces(food, lines)), name)
        if unit and not unit.is_exact and not sold:
            return self.summed(lines, said, to_buy=True)
        spoons = None if is_weighed else self._weights.convert(food, grams, "gram", "teaspoon")
        if spoons and spoons < _MOST_TEASPOONS + _SPARE and aisle != "produce":
            return f"{self._style.write((rounded(spoons, _SPOON_STEPS, _whole),), self._units.get('tsp'))} {said}"
        if spoons and facts.value(CG.poured) == "true":
            milliliters = self._style.write((rounded(spoons * 4.93, _METRIC_STEPS, _whole),), self._units.get("ml"))
            return f"{milliliters if self._style.metric else f'{_whole(spoons / 6)} fl oz'} {said}"
        return f"{self._weight(food, grams, to_buy=True)} {said}"

    def _pieces(self, food: Food, lines: list[Ingredient]) -> float:
        """How many of a food the lines need. One egg gives both a yolk and a white, and one lemon zest and juice."""
        by_part: dict[Food, float] = defaultdict(float)
        for each in lines:
            one = self._weights.facts(each.food).number(CG.gramsEach)
            is_count = each.unit is None or each.unit in each.food.name.split()
            count = each.max_amount or each.amount or 1
            by_part[each.food] += (each.grams or 0) / one if one and not is_count else count
        return by_part.pop(food, 0) + max(by_part.values(), default=0)

    def _weight(self, food: Food, grams: float, *, to_buy: bool = False) -> str:
        unit, steps = ("gram", _METRIC_STEPS) if self._style.metric else ("ounce", _OUNCE_STEPS)
        number = self._weights.convert(food, grams, "gram", unit) or 0
        return self._style.write((rounded(number, steps if to_buy else {}, _whole),), self._units.get(unit))


def _whole(count: float) -> int:
    return max(math.ceil(count - _SPARE), 1)
