"""A PyKEEN triples factory that also knows the bag of terms behind each entity."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any, Self
from urllib.parse import quote

import numpy as np
import torch
from pykeen.triples import TriplesFactory
from pykeen.triples.splitting import normalize_ratios
from torch import Tensor

from embed.common.arrays import numbered
from embed.flow import bags
from embed.flow.bags import MOST_GATES, Bag, BagPart, FlowPlaces
from embed.flow.corpus import MATCH, SUBCLASS, Corpus, FlowGraph, shuffled
from embed.flow.vectors import AT_PLACE, EATPIM, FLOW, KIND_OF, MEMBER, NO_FLOW, PATHS, REPLACED_BY, SAME_DISH, TITLED

RELATIONS = (MEMBER, MATCH, SUBCLASS, AT_PLACE, TITLED, SAME_DISH, REPLACED_BY, KIND_OF)
"""They have the first ids. Any higher one is an action."""
_OTHER_VERSIONS = 2


class PackedBags:
    """Takes bags one at a time, and numbers their terms and gates. Gate 0 is no gate."""

    def __init__(self) -> None:
        self.terms: dict[str, int] = defaultdict(count().__next__)
        self._gate_sets: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self.entries, self.weights = array("i"), array("f")
        """The term of each entry, and the weight of each part."""
        self.entry_starts, self.part_starts, self._part_gates = array("i", [0]), array("i", [0]), array("i")
        """Where the entries of each part and the parts of each bag begin, and where the last ones end."""

    def __len__(self) -> int:
        return len(self.part_starts) - 1

    def add(self, bag: Bag) -> None:
        number = self.terms.__getitem__
        for terms, gates, weight in bag:
            self.entries.extend(map(number, terms))
            self.entry_starts.append(len(self.entries))
            self._part_gates.append(self._gate_sets[gates])
            self.weights.append(weight)
        self.part_starts.append(len(self.weights))

    def gates(self) -> list[str]:
        return sorted({gate for gates in self._gate_sets for gate in gates})

    def gate_table(self, numbers: dict[str, int]) -> tuple[Tensor, Tensor]:
        """Return the distinct sets of gates, padded with 0, and the set of each part."""
        sets = [[numbers[gate] for gate in gates] + [0] * (MOST_GATES - len(gates)) for gates in self._gate_sets]
        return torch.tensor(sets), torch.from_numpy(np.frombuffer(self._part_gates, np.int32))

    def uses(self) -> list[int]:
        """Return how often each term occurs."""
        uses = np.zeros(len(self.terms), np.int64)
        np.add.at(uses, np.frombuffer(self.entries, np.int32), 1)  # `bincount` would copy the entries to 64 bits.
        return [*map(int, uses)]


@dataclass(frozen=True, kw_only=True)
class FlowLabels:
    """What goes before each kind of key in a label. With the defaults, labels are short and are not IRIs."""

    recipe: str | None = ""
    """With None, a recipe's own entities have no labels. In a large corpus those take more room than the vectors."""
    food: str = "food/"
    action: str = "action/"
    other: str = ""
    """For swaps and written names."""
    relations: Mapping[str, str] = field(default_factory=dict)


