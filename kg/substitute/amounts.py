"""How much of a substitute to use: by its rule, or else by the weight of what it replaces."""

from typing import NamedTuple

from pyoxigraph import NamedNode

from kg.core import Food, Ingredient
from kg.foods.names import Foods
from kg.foods.units import Unit, Units, Weights, figure
from kg.lexicon.loading import Entry, Lexicon
from kg.quantities.writing import AmountStyle
from kg.vocabulary import CG

_SPOONED_GRAMS = 60
"""Less than this is easier to measure in spoons than to weigh."""
_UNWEIGHABLE_GRAMS = 2
"""A kitchen scale does not show less, so a sprig of one herb stands for a sprig of another."""
_SAME_SIZE = 1.6
"""Two pieces count as the same size while neither weighs more than this many times the other."""


class SwapAmount(NamedTuple):
    """An amount of a substitute."""

    ends: tuple[float, ...]
    """The number, or the two ends of a range."""
    unit: Unit | None
    estimated: bool = False
    unchanged: bool = False
    """It is the line's own amount, so the author's words for it still hold."""

    def words(self, metric: bool) -> str:
        """Write it for a cook. An estimate starts with "about"."""
        metric = self.unit.system == "metric" if self.unit and self.unchanged else metric
        rough = self.estimated and not self.unchanged
        return "about " * self.estimated + AmountStyle(metric=metric, rough=rough).write(self.ends, self.unit)


