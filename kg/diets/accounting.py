"""Decides whether a recipe's ingredients already account for what its text names, or whether that is more food."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal, NamedTuple

from kg.core.food import Food
from kg.diets.contents import Contents
from kg.diets.implications import Implications
from kg.diets.prose import Sighting
from kg.diets.verdicts import Clue
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon

_SHORTEST_MISSPELT, _ALIKE = 6, 0.85
"""An unknown word of this length, and this like a word of the ingredients, is that word misspelt."""
_OFFERED = ("offered", "served")
_PUT_IN = ("counted", *_OFFERED)

Voice = Literal["line", "step", "note", "story", "label"]
"""The kind of a text. A story is a description, and a label is a title, a tag or a heading."""


class Accounted(NamedTuple):
    """What some ingredients account for."""

    foods: frozenset[Food] = frozenset()
    kinds: frozenset[str] = frozenset()
    """The keys of the foods, of their ancestors and of their roles."""
    sources: frozenset[Food] = frozenset()
    words: frozenset[str] = frozenset()

    @classmethod
    def joined(cls, parts: Sequence["Accounted"]) -> "Accounted":
        """All that several account for."""
        return cls(*(frozenset().union(*field) for field in zip(*parts, strict=True)))


class Setting(NamedTuple):
    """Where a text stands."""

    voice: Voice
    recipe: Accounted
    made: frozenset[str] = frozenset()
    """Words for what the recipe makes: those of its title and headings and, for a note, of its steps."""
    line: Accounted = Accounted()
    """The ingredients of the text itself, if it is a line."""

    @property
    def near(self) -> Accounted:
        """What the text may speak of: a line of its own foods, and any other text of all."""
        return self.line if self.voice == "line" else self.recipe


class Accounting:
    """Turns sightings into clues. Get it with `lexicon.view(Accounting)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._lists = self._foods.words
        self._contents = lexicon.view(Contents)
        self._implications = lexicon.view(Implications)
        self._ordinary = lexicon.view(OrdinaryWords)
        self.of_foods = lru_cache(1 << 15)(self._of_foods)

    def clues(self, seen: Sighting, setting: Setting) -> Iterable[Clue]:
        """What a sighting adds to what the ingredients show."""
        if not _is_heard(seen, setting.voice):
            return ()
        if seen.kind == "phrase":
            return self._implied(seen, setting)
        if seen.kind == "directions":
            is_mix = any(kind.endswith("_mix") for kind in setting.near.kinds)
            adds_food = is_mix or self._lists["making_up"].within(seen.words)
            return [Clue(None, why="the directions on the package may call for other food")] if adds_food else ()
        if seen.unclaimed and seen.food and setting.voice == "step":
            is_known = seen.food in setting.recipe.foods
        elif seen.kind == "dish":
            is_known = self._is_own_dish(seen, setting)
        elif seen.food:
            is_known = self._is_judged(seen, seen.food, setting)
        else:
            is_known = not self._may_be_food(seen, setting)
        if is_known:
            return ()
        if seen.food:
            return [Clue(seen.food, False, f"it names {seen.food.name}, and ")]
        return [Clue(None, why=f'"{seen.written}" may be a food, and what is in it is not known')]

    def _of_foods(self, named: tuple[Food, ...]) -> Accounted:
        """What the foods of one ingredient account for."""
        foods = self._foods
        kinds = {kind for food in named for kind in (food, *foods.ancestors(food))}
        return Accounted(
            frozenset(named),
            frozenset(kind.key for kind in kinds).union(*map(foods.roles, named)),
            frozenset(kinds).union(*(self._contents.of(kind).sources for kind in kinds)),
            frozenset(word for food in named for name in foods.names(food) for word in self._lists.stems(name)),
        )

    def _implied(self, seen: Sighting, setting: Setting) -> Iterator[Clue]:
        is_its_name = any(food.name.endswith(seen.words[-1]) for food in setting.line.foods)
        as_name = seen.lead in (*_PUT_IN, "definite") and seen.last and setting.voice != "label" and not is_its_name
        for food in self._implications.implied(seen.words, setting.recipe.kinds, setting.line.kinds, as_name=as_name):
            if food not in setting.recipe.foods:
                yield Clue(food, False, f'"{seen.written}" suggests {food.name}, and ')

    def _is_judged(self, seen: Sighting, food: Food, setting: Setting) -> bool:
        """Whether a food is one that has its verdict already, under this name or another, or is none here."""
        near, makeup, is_put_in = setting.near, self._contents.of(food), seen.lead in _PUT_IN
        is_kind, is_worded = food.key in near.kinds, near.words.issuperset(seen.words)
        if setting.voice == "line":
            is_its_name = is_worded or food in near.sources or bool(self._lists["brand"].at(seen.words, 0))
            return is_kind or (seen.lead not in _OFFERED and (is_its_name or self._has_other_sense(seen)))
        is_group = self._foods.known(food) and not makeup.complete
        is_the_dish = not is_put_in and not makeup.simple and setting.made.issuperset(seen.words)
        if is_the_dish or (is_group and seen.lead not in _OFFERED):
            return True
        if setting.voice == "step":
            # The parser has decided whether "the milk" is the coconut milk of the list.
            is_listed = is_kind or is_worded or self._foods.base(food) in near.foods
            return is_listed or (is_group and seen.lead == "offered") or (not is_put_in and self._has_other_sense(seen))
        if setting.voice == "label":
            return not is_put_in and (is_kind or is_worded or not makeup.simple)
        is_summary = seen.lead == "definite" or (setting.voice == "story" and not is_put_in and not seen.alone)
        if is_summary and (is_kind or is_worded or food in near.sources):
            return True  # "Pasta with two cheeses" speaks of the spaghetti, parmesan and pecorino of the list.
        return not seen.lead and seen.has_object and seen.words[0] in self._ordinary.actions

    def _has_other_sense(self, seen: Sighting) -> bool:
        """Whether the name of a food is as likely a verb or a part: "toast", "seeds removed", "across the grain"."""
        word, others = seen.words[0], (self._ordinary.actions, self._lists["taken_from"], self._lists["remark"])
        return len(seen.words) == 1 and any(word in other for other in others)

    def _is_own_dish(self, seen: Sighting, setting: Setting) -> bool:
        """Whether a name such as "the cake" or "sauce" is for something that the recipe makes or lists."""
        food, head, near = seen.food, seen.words[-1], setting.near
        if food in near.foods or head in near.words or (not food and self._ordinary.has(head)):
            return True
        if setting.voice == "line":
            return seen.lead not in _OFFERED or (food is not None and food.key in near.kinds)
        is_named = head in setting.made
        if seen.lead == "served" and not is_named:
            return seen.words[0] in self._lists["any_mixture"]
        if setting.voice != "step" and food and self._contents.of(food).complete:
            is_summary = seen.lead == "definite" or (setting.voice == "story" and not seen.lead and not seen.alone)
            return is_named or (is_summary and self._can_make(seen, near))
        return (is_named and seen.lead != "offered") or not (food or seen.lead) or self._can_make(seen, near)

    def _can_make(self, seen: Sighting, listed: Accounted) -> bool:
        """Whether the ingredients include what such a dish is made with."""
        if needs := self._implications.made_with(seen.words) or self._implications.made_with(seen.words[-1:]):
            return not needs.isdisjoint(listed.kinds)
        makeup = self._contents.of(seen.food) if seen.food else None
        return not makeup or not makeup.complete or not makeup.sources.isdisjoint(listed.sources)

    def _may_be_food(self, seen: Sighting, setting: Setting) -> bool:
        """Whether a proper name or an unknown word may stand for a food that nothing else shows."""
        word, voice, words = seen.words[0], setting.voice, setting.near.words
        if words.issuperset(seen.words):
            return False
        is_put_in = seen.lead in _OFFERED or (seen.lead == "counted" and voice in ("step", "note"))
        if seen.kind == "brand":
            is_known_word = self._ordinary.has(word) or self._lists["brand"].at(seen.words, 0)
            return seen.lead in _OFFERED and seen.last if is_known_word else is_put_in
        is_maker = voice == "line" and seen.written[0].isupper()
        if not is_put_in and (voice in ("story", "label") or is_maker or word in setting.made):
            return False
        alike = [other for other in words if other[0] == word[0] and abs(len(other) - len(word)) <= 2]
        return len(word) < _SHORTEST_MISSPELT or not get_close_matches(word, alike, 1, _ALIKE)


def _is_heard(seen: Sighting, voice: Voice) -> bool:
    """Titles and descriptions speak of the dish, so less of them is taken for what goes into it."""
    if voice == "label":
        return seen.kind != "dish" and (seen.lead == "counted" or (seen.kind == "food" and seen.alone))
    is_passing_phrase = seen.kind == "phrase" and not seen.lead and not seen.alone
    return voice != "story" or not (seen.lead == "denied" or is_passing_phrase)
