"""The baselines of the paper's Table 1: PyKEEN's stock interactions, on flows with explicit intermediate nodes.

`gat` is from Nathani et al., "Learning Attention-based Embeddings for Relation Prediction in Knowledge Graphs".
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from pykeen.models import ERModel
from pykeen.nn import Embedding, Interaction, Representation
from pykeen.nn.modules import ConvKBInteraction, TransEInteraction, interaction_resolver
from pykeen.sampling import BasicNegativeSampler
from pykeen.triples import CoreTriplesFactory
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import Floats, Ints, numbered
from embed.common.progress import TrainingProgress
from embed.flow.corpus import MATCH, Corpus, FlowGraph, foods_of
from embed.flow.hidden import HiddenFoodRanker
from embed.flow.rows import TrainingRecord
from embed.flow.settings import TrainingSettings
from embed.pykeen.representation import Runs, distinct, unsaved
from embed.pykeen.training import fit, seeded, with_enough_steps

_SPREAD = 0.1
"""The standard deviation of a new vector's entries."""
Scoring = Callable[["Baseline"], float]


class TripleGraph:
    """(input, action, result) for every edge, (food, ingredientOf, output) for every member, and FoodOn's triples.

    Of a `held` recipe it has only the edges that no food is on, and the membership of the foods that `members` gives.
    So it knows as much about that recipe's foods as EaT-PIM does, and never the triple that it will be asked for.
    """

    def __init__(self, training: Corpus, held: Mapping[str, FlowGraph], members: Mapping[str, Sequence[str]]) -> None:
        self.foods = numbered(sorted(set(foods_of(training.flows)).union(*members.values())))
        """The foods are the first entities."""
        self.others: dict[str | tuple[str, int], int] = defaultdict(count(len(self.foods)).__next__)
        """Equipment and classes by key, and results by their recipe and action."""
        self.relations: dict[str, int] = defaultdict(count().__next__)
        """The keys of those that are not actions begin with a space, which no action's does."""
        edges, facts = [], []
        for recipe, flow in {**training.flows, **held}.items():
            nodes = [-1 if recipe in held else self.foods[food] for food in flow.foods]
            nodes += [self.others[key] for key in flow.equipment]
            for action, (key, inputs) in enumerate(zip(flow.actions, flow.inputs, strict=True)):
                nodes.append(self.others[recipe, action])
                relation = self.relations[key]
                edges += [(nodes[node], relation, nodes[-1]) for node in inputs if nodes[node] >= 0]
            foods = members[recipe] if recipe in held else dict.fromkeys(flow.foods)
            facts += [(self.foods[food], self.relations[" ingredientOf"], nodes[-1]) for food in foods]
        for head, kind, tail in training.triples:
            if kind != MATCH or head in self.foods:
                entity = self.foods[head] if kind == MATCH else self.others[head]
                facts.append((entity, self.relations[f" {kind}"], self.others[tail]))
        self.size = len(self.foods) + len(self.others)
        self.triples = np.array(edges + facts, dtype=np.int64)
        self.flow_edges = self.triples[: len(edges)]

    def with_two_steps(self) -> Ints:
        """Return (head, relation, second relation, tail) for each triple and each path of two flow edges."""
        edges, into = self.flow_edges.tolist(), defaultdict(list)
        for head, action, tail in edges:
            into[tail].append((head, action))
        longer = [(far, first, action, tail) for head, action, tail in edges for far, first in into[head]]
        direct = np.insert(self.triples, 2, len(self.relations), axis=1)
        return np.concatenate([direct, np.array(longer, np.int64).reshape(-1, 4)])


