"""A recipe for another number of servings, or in other units, with the same flow."""

import html
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar, get_args

from kg.core import Flow, Ingredient, InputError, Mark, Span
from kg.flow.editing import Edit, EditedText
from kg.flow.nutrition import nutrition
from kg.flow.restating import Measured, Restater
from kg.flow.scaled_lines import LineScaler
from kg.flow.validate import checked_servings
from kg.foods.units import UnitSystem
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words
from kg.quantities.spans import DEGREES, Quantity, QuantityKind

_SENTENCE_END = re.compile(r"[.!?] +(?=[A-Z(])|; | then ")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|, (?!(?:and )?\d)| and (?!\d|the\b)")
_LINKS = "and|or|of|[io]n(?:to)?|with|to|for|over|at|from|about|until|by|when|as|if|so|that|using"
_PHRASE_END = re.compile(rf"[.,;:()&]|(?:^| )(?:{_LINKS})\b", re.I)
_OF_THE_REST = "(?:of )?(?:the |your )?(?:remaining |reserved |more )?"
_BEFORE_NAME = re.compile(rf"(?:(?<=[a-z])\.)?(?: \([^()]*\))? {_OF_THE_REST}", re.I)
_YIELD_BEFORE = re.compile(r"\b(?:makes|serves|yields?:?|yielding|should (?:have|get|make)) (?:about |around )?$", re.I)
_NEAR, _REPEATED = 200, 400
_LARGEST_PORTION = 180
"""Grams or milliliters. More batter than this is a share of the whole, and not one pancake."""
_LARGEST_FACTOR = 1000
_ENTITY = re.compile(r"&#?\w+;?")
_Texts = dict[tuple[str, int | None], EditedText]
"""New texts, by their part of the recipe and their index."""
_Words = TypeVar("_Words", Mark, Span)


