"""A recipe for another number of servings, or in other units, with the same flow."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, get_args

from kg.core.errors import InputError
from kg.core.flow import Action, Flow, Ingredient
from kg.core.spans import Span, TextPart
from kg.flow.grams import LineWeigher
from kg.flow.heat import usual_scale
from kg.flow.nutrition import nutrition
from kg.flow.restating import Edit, Restater
from kg.flow.scaled_lines import LineScaler
from kg.flow.scaled_steps import StepScaler
from kg.flow.servings import checked_servings
from kg.foods.units import Units, UnitSystem
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_LARGEST_FACTOR = 1000
_ARTICLE = re.compile(r"\b[Aa](n?) $")
_SAID_WITH_A_VOWEL = re.compile(r"8|1[18](?!\d)")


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
    factor = _factor(flow, servings, factor)
    if factor == 1 and system is None:
        return flow
    return _Rescaler(flow, lexicon, factor, system).result()


def _factor(flow: Flow, servings: float | None, factor: float | None) -> float:
    if servings is not None:
        if factor is not None:
            raise InputError("Give a number of servings or a factor, not both.")
        checked_servings(servings)
        if not flow.serves:
            said = f"Its yield, {flow.recipe.servings!r}, is" if flow.recipe.servings else "The recipe states"
            raise InputError(f"{said} no number of servings to scale from. Scale by a factor instead, as in --scale 2.")
        return servings / flow.serves
    if factor is not None and not 1 / _LARGEST_FACTOR <= factor <= _LARGEST_FACTOR:
        raise InputError(f"The factor must be from {1 / _LARGEST_FACTOR:g} to {_LARGEST_FACTOR}, not {factor:g}.")
    return factor or 1.0


class _Rescaler:
    """Makes the edits to each line and step, and moves all that points into the text along with them."""

    def __init__(self, flow: Flow, lexicon: Lexicon, factor: float, system: UnitSystem | None) -> None:
        self._flow, self._lexicon, self._factor = flow, lexicon, factor
        self._quantities = lexicon.view(Quantities)
        read = (each for step in flow.recipe.steps for each in self._quantities.read(step))
        scale = usual_scale(flow, [each for each in read if each.kind is QuantityKind.TEMPERATURE])
        systems = [unit.system for each in flow.ingredients if (unit := lexicon.view(Units).get(each.unit))]
        home: UnitSystem = "metric" if systems.count("metric") > systems.count("us") else "us"
        self._restater = Restater(lexicon, system, home, lexicon.view(LineWeigher).local_units(flow), scale)
        self._restated: dict[str, str] = {}
        self._edits: dict[tuple[TextPart, int | None], list[Edit]] = {}

    def result(self) -> Flow:
        """Return the new flow."""
        flow, recipe, factor = self._flow, self._flow.recipe, self._factor
        lines = tuple(self._lines())
        steps = tuple(
            self._edited("step", n, step, StepScaler(self._restater, flow, n, factor).edits())
            for n, step in enumerate(recipe.steps)
        )
        serves, made = flow.serves and round(flow.serves * factor, 3), recipe.servings
        if made and factor != 1:
            is_stated = serves and not flow.serves_estimated
            edit = Edit(0, len(made), f"{serves:g}") if is_stated else Edit(0, 0, f"{factor:g} × ")
            made = self._edited("servings", 0, made, [edit])
        marks = tuple(replace(each, **self._moved("step", each.step, each.start, each.end)) for each in recipe.marks)
        flow = replace(
            flow,
            recipe=replace(recipe, ingredients=lines, steps=steps, servings=made, marks=marks),
            ingredients=tuple(map(self._ingredient, flow.ingredients)),
            actions=tuple(map(self._action, flow.actions)),
            spans=tuple(map(self._span, flow.spans)),
            unread_instructions=tuple(
                (n, *self._moved("step", n, *at).values()) for n, *at in flow.unread_instructions
            ),
            serves=serves,
            nutrition=tuple((name, round(amount * factor, 1)) for name, amount in flow.nutrition),
        )
        if recipe.locked and flow.nutrition:
            total = nutrition(flow, self._lexicon).total
            return replace(flow, nutrition=tuple((name, total[name] or 0) for name, _ in flow.nutrition))
        return flow

    def _lines(self) -> Iterator[str]:
        for n, written in enumerate(self._flow.recipe.ingredients):
            line, factor = html.unescape(written), self._factor_of(n)
            ingredients = [each for each in self._flow.ingredients if each.line == n]
            scaler = LineScaler(self._restater, line, ingredients, factor)
            edits = scaler.edits()
            self._restated |= scaler.restated
            if not scaler.is_whole and factor != 1 and not _has_amount_apart(self._flow, n):
                edits = [Edit(0, 0, f"{factor:.3g} × ")]  # Its amount is in markup, or has a typing error.
            new = self._edited("line", n, line, edits)
            if line != written:
                self._edits["line", n] = [Edit(0, len(written), new)]
            yield new

    def _factor_of(self, line: int) -> float:
        return 1 if line in self._flow.recipe.locked else self._factor

    def _edited(self, part: TextPart, index: int | None, text: str, edits: Iterable[Edit]) -> str:
        kept: list[Edit] = []
        for edit in edits:
            if all(edit.end <= other.start or other.end <= edit.start for other in kept[-8:]):
                kept.append(edit)
        self._edits[part, index] = kept = sorted([*kept, *self._joints(text, kept)], key=lambda edit: edit[:2])
        pieces = (text[before.end : edit.start] + edit.text for before, edit in pairwise([Edit(0, 0, ""), *kept]))
        return "".join(pieces) + text[kept[-1].end if kept else 0 :]

    def _joints(self, text: str, edits: list[Edit]) -> Iterator[Edit]:
        """Mend the words around new numbers: "a 20 cm pan" for "an 8-inch pan", and "2 x 400 g" for "2 400 g"."""
        new = {edit.start: edit.text for edit in edits if edit.end > edit.start}
        for before, each in pairwise((None, *self._quantities.read(text))):
            assert each
            is_counted = before and before.kind is QuantityKind.COUNT and text[before.end : each.start] == " "
            if before and is_counted and (before.start in new or (each.start in new and text[before.start].isdigit())):
                if each.kind is QuantityKind.SIZE:
                    yield Edit(before.end, before.end, " x")
            elif each.start in new and (article := _ARTICLE.search(text, max(each.start - 3, 0), each.start)):
                yield Edit(*article.span(1), "n" if _SAID_WITH_A_VOWEL.match(new[each.start]) else "")

    def _moved(self, part: TextPart, index: int | None, start: int, end: int) -> dict[str, Any]:
        """Return the new start and end of some words. Those that were rewritten keep to what replaced them."""
        new_start, new_end = start, end
        for edit in self._edits.get((part, index), ()):
            growth = len(edit.text) - (edit.end - edit.start)
            new_start += growth if edit.end <= start else min(edit.start - start, 0)
            if edit.start < end:
                new_end += growth + max(edit.end - end, 0)
        return {"start": new_start, "end": new_end}

    def _span(self, span: Span) -> Span:
        return replace(span, **self._moved(span.part, span.index, span.start, span.end))

    def _ingredient(self, ingredient: Ingredient) -> Ingredient:
        def times(number: float | None, factor: float = self._factor_of(ingredient.line)) -> float | None:
            return number and float(f"{number * factor:.5g}")

        ingredient = replace(ingredient, grams=times(ingredient.grams))
        for new in self._quantities.read(self._restated.get(ingredient.id, ""))[:1]:
            low, high, unit = times(new.measure.low, 1), times(new.measure.high, 1), new.measure.unit
            return replace(ingredient, amount=low, max_amount=high, unit=unit and unit.name)
        return replace(ingredient, amount=times(ingredient.amount), max_amount=times(ingredient.max_amount))

    def _action(self, action: Action) -> Action:
        def converted(words: str | None) -> str | None:
            found = self._quantities.read(words) if words else ()
            degrees = (each for each in found if each.kind is QuantityKind.TEMPERATURE)
            edits = [edit for each in degrees for edit in self._restater.degree_edits(each)]
            return words and self._edited("note", None, words, edits)

        moved = action.span and self._moved("step", action.step, *action.span)
        span = (moved["start"], moved["end"]) if moved else None
        return replace(action, span=span, temperature=converted(action.temperature), until=converted(action.until))


def _has_amount_apart(flow: Flow, line: int) -> bool:
    """Whether a neighbouring line may hold this one's amount, as "200 g" does above "flour"."""
    beside = {line - 1, line + 1} - {each.line for each in flow.ingredients}
    return any(flow.recipe.ingredients[n][:1].isnumeric() for n in beside if 0 <= n < len(flow.recipe.ingredients))