class FlowEntities:
    """The entities of one corpus, each with its label and its bag, and the triples between them."""

    def __init__(self, corpus: Corpus, layout: str, labels: FlowLabels) -> None:
        self.corpus, self.layout, self.labels = corpus, layout, labels
        self.ids: dict[str, int] = {}
        self.bags = PackedBags()
        self.relations = numbered(RELATIONS)
        """By name. An action's is "does" and its key."""
        self.food_ids: dict[str, int] = {}
        self.leaves: dict[int, tuple[int, Sequence[str]]] = {}
        """For each of EaT-PIM's heads, its recipe's entity and the foods that its first parts stand for."""
        self._triples, self._owners, self._recipe = array("q"), array("i"), -1
        dishes: dict[tuple[str, ...], dict[str, tuple[int, int]]] = defaultdict(dict)
        for self._recipe, (recipe, flow) in enumerate(corpus.flows.items()):
            if flow.foods and layout in (FLOW, NO_FLOW):
                self._add_places(recipe, flow)
                if (words := corpus.titles.get(recipe)) and layout == FLOW:
                    dishes[words[-2:]][recipe] = self._recipe, self._add_dish(recipe, flow, words)
            elif flow.foods:
                self._add_paper(recipe, flow)
        for versions in dishes.values():
            order = shuffled({recipe: corpus.flows[recipe] for recipe in versions}, "dish")
            self._add_versions([versions[recipe] for recipe in order])
        self._recipe = -1
        self._add_knowledge()
        if labels.recipe is None:
            self._entity("end", [])  # PyKEEN counts the entities by the last that has a label.

    def triples(self) -> tuple[Tensor, Tensor]:
        """Return the triples, and for each the number of its recipe, or -1."""
        triples = np.frombuffer(self._triples, np.int64).reshape(-1, 3)
        return torch.from_numpy(triples), torch.from_numpy(np.frombuffer(self._owners, np.int32))

    def relation_labels(self) -> dict[str, int]:
        action, labels = self.labels.action, self.labels.relations
        return {labels.get(name, name.replace("does ", action)): number for name, number in self.relations.items()}

    def _add_places(self, recipe: str, flow: FlowGraph) -> None:
        places = FlowPlaces(flow)
        for leaf, food in enumerate(flow.foods):
            bag = places.bag(leaf) if self.layout == FLOW else places.company(leaf)
            self._state(self._own(f"{recipe}/i{leaf}", bag), AT_PLACE, self._food(food))

    def _add_dish(self, recipe: str, flow: FlowGraph, words: tuple[str, ...]) -> int:
        dish = self._own(recipe, bags.dish_bag(flow, self.corpus.foods))
        self._state(dish, TITLED, self._own(f"{recipe}/title", bags.title_bag(words)))
        return dish

    def _add_versions(self, versions: Sequence[tuple[int, int]]) -> None:
        """Link each flow of a dish to a few of the others. Two titles that end in the same two words name one dish."""
        for place, (self._recipe, dish) in enumerate(versions):
            for _, other in versions[max(place - _OTHER_VERSIONS, 0) : place]:
                self._state(dish, SAME_DISH, other)

    def _add_paper(self, recipe: str, flow: FlowGraph) -> None:
        output, parts = self._add_members(recipe, flow, flow.foods), bags.paper_bag(flow)
        actions = parts[len(parts) - len(flow.actions) :]
        heads = {f"{recipe}/a{len(flow.actions) - 1}": (parts[:-1], flow.foods)}
        if self.layout == PATHS:
            ways = ([parts[leaf], *(actions[n] for n in path[:-1])] for leaf, path in enumerate(flow.paths()))
            heads = {
                f"{recipe}/i{leaf}": ([BagPart(part.terms) for part in way], flow.foods[leaf : leaf + 1])
                for leaf, way in enumerate(ways)
            }
        for name, (bag, foods) in heads.items():
            self.leaves[head := self._own(name, bag)] = output, foods
            self._state(head, f"does {flow.actions[-1]}", output)

    def _add_members(self, recipe: str, flow: FlowGraph | None, foods: Sequence[str]) -> int:
        output = self._own(recipe, [BagPart([bags.output_term(recipe, flow)])])
        for food in dict.fromkeys(foods):
            self._state(output, MEMBER, self._food(food))
        return output

    def _add_knowledge(self) -> None:
        corpus, other = self.corpus, self.labels.other
        for recipe, foods in corpus.members.items():
            self._add_members(recipe, None, foods)
        if self.layout == FLOW:
            for number, swap in enumerate(corpus.swaps):
                head = self._entity(f"{other}swap/{number}", bags.swap_bag(*swap[1:4], corpus.foods))
                label = f"{other}name/{swap.target.food}/{quote(swap.target.name, safe='')}"
                self._state(head, REPLACED_BY, self._entity(label, bags.name_bag(swap.target, corpus.foods)))
            for food in [*self.food_ids]:
                for kind in corpus.foods[food].kinds[:1] if food in corpus.foods else ():
                    self._state(self._food(food), KIND_OF, self._food(kind))
        for subject, relation, parent in corpus.triples:
            if relation == SUBCLASS or subject in self.food_ids:
                head = self._food(subject) if relation == MATCH else self._class(subject)
                self._state(head, relation, self._class(parent))

    def _food(self, key: str) -> int:
        if key not in self.food_ids:
            is_plain = self.layout in (EATPIM, PATHS)
            bag = [BagPart([f"food {key}"])] if is_plain else bags.food_bag(key, self.corpus.foods)
            self.food_ids[key] = self._entity(self.labels.food + key, bag)
        return self.food_ids[key]

    def _class(self, iri: str) -> int:
        return self._entity(iri, [BagPart([f"class {iri}"])])

    def _own(self, name: str, bag: Bag) -> int:
        if self.labels.recipe is not None:
            return self._entity(self.labels.recipe + name, bag)
        self.bags.add(bag)
        return len(self.bags) - 1

    def _entity(self, label: str, bag: Bag) -> int:
        if label not in self.ids:
            self.ids[label] = len(self.bags)
            self.bags.add(bag)
        return self.ids[label]

    def _state(self, head: int, relation: str, tail: int) -> None:
        self._triples.extend((head, self.relations.setdefault(relation, len(self.relations)), tail))
        self._owners.append(self._recipe)


