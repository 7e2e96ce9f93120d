"""A recipe for another number of servings, or in other units, with the same flow."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from kg.core.errors import InputError
from kg.core.flow import Action, Flow, Ingredient
from kg.core.spans import Span
from kg.flow.grams import LineWeigher
from kg.flow.heat import usual_scale
from kg.flow.restating import MeasureWriter, Restated, UnitSystem, kitchen_number, system_of
from kg.flow.servings import checked_servings
from kg.flow.temperatures import temperatures_in
from kg.foods.measures import DIGITS, NUMBER, RANGE_JOINT, number_value, unit_for
from kg.foods.names import Foods
from kg.foods.units import StatedMeasure, Units
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import singular

_LARGEST_FACTOR = 1000
_COUNT = re.compile(rf"(?<![\w.,/⁄])({NUMBER})(?:{RANGE_JOINT}({NUMBER}))?(?![\d/%]|\.\d)", re.I)
_COUNT_BEFORE_FOOD = re.compile(rf"{_COUNT.pattern} (?:of the |(?:[a-z]+ed|large|small|medium|whole|more) )?$", re.I)
_EQUIVALENT = re.compile(r"(?:\((?:from )?|\b(?:about|from|or|plus) )$", re.I)
_FOOD_AFTER = re.compile(r" (?!per\b|count\b|percent\b|min|hour|hr)[^\W\d]", re.I)
_LENGTH = re.compile(
    rf"(?<![\w.,/⁄])(?P<numbers>{DIGITS}(?:(?:[ -]{{0,2}}(?:x|×|by|to)[ -]{{0,2}}|[-–]){DIGITS}){{0,2}})[ -]?"
    r"(?:(?P<us>inch(?:es)?\b)|(?P<metric>cm|mm)\b)(?!/| ?\(\d)",
    re.I,
)
_LENGTH_BEFORE = re.compile(r"(?:[cm]m|in|inch|inches) ?[/(]$", re.I)
_SAME_AMOUNT = re.compile(r"\.? ?(?:/|\((?:about )?) ?", re.I)
_CLAUSE_END = re.compile(r"[.;,] | and (?!\d)| then ")
_CENTIMETERS_IN_AN_INCH = 2.54


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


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
    """Finds the edits to each line and step, and moves all that points into the steps along with them."""

    def __init__(self, flow: Flow, lexicon: Lexicon, factor: float, system: UnitSystem | None) -> None:
        self._flow, self._factor, self._system = flow, factor, system
        self._foods, self._units = lexicon.view(Foods), lexicon.view(Units)
        self._writer, self._weigher = lexicon.view(MeasureWriter), lexicon.view(LineWeigher)
        self._by_id = {ingredient.id: ingredient for ingredient in flow.ingredients}
        self._restated: dict[str, Restated] = {}
        self._scale = usual_scale(flow, [each for step in flow.recipe.steps for each in temperatures_in(step)])

    def result(self) -> Flow:
        """Return the new flow."""
        flow, recipe, factor = self._flow, self._flow.recipe, self._factor
        lines = tuple(_applied(line, self._line_edits(n, line)) for n, line in enumerate(recipe.ingredients))
        edits = [_apart(self._step_edits(n, step)) for n, step in enumerate(recipe.steps)]
        serves = flow.serves and round(flow.serves * factor, 3)
        made = recipe.servings and (f"{serves:g}" if serves else f"{factor:g} × {recipe.servings}")
        recipe = replace(
            recipe,
            ingredients=lines,
            steps=tuple(map(_applied, recipe.steps, edits)),
            servings=recipe.servings if factor == 1 else made,
            marks=tuple(
                replace(mark, start=_moved(mark.start, edits[mark.step]), end=_moved(mark.end, edits[mark.step]))
                for mark in recipe.marks
            ),
        )
        return replace(
            flow,
            recipe=recipe,
            ingredients=tuple(map(self._ingredient, flow.ingredients)),
            actions=tuple(self._action(action, edits) for action in flow.actions),
            spans=tuple(
                replace(each, start=_moved(each.start, edits[each.index]), end=_moved(each.end, edits[each.index]))
                if each.part == "step"
                else each
                for each in flow.spans
            ),
            serves=serves,
            nutrition=tuple((name, round(amount * factor, 1)) for name, amount in flow.nutrition),
        )

    def _ingredient(self, ingredient: Ingredient) -> Ingredient:
        def times(number: float | None, factor: float = self._factor) -> float | None:
            return number and float(f"{number * factor:.5g}")

        ingredient = replace(ingredient, grams=times(ingredient.grams))
        if new := self._restated.get(ingredient.id):
            low, high = times(new.low, 1), times(new.high, 1)
            return replace(ingredient, amount=low, max_amount=high, unit=new.unit.name, unit_key=new.unit.key)
        return replace(ingredient, amount=times(ingredient.amount), max_amount=times(ingredient.max_amount))

    def _action(self, action: Action, edits: Sequence[list[_Edit]]) -> Action:
        def converted(words: str | None) -> str | None:
            return words and _applied(words, list(self._degree_edits(words)))

        span = action.span
        if span and action.step is not None:
            span = _moved(span[0], edits[action.step]), _moved(span[1], edits[action.step])
        return replace(action, span=span, temperature=converted(action.temperature), until=converted(action.until))

    def _line_edits(self, number: int, line: str) -> list[_Edit]:
        ingredients = [each for each in self._flow.ingredients if each.line == number]
        if not ingredients:
            return []
        first = ingredients[0]
        measures = [measure for measure in self._units.measures(line) if measure.unit.is_exact]
        own = [each for each, _ in self._weigher.own_quantities(line)]
        is_counted = first.amount and not self._is_exact(first) and own
        is_each = is_counted and self._weigher.is_of_each(first.food, first.amount, first.unit, line, own[0])
        sizes = {measure.start for each in own if is_each for measure in each.spellings}
        edits = []
        for group in _groups(line, measures):
            is_size = group[0].start in sizes
            owner = None if is_size else next((each for each in ingredients if _states(group[0], each)), None)
            # No part of "1 cup plus 1 tbsp" states the amount, and each is of the line's food.
            is_part = self._is_exact(first) and not any(_states(each, first) for each in measures)
            changes = self._restate(line, group, 1 if is_size else self._factor, owner or (first if is_part else None))
            edits += [edit for edit, _ in changes]
            if owner and changes:
                self._restated.setdefault(owner.id, changes[0][1])
        edits += [*self._length_edits(line), *self._degree_edits(line)]
        if self._factor != 1:
            counts = list(self._count_edits(line, ingredients, measures))
            if first.amount and not counts and not any(measure.start not in sizes for measure in measures):
                counts = [_Edit(0, 0, f"{kitchen_number(self._factor)} × ")]  # "half a lemon"
            edits += counts
        return _apart(edits)

    def _count_edits(self, line: str, ingredients: list[Ingredient], exact: list[StatedMeasure]) -> Iterator[_Edit]:
        """Scale the counts of a line: the 2 in "2 large eggs" and in "1/4 cup juice (about 2 limes)"."""
        counted = [each for each in ingredients if each.amount and not self._is_exact(each)]
        taken = [(each.start, each.end) for each in exact] + [each.span() for each in _LENGTH.finditer(line)]
        taken += [(each.start, each.last) for each in temperatures_in(line)]
        at = 0
        while count := _COUNT.search(line, at):
            at = count.end()
            owner = next(
                (each for each in counted if math.isclose(number_value(count[1]), each.amount or 0, rel_tol=1e-3)), None
            )
            if owner and not owner.max_amount:
                at = count.end(1)  # "2-14 oz cans"
            if any(start < at and count.start() < end for start, end in taken):
                continue
            if owner:
                counted.remove(owner)
            elif not _EQUIVALENT.search(line, 0, count.start()) or not _FOOD_AFTER.match(line, at):
                continue
            ends = [
                number_value(end) * self._factor for end in (count[1], count[2] if at > count.end(1) else "") if end
            ]
            yield _Edit(count.start(), at, " to ".join(map(kitchen_number, ends)))
            yield from self._noun_edit(line, at, owner, number_value(count[2] or count[1]), ends[-1])

    def _noun_edit(self, text: str, start: int, owner: Ingredient | None, was: float, now: float) -> Iterator[_Edit]:
        """Put the counted word in the singular or the plural: the unit, or else the last word of the food."""
        if (was > 1) == (now > 1):
            return
        words = list(re.finditer(r"[^\W\d]+", re.split(r"[,;]| or ", text[start:])[0]))
        unit = self._units.get(owner.unit) if owner else None
        names = [text[start:][each.start : each.end] for each in self._foods.find(text[start : start + 80])]
        last = singular(names[0].lower().rpartition(" ")[2]) if names else ""
        for n, word in enumerate(words):
            one = singular(word[0].lower())
            if one == (unit.name if unit else last):
                shape = words[n + 1] if words[n + 1 :] and not unit else None
                if shape and singular(shape[0].lower()) in self._foods.words["shape"]:
                    word, one = shape, singular(shape[0].lower())
                new = word[0][0] + unit_for(now, one)[1:]
                yield _Edit(start + word.start(), start + word.end(), new)
                return

    def _step_edits(self, number: int, step: str) -> list[_Edit]:
        mentions = [each for each in self._flow.mentions if each.step == number and each.nodes[0] in self._by_id]
        measures = [measure for measure in self._units.measures(step) if measure.unit.is_exact]
        edits = [*self._length_edits(step), *self._degree_edits(step)]
        for group in _groups(step, measures):
            factor = self._factor if self._is_amount(step, group[0].start, group[-1].end) else 1
            edits += [edit for edit, _ in self._restate(step, group, factor, self._measured(step, group[-1], mentions))]
        if self._factor != 1:
            edits += [edit for mention in mentions for edit in self._step_count_edits(step, mention)]
        return edits

    def _step_count_edits(self, step: str, mention: Span) -> Iterator[_Edit]:
        """Scale the 2 in "beat 2 of the eggs" and in "add 2 cloves of garlic"."""
        ingredient = self._by_id[mention.nodes[0]]
        start = max(mention.start - 50, 0)
        pieces = (each for each in self._units.measures(step[start : mention.start]) if not each.unit.is_exact)
        piece = next((each for each in pieces if each.unit.name == ingredient.unit), None)
        count = (
            _COUNT.match(step, start + piece.start) if piece else _COUNT_BEFORE_FOOD.search(step, start, mention.start)
        )
        # "Lay 1 leaf on the board" is done for each of them.
        if (
            count
            and number_value(count[1]) == 1 != ingredient.amount
            and "remaining" not in step[start : count.start()]
        ):
            return
        if count and ingredient.amount and not self._is_exact(ingredient) and self._is_amount(step, *count.span(1)):
            ends = [number_value(end) * self._factor for end in count.groups() if end]
            end = count.end(2) if count[2] else count.end(1)
            yield _Edit(count.start(), end, " to ".join(map(kitchen_number, ends)))
            if " of the " not in count[0]:
                yield from self._noun_edit(
                    step[: mention.end], end, ingredient, number_value(count[2] or count[1]), ends[-1]
                )

    def _is_amount(self, step: str, start: int, end: int) -> bool:
        """Tell an amount from the size of a pan ("a 2-quart dish") and from a portion ("1/4 cup for each pancake")."""
        words = self._foods.words
        before = words.stems(_CLAUSE_END.split(step[max(start - 60, 0) : start])[-1])
        after = words.stems(_CLAUSE_END.split(step[end : end + 60])[0])
        is_size = (
            before[-1:] in (("a",), ("an",))
            or re.search(r"\d-[a-z]", step[start:end])
            or words["sized_thing"].within(after[:3])
        )
        return not (is_size or words["one_portion"].within(before + after) or "repeat" in step[end:].lower())

    def _measured(self, step: str, measure: StatedMeasure, mentions: list[Span]) -> Ingredient | None:
        """Return the ingredient that follows a measure, as flour does in "1 cup of the flour"."""
        following = next((each for each in mentions if each.start >= measure.end), None)
        between = step[measure.end : following.start].split() if following else []
        is_next = following and set(between) <= {"of", "the", "remaining", "."} and len(following.nodes) == 1
        return self._by_id[following.nodes[0]] if following and is_next else None

    def _restate(
        self, text: str, group: list[StatedMeasure], factor: float, ingredient: Ingredient | None
    ) -> list[tuple[_Edit, Restated]]:
        """Rewrite one amount. If the text gives it in the wanted system too, the author's figure is used."""
        food = ingredient.food if ingredient else None
        line = self._flow.recipe.ingredients[ingredient.line] if ingredient else ""
        if self._system and any(system_of(each.unit) not in (self._system, None) for each in group):
            own = next((each for each in group if system_of(each.unit) == self._system), group[0])
            new = self._writer.restate(own, factor, self._system, food, line)
            start, end = group[0].start, group[-1].end
            return [(_Edit(start, end + ("(" in text[start:end]), new.words), new)]
        if factor == 1:
            return []
        restated = ((each, self._writer.restate(each, factor, None)) for each in group)
        return [(_Edit(each.start, each.end, new.words), new) for each, new in restated]

    def _degree_edits(self, text: str) -> Iterator[_Edit]:
        """Convert each temperature that the text does not give on the wanted scale already."""
        letter = {"metric": "C", "us": "F", None: ""}[self._system]
        for each in temperatures_in(text) if letter else ():
            words, celsius = text[each.start : each.last], each.celsius(self._scale)
            if celsius is None or re.search(rf"(?<![a-z]){letter}(?:elsius|ahrenheit)?\b", words, re.I):
                continue
            ends = [
                each._replace(number=number).celsius(self._scale)
                for number in (each.number, each.high)
                if number is not None
            ]
            numbers = [end if letter == "C" else end * 1.8 + 32 for end in ends if end is not None]
            nearest = 1 if each.is_target or celsius < 100 else 5 if letter == "C" or celsius < 120 else 25
            rounded = (round(number / nearest) * nearest for number in numbers)
            yield _Edit(
                each.start,
                each.last + (words.count("(") > words.count(")") and text[each.last : each.last + 1] == ")"),
                f"{' to '.join(map(str, rounded))}°{letter}",
            )

    def _length_edits(self, text: str) -> Iterator[_Edit]:
        """Convert each length that the text does not give in both systems."""
        for match in _LENGTH.finditer(text):
            is_repeat = _LENGTH_BEFORE.search(text, max(match.start() - 12, 0), match.start())
            if self._system and not match[self._system] and not is_repeat:
                yield _Edit(*match.span(), _converted_length(match))

    def _is_exact(self, ingredient: Ingredient) -> bool:
        unit = self._units.get(ingredient.unit)
        return unit is not None and unit.is_exact


