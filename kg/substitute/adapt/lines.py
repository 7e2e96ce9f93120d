"""Rewrites an ingredient line, keeping all that still holds of the author's words."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.measures import NUMBER
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD
from kg.substitute.adapt.edits import TextEdits
from kg.substitute.adapt.swaps import NewFood, PlannedSwap
from kg.substitute.amounts import SwapAmounts
from kg.vocabulary import CG

_QUANTITY_TOKEN = re.compile(rf"\s*(?:(?P<number>{NUMBER})|\([^()]*\d[^()]*\)|(?P<word>[^\W\d_]+)\.?|[-–/+~×])", re.I)
_QUANTITY_JOINTS = frozenset({"to", "or", "plus", "and", "x", "fl", "fluid", "about", "a", "minus"})
_END_OF_NAME = re.compile(
    r"[,;(]| [-–] | (?=(?:and (?:more|extra|some)|for|to|plus|at|as|if|such as|cut|from|in|with)\b)", re.IGNORECASE
)
_REMARK = re.compile(r"\(([^()]*)\)|([^,;()]+)")
_ABOUT_THE_OLD_FOOD = re.compile(r"(?:or|such as|like|preferably|e\.?g|i use|we use|available|from|see)\b|.*[®™]", re.I)
_EXTRA = re.compile(r"(?:plus|and|\+) ", re.IGNORECASE)
_LONGEST_QUANTITY = 16
_MOST_PORTIONS = 8


class LineParts(NamedTuple):
    """A line, divided: "1 (8 ounce) package", "softened", "cream cheese", ["cubed"]."""

    quantity: str
    lead: str
    name: str
    remarks: list[str]


class LineRewriter:
    """Rewrites the lines of one flow."""

    def __init__(self, flow: Flow, metric: bool, is_clear: Callable[[Food], bool], lexicon: Lexicon) -> None:
        self._flow, self._metric, self._is_clear, self._lexicon = flow, metric, is_clear, lexicon
        self._foods, self._units, self._actions = lexicon.view(Foods), lexicon.view(Units), lexicon.view(Actions)
        self._words = self._foods.words

    def rewritten(
        self, line: int, ingredients: Sequence[Ingredient], swaps: Mapping[str, PlannedSwap]
    ) -> Iterator[tuple[str, Ingredient]]:
        """Yield the lines that take a changed line's place, each with the ingredient that it comes from."""
        text = self._flow.recipe.ingredients[line]
        for ingredient in ingredients:
            parts = self._divided(text, ingredient) if len(ingredients) == 1 else self._own_parts(text, ingredient)
            if (swap := swaps.get(ingredient.id)) is None:
                yield _joined(parts, ingredient.optional), ingredient
                continue
            for place, new in enumerate((*swap.new_foods(), *swap.additions)):
                written = self._main(swap, new, parts) if place == 0 else self._further(new, ingredient)
                yield _joined(written, ingredient.optional), ingredient

    def _main(self, swap: PlannedSwap, new: NewFood, old: LineParts) -> LineParts:
        ingredient, amount = swap.ingredient, new.amount
        is_same_amount = amount is None or amount.unchanged
        quantity = old.quantity if is_same_amount else amount.words(self._metric) if amount else ""
        if amount and amount.unchanged and amount.estimated and not quantity.casefold().startswith("about"):
            quantity = f"about {quantity}"
        if amount is None and ingredient.amount and swap.rule and not swap.alike:
            quantity = ""
        remarks = [kept for each in old.remarks if (kept := self._remark(each, swap, is_same_amount))]
        lead = self._lead(old.lead, swap)
        chosen = old.name.partition(" or ")[0]
        is_whole_name = not ingredient.alternatives or self._foods.food(chosen) == ingredient.food
        if swap.keeps_food and new.labelled.plain == ingredient.food and is_whole_name:
            name = " ".join((*new.labelled.claims, chosen if ingredient.alternatives else old.name))
        elif (part := self._taken_from(new, ingredient)) and amount:
            return LineParts("", lead, f"{part[1]} of {old.quantity or amount.words(self._metric)} {part[0]}", remarks)
        else:
            name = " ".join((*self._flavors(swap), new.name(self._foods)))
        preparation = self._preparation(new, " ".join((lead, *remarks)))
        if ingredient.unit is None and 1 < (ingredient.amount or 0) <= _MOST_PORTIONS:
            preparation = [each.replace("into pieces", f"into {ingredient.amount:g} pieces") for each in preparation]
        return LineParts(quantity, lead, name, [*preparation, *remarks])

    def _further(self, new: NewFood, ingredient: Ingredient) -> LineParts:
        quantity = new.amount.words(self._metric) if new.amount else ""
        remarks = self._preparation(new, "") + ["to taste"] * bool(ingredient.amount and not new.amount)
        return LineParts(quantity, "", new.name(self._foods), remarks)

    def _taken_from(self, new: NewFood, old: Ingredient) -> tuple[str, str] | None:
        """Return "lime" and "juice" for lime juice, where the line counts the fruit that it is taken from."""
        whole, _, part = new.labelled.name.rpartition(" ")
        is_counted = old.unit is None and new.amount and new.amount.unit is None
        is_part = whole and self._is_taken_from(old) and old.food.name.endswith(part)
        return (whole + "s" * ((old.amount or 1) > 1), part) if is_counted and is_part else None

    def _is_taken_from(self, ingredient: Ingredient) -> bool:
        """Return True for a food that its line names as a part of another: "juice of 1 lemon"."""
        part, text = ingredient.food.name.rpartition(" ")[2], self._flow.recipe.ingredients[ingredient.line]
        opening = re.split(r" (?:of|from) ", text, maxsplit=1)
        is_named_first = (
            len(opening) == 2 and not re.search(r"\d", opening[0]) and part in self._words.stems(opening[0])
        )
        return is_named_first and part in self._words["taken_from"]

    def _flavors(self, swap: PlannedSwap) -> list[str]:
        """Return the clear foods in front of the old one's name: the strawberry of "strawberry cream cheese"."""
        old = swap.ingredient.food
        nearest = self._foods.nearest(old)
        if self._foods.known(old) or not nearest or not swap.alike:
            return []
        named = (span.food for span in self._foods.find(old.name.removesuffix(nearest.name)))
        return [food.name for food in named if self._is_clear(food) and food.name not in swap.option.name]

    def _preparation(self, new: NewFood, authors: str) -> list[str]:
        """Return what the rule says to do to a food beforehand. Where the author says how to cut it, that holds."""
        stated = new.entry.value(CG.preparedAs) if new.entry else None
        wanted = [each for each in (stated or "").split(" and ") if not (self._cuts(each) and self._cuts(authors))]
        return [" and ".join(wanted)] if any(wanted) else []

    def _cuts(self, text: str) -> bool:
        forms = (form for word in WORD.findall(text) for form in (word, word[:-1], word[:-2], word[:-3]))
        return any(self._actions.is_a(self._actions.key(form) or "", "cut") for form in forms)

    def _lead(self, lead: str, swap: PlannedSwap) -> str:
        """Return the words before the name that hold for the new food: "cold", "finely chopped"."""
        if swap.keeps_food and not re.search("[®™]", lead) and " or " not in f" {lead} ":
            return self._edited(lead, swap)
        kept = self._words["preparation"] | self._words["manner"] | self._words["serving_temperature"]
        words = [word for word in lead.replace(",", " ").split() if self._words.stem(word.casefold()) in kept]
        words = [word for word in words if self._edited(word, swap) and word not in swap.option.name.split()]
        words = [word for word in words if swap.alike or word.casefold() not in ("ground", "cooked", "freshly")]
        while words and words[-1].casefold() in self._words["manner"]:
            words.pop()
        return " ".join(words)

    def _remark(self, remark: str, swap: PlannedSwap, is_same_amount: bool) -> str:
        """Return a remark as it holds for the new food, or nothing."""
        text, named = remark.strip("()"), self._foods.find(remark)
        stale = [span for span in named if not self._is_clear(span.food) or self._is_old(span.food, swap.ingredient)]
        if _EXTRA.match(text):
            for start, end, _ in reversed(stale):
                remark = remark[:start].rstrip() + remark[end:]
            return remark
        if text.casefold().startswith(
            ("for ", "to ", "optional", "divided", "as needed", "or more", "or less", "or to ", "or as ")
        ):
            return "" if stale else remark
        is_measure = not is_same_amount and re.search(r"\d", text) and not self._cuts(text)
        return "" if stale or is_measure or _ABOUT_THE_OLD_FOOD.match(text) else self._kept_of(remark, swap)

    def _kept_of(self, remark: str, swap: PlannedSwap) -> str:
        """Return the parts of "trimmed and cubed" that the swap's edits leave."""
        parts = [remark] if remark.startswith("(") else remark.split(" and ")
        return " and ".join(filter(None, (self._edited(part, swap) for part in parts)))

    def _is_old(self, food: Food, ingredient: Ingredient) -> bool:
        return self._foods.base(food) == self._foods.base(ingredient.food) or food in ingredient.alternatives

    def _edited(self, text: str, swap: PlannedSwap) -> str:
        for edit in self._lexicon.view(TextEdits).for_swap(swap):
            text = edit.applied(text) if edit.scope == "line" else text
        return text

    def _own_parts(self, text: str, ingredient: Ingredient) -> LineParts:
        """Return the parts for one of several ingredients on a line, from what the parser read."""
        amount, name = self._lexicon.view(SwapAmounts).own(ingredient), ingredient.food.name
        quantity = amount.words(self._metric) if amount else ""
        whole, _, part = name.rpartition(" ")
        remarks = [each for each in self._divided(text, ingredient).remarks if each.startswith(("for ", "to "))]
        remarks = [ingredient.preparation, *remarks] if ingredient.preparation else remarks
        if amount and amount.unit is None and whole and self._is_taken_from(ingredient):
            return LineParts("", "", f"{part} of {quantity} {whole}{'s' * (amount.ends[-1] > 1)}", remarks)
        return LineParts(quantity, "", name, remarks)

    def _divided(self, text: str, ingredient: Ingredient) -> LineParts:
        start = self._quantity_end(text, ingredient)
        own = set(self._words.stems(ingredient.food.name)) - {"and", "of"}
        starts = [span.start for span in self._foods.find(text) if span.start >= start][:1]
        starts += [w.start() for w in WORD.finditer(text, start) if self._words.stem(w[0].casefold()) in own][:1]
        if not starts or (ingredient.amount and not start):
            return self._rebuilt(ingredient)
        first = min(starts)
        named = max((span.end for span in self._foods.find(text) if span.start == first), default=first)
        boundary = _END_OF_NAME.search(text, named)
        end = boundary.start() if boundary else len(text)
        name, remarks = text[first:end].strip(), list[str]()
        # Meal-Master's "butter softened" has no comma.
        while (last := name.rpartition(" "))[0] and last[2].casefold() in self._words["preparation"] | self._words[
            "manner"
        ]:
            name, remarks = last[0], [" ".join((last[2], *remarks))]
        remarks += [found[0].strip(" -–") for found in _REMARK.finditer(text, end)]
        return LineParts(text[:start].strip(), text[start:first].strip(" ,"), name, list(filter(None, remarks)))

    def _rebuilt(self, ingredient: Ingredient) -> LineParts:
        amount = self._lexicon.view(SwapAmounts).own(ingredient)
        remarks = [ingredient.preparation] if ingredient.preparation else []
        return LineParts(amount.words(self._metric) if amount else "", "", ingredient.food.name, remarks)

    def _quantity_end(self, text: str, ingredient: Ingredient) -> int:
        """Return where a line's opening amount ends, with its units, its package weight and any "of"."""
        at = end = 0
        own = self._words.stems(ingredient.food.name)
        for _ in range(_LONGEST_QUANTITY):
            if not (token := _QUANTITY_TOKEN.match(text, at)) or text[token.end() : token.end() + 1] == "%":
                break
            word = (token["word"] or "").casefold()
            if text[token.start() :].lstrip().casefold().startswith(ingredient.food.name[:6].casefold()):
                break
            is_unit = bool(word and self._units.get(token["word"]) and self._words.stem(word) not in own)
            if word and not (
                is_unit or (word == "of" and end) or word in _QUANTITY_JOINTS or word in self._words["before_unit"]
            ):
                break
            at = token.end()
            may_end = is_unit or word == "of" or token["number"] or token[0].endswith(")")
            end = at if may_end and not text[at : at + 1].strip() else end
        return end


def _joined(parts: LineParts, optional: bool) -> str:
    text = " ".join(filter(None, (parts.quantity, parts.lead, parts.name)))
    for remark in parts.remarks:
        text += f" {remark}" if remark.startswith("(") else f", {remark}"
    return text + " (optional)" * (optional and not re.search("optional|if desired", text, re.IGNORECASE))
