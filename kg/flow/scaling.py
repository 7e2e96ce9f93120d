"""A recipe for another number of servings, or in other units, with the same flow."""

import html
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TypeVar, get_args

from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.recipe import Mark
from kg.core.spans import Span
from kg.flow.editing import Edit, EditedText
from kg.flow.nutrition import nutrition
from kg.flow.restating import Restater
from kg.flow.scaled_lines import LineScaler
from kg.flow.scaled_steps import StepScaler
from kg.flow.validate import checked_servings
from kg.foods.units import UnitSystem
from kg.lexicon.loading import Lexicon
from kg.quantities.spans import DEGREES

_LARGEST_FACTOR = 1000
_ENTITY = re.compile(r"&#?\w+;?")
_Texts = dict[tuple[str, int | None], EditedText]
"""New texts, by their part of the recipe and their index."""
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
    return _rescaled(Restater(_unescaped(flow), lexicon, system), factor) if system or factor != 1 else flow


def _unescaped(flow: Flow) -> Flow:
    """Return the flow with "½" for "&frac12;" in its lines."""
    texts: _Texts = {}
    for n, line in enumerate(flow.recipe.ingredients):
        texts["line", n] = EditedText(line, (Edit(*at.span(), html.unescape(at[0])) for at in _ENTITY.finditer(line)))
    return _with_texts(flow, texts) if any(text.edits for text in texts.values()) else flow


def _rescaled(restater: Restater, factor: float) -> Flow:
    def converted(words: str | None) -> str | None:
        degrees = (each for each in restater.quantities(words or "") if each.kind in DEGREES)
        return words and restater.edited(words, chain.from_iterable(map(restater.degree_edits, degrees))).text

    flow, recipe = restater.flow, restater.flow.recipe
    lines = [LineScaler(restater, n, factor) for n in range(len(recipe.ingredients))]
    texts: _Texts = {("line", n): line.edited for n, line in enumerate(lines)}
    for n, step in enumerate(recipe.steps):
        texts["step", n] = restater.edited(step, StepScaler(restater, n, factor).edits())
    serves = flow.serves and round(flow.serves * factor, 3)
    if (made := recipe.servings) and factor != 1:
        is_stated = serves and not flow.serves_estimated
        edit = Edit(0, len(made), f"{serves:g}") if is_stated else Edit(0, 0, f"{factor:g} × ")
        texts["servings", 0] = EditedText(made, [edit])
    by_id = {each.id: each for line in lines for each in line.ingredients()}
    actions = tuple(replace(a, temperature=converted(a.temperature), until=converted(a.until)) for a in flow.actions)
    new = replace(flow, ingredients=tuple(by_id[each.id] for each in flow.ingredients), actions=actions, serves=serves)
    new = _with_texts(new, texts)
    total = nutrition(new, restater.lexicon).total if flow.nutrition else {}
    return replace(new, nutrition=tuple((name, total[name] or 0) for name, _ in flow.nutrition))


def _with_texts(flow: Flow, texts: _Texts) -> Flow:
    """Return the flow with new texts, and with all that points into them moved along."""

    def moved(part: str, index: int | None, start: int, end: int) -> tuple[int, int]:
        return texts[part, index].moved(start, end) if (part, index) in texts else (start, end)

    def shifted(words: _Words, part: str, index: int) -> _Words:
        start, end = moved(part, index, words.start, words.end)
        return replace(words, start=start, end=end)

    def written(part: str, old: Iterable[str]) -> tuple[str, ...]:
        return tuple(texts[part, n].text if (part, n) in texts else text for n, text in enumerate(old))

    old = flow.recipe
    lines, made = written("line", old.ingredients), old.servings and written("servings", [old.servings])[0]
    marks = tuple(shifted(each, "step", each.step) for each in old.marks)
    return replace(
        flow,
        recipe=replace(old, ingredients=lines, steps=written("step", old.steps), servings=made, marks=marks),
        actions=tuple(replace(each, span=each.span and moved("step", each.step, *each.span)) for each in flow.actions),
        spans=tuple(shifted(each, each.part, each.index) for each in flow.spans),
        unread_instructions=tuple((n, *moved("step", n, *at)) for n, *at in flow.unread_instructions),
    )
