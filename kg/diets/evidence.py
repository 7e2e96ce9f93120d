"""Gathers all that a recipe's text says about what is in the dish, once, whatever is avoided."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.diets.accounting import Accounted, Accounting, Setting, Voice
from kg.diets.avoid import DietNames
from kg.diets.prose import ProseScanner
from kg.diets.verdicts import Clue
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists

_QUOTED = 60
_MOST_ROWS = 10
"""Past this many findings in one text, more unknown words tell the reader nothing new."""
_ABSENT = re.compile(r"(?<![^\W_])[^\W_]++[ -]free\b", re.I)
_AMONG_LINES = "among the ingredients"

Part = Literal["ingredients", "in_steps", "in_notes"]


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Part
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


class Evidence:
    """Gathers the findings of recipes. Get it with `lexicon.view(Evidence)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lists = lexicon.view(WordLists)
        self._accounting = lexicon.view(Accounting)
        self._units = lexicon.view(OrdinaryWords).units
        self._claims = lexicon.view(DietNames).claim_phrases
        self._scan = lexicon.view(ProseScanner).scan
        self._scan_line = lru_cache(1 << 15)(self._scan)

    def findings(self, flow: Flow) -> list[Finding]:
        """One finding for each ingredient, in order, then those of the steps and of all other text."""
        lines: dict[int, list[Accounted]] = defaultdict(list)
        for each in flow.ingredients:
            lines[each.line].append(self._accounting.of_foods((each.food, *each.alternatives, *each.also_names)))
        # The egg of "egg-free mayonnaise" accounts for no egg in the steps.
        written = _ABSENT.sub("", " ".join(flow.recipe.ingredients[number] for number in lines))
        listed = Accounted.joined([part._replace(words=frozenset()) for line in lines.values() for part in line])
        listed = listed._replace(words=frozenset(self._lists.stems(written)))
        unlisted, title = self._unlisted(flow) if flow.unlisted else [], flow.recipe.title
        return [
            *self._of_lines(flow, dict(lines), listed),
            *(Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in unlisted),
            *self._of_other_texts(flow, listed._replace(foods=listed.foods.union(unlisted))),
            *self._of_bare_amounts(flow),
            *(Finding("in_notes", title, title, (Clue(None, why=why),), "source") for why in flow.recipe.doubts),
        ]

    def of_ingredient(self, ingredient: Ingredient) -> Iterator[Clue]:
        """The clues that an ingredient gives without its text. The first is its own food."""
        yield Clue(ingredient.food, True)
        yield from (Clue(food, True) for food in ingredient.also_names)
        yield from (Clue(food, False, "it depends on your choice: ") for food in ingredient.alternatives)
        if ingredient.preparation and self._lists["adding"].within(self._lists.stems(ingredient.preparation)):
            yield Clue(None, why=f'"{ingredient.preparation}" may bring in other food')

    def _unlisted(self, flow: Flow) -> list[Food]:
        """The foods that only the steps name, but for those that always have a claim: "top with vegan parmesan"."""
        if not any(self._claims.within(self._lists.stems(step)) for step in flow.recipe.steps):
            return list(flow.unlisted)
        sightings = [sighting for step in flow.recipe.steps for sighting in self._scan(step, ())]
        claimed = {each.unclaimed for each in sightings} - {each.food for each in sightings}
        return [food for food in flow.unlisted if food not in claimed]

    def _of_lines(self, flow: Flow, lines: dict[int, list[Accounted]], listed: Accounted) -> Iterator[Finding]:
        for ingredient in flow.ingredients:
            text, clues = flow.recipe.ingredients[ingredient.line], list(self.of_ingredient(ingredient))
            # The first ingredient of a line answers for the words that none of them took.
            if parts := lines.pop(ingredient.line, None):
                line = parts[0] if len(parts) == 1 else Accounted.joined(parts)
                for sighting in self._scan_line(text, line.foods):
                    clues += self._accounting.clues(sighting, Setting("line", listed, line=line))
            yield Finding("ingredients", text, ingredient.food.name, tuple(dict.fromkeys(clues)), "", True)

    def _of_other_texts(self, flow: Flow, known: Accounted) -> Iterator[Finding]:
        recipe, stems = flow.recipe, self._lists.stems
        headings = (line for line in recipe.ingredients if line.rstrip().endswith(":"))
        titled = frozenset(stems(" ".join((recipe.title, *headings))))
        has_prose = recipe.notes or recipe.unread or recipe.description
        spoken_of = titled.union(*map(stems, recipe.steps)) if has_prose else titled
        for voice, place, text in _other_texts(flow):
            setting = Setting(voice, known, titled if voice == "step" else spoken_of)
            seen: set[tuple[Clue, ...]] = {()}
            is_doubtful = False
            for sighting in self._scan(text, known.foods):
                if len(seen) > _MOST_ROWS and sighting.kind in ("word", "brand") and is_doubtful:
                    continue
                if (clues := tuple(self._accounting.clues(sighting, setting))) not in seen:
                    seen.add(clues)
                    is_doubtful = is_doubtful or clues[0].food is None
                    part: Part = "in_steps" if voice == "step" else "in_notes"
                    yield Finding(part, _quoted(text, sighting.written), sighting.written, clues, place)

    def _of_bare_amounts(self, flow: Flow) -> Iterator[Finding]:
        """A line such as "200 g" has lost its food, unless an ingredient beside it took the amount."""
        lines, read = flow.recipe.ingredients, {ingredient.line for ingredient in flow.ingredients}
        numbered = {number for number, line in enumerate(lines) if line.lstrip()[:1].isnumeric()}
        takers = {each.line for each in flow.ingredients if each.amount and each.line not in numbered}
        for number in sorted(numbered - read):
            words = self._lists.stems(re.sub(r"[\d\W]+", " ", lines[number]))
            is_amount = all(word in self._units or word.isnumeric() for word in words)
            if (
                is_amount
                and not self._lists["page_control"].within(words)
                and takers.isdisjoint((number - 1, number + 1))
            ):
                clue = Clue(None, why="it is an amount, but its food is missing")
                yield Finding("in_notes", lines[number], lines[number], (clue,), _AMONG_LINES)


def _other_texts(flow: Flow) -> Iterator[tuple[Voice, str, str]]:
    """Each text of a recipe besides its ingredients, with its place."""
    recipe, read = flow.recipe, {ingredient.line for ingredient in flow.ingredients}
    for number, step in enumerate(recipe.steps, 1):
        yield "step", f"step {number}", step
    for number, line in enumerate(recipe.ingredients):
        if number not in read:
            # A bare "Sesame oil" may be a heading or an ingredient, and a wrong guess must not make the recipe clear.
            yield "label" if line.rstrip().endswith(":") else "story", _AMONG_LINES, line
    for number, note in enumerate(recipe.notes, 1):
        yield "note", f"note {number}", note
    for piece in recipe.unread:
        yield "note", f"unread, {piece.place}", piece.text
    if recipe.description:
        yield "story", "description", recipe.description
    for place, label in _labels(recipe):
        if label:
            yield "label", place, label


def _labels(recipe: Recipe) -> Iterator[tuple[str, str]]:
    """The short fields. A reader may have taken an ingredient line for one of them."""
    yield from (("title", recipe.title), ("author", recipe.author or ""), ("servings", recipe.servings or ""))
    yield from (("tags", tag) for tag in (*recipe.tags, *recipe.categories, *recipe.cuisines))


def _quoted(text: str, written: str) -> str:
    """The words around the first use of `written`, or all of a short text."""
    if len(text) <= 2 * _QUOTED:
        return text
    found = re.search(rf"\b{re.escape(written.partition(' ')[0])}\b", text)
    at = found.start() if found else 0
    start, end = text.rfind(" ", 0, max(at - _QUOTED, 0)) + 1, text.find(" ", at + _QUOTED)
    start, end = max(start, at - 2 * _QUOTED), min(end if end > 0 else len(text), at + 2 * _QUOTED)
    return f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"