class Baseline:
    """A stock interaction over some representations, trained by cross-entropy, and asked for hidden ingredients."""

    def __init__(self, graph: TripleGraph, scorer: Any, entities: Representation, relations: Representation) -> None:
        self.graph, self.entities, self.relations = graph, entities, relations
        self.factory = CoreTriplesFactory.create(torch.from_numpy(graph.triples), graph.size, len(graph.relations))
        self.model: ERModel[Any, Any, Any] = ERModel(
            triples_factory=self.factory,
            interaction=scorer,
            entity_representations=entities,
            relation_representations=relations,
            loss="crossentropy",
            random_seed=int(torch.randint(2**31, ())),
        )
        self._tail = torch.add if isinstance(scorer, TransEInteraction | Convolution) else torch.mul

    @classmethod
    def stock(cls, row: str, graph: TripleGraph, dimension: int) -> "Baseline":
        """Make an untrained `transe`, `rotate`, `distmult` or `complex`. The dimension counts real numbers."""
        kind = torch.cfloat if row in ("rotate", "complex") else torch.float
        size = max(dimension // 2, 1) if kind.is_complex else dimension
        entities, relations = (_SPREAD * torch.randn(n, size, dtype=kind) for n in (graph.size, len(graph.relations)))
        interaction = TransEInteraction(p=2) if row == "transe" else interaction_resolver.make(row)
        of_relations = table(relations + (row != "transe"), "complex_normalize" if row == "rotate" else None)
        return cls(graph, interaction, table(entities), of_relations)

    def train(self, settings: TrainingSettings, validate: Scoring, progress: TrainingProgress | None) -> TrainingRecord:
        """Train for as long as `validate` rises."""
        sampling, settings = partial(_FoodSampler, len(self.graph.foods)), with_enough_steps(settings, self.factory)
        return fit(self.model, self.factory, sampling, settings, lambda: validate(self), progress=progress)

    @torch.no_grad()
    def ranker(self, candidates: Sequence[str], learned: bool) -> HiddenFoodRanker:
        """Ask for (?, action, result) where each food goes in. Foods that it never saw come last.

        The result's vector is the learned one, or else is folded in from the other inputs of the action.
        """
        entities, relations = self.entities(None).detach(), self.relations(None).detach()
        relations = torch.cat([relations, relations.mean(dim=0, keepdim=True)])
        rows = torch.tensor([self.graph.foods.get(food, -1) for food in candidates], device=entities.device)
        foods, usual = entities[rows], self._usual_results(entities)
        interaction: Interaction[Any, Any, Any] = self.model.interaction

        @torch.no_grad()
        def rank(recipe: str, flow: FlowGraph) -> Floats:
            actions = [self.graph.relations.get(key, -1) for key in flow.actions]
            entries = [taken[0] for taken in flow.consumers()[: len(flow.foods)]]
            if learned:
                results = [entities[self.graph.others[recipe, entry]] for entry in entries]
            else:
                results = self._fold_in(flow, entries, entities, relations[actions], usual[actions])
            pairs = zip(relations[actions][entries], results, strict=True)
            scores = torch.stack([interaction(foods, action[None], result[None]) for action, result in pairs])
            return scores.masked_fill(rows < 0, -torch.inf).cpu().numpy()

        return rank

    def _usual_results(self, entities: Tensor) -> Tensor:
        """For each action the mean vector of its results, and last that of all results."""
        made = torch.from_numpy(self.graph.flow_edges[:, 1:]).to(entities.device)
        sums = entities.new_zeros(len(self.graph.relations), entities.shape[1])
        counts = torch.bincount(made[:, 0], minlength=len(sums))
        sums.index_add_(0, made[:, 0], entities[made[:, 1]])
        return torch.cat([sums / counts.clamp_min(1)[:, None], sums.sum(dim=0, keepdim=True) / counts.sum()])

    def _fold_in(
        self, flow: FlowGraph, entries: Sequence[int], entities: Tensor, actions: Tensor, usual: Tensor
    ) -> list[Tensor]:
        """For each food, the result that it first goes into: the mean of the usual one and the other inputs' tails."""
        leaves = [*map(self.graph.foods.get, flow.foods), *map(self.graph.others.get, flow.equipment)]
        nodes = [None if leaf is None else entities[leaf] for leaf in leaves]

        def result(action: int, hidden: int | None) -> Tensor:
            inputs = (nodes[node] for node in flow.inputs[action] if node != hidden)
            tails = [self._tail(vector, actions[action]) for vector in inputs if vector is not None]
            return torch.stack([usual[action], *tails]).mean(dim=0)

        for action in range(len(flow.actions)):
            nodes.append(result(action, None))
        return [result(entry, food) for food, entry in enumerate(entries)]


class _FoodSampler(BasicNegativeSampler):
    """Corrupts heads and tails. Most wrong heads are foods, since those are what a model is asked to tell apart."""

    def __init__(self, foods: int, **options: Any) -> None:
        super().__init__(**options)
        self.foods = foods

    def corrupt_batch(self, positive_batch: Tensor) -> Tensor:
        wrong = super().corrupt_batch(positive_batch)
        half = wrong[:, : self.num_negs_per_pos // 2]
        half[..., 0], half[..., 1:] = torch.randint(self.foods, half.shape[:2]), positive_batch[:, None, 1:]
        return wrong


def table(initial: Tensor, constrainer: str | None = None) -> Embedding:
    """Return PyKEEN's stock table, with these values whenever it is reset."""
    values = torch.view_as_real(initial) if initial.is_complex() else initial
    return Embedding(
        len(initial),
        shape=initial.shape[1],
        dtype=initial.dtype,
        initializer=lambda weights: values.view_as(weights).to(weights, copy=True),
        constrainer=constrainer,
    )


def fit_baseline(
    row: str, graph: TripleGraph, settings: TrainingSettings, validate: Scoring, progress: TrainingProgress | None
) -> tuple[Baseline, TrainingRecord]:
    """Train a stock row, or `gat`: Nathani et al.'s TransE, then a graph-attention encoder, then a ConvKB decoder.

    Each stage starts from the one before, and may use an equal share of the time.
    """
    if row == "gat" and settings.cpu_seconds:
        settings = replace(settings, cpu_seconds=settings.cpu_seconds / 3)
    with seeded(settings.seed):
        stage = Baseline.stock("transe" if row == "gat" else row, graph, settings.dimension)
        records = [stage.train(settings, validate, progress)]
        if row != "gat":
            return stage, records[0]
        settings = replace(settings, learning_rate=settings.learning_rate / 10)
        turned = RelationEncoder(stage.relations(None).detach().cpu())
        encoder = EntityEncoder(graph.with_two_steps(), table(stage.entities(None).detach().cpu()), turned)
        stage = Baseline(graph, TransEInteraction(p=2), encoder, turned)
        records.append(stage.train(settings, validate, progress))
        with torch.no_grad():
            tables = (table(each(None).cpu()) for each in (stage.entities, stage.relations))
            stage = Baseline(graph, Convolution(embedding_dim=settings.dimension, num_filters=8), *tables)
        records.append(stage.train(settings, validate, progress))
    totals: dict[str, Any] = {key: sum(getattr(each, key) for each in records) for key in ("epochs", "seconds")}
    return stage, replace(records[2], parameters=records[1].parameters + records[2].parameters, **totals)


class Convolution(ConvKBInteraction):
    """PyKEEN's ConvKB, without copying each pair of relation and tail once for every candidate head."""

    def reset_parameters(self) -> None:
        """Start as the TransE distance that the encoder was trained for: |x| = relu(x) + relu(-x), at several kinks."""
        signs = 1 - 2 * (torch.arange(self.num_filters) % 2)
        self.conv.weight.data = (signs[:, None] * torch.tensor([1.0, 1.0, -1.0])).view_as(self.conv.weight)
        self.conv.bias = nn.Parameter(-0.5 * (torch.arange(self.num_filters) // 2))
        nn.init.constant_(self.linear.weight, -0.5 / self.num_filters)
        nn.init.zeros_(self.linear.bias)

    def forward(self, h: Tensor, r: Tensor, t: Tensor) -> Tensor:
        assert self.conv.bias is not None
        a, b, c = self.conv.weight.view(-1, 3, 1).unbind(dim=1)
        maps = a * h[..., None, :] + (b * r[..., None, :] + c * t[..., None, :] + self.conv.bias[:, None])
        return self.linear.forward(maps.relu_().flatten(-2)).squeeze(-1)


class _Attention(nn.Module):
    """c = W [entity, neighbour, relation] for each triple into an entity, summed by softmax(LeakyReLU(a . c))."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.own, self.neighbour, self.relation = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.importance = nn.Linear(size // heads, heads, bias=False)

    def forward(self, own: Tensor, neighbours: Tensor, relations: Tensor, owners: Tensor) -> Tensor:
        """`neighbours` and `relations` have a row for each triple, and have been through their own matrices."""
        messages = (self.own(own).index_select(0, owners) + neighbours + relations).unflatten(1, (self.heads, -1))
        shares = functional.leaky_relu((messages * self.importance.weight).sum(dim=2), 0.2).clamp(-30, 30).exp()
        totals = shares.new_zeros(len(own), self.heads).index_add(0, owners, shares)
        sums = own.new_zeros(len(own), *messages.shape[1:]).index_add(0, owners, messages * shares[:, :, None])
        return functional.elu((sums / (totals[:, :, None] + 1e-12)).flatten(1))


class RelationEncoder(Representation):
    """G' = G W."""

    def __init__(self, initial: Tensor) -> None:
        super().__init__(max_id=len(initial), shape=initial.shape[1], unique=False)
        self.inputs = nn.Parameter(initial.clone())
        self.turn = nn.Parameter(torch.eye(initial.shape[1]))

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        turned = self.inputs @ self.turn
        return turned if indices is None else functional.embedding(indices, turned)


class EntityEncoder(Representation):
    """Two layers of attention over the triples into an entity, plus a linear map of its own vector.

    As in Nathani et al., a path of two edges is a triple too, whose relation is the sum of the two. Only the part of
    the graph that the entities asked for depend on is computed.
    """

    def __init__(self, edges: Ints, inputs: Representation, relations: RelationEncoder) -> None:
        (size,) = inputs.shape
        super().__init__(max_id=inputs.max_id, shape=size, unique=False)
        self.inputs, self.relations = inputs, relations
        self.layers = nn.ModuleList([_Attention(size, heads=2), _Attention(size, heads=1)])
        self.skip = nn.Parameter(torch.eye(size))
        self.runs = Runs([0, *np.bincount(edges[:, 3], minlength=self.max_id).cumsum().tolist()])
        self.edges = unsaved(torch.from_numpy(edges[np.argsort(edges[:, 3], kind="stable")]))

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            indices = torch.arange(self.max_id, device=self.edges.device)
        entities, places = distinct(indices, self.max_id)
        encoded = self._encode(entities, len(self.layers)) + self.inputs(entities) @ self.skip
        return functional.embedding(places, encoded)

    def _encode(self, entities: Tensor, depth: int) -> Tensor:
        if not depth:
            return self.inputs.forward(entities)
        layer = self.layers[depth - 1]
        assert isinstance(layer, _Attention)
        positions, owners = self.runs(entities)
        edges = self.edges[positions]
        needed, places = distinct(torch.cat([entities, edges[:, 0]]), self.max_id)
        below = self._encode(needed, depth - 1)
        relations = layer.relation(self.relations.inputs if depth == 1 else self.relations(None))
        paths = functional.embedding_bag(edges[:, 1:3], functional.pad(relations, (0, 0, 0, 1)), mode="sum")
        own = below.index_select(0, places[: len(entities)])
        return layer.forward(own, layer.neighbour(below).index_select(0, places[len(entities) :]), paths, owners)