class FlowTriplesFactory(TriplesFactory):
    """The triples of a corpus of flows, in one of two layouts.

    `flow`: (place, food, its food), (flow, title, its title), (flow, dish, another flow for the same dish),
    (food in a recipe, swap, what replaced it) and (food, kind, its parent).
    `eatpim`: (flow, last action, recipe) and (recipe, hasIngredient, food).
    Both have FoodOn's triples. Stock models take each entity as it is; those of `embed.pykeen` sum its bag.
    """

    def __init__(self, *arguments: Any, entities: FlowEntities, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.entities = entities

    @classmethod
    def from_corpus(cls, corpus: Corpus, labels: FlowLabels | None = None, layout: str = EATPIM) -> Self:
        """Make the factory for the flows of a corpus that have foods."""
        entities = FlowEntities(corpus, layout, labels or FlowLabels())
        return cls(entities.triples()[0], entities.ids, entities.relation_labels(), entities=entities)

    def clone_and_exchange_triples(self, *arguments: Any, **options: Any) -> Self:
        """Keep the bags through `split` and `new_with_restriction`."""
        clone = copy(self)
        vars(clone).update(vars(super().clone_and_exchange_triples(*arguments, **options)))
        return clone

    def split(self, ratios: Any = 0.8, *, random_state: Any = None, **options: Any) -> Any:
        """Split as PyKEEN does, or in the `flow` layout by whole recipes.

        A place is in one triple, so PyKEEN would hold none out. The later parts have only their recipes' places.
        """
        if self.entities.layout != FLOW:
            return super().split(ratios, random_state=random_state, **options)
        triples, owners = self.entities.triples()
        recipes = len(self.entities.corpus.flows)
        draws = torch.from_numpy(np.random.default_rng(random_state).permutation(recipes) / recipes)
        of_entity = draws.new_zeros(self.num_entities)
        of_entity[triples[owners >= 0, 0]] = draws[owners[owners >= 0]]
        heads, relations, tails = self.mapped_triples.T
        drawn, is_place = torch.maximum(of_entity[heads], of_entity[tails]), relations == RELATIONS.index(AT_PLACE)
        ends = pairwise([0, *np.cumsum(normalize_ratios(ratios))])
        parts = ((start <= drawn) & (drawn < end) & (is_place | bool(start == 0)) for start, end in ends)
        return [self.clone_and_exchange_triples(self.mapped_triples[part]) for part in parts]

    def part_weights(self) -> Tensor:
        """Return the weight of every part, with 0 for a food of EaT-PIM whose membership triple is not in this factory.

        A model is built from the training factory, so a held-out ingredient cannot reach it through the flow.
        """
        entities = self.entities
        weights = np.frombuffer(entities.bags.weights, np.float32)
        if entities.leaves:
            weights = weights.copy()
            members = self.mapped_triples[self.mapped_triples[:, 1] == entities.relations[MEMBER]]
            known, starts = set(map(tuple, members[:, ::2].tolist())), entities.bags.part_starts
            for head, (output, foods) in entities.leaves.items():
                weights[starts[head] :][: len(foods)] *= [(output, entities.food_ids[food]) in known for food in foods]
        return torch.from_numpy(weights)
