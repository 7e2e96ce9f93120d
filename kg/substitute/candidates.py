"""The names that may be suggested, prepared once for any number of questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from embed.flow.corpus import FoodFacts, FoodName
from embed.rank.scorer import SwapScorer
from kg.core import Flow, Food, Ingredient
from kg.core.cache import Arrays, cached_arrays
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.lexicon.words import singular, words_of
from kg.substitute.model import Model
from kg.workspace.subgraphs import facts_of

_PIECES = re.compile(r"[,;:()\[\]]")
_DESCRIBING_WORDS = 2
_VAGUE_SHARE = 0.1


def normal(name: str) -> str:
    """In lower case and in the singular, without punctuation or accents."""
    return " ".join(map(singular, words_of(name)))


def spellings(line: str, food: Food, foods: Foods) -> list[str]:
    """The ways in which a line names one of its foods, from the barest to the fullest.

    "2 cups chopped fresh parsley" gives parsley, fresh parsley and chopped fresh parsley.
    """
    for piece in _PIECES.split(line):
        words = [singular(word) for word in words_of(piece)]
        stems = tuple(map(foods.words.stem, words))
        for start, end, found in foods.spans(stems):
            if found == food:
                return [" ".join(words[first:last]) for first, last in _widened(stems, start, end, foods)]
    # The words may stand apart: "chicken or vegetable broth".
    present = set(normal(line).split())
    names = [normal(name) for name in foods.names(food)]
    return [next((name for name in names if present.issuperset(name.split())), names[0])]


def _widened(stems: tuple[str, ...], start: int, end: int, foods: Foods) -> list[tuple[int, int]]:
    spans = [(start, end)]
    if end < len(stems) and stems[end] in foods.words["shape"]:
        end += 1
        spans.append((start, end))
    idle = {at for at in foods.idle_positions(stems[:start]) if stems[at] not in ("and", "or")}
    describing = takewhile(idle.__contains__, range(start - 1, start - 1 - _DESCRIBING_WORDS, -1))
    return spans + [(first, end) for first in describing]


def name_of(name: str, food: Food, foods: Foods) -> FoodName:
    """A name of a food, with the wider things under which its swaps are counted too."""
    if food.domain:
        return FoodName(name, food.key, food.key, food.key)
    family = foods.base(food)
    group = next(iter(foods.ancestors(family)), family)
    return FoodName(name, food.key, family.key, group.key)


def name_in(line: str, food: Food, foods: Foods) -> FoodName:
    """A food under the fullest name that a line gives it."""
    return name_of(spellings(line, food, foods)[-1], food, foods)


class Candidates:
    """Names with their foods, and the scorer for them. Row n of everything belongs to `names[n]`."""

    def __init__(self, model: Model, knowledge: Knowledge, pantry: Sequence[str] | None, domain: str | None) -> None:
        """A pantry's names, also ones that nothing knows; or else all foods, or all materials of a `domain`."""
        self._model, self._lexicon, self._pantry = model, knowledge.foods, pantry
        named = (Food(key, " ".join(facts.words)) for key, facts in model.materials.items())
        materials = {food.name: food for food in named if food.domain == domain}
        if pantry is None:
            self.foods = list(materials.values()) if domain else self._lexicon.all()
        else:
            self.foods = [materials.get(name.casefold()) or self._lexicon.food(name) for name in pantry]
        self.names = list(pantry or (food.name for food in self.foods))
        self.rows: dict[Food, list[int]] = defaultdict(list)
        for row, food in enumerate(self.foods):
            self.rows[food].append(row)
        self.is_taught = bool(model.rank.feedback)
        """Whether the user's feedback has trained the network."""
        self._version = (model.id, knowledge.lexicon.version) if model.id and pantry is None and not domain else None

    @cached_property
    def scorer(self) -> SwapScorer:
        """The usual candidates of a saved model are prepared only once, in the cache."""
        model, lexicon = self._model, self._lexicon

        def prepare() -> Arrays:
            facts = facts_of(self.rows, lexicon) | dict(model.materials)
            names = [name_of(name, food, lexicon) for name, food in zip(self._written(), self.foods, strict=True)]
            return {"json": [names, facts], "foods": model.flow.foods([name.food for name in names], facts)}

        prepared = cached_arrays("candidates", self._version, prepare) if self._version else prepare()
        names, facts = prepared["json"]
        facts = {key: FoodFacts(tuple(words), tuple(kinds)) for key, (words, kinds) in facts.items()}
        return SwapScorer(model.flow, model.rank, [*map(FoodName._make, names)], facts, prepared["foods"])

    def source(self, flow: Flow, ingredient: Ingredient) -> FoodName:
        """Return an ingredient as the scorer takes it. Where the candidates are foods, not names, so is it."""
        if self._pantry:
            return name_in(flow.recipe.ingredients[ingredient.line], ingredient.food, self._lexicon)
        food = ingredient.food
        return name_of(self._model.rank.usual_names.get(food.key, food.name), food, self._lexicon)

    def is_vague(self, food: Food) -> bool:
        """Whether recipes nearly always say which kind they mean, as they do of cheese but not of onions."""
        sizes, uses = self._kinds
        return sizes[food.key] > 4 and self._model.flow.counts.get(food.key, 0) <= _VAGUE_SHARE * uses[food.key]

    @cached_property
    def _kinds(self) -> tuple[Counter[str], Counter[str]]:
        """How many foods are of each kind, and how often recipes list one."""
        sizes, uses, counts = Counter[str](), Counter[str](), self._model.flow.counts
        for key, facts in self.scorer.facts.items():
            for kind in (key, *facts.kinds):
                sizes[kind] += 1
                uses[kind] += counts.get(key, 0)
        return sizes, uses

    def _written(self) -> list[str]:
        """Authors' names are counted in their normal form, but feedback tells "green chilies" from "green chili"."""
        rank, names = self._model.rank, [name.casefold() for name in self._pantry or ()]
        if not names:
            return [rank.usual_names.get(food.key, food.name) for food in self.foods]
        given, judged = set(names), {name.name for name in rank.feedback.names}
        return [name if name in judged or normal(name) in given else normal(name) for name in names]