class SwapAmounts:
    """Works out the amounts of substitutes. Get it with `lexicon.view(SwapAmounts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._units, self._weights = lexicon.view(Foods), lexicon.view(Units), lexicon.view(Weights)
        self._of_food = {key: entry for entry in lexicon.of_type(CG.FoodMeasure) for key in entry.keys(CG.swapFor)}

    def own(self, ingredient: Ingredient) -> SwapAmount | None:
        """Return the line's own amount."""
        ends = tuple(number for number in (ingredient.amount, ingredient.max_amount) if number)
        return SwapAmount(ends, self._units.get(ingredient.unit), unchanged=True) if ends else None

    def by_rule(self, entry: Entry, new: Food, ingredient: Ingredient, line: str, *, alike: bool) -> SwapAmount | None:
        """Return the amount that a rule's part gives for a line, or None if it states none that applies."""
        if (own := self.own(ingredient)) is None:
            return None
        ratios = {figure(entry, ratio) for ratio in (CG.volumeRatio, CG.weightRatio)} - {None}
        if alike and ratios == {1} and own.unit and not own.unit.is_exact and self._counts_alike(ingredient, new):
            return own
        measure = self._of_food.get(self._foods.base(ingredient.food).key)
        plain = (measure and self._per_unit(measure, own)) or own
        if exact := self._by_ratio(entry, plain) or self._per_unit(entry, plain):
            return exact
        # The line is in another kind of unit than the rule, as 100 g of eggs are.
        per = self._unit(entry, CG.perUnit)
        times = figure(entry, CG.swapAmount) and self._converted(ingredient, line, per)
        if times and (converted := self._per_unit(entry, SwapAmount((times,), per))):
            return converted._replace(estimated=True)
        return self._by_conversion(entry, new, ingredient, line)

    def estimate(self, ingredient: Ingredient, new: Food, *, alike: bool) -> SwapAmount | None:
        """Return the same amount as an estimate: the same measure where that suits the new food, or else its weight."""
        own = self.own(ingredient)
        if own is None or (own.unit and own.unit.is_exact):
            return own and own._replace(estimated=True)
        if self._counts_alike(ingredient, new):
            return own._replace(estimated=not alike)
        return SwapAmount((ingredient.grams,), self._units.get("gram"), estimated=True) if ingredient.grams else None

    def _counts_alike(self, ingredient: Ingredient, new: Food) -> bool:
        """Return True if a count or a loose unit means as much of the new food. A shallot has no cloves."""
        if self._foods.base(new) == self._foods.base(ingredient.food):
            return True
        ours, theirs = (self._weights.weigh(food, 1, ingredient.unit) for food in (ingredient.food, new))
        if not ours or not theirs:
            return not ours and not theirs
        low, high = sorted((ours.grams, theirs.grams))
        is_slight = ingredient.unit is not None and high < _UNWEIGHABLE_GRAMS
        return ours.method == theirs.method and (is_slight or high <= _SAME_SIZE * low)

    def grams(self, food: Food, amount: SwapAmount) -> float | None:
        middle = sum(amount.ends) / len(amount.ends)
        weight = self._weights.weigh(food, middle, amount.unit.key if amount.unit else None)
        return weight and weight.grams

    def count(self, ingredient: Ingredient, line: str) -> float:
        """Return how many pieces a line has, or 0 if that is unknown."""
        amount = ingredient.max_amount or ingredient.amount or 0
        if ingredient.unit is None:
            return amount
        return round(self._weights.convert(ingredient.food, amount, ingredient.unit, None, line) or 0)

    def _by_ratio(self, entry: Entry, own: SwapAmount) -> SwapAmount | None:
        if (unit := own.unit) and not unit.is_exact:
            return None
        ratio = figure(entry, CG.countRatio if unit is None else CG.weightRatio if unit.grams else CG.volumeRatio)
        return scaled(own, ratio) if ratio else None

    def _per_unit(self, entry: Entry, own: SwapAmount) -> SwapAmount | None:
        """Apply a statement such as "3 tablespoons for each ounce" to a line in that kind of unit."""
        unit, per = own.unit, self._unit(entry, CG.perUnit)
        sizes = ((unit.grams, per.grams), (unit.milliliters, per.milliliters)) if unit and per else ()
        factor = 1 if unit == per else next((ours / theirs for ours, theirs in sizes if ours and theirs), None)
        if not factor or not (amount := figure(entry, CG.swapAmount)):
            return None
        each = figure(entry, CG.perAmount) or 1
        return SwapAmount(tuple(end * factor * amount / each for end in own.ends), self._unit(entry, CG.swapUnit))

    def _by_conversion(self, entry: Entry, new: Food, ingredient: Ingredient, line: str) -> SwapAmount | None:
        """Apply a ratio of weights or of volumes to a line that is measured in another way."""
        by_weight, by_volume, grams = figure(entry, CG.weightRatio), figure(entry, CG.volumeRatio), ingredient.grams
        spoon, gram, unit = self._units.get("teaspoon"), self._units.get("gram"), self._units.get(ingredient.unit)
        prefers_weight = by_weight and grams and grams >= _SPOONED_GRAMS
        if by_volume and not prefers_weight and (spoons := self._converted(ingredient, line, spoon)):
            volume = SwapAmount((spoons * by_volume,), spoon, estimated=True)
            weight = self.grams(new, volume) if unit and unit.grams else None
            return SwapAmount((weight,), gram, estimated=True) if weight and weight >= _SPOONED_GRAMS / 2 else volume
        if by_weight and grams:
            return SwapAmount((grams * by_weight,), gram, estimated=ingredient.grams_method != "stated")
        own, ratio = self.own(ingredient), by_weight or by_volume
        return scaled(own, ratio)._replace(estimated=True) if own and ratio else None

    def _converted(self, ingredient: Ingredient, line: str, unit: Unit | None) -> float | None:
        amount, given = (ingredient.grams, "gram") if ingredient.grams else (ingredient.amount or 0, ingredient.unit)
        return self._weights.convert(ingredient.food, amount, given, unit.key if unit else None, line)

    def _unit(self, entry: Entry, predicate: NamedNode) -> Unit | None:
        return next(map(self._units.get, reversed(entry.keys(predicate))), None)


def scaled(amount: SwapAmount, ratio: float) -> SwapAmount:
    return amount._replace(ends=tuple(end * ratio for end in amount.ends), unchanged=amount.unchanged and ratio == 1)
