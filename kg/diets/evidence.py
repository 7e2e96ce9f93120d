"""All that a recipe's text says about what is in the dish, gathered once, whatever is avoided."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal, NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.diets.contents import Contents
from kg.diets.implications import Implications
from kg.diets.prose import ProseScanner, Sighting
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon

_QUOTED = 60
_SHORTEST_MISSPELT, _ALIKE = 6, 0.85
"""An unknown word of this length, and this like a word of the ingredients, is that word misspelt."""
_MIXES = frozenset({"baking_mix", "dessert_mix", "ready_meal", "stuffing_mix", "instant_potato_flake"})

Part = Literal["ingredients", "in_steps", "in_notes"]
Voice = Literal["line", "step", "note", "story", "label"]
"""How much of a text is taken for food. A story is a description, and a label is a title, a tag or a heading."""


class Clue(NamedTuple):
    """A food that is or may be in the dish. Without a food, it is a reason for doubt about everything."""

    food: Food | None
    sure: bool = False
    why: str = ""
    """The reason for doubt, or the words that go before the verdict on the food."""


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Part
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


class _Known(NamedTuple):
    """What a recipe or a line already accounts for."""

    foods: frozenset[Food]
    kinds: frozenset[str]
    """The keys of the foods, of their ancestors and of their roles."""
    sources: frozenset[Food]
    words: frozenset[str]


_NOTHING = _Known(frozenset(), frozenset(), frozenset(), frozenset())


class Evidence:
    """Gathers the findings of recipes. Get it with `lexicon.view(Evidence)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._lists = self._foods.words
        self._contents = lexicon.view(Contents)
        self._scan = lexicon.view(ProseScanner).scan
        self._scan_line = lru_cache(1 << 15)(self._scan)
        self._implications = lexicon.view(Implications)
        self._ordinary = lexicon.view(OrdinaryWords)
        self._known_of = lru_cache(1 << 15)(self._find_known)

    def findings(self, flow: Flow) -> list[Finding]:
        """One finding for each ingredient, in order, then those of the steps and of all other text."""
        recipe = flow.recipe
        lines = [self._known_of(tuple(_foods_of(each))) for each in flow.ingredients]
        read = {ingredient.line for ingredient in flow.ingredients}
        listed = _joined(lines, self._lists.stems(" ".join(recipe.ingredients[number] for number in read)))
        known = listed._replace(foods=listed.foods.union(flow.unlisted))
        # Like the title, a heading names something that the recipe makes.
        headings = (line for number, line in enumerate(recipe.ingredients) if number not in read and ":" in line)
        title = frozenset(self._lists.stems(" ".join((recipe.title, *headings))))
        found = list(self._of_lines(flow, lines, listed))
        found += (Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in flow.unlisted)
        found += self._of_bare_amounts(flow)
        for part, voice, place, text in _other_texts(flow):
            seen: set[tuple[Clue, ...]] = set()
            for sighting in self._scan(text, known.foods):
                clues = tuple(self._clues(sighting, voice, known, _NOTHING, title))
                if clues and clues not in seen:
                    seen.add(clues)
                    found.append(Finding(part, _quoted(text, sighting.written), sighting.written, clues, place))
        return found

    def of_ingredient(self, ingredient: Ingredient) -> Iterator[Clue]:
        """The clues that an ingredient gives without its text. The first is its own food."""
        yield Clue(ingredient.food, True)
        yield from (Clue(food, True) for food in ingredient.also_names)
        yield from (Clue(food, False, "it depends on your choice: ") for food in ingredient.alternatives)
        if ingredient.preparation and self._lists["adding"].within(self._lists.stems(ingredient.preparation)):
            yield Clue(None, why=f'"{ingredient.preparation}" may bring in other food')

    def _of_lines(self, flow: Flow, lines: list[_Known], listed: _Known) -> Iterator[Finding]:
        by_line: dict[int, list[_Known]] = {}
        for ingredient, known in zip(flow.ingredients, lines, strict=True):
            by_line.setdefault(ingredient.line, []).append(known)
        for ingredient in flow.ingredients:
            text, clues = flow.recipe.ingredients[ingredient.line], list(self.of_ingredient(ingredient))
            # The first ingredient of a line answers for the words that none of them took.
            if own := by_line.pop(ingredient.line, None):
                line = own[0] if len(own) == 1 else _joined(own, ())
                for sighting in self._scan_line(text, line.foods):
                    clues += self._clues(sighting, "line", listed, line, line.words)
            yield Finding("ingredients", text, ingredient.food.name, tuple(dict.fromkeys(clues)), "", True)

    def _of_bare_amounts(self, flow: Flow) -> Iterator[Finding]:
        """A line such as "200 g" has lost its food, unless an ingredient beside it took the amount."""
        lines, read = flow.recipe.ingredients, {ingredient.line for ingredient in flow.ingredients}
        takers = {
            each.line for each in flow.ingredients if each.amount and not lines[each.line].lstrip()[:1].isnumeric()
        }
        for number, line in enumerate(lines):
            if number not in read and line.lstrip()[:1].isnumeric() and takers.isdisjoint((number - 1, number + 1)):
                words = [word for word in self._lists.stems(line) if word.isalpha()]
                if (
                    all(word in self._ordinary.units and word not in self._lists["page_control"] for word in words)
                    and "x" not in line.lower()
                ):
                    clue = Clue(None, why="it is an amount, but its food is missing")
                    yield Finding("in_notes", line, line, (clue,), "among the ingredients")

    def _clues(
        self, seen: Sighting, voice: Voice, known: _Known, line: _Known, title: frozenset[str]
    ) -> Iterator[Clue]:
        """What a sighting adds to what is known. `line` is its own ingredient line, if it stands in one."""
        if voice == "label" and not (seen.lead == "counted" or (seen.kind == "food" and seen.alone)):
            return
        if voice == "story" and (seen.lead == "denied" or (seen.kind == "phrase" and not seen.lead and not seen.alone)):
            return
        if seen.kind == "phrase":
            is_its_name = any(food.name.endswith(seen.words[-1]) for food in line.foods)
            as_name = seen.lead not in ("", "denied") and seen.last and voice != "label" and not is_its_name
            for food in self._implications.implied(seen.words, known.kinds, line.kinds, as_name=as_name):
                if food not in known.foods:
                    yield Clue(food, False, f'"{seen.written}" suggests {food.name}, and ')
        elif seen.kind == "directions":
            if self._lists["making_up"].within(seen.words) or not _MIXES.isdisjoint(
                (line if line.foods else known).kinds
            ):
                yield Clue(None, why="the directions on the package may call for other food")
        elif seen.kind == "dish":
            if voice != "label" and not self._is_own_dish(seen, voice, known, line, title):
                yield _named(seen)
        elif seen.food:
            if not self._is_accounted_for(seen, seen.food, voice, known, line, title):
                yield _named(seen)
        elif self._may_be_food(seen, voice, line if line.foods else known, title):
            yield _named(seen)

    def _is_accounted_for(
        self, seen: Sighting, food: Food, voice: Voice, known: _Known, line: _Known, title: frozenset[str]
    ) -> bool:
        """Whether a food is one that is judged already, under this name or another."""
        is_put_in = seen.lead in ("counted", "offered", "served")
        if voice == "line":
            is_its_name = line.words.issuperset(seen.words) or food in line.sources
            is_its_name = is_its_name or bool(self._lists["brand"].at(seen.words, 0))
            return food.key in line.kinds or (
                seen.lead not in ("offered", "served") and (is_its_name or self._is_idle(seen))
            )
        is_group = self._foods.known(food) and not self._contents.of(food).complete
        is_the_dish = not is_put_in and title.issuperset(seen.words) and not self._contents.of(food).simple
        if food in known.foods or is_the_dish or (is_group and seen.lead not in ("offered", "served")):
            return True
        if voice == "step":
            # The parser has decided whether "the milk" is the coconut milk of the list.
            is_listed = food.key in known.kinds or known.words.issuperset(seen.words)
            return (
                is_listed
                or self._foods.base(food) in known.foods
                or (not is_put_in and self._is_idle(seen))
                or (is_group and seen.lead == "offered")
                or (food.key in self._lists["remark"] and not is_put_in)
            )
        if voice == "label" and not is_put_in:
            return food.key in known.kinds or not self._contents.of(food).simple or known.words.issuperset(seen.words)
        return not is_put_in and seen.words[0] in self._ordinary.actions and seen.lead != "definite" and not seen.last

    def _is_idle(self, seen: Sighting) -> bool:
        """Whether the name of a food is as likely a verb or a part here: "toast", "seeds removed"."""
        word = seen.words[0]
        return len(seen.words) == 1 and (word in self._ordinary.actions or word in self._lists["taken_from"])

    def _is_own_dish(self, seen: Sighting, voice: Voice, known: _Known, line: _Known, title: frozenset[str]) -> bool:
        """Whether a name such as "the cake" or "sauce" is for something that the recipe makes or lists."""
        food, head = seen.food, seen.words[-1:]
        if food in known.foods or head[0] in (line if voice == "line" else known).words:
            return True
        if not food and self._ordinary.has(head[0]):
            return True
        if voice == "line":
            return seen.lead not in ("offered", "served") or (food is not None and food.key in line.kinds)
        if seen.lead == "served" and head[0] not in title:
            return seen.words[0] in self._lists["any_mixture"]
        if needs := self._implications.made_with(seen.words) or self._implications.made_with(head):
            return (
                not needs.isdisjoint(known.kinds)
                or (head[0] in title and seen.lead != "offered")
                or not (food or seen.lead)
            )
        if food is None or head[0] in title or not self._contents.of(food).complete:
            return True
        return not self._contents.of(food).sources.isdisjoint(known.sources)

    def _may_be_food(self, seen: Sighting, voice: Voice, known: _Known, title: frozenset[str]) -> bool:
        """Whether a maker's name or an unknown word may stand for a food that nothing else shows."""
        if known.words.issuperset(seen.words):
            return False
        is_offered = seen.lead in ("offered", "served")
        is_put_in = is_offered or (seen.lead == "counted" and voice in ("step", "note"))
        if seen.kind == "brand":
            if self._ordinary.has(seen.words[0]) or self._lists["brand"].at(seen.words, 0):
                return is_offered and seen.last
            return is_put_in
        if not is_put_in and (voice in ("story", "label") or seen.words[0] in title):
            return False
        if voice == "line" and not is_put_in and seen.written[0].isupper():
            return False
        return len(seen.words[0]) < _SHORTEST_MISSPELT or not get_close_matches(seen.words[0], known.words, 1, _ALIKE)

    def _find_known(self, named: tuple[Food, ...]) -> _Known:
        foods = self._foods
        kinds = {kind for food in named for kind in (food, *foods.ancestors(food))}
        return _Known(
            frozenset(named),
            frozenset(kind.key for kind in kinds).union(*map(foods.roles, named)),
            frozenset(kinds).union(*(self._contents.of(kind).sources for kind in kinds)),
            frozenset(word for food in named for name in foods.names(food) for word in self._lists.stems(name)),
        )


def _foods_of(ingredient: Ingredient) -> Iterator[Food]:
    yield ingredient.food
    yield from ingredient.alternatives
    yield from ingredient.also_names


def _joined(parts: list[_Known], words: Iterable[str]) -> _Known:
    """All that some lines account for. `words` take the place of their foods' names, if there are any."""
    return _Known(
        _NOTHING.foods.union(*(part.foods for part in parts)),
        _NOTHING.kinds.union(*(part.kinds for part in parts)),
        _NOTHING.sources.union(*(part.sources for part in parts)),
        frozenset(words) or _NOTHING.words.union(*(part.words for part in parts)),
    )


def _named(seen: Sighting) -> Clue:
    if seen.food:
        return Clue(seen.food, False, f"it names {seen.food.name}, and ")
    return Clue(None, why=f'"{seen.written}" may be a food, and what is in it is not known')


def _other_texts(flow: Flow) -> Iterator[tuple[Part, Voice, str, str]]:
    """Each text of a recipe besides its ingredients, with its place."""
    recipe, read = flow.recipe, {ingredient.line for ingredient in flow.ingredients}
    for number, step in enumerate(recipe.steps, 1):
        yield "in_steps", "step", f"step {number}", step
    for number, line in enumerate(recipe.ingredients):
        if number not in read:
            # A bare "Sesame oil" may be a heading or an ingredient, and a wrong guess must not make the recipe clear.
            yield "in_notes", "label" if line.rstrip().endswith(":") else "story", "among the ingredients", line
    for number, note in enumerate(recipe.notes, 1):
        yield "in_notes", "note", f"note {number}", note
    for piece in recipe.unread:
        yield "in_notes", "note", f"unread, {piece.place}", piece.text
    if recipe.description:
        yield "in_notes", "story", "description", recipe.description
    for place, label in _labels(recipe):
        if label:
            yield "in_notes", "label", place, label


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