class StepScaler:
    """The edits to one step of a flow."""

    def __init__(self, restater: Restater, number: int, factor: float) -> None:
        self._restater, self._flow, self._factor, self._by_id = restater, restater.flow, factor, restater.by_id
        self._words, self._text = restater.words, self._flow.recipe.steps[number]
        self._spans = partial(restater.spans, "step", number)

    def edits(self) -> Iterator[Edit]:
        """Yield the edits, in the order of the text."""
        for quantity in self._restater.quantities(self._text):
            if quantity.kind in DEGREES:
                yield from self._restater.degree_edits(quantity)
            elif quantity.kind is QuantityKind.SIZE:
                yield from self._restater.size_edits(self._text, quantity)
            elif quantity.kind is QuantityKind.COUNT or self._counts_cups(quantity):
                yield from self._count(quantity)
            elif quantity.kind is QuantityKind.AMOUNT and not self._is_nutrient(quantity):
                yield from self._amount(quantity)

    def _amount(self, quantity: Quantity) -> list[Edit]:
        named, ingredients = self._food_after(quantity.end)
        unit = quantity.measure.unit
        of = Measured(named.food, self._text[quantity.end : named.end]) if named and named.food else None
        if ingredients:
            ingredient = next((each for each in ingredients if _is_all_of(each, quantity)), ingredients[0])
            own = self._restater.units.get(ingredient.unit)
            is_stated = ingredient.grams_method == "stated" and not ingredient.max_amount
            milliliters = (ingredient.amount or 0) * (own.milliliters or 0) if own and is_stated else 0
            density = (ingredient.grams or 0) / milliliters if milliliters else None
            of = Measured(ingredient.food, self._restater.line(ingredient), density)
        size, nouns = quantity.measure.low * ((unit and unit.size) or 0), self._phrase_after(quantity.end, of_too=True)
        is_portion = size <= _LARGEST_PORTION and self._words["portion"].within(nouns[:3])
        is_portion = is_portion or (size <= _LARGEST_PORTION / 4 and "mixture" in nouns)
        grows = self._grows(quantity, ingredients, is_portion=is_portion)
        return self._restater.amount_edits(self._text, quantity, self._factor if grows else 1, of)

    def _count(self, quantity: Quantity) -> list[Edit]:
        text, measure = self._text, quantity.measure
        named, ingredients = self._food_after(measure.end)
        before = self._before(quantity)
        if self._is_made(quantity, before):
            made = [max(round(end * self._factor), 1) for end in measure.ends]
            return self._restater.count_edits(text, measure, made, None) if self._factor != 1 else []
        # "Half the lemon" and "1/2 of the cheese" hold for any amount of them.
        is_of_all = text.startswith((" the", " of the"), measure.end) or all(each.unit for each in ingredients)
        is_share = measure.low < 1 and not measure.unit and is_of_all
        is_article = text[measure.start : measure.number_end].lower() in ("a", "an", "a few", "several")
        if not named or is_share or (is_article and before[-1:] != ("of",)) or before[-1:] in (("step",), ("into",)):
            return []
        is_in_turn = measure.low == 1 and self._words["laying_out"].within(before)
        factor = self._factor if self._grows(quantity, ingredients, is_portion=is_in_turn) else 1
        food = ingredients[0].food if ingredients else named.food
        if weight := food and not text.startswith(" (", measure.end) and self._restater.sticks(measure, food):
            return self._restater.amount_edits(text, weight, factor, None)
        ends = [end * factor for end in measure.ends if factor != 1]
        return self._restater.count_edits(text, measure, ends, measure.unit_name) if ends else []

    def _grows(self, quantity: Quantity, ingredients: list[Ingredient], *, is_portion: bool) -> bool:
        """Tell a share of the whole recipe from what is done for each piece, or over and over."""
        if any(each.line in self._flow.recipe.locked for each in ingredients):
            return False
        before = self._before(quantity)
        if not {"remaining", "reserve", "reserving", "aside"}.isdisjoint(before[-3:]) and "each" not in before:
            return True
        if self._is_for_one(quantity, before):
            return False
        is_all = any(_is_all_of(each, quantity) for each in ingredients)
        is_repeated = "repeat" in self._text[quantity.end : quantity.end + _REPEATED].lower()
        return is_all or not (is_portion or is_repeated or before[-1:] == ("by",))

    def _is_for_one(self, quantity: Quantity, before: Words) -> bool:
        clause = _CLAUSE_END.split(self._text[quantity.end : quantity.end + _NEAR])[0]
        after = self._words.stems(clause)
        if after[:1] == ("each",) and self._restater.foods_in(self._text, quantity.end, quantity.end + len(clause)):
            after = after[1:]  # "1 teaspoon each salt and pepper"
        words, cues = (*before, "", *after), self._words["for_one_portion"]
        return any(cues.at(words, n) and not self._words["not_for_one_portion"].at(words, n) for n in range(len(words)))

    def _is_made(self, quantity: Quantity, before: Words) -> bool:
        """Whether a count is of what the recipe makes or is served in: "form 6 patties", "among 4 plates"."""
        count, nouns = quantity.measure.low, self._phrase_after(quantity.measure.number_end)[:5]
        if _YIELD_BEFORE.search(self._text, max(quantity.start - 30, 0), quantity.start):
            return count >= 2
        lead = before[:-2] if before[-2:] == ("each", "of") else before
        if count < 2 or not nouns or self._is_for_one(quantity, lead):
            return False
        if nouns[-1] in self._words["served_in"]:
            return count > 2 or nouns[-1] not in ("bowl", "dish") or "serving" in nouns
        if nouns[-1] in self._words["shaped"] and not self._food_after(quantity.end)[1]:
            return True
        # "Cut the lemon into 8 wedges" holds for each lemon.
        near = (node for span in self._spans(quantity.start - 40, quantity.start - 1) for node in span.nodes[:1])
        is_of_piece = any(node in self._by_id and not self._by_id[node].unit for node in near)
        is_cut = not {"into", "make", "form", "out"}.isdisjoint(before[-2:]) and self._words["cut_into"].within(nouns)
        sentence = self._text[max(quantity.start - _NEAR, 0) : quantity.start].rpartition(". ")[2].lower()
        return is_cut and count > 2 and not is_of_piece and "each " not in sentence

    def _counts_cups(self, quantity: Quantity) -> bool:
        """Whether the cups are vessels: "ladle into 6 cups"."""
        is_cups = self._text[quantity.measure.number_end : quantity.end] == " cups"
        is_among = is_cups and self._text.endswith((" among ", " between ", " into ", " each of "), 0, quantity.start)
        return is_among and not self._food_after(quantity.end)[0]

    def _is_nutrient(self, quantity: Quantity) -> bool:
        near = self._words.stems(self._text[max(quantity.start - _NEAR // 2, 0) : quantity.end + _NEAR // 2])
        return (quantity.measure.unit_name or "").endswith("gram") and self._words["nutrient_figure"].within(near)

    def _food_after(self, end: int) -> tuple[Span | None, list[Ingredient]]:
        """Return the words for the food that follows, as in "of the sifted flour", and its ingredients."""
        lead = _BEFORE_NAME.match(self._text, end)
        phrase = _PHRASE_END.split(self._text[lead.end() : lead.end() + 60])[0] if lead else ""
        words, start = self._words.stems(phrase), lead.end() if lead else end
        if not words or words[-1] in self._words["vessel"] or self._words["not_the_food"].within(words):
            return None, []
        for span in (span for span in self._spans(start, start + len(phrase)) if span.sense != "tool"):
            ingredients = [self._by_id[node] for node in span.nodes if node in self._by_id]
            if (span.food or ingredients) and self._text.count(" ", start, span.start) <= 4:
                return span, ingredients
        return None, []

    def _before(self, quantity: Quantity) -> Words:
        return self._words.stems(_SENTENCE_END.split(self._text[max(quantity.start - _NEAR, 0) : quantity.start])[-1])

    def _phrase_after(self, end: int, *, of_too: bool = False) -> Words:
        rest = re.sub(r"\([^()]*\)", "", self._text[end : end + 80])
        return self._words.stems(_PHRASE_END.split(re.sub("^ of", "", rest) if of_too else rest)[0])


def _is_all_of(ingredient: Ingredient, quantity: Quantity) -> bool:
    is_alike = quantity.kind is QuantityKind.COUNT or quantity.measure.unit_name == ingredient.unit
    return is_alike and math.isclose(quantity.measure.low, ingredient.amount or 0, rel_tol=1e-3)


def scaled(
    flow: Flow, lexicon: Lexicon, servings: float | None = None, factor: float | None = None, units: str | None = None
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
    recipe = replace(old, ingredients=lines, steps=written("step", old.steps), servings=made, marks=marks)
    actions = tuple(replace(each, span=each.span and moved("step", each.step, *each.span)) for each in flow.actions)
    spans = tuple(shifted(each, each.part, each.index) for each in flow.spans)
    unread = tuple((n, *moved("step", n, *at)) for n, *at in flow.unread_instructions)
    return replace(flow, recipe=recipe, actions=actions, spans=spans, unread_instructions=unread)
