"""A planned swap: the foods that it brings in, and how `ontology/swaps/edits.ttl` changes the words around it."""

import re
from collections.abc import Callable
from copy import copy
from functools import cached_property, lru_cache
from itertools import repeat

from kg.core import Food, Ingredient, InputError
from kg.flow.jobs import stated_pattern
from kg.flow.uses import KitchenKinds
from kg.foods.units import figure
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.amounts import SwapAmount, scaled
from kg.substitute.free_from import LabelledFood
from kg.substitute.options import Option, SuggestionSource, SwapContext
from kg.vocabulary import CG

OURS = "\ue000"
"""While a swap's edits run, this stands before the one character that holds the place of each of its mentions."""
SCOPES = ("mention", "own", "route", "recipe", "line")
IsClear = Callable[[Food], bool]
_Measure = Callable[[Ingredient], list[SwapAmount | None]]


class NewFood:
    """A food that an adaptation brings in. `entry` is the part of a rule that asks for it."""

    def __init__(self, food: LabelledFood, amount: SwapAmount | None, at: SwapContext, entry: Entry | None) -> None:
        self.labelled, self.amount, self.entry = food, amount, entry
        is_one = amount and amount.unit is None and amount.ends[-1] <= 1
        self.name = food.name + "s" * (not is_one and food.name.rpartition(" ")[2] in at.uses.words["used_in_plural"])
        self.quantity = amount.words(at.metric) if amount else ""
        self.measured = f"{self.quantity} {self.name}".lstrip()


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


class PlannedSwap:
    """What takes the place of one ingredient. `measure` gives its parts' amounts, for all of it or for a portion."""

    def __init__(self, context: SwapContext, option: Option, measure: _Measure, *, alike: bool, remakes: bool) -> None:
        self.context, self.option, self.ingredient, self._measure = context, option, context.ingredient, measure
        self.alike = alike
        """The new food is bought and prepared as the old one is."""
        self.remakes = remakes
        """The old food surely has what is avoided, so even its free-from form is made of something else."""
        self.others, self.additions, self._share = list[Option](), list[NewFood](), 1.0
        """The options that were passed over, and what keeps its mixture in balance."""
        self.anchor: int | None = None
        """The number of the mention at which its companions join it."""
        parts, plain, match = option.parts, tuple(part.plain for part in option.parts), option.match
        self.rule = match.rule if match and match.fit != "unsuited" and match.rule.foods == plain else None
        """The rule that says how to use the new food, if one does."""
        self.keeps_food = option.source == SuggestionSource.FREE_FROM or plain == (self.ingredient.food,)
        """The food stays, and only its label, its amount or the line's choices change."""
        self.is_less = option.source == SuggestionSource.OMISSION and bool(parts)
        self.main, kinds = parts[0].food if parts else None, context.uses.kinds
        """The first of the new foods; None if the ingredient is left out."""
        is_mock = remakes and parts and parts[0].claims and "meat" in kinds.of_food(self.main)
        self.stand_in = kinds.foods.by_key("meat_substitute") if is_mock else next(iter(plain), None)
        """The food by which rules know it. Vegan bacon is a kind of bacon by name, but cooks as none."""

    @property
    def edits(self) -> tuple[TextEdit, ...]:
        old = self.ingredient
        return text_edits(old.food, old.job, self.stand_in, self.context.uses.lexicon) if self.main else ()

    @cached_property
    def called(self) -> str:
        """What the steps call its main food or mixture."""
        return (self.rule and self.rule.called) or (self.new_foods()[0].name if self.main else "")

    def companions(self) -> list[NewFood]:
        """Return the foods that go in beside the main one, and that no step of their own prepares."""
        others = [] if self.rule and self.rule.first_step else self.new_foods()[1:]
        return [each for each in others if not (each.entry and each.entry.values(CG.standsFor))] + self.additions

    def outdates(self, words: str) -> bool:
        """Return True if the author's words tell of what the free-from form is not made of: "whole-milk ricotta"."""
        lists = self.context.uses.words
        stems, own = lists.stems(words), lists.stems(self.option.parts[0].plain.name)
        return self.remakes and lists["of_the_old_food"].within(tuple(stem for stem in stems if stem not in own))

    def with_less(self, share: float) -> "PlannedSwap":
        """Return a swap that brings in only a share of its amounts."""
        less = copy(self)
        less._share *= share
        return less

    def new_foods(self, portion: Ingredient | None = None) -> list[NewFood]:
        """Return the option's parts with their amounts, for the whole ingredient or for a portion."""
        parts, amounts = self.option.parts, self._measure(portion or self.ingredient)
        if self._share < 1:
            amounts = [each and scaled(each, self._share)._replace(estimated=not self.is_less) for each in amounts]
        entries = [part.entry for part in self.rule.parts] if self.rule else repeat(None)
        return list(map(NewFood, parts, amounts, repeat(self.context), entries))


def applies(entry: Entry, old: Food, job: str | None, new: Food | None, kinds: KitchenKinds) -> bool:
    """Return True if an edit or a balance is for replacing `old`, in this job, by `new`."""
    ours, jobs, using = kinds.of_food(old), entry.keys(CG.whereJob), entry.keys(CG.whenUsing)
    theirs = kinds.of_food(new) if new else frozenset()
    is_for_old = not ours.isdisjoint(entry.keys(CG.swapForAny)) and ours.isdisjoint(entry.keys(CG.notFor))
    is_for_new = (not using or not theirs.isdisjoint(using)) and theirs.isdisjoint(entry.keys(CG.unlessUsing))
    return is_for_old and is_for_new and (not jobs or job in jobs)


@lru_cache(1 << 12)
def text_edits(old: Food, job: str | None, new: Food | None, lexicon: Lexicon) -> tuple[TextEdit, ...]:
    """Return the edits that a swap calls for, in the order of the files."""
    kinds = lexicon.view(KitchenKinds)
    return tuple(TextEdit(entry) for entry in lexicon.of_type(CG.TextEdit) if applies(entry, old, job, new, kinds))
