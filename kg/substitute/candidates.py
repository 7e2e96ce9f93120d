"""The names that may be suggested, prepared once for any number of questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from embed.flow.corpus import FoodName
from embed.rank.scorer import SwapScorer
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.substitute.model import Model
from kg.substitute.spellings import name_in, name_of, normal
from kg.workspace.subgraphs import facts_of

_VAGUE_SHARE = 0.1
_OFTEN_OFFERED = 25
"""A food that the lexicon lacks is a candidate once authors have offered it so often."""


class Candidates:
    """Names with their foods, and the scorer for them. Row n of everything belongs to `names[n]`."""

    def __init__(self, model: Model, lexicon: Foods, pantry: Sequence[str] | None, domain: str | None) -> None:
        """A pantry's names, also ones that nothing knows; or else all foods, or all materials of a `domain`."""
        self._model, self._lexicon, self._by_name = model, lexicon, pantry is not None
        materials = {
            " ".join(facts.words): Food(key, " ".join(facts.words))
            for key, facts in model.materials.items()
            if Food(key, "").domain == domain
        }
        if pantry is None:
            self.foods = list(materials.values()) if domain else [*lexicon.all(), *self._often_offered()]
            self.names = [food.name for food in self.foods]
            written = [model.rank.usual_names.get(food.key, food.name) for food in self.foods]
        else:
            self.names = list(pantry)
            self.foods = [materials.get(name.casefold()) or lexicon.food(name) for name in pantry]
            written = self._as_counted([name.casefold() for name in pantry])
        self.rows: dict[Food, list[int]] = defaultdict(list)
        for row, food in enumerate(self.foods):
            self.rows[food].append(row)
        self.facts = facts_of(self.rows, lexicon) | dict(model.materials)
        names = [name_of(name, food, lexicon) for name, food in zip(written, self.foods, strict=True)]
        self.scorer = SwapScorer(model.flow, model.rank, names, self.facts)

    def source(self, flow: Flow, ingredient: Ingredient) -> FoodName:
        """Return an ingredient as the scorer takes it. Where the candidates are foods, not names, so is it."""
        if self._by_name:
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
        for food in self._lexicon.all():
            for kind in (food, *self._lexicon.ancestors(food)):
                sizes[kind.key] += 1
                uses[kind.key] += counts.get(food.key, 0)
        return sizes, uses

    def _often_offered(self) -> list[Food]:
        offers = self._model.rank.offers
        often = (offers.names[row] for row in offers.pairs[offers.pairs[:, 2] >= _OFTEN_OFFERED, 1].tolist())
        return sorted({food for name in often if not self._lexicon.known(food := self._lexicon.food(name.name))})

    def _as_counted(self, names: Sequence[str]) -> list[str]:
        """Authors' names are counted in their normal form, but feedback tells "green chilies" from "green chili"."""
        given, judged = set(names), {name.name for name in self._model.rank.feedback.names}
        return [name if name in judged or normal(name) in given else normal(name) for name in names]
