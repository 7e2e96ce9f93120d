"""A swap that has been planned, and the names that it brings into the text."""

from collections.abc import Callable
from dataclasses import dataclass, field

from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.loading import Entry
from kg.substitute.amounts import SwapAmount
from kg.substitute.free_from import LabelledFood
from kg.substitute.options import Option, Standing, SwapContext
from kg.substitute.rules import SwapRule


@dataclass(frozen=True, slots=True)
class NewFood:
    """A food that an adaptation brings in."""

    labelled: LabelledFood
    amount: SwapAmount | None
    entry: Entry | None = None
    """The part of a rule that asks for it."""

    def name(self, foods: Foods) -> str:
        """Return its name as a line has it: "sunflower seeds", "tofu"."""
        name, amount = self.labelled.name, self.amount
        is_one = amount and amount.unit is None and amount.ends[-1] <= 1
        return name + "s" * (not is_one and name.rpartition(" ")[2] in foods.words["used_in_plural"])

    def measured(self, foods: Foods, metric: bool) -> str:
        """Return its amount, if it has one, and its name."""
        return f"{self.amount.words(metric)} {self.name(foods)}" if self.amount else self.name(foods)


@dataclass(slots=True)
class PlannedSwap:
    """What takes the place of one ingredient."""

    context: SwapContext
    option: Option
    measure: Callable[[Ingredient], tuple[SwapAmount | None, ...]]
    """Gives the amounts of the option's parts for the ingredient, or for a portion of it."""
    alike: bool
    """The new food is bought and prepared as the old one is."""
    remakes: bool
    """The old food surely has what is avoided, so even its free-from form is made of something else."""
    others: list[Option] = field(default_factory=list)
    additions: list[NewFood] = field(default_factory=list)
    """What keeps its mixture in balance."""

    @property
    def ingredient(self) -> Ingredient:
        """The ingredient that is replaced."""
        return self.context.ingredient

    @property
    def rule(self) -> SwapRule | None:
        """The rule that says how to use the new food, if one does."""
        match = self.option.match
        fits = match and match.fit != "unsuited" and match.rule.foods == tuple(p.plain for p in self.option.parts)
        return match.rule if match and fits else None

    @property
    def keeps_food(self) -> bool:
        """Whether the food stays, and only its label, its amount or the line's choices change."""
        parts = self.option.parts
        return self.option.standing == Standing.FREE_FROM or [each.plain for each in parts] == [self.ingredient.food]

    def outdates(self, words: str) -> bool:
        """Return True if the author's words tell of what the free-from form is not made of: "whole-milk ricotta"."""
        lists = self.context.uses.kinds.foods.words
        stems, own = lists.stems(words), lists.stems(self.option.parts[0].plain.name)
        return self.remakes and lists["of_the_old_food"].within(tuple(stem for stem in stems if stem not in own))

    @property
    def is_less(self) -> bool:
        """Whether it only uses less of the food."""
        return self.option.standing == Standing.OMISSION and bool(self.option.parts)

    @property
    def main(self) -> Food | None:
        """The first of the new foods; None if the ingredient is left out."""
        return self.option.parts[0].food if self.option.parts else None

    def new_foods(self, portion: Ingredient | None = None) -> list[NewFood]:
        """Return the option's parts with their amounts, for the whole ingredient or for a portion."""
        parts, rule = self.option.parts, self.rule
        entries = [part.entry for part in rule.parts] if rule else [None] * len(parts)
        return list(map(NewFood, parts, self.measure(portion or self.ingredient), entries))
