"""Rewrites an ingredient line, keeping all that still holds of the author's words."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from kg.core import Food, Ingredient, Span
from kg.flow.editing import Edit, EditedText, FlowText
from kg.lexicon.words import WORD
from kg.quantities.spans import OF_FOOD
from kg.substitute.adapt.swaps import IsClear, NewFood, PlannedSwap
from kg.substitute.adapt.targets import DOING
from kg.substitute.amounts import SwapAmounts
from kg.substitute.free_from import LabelledFood
from kg.substitute.options import SwapContext
from kg.vocabulary import CG

_OPENS_A_REMARK = "and (?:more|extra|some)|for|to|plus|at|as|if|such as|cut|made|from|in|with"
_END_OF_NAME = re.compile(rf"[,;(]| [-–] | (?=(?:{_OPENS_A_REMARK})\b)", re.IGNORECASE)
_AFTER_AMOUNT = re.compile(r"[.)\]]|-[a-z]+(?= )|[ -]*([^\W\d_]+)(?=[ .)])")
_REMARK = re.compile(r"\(([^()]*)\)|([^,;()]+)")
_ABOUT_THE_OLD_FOOD = re.compile(r"(?:or|such as|like|preferably|e\.?g|i use|we use|available|from|see)\b|.*[®™]", re.I)
_PURPOSE = re.compile("for |to ", re.IGNORECASE)
_ABOUT_THE_USE = re.compile("for |to |optional|divided|as needed|or (?:more|less|to |as )", re.IGNORECASE)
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

    def __init__(self, text: FlowText, swaps: Mapping[str, PlannedSwap], is_clear: IsClear) -> None:
        self._text, self._swaps, self._is_clear, self._spans = text, swaps, is_clear, partial(text.spans, "line")
        self._foods, self._actions, self._words = text.kinds.foods, text.kinds.actions, text.words

    def rewritten(self, line: int) -> list[tuple[str, Ingredient | None]]:
        """Return the lines that take a line's place, each with the ingredient that it comes from; or an empty one."""
        text, ingredients = self._text.flow.recipe.ingredients[line], self._text.on_line[line]
        if not (swaps := [self._swaps[each.id] for each in ingredients if each.id in self._swaps]):
            return [(text, next(iter(ingredients), None))]
        lines: list[tuple[str, Ingredient | None]] = []
        for each in ingredients:
            parts, swap = self._divided(text, each, swaps[0].context), self._swaps.get(each.id)
            if len(ingredients) > 1:
                parts = self._own_parts(each, swaps[0].context, filter(_PURPOSE.match, parts.remarks))
            new = (*swap.new_foods(), *swap.additions) if swap else ()
            first = [self._main(swap, food, parts) for food in new[:1]] if swap else [parts]
            lines += ((_joined(it, each.optional), each) for it in (*first, *(self._further(f, each) for f in new[1:])))
        return lines or [("", None)]

    def _main(self, swap: PlannedSwap, new: NewFood, old: LineParts) -> LineParts:
        ingredient, amount = swap.ingredient, new.amount
        is_same_amount = amount is None or amount.unchanged
        quantity = old.quantity if is_same_amount else new.quantity
        quantity = self._amount_of_choice(new.labelled.plain, ingredient) or quantity
        if amount and amount.unchanged and amount.estimated and not quantity.casefold().startswith("about"):
            quantity = f"about {quantity}"
        if amount is None and ingredient.amount and swap.rule and not swap.alike:
            quantity = ""
        remarks = [kept for each in old.remarks if (kept := self._remark(each, swap, is_same_amount))]
        lead = self._lead(old.lead, swap)
        chosen = old.name.partition(" or ")[0]
        is_whole_name = not ingredient.alternatives or self._foods.food(chosen) == ingredient.food
        name = new.name
        if swap.keeps_food and new.labelled.plain == ingredient.food and is_whole_name and not swap.outdates(old.name):
            name = " ".join((*new.labelled.claims, chosen if ingredient.alternatives else old.name))
        elif part := self._as_part(new, ingredient):
            return LineParts("", lead, part, remarks)
        preparation = self._preparation(new, " ".join((lead, *remarks)))
        if ingredient.unit is None and 1 < (ingredient.amount or 0) <= _MOST_PORTIONS:
            preparation = [each.replace("into pieces", f"into {ingredient.amount:g} pieces") for each in preparation]
        return LineParts(quantity, lead, name, [*preparation, *remarks])

    def _amount_of_choice(self, food: Food, old: Ingredient) -> str:
        """Return the amount that a line gives for its other choice: the ¾ cup of "1 cup butter or ¾ cup oil"."""
        text, spans = self._text.line(old), self._spans(old.line)
        chosen = next((span for span in spans if span.sense == "choice" and span.food == food), None)
        joint = text.casefold().rfind("or ", 0, chosen.start) if chosen else -1
        return text[joint + 3 : self._amount_end(text, joint, chosen.start)].strip() if chosen and joint > 0 else ""

    def _amount_end(self, text: str, start: int, name: int) -> int:
        """Return where the amount before a name ends, with its package and any "of": "2 (8 ounce) tubs of"."""
        for quantity in self._text.quantities(text):
            if start <= quantity.start and quantity.end <= name and quantity.kind in OF_FOOD:
                start = quantity.end
        units = (word.end() for word in WORD.finditer(text, start, name) if self._text.units.get(word[0]))
        start = max(units, default=start)  # "8 thickish slices"
        while word := _AFTER_AMOUNT.match(text, start, name):
            stem = self._words.stem((word[1] or "of").casefold())
            if stem != "of" and stem not in self._words["before_name"]:
                break
            start = word.end()
        return start

    def _further(self, new: NewFood, ingredient: Ingredient) -> LineParts:
        remarks = self._preparation(new, "") + ["to taste"] * bool(ingredient.amount and not new.amount)
        return LineParts(new.quantity, "", new.name, remarks)

    def _as_part(self, new: NewFood, old: Ingredient) -> str | None:
        """Return "juice of 2 limes" for lime juice, where the line names its own food so: "juice of 2 lemons"."""
        (whole, _, part), amount = new.labelled.name.rpartition(" "), new.amount
        opening = re.match(r"(\D*?) (?:of|from) ", self._text.line(old))
        is_part = opening and part in self._words["taken_from"] and part in self._words.stems(opening[1])
        if is_part and whole and amount and amount.unit is None:
            return f"{part} of {new.quantity} {whole}{'s' * (amount.ends[-1] > 1)}"
        return None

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
        words = filter(self._is_doing, lead.replace(",", " ").split())
        kept = [word for word in words if self._edited(word, swap) and word not in swap.option.name.split()]
        kept = [word for word in kept if swap.alike or word.casefold() not in ("ground", "cooked", "freshly")]
        while kept and kept[-1].casefold() in self._words["manner"]:
            kept.pop()
        return " ".join(kept)

    def _is_doing(self, word: str) -> bool:
        return any(self._words.stem(word.casefold()) in self._words[key] for key in DOING)

    def _remark(self, remark: str, swap: PlannedSwap, is_same_amount: bool) -> str:
        """Return a remark as it holds for the new food, or nothing."""
        text, at = remark.strip("()"), self._text.line(swap.ingredient).rfind(remark)
        inside = (span for span in self._spans(swap.ingredient.line) if 0 <= at <= span.start < at + len(remark))
        stale = [span for span in inside if self._is_stale(span, swap, is_aside=remark.startswith("("))]
        if _EXTRA.match(text):
            cuts = (Edit(len(remark[: span.start - at].rstrip()), span.end - at, "") for span in stale)
            return EditedText(remark, cuts).text
        if _ABOUT_THE_USE.match(text):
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
        for edit in swap.edits:
            text = edit.applied(text) if edit.scope == "line" else text
        return text

    def _own_parts(self, old: Ingredient, context: SwapContext, purposes: Iterable[str] = ()) -> LineParts:
        """Return the parts from what the parser read, for a line that cannot be divided or has several foods."""
        same = NewFood(LabelledFood.bare(old.food), self._text.lexicon.view(SwapAmounts).own(old), context, None)
        remarks, part = list(filter(None, (old.preparation, *purposes))), self._as_part(same, old)
        return LineParts("" if part else same.quantity, "", part or same.name, remarks)

    def _divided(self, text: str, ingredient: Ingredient, context: SwapContext) -> LineParts:
        own = [span for span in self._spans(ingredient.line) if span.sense == "listed" and ingredient.id in span.nodes]
        start = self._amount_end(text, 0, own[0].start) if own else 0
        if not own or (ingredient.amount and not start):
            return self._own_parts(ingredient, context)
        stems = set(self._words.stems(ingredient.food.name)) - {"and", "of"}
        words = WORD.finditer(text, start, own[0].start)
        first = next((word.start() for word in words if self._words.stem(word[0].casefold()) in stems), own[0].start)
        first, named = max(text.rfind(" ", 0, first) + 1, start), own[0].end
        end = boundary.start() if (boundary := _END_OF_NAME.search(text, named)) else len(text)
        name, remarks = text[first:end].strip(), list[str]()
        # Meal-Master's "butter softened" has no comma.
        while (last := name.rpartition(" "))[0] and first + len(last[0]) >= named and self._is_doing(last[2]):
            name, remarks = last[0], [" ".join((last[2], *remarks))]
        remarks += [found[0].strip(" -–") for found in _REMARK.finditer(text, end)]
        return LineParts(text[:start].strip(), text[start:first].strip(" ,"), name, list(filter(None, remarks)))


def _joined(parts: LineParts, optional: bool) -> str:
    text = " ".join(filter(None, (parts.quantity, parts.lead, parts.name)))
    text += "".join(f" {remark}" if remark.startswith("(") else f", {remark}" for remark in parts.remarks)
    return text + " (optional)" * (optional and not re.search("optional|if desired", text, re.IGNORECASE))
