"""A planned swap: the foods that it brings in, and how `ontology/swaps/edits.ttl` changes the words around it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from kg.core.errors import InputError
from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.flow.conditions import stated_pattern
from kg.flow.uses import KitchenKinds
from kg.foods.names import Foods
from kg.foods.units import figure
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.amounts import SwapAmount, scaled
from kg.substitute.free_from import LabelledFood
from kg.substitute.options import Option, SuggestionSource, SwapContext
from kg.substitute.rules import SwapRule
from kg.vocabulary import CG

OURS = "\ue000"
"""While a swap's edits run, this stands before the one character that holds the place of each of its mentions."""
SCOPES = ("mention", "own", "route", "recipe", "line")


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


class TextEdit:
    """One change to the sentences, or to the remarks of a line, that a swap touches."""

    def __init__(self, entry: Entry) -> None:
        self.iri, self.scope = entry.iri, entry.value(CG.editScope) or SCOPES[0]
        if self.scope not in SCOPES:
            needs = ", ".join(SCOPES)
            raise InputError(f"<{self.iri}> in the lexicon has cg:editScope {self.scope!r}: it needs {needs}.")
        self.pattern, self.replacement = stated_pattern(entry, CG.textPattern, f"{OURS}."), entry.value(CG.replaceWith)
        self.names_food = bool(self.pattern and OURS in self.pattern.pattern)  # And not only the words around it.
        self.drops, self.once = entry.value(CG.drops) == "true", entry.value(CG.onlyOnce) == "true"
        self.objection = entry.value(CG.rulesOutSwap)  # Why the swap cannot be made if the pattern is found.
        self.most_minutes, self.unless = figure(entry, CG.mostMinutes), stated_pattern(entry, CG.unlessMethodSays)

    def applied(self, text: str) -> str:
        """Return a sentence or a remark after the edit; empty if it is dropped."""
        if self.pattern and self.drops:
            return "" if self.pattern.search(text) else text
        if self.pattern is None or self.replacement is None:
            return text
        try:
            return self.pattern.sub(self._replaced, text)
        except (re.error, IndexError) as error:
            raise InputError(f"<{self.iri}> in the lexicon has a bad cg:replaceWith: {error}.") from None

    def _replaced(self, found: re.Match[str]) -> str:
        new = found.expand(self.replacement or "")
        return new[:1].upper() + new[1:] if found[0][:1].isupper() else new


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
        return self.option.source == SuggestionSource.FREE_FROM or [each.plain for each in parts] == [
            self.ingredient.food
        ]

    def outdates(self, words: str) -> bool:
        """Return True if the author's words tell of what the free-from form is not made of: "whole-milk ricotta"."""
        lists = self.context.uses.words
        stems, own = lists.stems(words), lists.stems(self.option.parts[0].plain.name)
        return self.remakes and lists["of_the_old_food"].within(tuple(stem for stem in stems if stem not in own))

    @property
    def is_less(self) -> bool:
        """Whether it only uses less of the food."""
        return self.option.source == SuggestionSource.OMISSION and bool(self.option.parts)

    @property
    def main(self) -> Food | None:
        """The first of the new foods; None if the ingredient is left out."""
        return self.option.parts[0].food if self.option.parts else None

    @property
    def stand_in(self) -> Food | None:
        """The food by which rules know it. Vegan bacon is a kind of bacon by name, but cooks as none."""
        kinds, parts = self.context.uses.kinds, self.option.parts
        if parts and parts[0].claims and "meat" in kinds.of_food(parts[0].food) and self.remakes:
            return kinds.foods.by_key("meat_substitute")
        return parts[0].plain if parts else None

    @property
    def edits(self) -> tuple[TextEdit, ...]:
        old = self.ingredient
        return text_edits(old.food, old.job, self.stand_in, self.context.uses.lexicon) if self.main else ()

    def with_less(self, share: float) -> "PlannedSwap":
        """Return a swap that brings in only a share of its amounts."""

        def measure(portion: Ingredient) -> tuple[SwapAmount | None, ...]:
            amounts = self.measure(portion)
            return tuple(each and scaled(each, share)._replace(estimated=not self.is_less) for each in amounts)

        return replace(self, measure=measure)

    def new_foods(self, portion: Ingredient | None = None) -> list[NewFood]:
        """Return the option's parts with their amounts, for the whole ingredient or for a portion."""
        parts, rule = self.option.parts, self.rule
        entries = [part.entry for part in rule.parts] if rule else [None] * len(parts)
        return list(map(NewFood, parts, self.measure(portion or self.ingredient), entries))


def applies(entry: Entry, old: Food, job: str | None, new: Food | None, kinds: KitchenKinds) -> bool:
    """Return True if an edit or a balance is for replacing `old`, in this job, by `new`."""
    ours, jobs, using = kinds.of_food(old), entry.keys(CG.whereJob), entry.keys(CG.whenUsing)
    theirs = kinds.of_food(new) if new else frozenset()
    return (
        not ours.isdisjoint(entry.keys(CG.swapForAny))
        and ours.isdisjoint(entry.keys(CG.notFor))
        and (not jobs or job in jobs)
        and (not using or not theirs.isdisjoint(using))
        and theirs.isdisjoint(entry.keys(CG.unlessUsing))
    )


@lru_cache(1 << 12)
def text_edits(old: Food, job: str | None, new: Food | None, lexicon: Lexicon) -> tuple[TextEdit, ...]:
    """Return the edits that a swap calls for, in the order of the files."""
    kinds = lexicon.view(KitchenKinds)
    return tuple(TextEdit(entry) for entry in lexicon.of_type(CG.TextEdit) if applies(entry, old, job, new, kinds))
