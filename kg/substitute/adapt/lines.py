"""Rewrites an ingredient line, keeping all that still holds of the author's words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.core.spans import Span
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind
from kg.substitute.adapt.edits import TextEdits
from kg.substitute.adapt.swaps import NewFood, PlannedSwap
from kg.substitute.amounts import SwapAmounts, is_metric
from kg.vocabulary import CG

_END_OF_NAME = re.compile(
    r"[,;(]| [-–] | (?=(?:and (?:more|extra|some)|for|to|plus|at|as|if|such as|cut|made|from|in|with)\b)", re.IGNORECASE
)
_AFTER_AMOUNT = re.compile(r"[.)\]]|[ -]*([^\W\d_]+)(?=[ .)])")
_OF_FOOD = (QuantityKind.AMOUNT, QuantityKind.COUNT, QuantityKind.SIZE)
_REMARK = re.compile(r"\(([^()]*)\)|([^,;()]+)")
_ABOUT_THE_OLD_FOOD = re.compile(r"(?:or|such as|like|preferably|e\.?g|i use|we use|available|from|see)\b|.*[®™]", re.I)
_EXTRA = re.compile(r"(?:plus|and|\+) ", re.IGNORECASE)
_MOST_PORTIONS = 8


class LineParts(NamedTuple):
    """A line, divided: "1 (8 ounce) package", "softened", "cream cheese", ["cubed"]."""

    quantity: str
    lead: str
    name: str
    remarks: list[str]


class LineRewriter:
    """Rewrites the lines of one flow."""

    def __init__(self, flow: Flow, is_clear: Callable[[Food], bool], lexicon: Lexicon) -> None:
        self._flow, self._metric, self._is_clear, self._lexicon = flow, is_metric(flow), is_clear, lexicon
        self._foods, self._actions = lexicon.view(Foods), lexicon.view(Actions)
        self._words, self._spans = self._foods.words, defaultdict[int, list[Span]](list)
        for span in flow.spans:
            if span.part == "line":
                self._spans[span.index].append(span)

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
        quantity = self._amount_of_choice(new.labelled.plain, ingredient.line) or quantity
        if amount and amount.unchanged and amount.estimated and not quantity.casefold().startswith("about"):
            quantity = f"about {quantity}"
        if amount is None and ingredient.amount and swap.rule and not swap.alike:
            quantity = ""
        remarks = [kept for each in old.remarks if (kept := self._remark(each, swap, is_same_amount))]
        lead = self._lead(old.lead, swap)
        chosen = old.name.partition(" or ")[0]
        is_whole_name = not ingredient.alternatives or self._foods.food(chosen) == ingredient.food
        if swap.keeps_food and new.labelled.plain == ingredient.food and is_whole_name and not swap.outdates(old.name):
            name = " ".join((*new.labelled.claims, chosen if ingredient.alternatives else old.name))
        elif (part := self._taken_from(new, ingredient)) and amount:
            return LineParts("", lead, f"{part[1]} of {old.quantity or amount.words(self._metric)} {part[0]}", remarks)
        else:
            name = " ".join((*self._flavors(swap), new.name(self._foods)))
        preparation = self._preparation(new, " ".join((lead, *remarks)))
        if ingredient.unit is None and 1 < (ingredient.amount or 0) <= _MOST_PORTIONS:
            preparation = [each.replace("into pieces", f"into {ingredient.amount:g} pieces") for each in preparation]
        return LineParts(quantity, lead, name, [*preparation, *remarks])

    def _amount_of_choice(self, food: Food, line: int) -> str:
        """Return the amount that a line gives for its other choice: the ¾ cup of "1 cup butter or ¾ cup oil"."""
        text, spans = self._flow.recipe.ingredients[line], self._spans[line]
        chosen = next((span for span in spans if span.sense == "choice" and span.food == food), None)
        joint = text.casefold().rfind("or ", 0, chosen.start) + len("or ") if chosen else 0
        return (
            text[joint : self._amount_end(text, joint, chosen.start)].strip() if chosen and joint > len("or ") else ""
        )

    def _amount_end(self, text: str, start: int, name: int) -> int:
        """Return where the amount before a name ends, with its package and any "of": "2 (8 ounce) tubs of"."""
        for quantity in self._lexicon.view(Quantities).read(text):
            if start <= quantity.start and quantity.end <= name and quantity.kind in _OF_FOOD:
                start = quantity.end
        while word := _AFTER_AMOUNT.match(text, start, name):
            stem = self._words.stem((word[1] or "of").casefold())
            if not (stem == "of" or stem in self._words["before_name"] or self._lexicon.view(Units).get(stem)):
                break
            start = word.end()
        return start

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
        named = [span.food for span in self._spans[swap.ingredient.line] if span.food and span.sense == "listed"]
        return [food.name for food in named[:-1] if self._is_clear(food) and food.name not in swap.option.name]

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
        is_same = swap.keeps_food and swap.option.parts[0].plain == swap.ingredient.food and not swap.outdates(lead)
        if is_same and not re.search("[®™]| or ", f" {lead} "):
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
        text, line = remark.strip("()"), swap.ingredient.line
        at = self._flow.recipe.ingredients[line].rfind(remark)
        inside = (span for span in self._spans[line] if 0 <= at <= span.start < at + len(remark))
        stale = [span for span in inside if self._is_stale(span, swap, is_aside=remark.startswith("("))]
        if _EXTRA.match(text):
            for span in reversed(stale):
                remark = remark[: span.start - at].rstrip() + remark[span.end - at :]
            return remark
        if text.casefold().startswith(
            ("for ", "to ", "optional", "divided", "as needed", "or more", "or less", "or to ", "or as ")
        ):
            claims = swap.option.parts[0].claims if swap.keeps_food else ()
            if len(stale) == 1 and stale[0].sense == "listed" and claims:  # "pastry for a 9-inch pie"
                return " ".join((remark[: stale[0].start - at].rstrip(), *claims, remark[stale[0].start - at :]))
            return "" if stale else remark
        is_measure = not is_same_amount and re.search(r"\d", text) and not self._cuts(text)
        return "" if stale or is_measure or _ABOUT_THE_OLD_FOOD.match(text) else self._kept_of(remark, swap)

    def _kept_of(self, remark: str, swap: PlannedSwap) -> str:
        """Return the parts of "trimmed and cubed" that the swap's edits leave."""
        parts = [remark] if remark.startswith("(") else remark.split(" and ")
        if swap.remakes and not swap.alike and "protein" in self._foods.roles(swap.ingredient.food):
            parts = [part for part in parts if self._cuts(part)]  # Nothing else that is done to meat holds for tofu.
        return " and ".join(filter(None, (self._edited(part, swap) for part in parts)))

    def _is_stale(self, span: Span, swap: PlannedSwap, *, is_aside: bool) -> bool:
        """Return True for words of a remark that name the old food, or may name one that is avoided."""
        if span.food is None:
            return span.sense == "unknown" and (is_aside or not swap.keeps_food)
        if span.sense == "listed" and swap.ingredient.id in span.nodes:
            return not (swap.keeps_food and self._is_clear(span.food))
        return not self._is_clear(span.food) or span.food in swap.ingredient.alternatives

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
        own = [span for span in self._spans[ingredient.line] if span.sense == "listed" and ingredient.id in span.nodes]
        start = self._amount_end(text, 0, own[0].start) if own else 0
        if not own or (ingredient.amount and not start):
            return self._rebuilt(ingredient)
        stems = set(self._words.stems(ingredient.food.name)) - {"and", "of"}
        words = WORD.finditer(text, start, own[0].start)
        first = next((word.start() for word in words if self._words.stem(word[0].casefold()) in stems), own[0].start)
        first, named = max(text.rfind(" ", 0, first) + 1, start), own[0].end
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


def _joined(parts: LineParts, optional: bool) -> str:
    text = " ".join(filter(None, (parts.quantity, parts.lead, parts.name)))
    for remark in parts.remarks:
        text += f" {remark}" if remark.startswith("(") else f", {remark}"
    return text + " (optional)" * (optional and not re.search("optional|if desired", text, re.IGNORECASE))
