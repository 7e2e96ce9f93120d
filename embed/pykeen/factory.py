"""A PyKEEN triples factory that also knows the flow behind each flow entity."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from pykeen.triples import TriplesFactory
from torch import Tensor

from embed.common.arrays import numbered
from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.eatpim import MATCH, MEMBER, RELATIONS
from embed.flow.shape import node_weights

MEMBERSHIP = RELATIONS.index(MEMBER)
FIRST_ACTION = len(RELATIONS)
"""The relations with this id or a higher one are actions."""


@dataclass(frozen=True, kw_only=True)
class FlowLabels:
    """Gives the label, usually an IRI, of each key in a corpus."""

    recipe: Callable[[str], str]
    flow: Callable[[str, int], str]
    """From a recipe's id and the number of its last action."""
    food: Callable[[str], str]
    equipment: Callable[[str], str]
    action: Callable[[str], str]
    relations: Mapping[str, str]
    """For each of `embed.flow.eatpim.RELATIONS`."""


class FlowNodes(NamedTuple):
    """The nodes of all flows, as the entries of one sparse matrix. A flow's entries are adjacent, its foods first."""

    flows: Tensor
    """The entity that each node is a part of, in rising order."""
    recipes: Tensor
    rows: Tensor
    """The entity of a leaf, or the number of entities plus the relation of an action."""
    weights: Tensor
    """Algorithm 1's."""
    is_food: Tensor


class FlowTriplesFactory(TriplesFactory):
    """The triples of EaT-PIM: (flow, last action, recipe), (recipe, hasIngredient, food), and FoodOn's.

    Stock models take a flow for one more entity. Those of `embed.pykeen` compute its vector from its nodes.
    """

    def __init__(self, *arguments: Any, nodes: FlowNodes, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.nodes = nodes

    @classmethod
    def from_corpus(cls, corpus: Corpus, labels: FlowLabels) -> Self:
        """Make the factory for the flows of a corpus that have foods."""
        flows = {recipe: flow for recipe, flow in corpus.flows.items() if flow.foods}
        heads = {recipe: labels.flow(recipe, len(flow.actions) - 1) for recipe, flow in flows.items()}
        actions = sorted({key for flow in flows.values() for key in flow.actions})
        relations = numbered([*(labels.relations[name] for name in RELATIONS), *map(labels.action, actions)])
        background = [
            (labels.food(head) if kind == MATCH else head, labels.relations[kind], tail)
            for head, kind, tail in corpus.triples
        ]
        leaves = {label for flow in flows.values() for label in _leaves(flow, labels)}
        others = leaves.union(*((head, tail) for head, _, tail in background))
        entities = numbered([*heads.values(), *map(labels.recipe, flows), *sorted(others)])

        def triples() -> Iterator[tuple[int, int, int]]:
            for number, flow in enumerate(flows.values()):
                dish = len(flows) + number
                yield number, relations[labels.action(flow.actions[-1])], dish
                yield from ((dish, MEMBERSHIP, entities[labels.food(food)]) for food in dict.fromkeys(flow.foods))
            yield from ((entities[head], relations[kind], entities[tail]) for head, kind, tail in background)

        def nodes() -> Iterator[tuple[int, int, int, float, bool]]:
            for number, flow in enumerate(flows.values()):
                rows = [entities[label] for label in _leaves(flow, labels)]
                rows += [len(entities) + relations[labels.action(key)] for key in flow.actions[:-1]]
                for place, (row, weight) in enumerate(zip(rows, node_weights(flow), strict=False)):
                    yield number, len(flows) + number, row, weight, place < len(flow.foods)

        table = np.fromiter(nodes(), np.dtype("i8,i8,i8,f4,?"))
        columns = (torch.from_numpy(table[name].copy()) for name in table.dtype.names or ())
        return cls(np.fromiter(triples(), np.dtype((np.int64, 3))), entities, relations, nodes=FlowNodes(*columns))

    def clone_and_exchange_triples(self, *arguments: Any, **options: Any) -> Self:
        """Keep the flows through `split` and `new_with_restriction`."""
        plain = super().clone_and_exchange_triples(*arguments, **options)
        return type(self)(
            plain.mapped_triples,
            plain.entity_to_id,
            plain.relation_to_id,
            create_inverse_triples=plain.create_inverse_triples,
            metadata=plain.metadata,
            nodes=self.nodes,
        )

    def visible_nodes(self) -> FlowNodes:
        """Return the nodes without the foods whose (recipe, hasIngredient, food) triple is not in this factory.

        A model is built from the training factory, so a held-out ingredient cannot reach it through the flow.
        """
        recipes, _, foods = self.mapped_triples[self.mapped_triples[:, 1] == MEMBERSHIP].T
        size, nodes = self.num_entities, self.nodes
        kept = ~nodes.is_food | torch.isin(nodes.recipes * size + nodes.rows, recipes * size + foods)
        return FlowNodes(*(column[kept] for column in nodes))


def _leaves(flow: FlowGraph, labels: FlowLabels) -> list[str]:
    return [*map(labels.food, flow.foods), *map(labels.equipment, flow.equipment)]
