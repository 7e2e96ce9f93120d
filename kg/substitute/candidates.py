"""The names that may be suggested, prepared once for any number of questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, numbered, rows_of, unit
from embed.flow.corpus import FoodFacts
from embed.rank.cooccurrence import CooccurrenceVectors
from embed.rank.swaps import SwapTerm
from kg.core.food import Food
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.substitute.model import Model
from kg.substitute.spellings import normal, term_of
from kg.workspace.subgraphs import facts_of, lexicon_facts

_NO_ROWS: Ints = np.zeros(0, np.intp)
_VAGUE_SHARE = 0.1


class Facts(Mapping[str, FoodFacts]):
    """The facts of some foods, worked out only when a flow model asks, which it does for foods that it lacks."""

    def __init__(self, foods: Iterable[Food], knowledge: Knowledge) -> None:
        self._foods = {food.key: food for food in foods}
        self._knowledge = knowledge

    def __getitem__(self, key: str) -> FoodFacts:
        return facts_of(self._foods[key], self._knowledge)

    def __iter__(self) -> Iterator[str]:
        return iter(self._foods)

    def __len__(self) -> int:
        return len(self._foods)


class Tags:
    """A set of tags for each candidate, indexed by tag."""

    def __init__(self, sets: Iterable[Iterable[str]]) -> None:
        rows, sizes = defaultdict(list), []
        for row, tags in enumerate(sets):
            distinct = set(tags)
            sizes.append(len(distinct))
            for tag in distinct:
                rows[tag].append(row)
        self.sizes = np.array(sizes, np.float32)
        self._rows = {tag: np.array(found) for tag, found in rows.items()}

    def rows(self, tag: str) -> Ints:
        """The candidates that have a tag."""
        return self._rows.get(tag, _NO_ROWS)

    def shared(self, tags: Iterable[str]) -> Floats:
        """How many of the tags each candidate has."""
        counts = np.zeros(len(self.sizes), np.float32)
        for tag in set(tags):
            counts[self.rows(tag)] += 1
        return counts

    def weightiest(self, weights: Mapping[str, float]) -> Floats:
        """The highest weight among the tags that each candidate has, or 0."""
        highest = np.zeros(len(self.sizes), np.float32)
        for tag in sorted(weights, key=weights.__getitem__):
            highest[self.rows(tag)] = weights[tag]
        return highest


class Candidates:
    """Names with their foods, and all that signals need of them. Row n of everything belongs to `names[n]`."""

    def __init__(self, names: Sequence[str] | None, model: Model, knowledge: Knowledge) -> None:
        """Any names, also ones that nothing knows; or, for None, every food of the lexicon under its usual name."""
        self.model, self.knowledge, self.by_name = model, knowledge, names is not None
        lexicon = knowledge.foods
        self.foods = lexicon.all() if names is None else [lexicon.food(name) for name in names]
        self.names = [food.name for food in self.foods] if names is None else list(names)
        spellings = (usual_name(food, model) for food in self.foods) if names is None else map(normal, names)
        self.terms = [term_of(name, food, lexicon) for name, food in zip(spellings, self.foods, strict=True)]
        self._numbers = numbered(term.food for term in self.terms)
        self.food_numbers = rows_of((term.food for term in self.terms), self._numbers)
        self.keys = Tags([term.food] for term in self.terms)
        self.families = Tags([term.family] for term in self.terms)
        self.groups = Tags([term.group] for term in self.terms)
        self.heads = Tags([term.head] for term in self.terms)
        self.words = Tags(term.name.split() for term in self.terms)
        self.food_words = Tags(food.key.split("_") for food in self.foods)
        self.kinds = Tags([kind.key for kind in (food, *lexicon.ancestors(food))] for food in self.foods)
        self.roles = Tags(map(lexicon.roles, self.foods))
        self.company = self.company_of(self.foods)
        facts, keys = Facts(self.foods, knowledge), [food.key for food in self.foods]
        self.slot, self.eatpim = model.slot.candidates(keys, facts), model.eatpim.candidates(keys, facts)
        self.dish = model.dish.vectors(keys, {food.key: lexicon_facts(food, knowledge) for food in self.foods})
        self.dish_directions = unit(self.dish)
        self.slot_directions = unit(self.slot.columns.T)
        self.eatpim_directions = unit(self.eatpim.columns.T).astype(np.float32)
        self.company_directions = unit(self.company)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def written_terms(self) -> list[SwapTerm]:
        """The terms under their exact names, which feedback tells apart: "green chilies" and "green chili"."""
        return [term._replace(name=name.casefold()) for name, term in zip(self.names, self.terms, strict=True)]

    def number_of(self, food: Food) -> int:
        """What `food_numbers` holds for the names of a food; -1 if it has none."""
        return self._numbers.get(food.key, -1)

    def company_of(self, foods: Sequence[Food]) -> Floats:
        """The company vectors of any foods."""
        return company_vectors(foods, self.model.rank.company, self.knowledge.foods)

    @cached_property
    def kind_sizes(self) -> Counter[str]:
        """How many lexicon foods are of each kind."""
        lexicon = self.knowledge.foods
        return Counter(kind.key for food in lexicon.all() for kind in (food, *lexicon.ancestors(food)))

    @cached_property
    def kind_uses(self) -> Counter[str]:
        """How often recipes list a food of each kind."""
        lexicon, uses = self.knowledge.foods, self.model.rank.usage.foods
        counts: Counter[str] = Counter()
        for food in lexicon.all():
            for kind in (food, *lexicon.ancestors(food)):
                counts[kind.key] += uses.get(food.key, 0)
        return counts

    @cached_property
    def learned(self) -> Flags:
        """Which candidates the flow models have met in training."""
        return self.model.slot.counts([food.key for food in self.foods]) > 0

    def is_vague(self, food: Food) -> bool:
        """Whether recipes nearly always say which kind they mean, as they do of cheese but not of onions."""
        own = self.model.rank.usage.foods.get(food.key, 0)
        return self.kind_sizes[food.key] > 4 and own < _VAGUE_SHARE * self.kind_uses[food.key]

    def narrowness(self, kind: Food) -> float:
        """The information content of a kind: high for "stone fruit", low for "fruit"."""
        return math.log(len(self.kind_sizes) / max(self.kind_sizes[kind.key], 1))


def company_vectors(foods: Iterable[Food], company: CooccurrenceVectors, lexicon: Foods) -> Floats:
    """A food that has no vector borrows that of its nearest ancestor."""
    lines = ((food,) if food.key in company.rows else lexicon.ancestors(food) for food in foods)
    return company.of(next((kind.key for kind in line if kind.key in company.rows), "") for line in lines)


def usual_name(food: Food, model: Model) -> str:
    """The spelling that authors write most."""
    return model.rank.usage.usual_names.get(food.key) or normal(food.name)
