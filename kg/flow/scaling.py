"""A recipe for another number of servings, or in other units, with the same flow."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar, get_args

from kg.core.errors import InputError
from kg.core.flow import Action, Flow, Ingredient
from kg.core.recipe import Mark
from kg.core.spans import Span, TextPart
from kg.flow.nutrition import nutrition
from kg.flow.restating import Edit, Restater
from kg.flow.scaled_lines import LineScaler
from kg.flow.scaled_steps import StepScaler
from kg.flow.validate import checked_servings
from kg.foods.units import UnitSystem
from kg.lexicon.loading import Lexicon
from kg.quantities.spans import DEGREES, QuantityKind

_LARGEST_FACTOR = 1000
_ARTICLE = re.compile(r"\b[Aa](n?) $")
_SAID_WITH_A_VOWEL = re.compile(r"8|1[18](?!\d)")
_Words = TypeVar("_Words", Mark, Span)


def scaled(
    flow: Flow,
    lexicon: Lexicon,
    *,
    servings: float | None = None,
    factor: float | None = None,
    units: str | None = None,
) -> Flow:
    """Return the flow with its amounts multiplied and converted, in the lines and in the steps. Node ids stay."""
    system = next((each for each in get_args(UnitSystem) if each == units), None)
    if units is not None and system is None:
        raise InputError(f"There are no units {units!r}. Choose metric or us.")
    if factor is not None and servings is not None:
        raise InputError("Give a number of servings or a factor, not both.")
    if factor is not None and not 1 / _LARGEST_FACTOR <= factor <= _LARGEST_FACTOR:
        raise InputError(f"The factor must be from {1 / _LARGEST_FACTOR:g} to {_LARGEST_FACTOR}, not {factor:g}.")
    if checked_servings(servings) and not flow.serves:
        said = f"Its yield, {flow.recipe.servings!r}, is" if flow.recipe.servings else "The recipe states"
        raise InputError(f"{said} no number of servings to scale from. Scale by a factor instead, as in --scale 2.")
    factor = servings / flow.serves if servings and flow.serves else factor or 1.0
    return _Rescaler(Restater(_unescaped(flow), lexicon, system), factor).result() if system or factor != 1 else flow


def _unescaped(flow: Flow) -> Flow:
    """Return the flow with "½" for "&frac12;" in its lines."""
    lines, spans = flow.recipe.ingredients, list(flow.spans)
    for n, span in enumerate(spans):
        if span.part == "line" and "&" in lines[span.index]:
            start, end = (len(html.unescape(lines[span.index][:at])) for at in (span.start, span.end))
            spans[n] = replace(span, start=start, end=end)
    return replace(flow, recipe=replace(flow.recipe, ingredients=tuple(map(html.unescape, lines))), spans=tuple(spans))


class _Rescaler:
    """Makes the edits to each line and step, and moves all that points into the text along with them."""

    def __init__(self, restater: Restater, factor: float) -> None:
        self._restater, self._flow, self._factor = restater, restater.flow, factor
        self._restated: dict[str, str] = {}
        self._edits: dict[tuple[TextPart, int | None], list[Edit]] = {}

    def result(self) -> Flow:
        """Return the new flow."""
        flow, recipe, factor = self._flow, self._flow.recipe, self._factor
        lines = tuple(self._line(n, line) for n, line in enumerate(recipe.ingredients))
        edits = (StepScaler(self._restater, n, factor).edits() for n in range(len(recipe.steps)))
        steps = tuple(self._edited("step", n, recipe.steps[n], each) for n, each in enumerate(edits))
        serves, made = flow.serves and round(flow.serves * factor, 3), recipe.servings
        if made and factor != 1:
            is_stated = serves and not flow.serves_estimated
            edit = Edit(0, len(made), f"{serves:g}") if is_stated else Edit(0, 0, f"{factor:g} × ")
            made = self._edited("servings", 0, made, [edit])
        marks = tuple(self._shifted(each, "step", each.step) for each in recipe.marks)
        new = replace(
            flow,
            recipe=replace(recipe, ingredients=lines, steps=steps, servings=made, marks=marks),
            ingredients=tuple(map(self._ingredient, flow.ingredients)),
            actions=tuple(map(self._action, flow.actions)),
            spans=tuple(self._shifted(each, each.part, each.index) for each in flow.spans),
            unread_instructions=tuple((n, *self._moved("step", n, *at)) for n, *at in flow.unread_instructions),
            serves=serves,
        )
        total = nutrition(new, self._restater.lexicon).total if flow.nutrition else {}
        return replace(new, nutrition=tuple((name, total[name] or 0) for name, _ in flow.nutrition))

    def _line(self, number: int, line: str) -> str:
        factor, ingredients = self._factor_of(number), self._flow.ingredients
        scaler = LineScaler(self._restater, line, [each for each in ingredients if each.line == number], factor)
        edits = scaler.edits()
        self._restated |= scaler.restated
        # Its amount is in markup, or has a typing error. With no digit, it may be on a line of its own.
        if not scaler.is_whole and factor != 1 and (re.search(r"\d", line) or self._restater.quantities(line)):
            edits = [Edit(0, 0, f"{factor:.3g} × ")]
        return self._edited("line", number, line, edits)

    def _factor_of(self, line: int) -> float:
        return 1 if line in self._flow.recipe.locked else self._factor

    def _edited(self, part: TextPart, index: int | None, text: str, edits: Iterable[Edit]) -> str:
        kept: list[Edit] = []
        for edit in edits:
            if all(edit.end <= other.start or other.end <= edit.start for other in kept[-8:]):
                kept.append(edit)
        joints = self._joints(text, kept) if all(edit[:2] != (0, len(text)) for edit in kept) else ()
        self._edits[part, index] = kept = sorted([*kept, *joints], key=lambda edit: edit[:2])
        pieces = (text[before.end : edit.start] + edit.text for before, edit in pairwise([Edit(0, 0, ""), *kept]))
        return "".join(pieces) + text[kept[-1].end if kept else 0 :]

    def _joints(self, text: str, edits: list[Edit]) -> Iterator[Edit]:
        """Mend the words around new numbers: "a 20 cm pan" for "an 8-inch pan", and "2 x 400 g" for "2 400 g"."""
        new = {edit.start: edit.text for edit in edits if edit.end > edit.start}
        quantities = self._restater.quantities(text)
        for before, each in zip((None, *quantities), quantities, strict=False):
            is_counted = before and before.kind is QuantityKind.COUNT and text[before.end : each.start] == " "
            if before and is_counted and (before.start in new or (each.start in new and text[before.start].isdigit())):
                if each.kind is QuantityKind.SIZE:
                    yield Edit(before.end, before.end, " x")
            elif each.start in new and (article := _ARTICLE.search(text, max(each.start - 3, 0), each.start)):
                yield Edit(*article.span(1), "n" if _SAID_WITH_A_VOWEL.match(new[each.start]) else "")

    def _moved(self, part: TextPart, index: int | None, start: int, end: int) -> tuple[int, int]:
        """Return the new start and end of some words. Those that were rewritten keep to what replaced them."""
        new_start, new_end = start, end
        for edit in self._edits.get((part, index), ()):
            growth = len(edit.text) - (edit.end - edit.start)
            new_start += growth if edit.end <= start else min(edit.start - start, 0)
            new_end += growth + max(edit.end - end, 0) if edit.start < end else 0
        return new_start, new_end

    def _shifted(self, words: _Words, part: TextPart, index: int) -> _Words:
        start, end = self._moved(part, index, words.start, words.end)
        return replace(words, start=start, end=end)

    def _ingredient(self, ingredient: Ingredient) -> Ingredient:
        factor, unit = self._factor_of(ingredient.line), ingredient.unit
        numbers = [each and each * factor for each in (ingredient.grams, ingredient.amount, ingredient.max_amount)]
        for new in (each.measure for each in self._restater.quantities(self._restated.get(ingredient.id, ""))[:1]):
            numbers[1:], unit = [new.low, new.high], new.unit_name
        grams, low, high = (each and float(f"{each:.5g}") for each in numbers)
        return replace(ingredient, grams=grams, amount=low, max_amount=high, unit=unit)

    def _action(self, action: Action) -> Action:
        def converted(words: str | None) -> str | None:
            degrees = (each for each in self._restater.quantities(words or "") if each.kind in DEGREES)
            edits = (edit for each in degrees for edit in self._restater.degree_edits(each))
            return words and self._edited("note", None, words, edits)

        span = action.span and self._moved("step", action.step, *action.span)
        return replace(action, span=span, temperature=converted(action.temperature), until=converted(action.until))
