"""The names that may be suggested, prepared once for any number of questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from embed.flow.corpus import FoodFacts, FoodName
from embed.rank.scorer import SwapScorer
from kg.core.cache import Arrays, cached_arrays
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.knowledge import Knowledge
from kg.substitute.model import Model
from kg.substitute.spellings import name_in, name_of, normal
from kg.workspace.subgraphs import facts_of

_VAGUE_SHARE = 0.1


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
