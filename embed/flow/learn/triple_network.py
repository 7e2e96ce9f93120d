"""PyKEEN's standard interactions, trained on a `TripleGraph` and asked for hidden ingredients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from pykeen.losses import CrossEntropyLoss
from pykeen.nn import Interaction, Representation
from pykeen.triples import KGInfo
from pykeen.utils import NoRandomSeedNecessary
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import Floats
from embed.flow.corpus import FlowGraph
from embed.flow.learn.bags import distinct
from embed.flow.learn.loop import Learner
from embed.flow.learn.optimizer import RowAdam
from embed.flow.ranks import HiddenFoodRanker
from embed.flow.settings import TripleSettings
from embed.flow.shape import consumers
from embed.flow.triples import TripleGraph

PAIRS = 2048
"""How many triples an interaction is given at once, so that its work stays in the cache."""


@dataclass(frozen=True)
class Algebra:
    """An interaction taken apart, so that many candidates are scored by one matrix product and not by broadcasting."""

    forward: Callable[[Tensor, Tensor], Tensor]
    """Where it expects the tail, given head and relation."""
    backward: Callable[[Tensor, Tensor], Tensor]
    """Where it expects the head, given tail and relation."""
    compare: Callable[[Tensor, Tensor], Tensor] | None
    """From what is expected and the candidates to their scores. None where only the interaction can tell."""


class SparseTable(Representation):
    """PyKEEN's `Embedding` has a dense gradient, so that each step would cost every intermediate node."""

    def __init__(self, initial: Tensor, form: Callable[[Tensor], Tensor] | None = None) -> None:
        self.form = form or (lambda rows: rows)
        super().__init__(max_id=len(initial), shape=self.form(initial[:1]).shape[1:], unique=False)
        self.table = nn.Parameter(initial)

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            return self.form(self.table)
        used, rows = distinct(indices, len(self.table))
        return self.form(functional.embedding(rows, functional.embedding(used, self.table, sparse=True)))


class TripleNetwork(Learner):  # type: ignore[no-untyped-call]
    """Cross-entropy of each triple against others with a wrong head, and against others with a wrong tail."""

    triples: Tensor

    def __init__(
        self,
        title: str,
        graph: TripleGraph,
        interaction: Interaction[Any, Any, Any],
        vectors: tuple[Representation, Representation],
        algebra: Algebra,
        settings: TripleSettings,
    ) -> None:
        super().__init__(
            triples_factory=KGInfo(graph.size, len(graph.relations), create_inverse_triples=False),
            interaction=interaction,
            entity_representations=vectors[0],
            relation_representations=vectors[1],
            loss=CrossEntropyLoss(),
            random_seed=NoRandomSeedNecessary,
        )
        self.title, self.graph, self.algebra, self.settings = title, graph, algebra, settings
        self.entities, self.relations = vectors
        self.examples = len(graph.triples)
        self.register_buffer("triples", torch.from_numpy(graph.triples), persistent=False)

    def optimizer(self) -> torch.optim.Optimizer:
        """Steps on the touched rows, and a tenth as far on the weights of a network."""
        tables = [module.table for module in self.modules() if isinstance(module, SparseTable)]
        dense = [weights for weights in self.parameters() if all(weights is not table for table in tables)]
        rate = self.settings.learning_rate
        return RowAdam(tables, dense, rate / 10, rate, self.settings.weight_decay)

    def batch_loss(self, examples: Tensor) -> Tensor:
        """Most wrong heads are foods, since those are what it will be asked to tell apart."""
        heads, relations, tails = self.triples[examples].T
        count, device = self.settings.negatives, examples.device
        foods = torch.randint(len(self.graph.foods), (count,), device=device)
        others = torch.randint(self.graph.size, (count // 4 + 1,), device=device)
        wanted = [heads, tails, torch.cat([foods, others]), others]
        h, t, wrong_h, wrong_t = self.entities(torch.cat(wanted)).split([len(group) for group in wanted])
        r = self.relations(relations)
        right = self.interaction(h, r, t)[:, None]
        wrong = self.score_heads(wrong_h, r, t), self.score_tails(h, r, wrong_t)
        return self.loss.process_slcwa_scores(right, wrong[0]) + self.loss.process_slcwa_scores(right, wrong[1])

    def score_heads(self, heads: Tensor, r: Tensor, t: Tensor) -> Tensor:
        """The (pairs, heads) scores of each head with each pair of relation and tail."""
        if self.algebra.compare is not None:
            return self.algebra.compare(self.algebra.backward(t, r), heads)
        size = PAIRS // len(heads) + 1
        parts = zip(torch.split(r[:, None], size), torch.split(t[:, None], size), strict=True)
        return torch.cat([self.interaction(heads[None], *part) for part in parts])

    def score_tails(self, h: Tensor, r: Tensor, tails: Tensor) -> Tensor:
        """The (pairs, tails) scores of each pair of head and relation with each tail."""
        if self.algebra.compare is not None:
            return self.algebra.compare(self.algebra.forward(h, r), tails)
        return self.interaction.forward(h[:, None], r[:, None], tails[None])

    @torch.no_grad()
    def ranker(self, candidates: Sequence[str], learned: bool) -> HiddenFoodRanker:
        """Ask for (?, action, result) where each food goes in. Foods that it never saw come last.

        The result's vector is the learned one, or else is folded in from the other inputs of the action.
        """
        entities, relations = self.entities(None).detach(), self.relations(None).detach()
        relations = torch.cat([relations, relations.mean(dim=0, keepdim=True)])
        rows = torch.tensor([self.graph.foods.get(food, -1) for food in candidates], device=entities.device)
        foods, usual = entities[rows], self._usual_results(entities)

        @torch.no_grad()
        def rank(recipe: str, flow: FlowGraph) -> Floats:
            actions = [self.graph.relations.get(key, -1) for key in flow.actions]
            entries = [taken[0] for taken in consumers(flow)[: len(flow.foods)]]
            if learned:
                results = [entities[self.graph.first_results[recipe] + entry] for entry in entries]
            else:
                results = self._fold_in(flow, entries, entities, relations[actions], usual[actions])
            scores = self.score_heads(foods, relations[actions][entries], torch.stack(results))
            return scores.masked_fill(rows < 0, -torch.inf).cpu().numpy()

        return rank

    def _usual_results(self, entities: Tensor) -> Tensor:
        """For each action the mean vector of its results, and last that of all results."""
        made = self.triples[: len(self.graph.flow_edges), 1:]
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
            tails = [self.algebra.forward(vector, actions[action]) for vector in inputs if vector is not None]
            return torch.stack([usual[action], *tails]).mean(dim=0)

        for action in range(len(flow.actions)):
            nodes.append(result(action, None))
        return [result(entry, food) for food, entry in enumerate(entries)]