def _converted_length(length: re.Match[str]) -> str:
    def converted(digits: re.Match[str]) -> str:
        number = number_value(digits[0])
        if length["us"]:
            centimeters = number * _CENTIMETERS_IN_AN_INCH
            return f"{max(round(centimeters, 0 if centimeters >= 5 else 1), 0.1):g}"
        inches = number / _CENTIMETERS_IN_AN_INCH / (10 if length["metric"].lower() == "mm" else 1)
        return kitchen_number(round(inches) if inches >= 5 else max(round(inches * 4) / 4, 0.125))

    return re.sub(DIGITS, converted, length["numbers"]) + (" cm" if length["us"] else "-inch")


def _states(measure: StatedMeasure, ingredient: Ingredient) -> bool:
    return measure.unit.name == ingredient.unit and math.isclose(measure.low, ingredient.amount or 0, rel_tol=1e-3)


def _groups(text: str, measures: list[StatedMeasure]) -> list[list[StatedMeasure]]:
    """Group the measures that give one amount in several ways: "150g/5oz", "1 cup (120 g)"."""
    groups: list[list[StatedMeasure]] = []
    for measure in measures:
        joint = groups and _SAME_AMOUNT.fullmatch(text, groups[-1][-1].end, measure.start)
        if joint and ("(" not in joint[0] or text[measure.end : measure.end + 1] == ")"):
            groups[-1].append(measure)
        else:
            groups.append([measure])
    return groups


def _apart(edits: list[_Edit]) -> list[_Edit]:
    """Sort edits, and drop any that overlaps an earlier one."""
    kept: list[_Edit] = []
    for edit in sorted(edits):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def _applied(text: str, edits: list[_Edit]) -> str:
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return text


def _moved(position: int, edits: list[_Edit]) -> int:
    return position + sum(len(edit.text) - (edit.end - edit.start) for edit in edits if edit.end <= position)
