"""EaT-PIM as a PyKEEN model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from pykeen.losses import NSSALoss
from pykeen.nn import Interaction, Representation
from pykeen.triples import KGInfo
from pykeen.utils import NoRandomSeedNecessary
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import numbered
from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.eatpim import MATCH, MEMBER, RELATIONS, EatPim
from embed.flow.learn.bags import Bags, Runs, distinct
from embed.flow.learn.loop import Learner
from embed.flow.learn.optimizer import RowAdam
from embed.flow.settings import EatPimSettings
from embed.flow.shape import fingerprint, node_weights, paths
from embed.flow.splits import foods_of

EVEN_SHARE = 8
"""One wrong food in this many is drawn evenly, and the others as often as recipes use them."""


class TableLayout:
    """Which row of the one table of vectors belongs to what."""

    def __init__(self, corpus: Corpus, members: Mapping[str, Sequence[str]]) -> None:
        flows = corpus.flows.values()
        foods = {*foods_of(corpus.flows), *(food for foods in members.values() for food in foods)}
        classes = {tail for _, _, tail in corpus.triples} | {head for head, kind, _ in corpus.triples if kind != MATCH}
        self.keys = {
            "foods": sorted(foods),
            "equipment": sorted({key for flow in flows for key in flow.equipment}),
            "actions": sorted({key for flow in flows for key in flow.actions}),
            "classes": sorted(classes),
            "relations": list(RELATIONS),
            "outputs": [*corpus.flows, *members],
        }
        self.rows: dict[str, dict[str, int]] = {}
        self.spans: dict[str, slice] = {}
        self.size = 0
        for table, keys in self.keys.items():
            self.rows[table], self.spans[table] = numbered(keys, self.size), slice(self.size, self.size + len(keys))
            self.size += len(keys)

    def nodes(self, flow: FlowGraph) -> Iterator[int]:
        """The row for each node of a flow: a leaf's own, or its action's."""
        for table, keys in (("foods", flow.foods), ("equipment", flow.equipment), ("actions", flow.actions)):
            yield from map(self.rows[table].__getitem__, keys)


class FlowRepresentation(Representation):
    """The vectors of the table's rows and, after those, the head h_R of each flow by Algorithm 1.

    Each is a weighted sum of rows (see `node_weights`), so any batch of them is one sparse product.
    """

    def __init__(self, rows: int, heads: Iterable[Iterable[tuple[int, float]]], dimension: int, spread: float) -> None:
        bags = Bags(heads)
        super().__init__(max_id=rows + len(bags), shape=dimension, unique=False)
        self.table = nn.Parameter(torch.empty(rows, dimension))
        self.heads, self.spread = bags, spread

    def reset_parameters(self) -> None:
        """Start from random vectors of about the length `spread`."""
        nn.init.normal_(self.table, std=self.spread / self.shape[0] ** 0.5)

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            indices = torch.arange(self.max_id, device=self.table.device)
        flat = indices.reshape(-1)
        composed = flat >= len(self.table)
        plain, heads = self.look_up([flat[~composed]], flat[composed] - len(self.table))
        vectors = heads.new_empty(len(flat), *self.shape).index_put((~composed,), plain).index_put((composed,), heads)
        return vectors.view(*indices.shape, *self.shape)

    def look_up(self, groups: Sequence[Tensor], flows: Tensor) -> list[Tensor]:
        """The vectors of several groups of rows, then the flows' heads, behind one sparse gradient for the table."""
        positions, _, offsets = self.heads.runs(flows)
        wanted = [*groups, self.heads.rows[positions]]
        used, rows = distinct(torch.cat(wanted), len(self.table))
        local = functional.embedding(used, self.table, sparse=True)
        plain, parts = rows.tensor_split([len(rows) - len(positions)])
        heads = functional.embedding_bag(
            parts, local, offsets, mode="sum", per_sample_weights=self.heads.weights[positions]
        )
        return [*torch.split(functional.embedding(plain, local), [len(group) for group in groups]), heads]


class FlowInteraction(Interaction[Tensor, Tensor, Tensor]):
    """TransE's score, minus the Euclidean length of h + r - t, with matrix forms for negatives shared by a batch."""

    def forward(self, h: Tensor, r: Tensor, t: Tensor) -> Tensor:
        """Broadcast over all but the last axis."""
        scores: Tensor = -torch.linalg.vector_norm(h + r - t, dim=-1)
        return scores

    @staticmethod
    def against(points: Tensor, others: Tensor, weights: Tensor | None = None) -> Tensor:
        """Minus the (points, others) distances from each point to each of the others, scaled by the point's weight."""
        own, theirs = points.square().sum(dim=1, keepdim=True), others.square().sum(dim=1)
        if weights is not None:
            points, theirs = points * weights, theirs * weights.square()
        return -torch.addmm(own + theirs, points, others.T, alpha=-2).clamp_min(1e-6).sqrt()


class EatPimNetwork(Learner):  # type: ignore[no-untyped-call]
    """Shirai and Kim's model (ISWC 2022, section 4.1).

    With d = |h_R + r_R - t_R|, a flow's loss is -log sigmoid(margin - d), plus the mean of -log sigmoid(d' - margin)
    over other recipes' outputs, plus the same over flows with a leaf replaced. FoodOn's triples and the triples
    (output, hasIngredient, food) are trained as in TransE. `members` names recipes that have only the latter.
    """

    title = "EaT-PIM"
    members: Tensor
    last_actions: Tensor
    background: Tensor

    def __init__(self, corpus: Corpus, settings: EatPimSettings, members: Mapping[str, Sequence[str]]) -> None:
        layout, flows = TableLayout(corpus, members), list(corpus.flows.values())
        heads = (head for flow in flows for head in self.heads_of(flow, list(layout.nodes(flow))))
        vectors = FlowRepresentation(layout.size, heads, settings.dimension, settings.margin / 2)
        loss = NSSALoss(margin=settings.margin, adversarial_temperature=0.0)
        super().__init__(
            triples_factory=KGInfo(vectors.max_id, vectors.max_id, create_inverse_triples=False),
            interaction=FlowInteraction(),
            entity_representations=vectors,
            relation_representations=vectors,
            loss=loss,
            random_seed=NoRandomSeedNecessary,
        )
        self.vectors, self.layout, self.settings, self.margin_loss = vectors, layout, settings, loss
        self.examples = len(flows) + len(members)
        self.fingerprints = np.array([*map(fingerprint, flows), *[0] * len(members)], dtype=np.uint32)
        foods = layout.rows["foods"]
        contents = [*(dict.fromkeys(flow.foods) for flow in flows), *members.values()]
        self.member_runs, self.leaf_runs = Runs(map(len, contents)), Runs(len(flow.foods) for flow in flows)
        self.hold("members", [foods[food] for content in contents for food in content])
        self.hold("last_actions", [layout.rows["actions"][flow.actions[-1]] for flow in flows])
        self.hold("background", list(self._background(corpus)))
        with torch.no_grad():
            # A random start would stay in the sum over a long flow as noise, so whatever is not a food starts small.
            for name in ("equipment", "actions", "relations"):
                vectors.table[layout.spans[name]] = 0
            vectors.table[layout.spans["outputs"]] *= 0.3
            self._fix_lengths(torch.arange(len(foods)))

    @staticmethod
    def heads_of(flow: FlowGraph, rows: Sequence[int]) -> Iterator[Iterable[tuple[int, float]]]:
        """The flow's one head, h_R: all of Algorithm 1 but the last action."""
        yield zip(rows[:-1], node_weights(flow), strict=False)

    def pick(self, flows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The heads to train for these flows, the flow that each is of, and the entry of its bag to corrupt."""
        food = (torch.rand(len(flows), device=flows.device) * self.leaf_runs.lengths[flows]).long()
        return flows, torch.arange(len(flows), device=flows.device), self.vectors.heads.runs.starts[flows] + food

    def hold(self, name: str, values: Sequence[object]) -> None:
        """Keep training data on the model's device."""
        self.register_buffer(name, torch.from_numpy(np.array(values, dtype=np.int64)), persistent=False)

    def _background(self, corpus: Corpus) -> Iterator[tuple[int, int, int]]:
        rows = self.layout.rows
        for head, relation, tail in corpus.triples:
            row = rows["foods" if relation == MATCH else "classes"].get(head)
            if row is not None:
                yield row, rows["relations"][relation], rows["classes"][tail]

    def optimizer(self) -> torch.optim.Optimizer:
        """Steps on the touched rows alone."""
        return RowAdam([self.vectors.table], [], 0.0, self.settings.learning_rate, decay=0.0)

    @torch.no_grad()
    def post_parameter_update(self) -> None:
        """As in TransE, foods keep one length. Rare ones would else drift outwards, and win every product."""
        table = next(self.parameters())  # PyKEEN also calls this while `self.vectors` is yet to be set.
        if table.grad is not None:
            rows = table.grad._indices()[0]
            self._fix_lengths(rows[rows < self.layout.spans["foods"].stop])

    def _fix_lengths(self, foods: Tensor) -> None:
        vectors = functional.normalize(self.vectors.table.index_select(0, foods))
        self.vectors.table.index_copy_(0, foods, vectors * (self.settings.food_length * self.settings.margin))

    def draw(self, table: str) -> Tensor:
        """Rows of one kind, as the negatives of a batch."""
        span = self.layout.spans[table]
        count = self.settings.negatives if span.stop > span.start else 0
        return torch.randint(span.start, max(span.stop, span.start + 1), (count,), device=self.members.device)

    def _draw_foods(self) -> Tensor:
        """Foods as negatives: mostly common ones, or nothing would teach the model to tell those apart."""
        even = self.draw("foods")[: self.settings.negatives // EVEN_SHARE]
        common = torch.randint(len(self.members), (self.settings.negatives - len(even),), device=even.device)
        return torch.cat([self.members[common], even])

    def batch_loss(self, examples: Tensor) -> Tensor:
        """The loss on these recipes' flows and members, and on as large a share of FoodOn's triples."""
        examples = examples.sort().values
        flows = examples[examples < len(self.last_actions)]
        positions, owners, _ = self.member_runs(examples)
        picked, of_flow, leaf = self.pick(flows)
        count = -(-len(self.background) * len(examples) // self.examples)
        triples = self.background.view(-1, 3)[torch.randint(len(self.background) or 1, (count,), device=flows.device)]
        wanted = {
            "outputs": self.layout.spans["outputs"].start + examples,
            "last": self.last_actions[flows[of_flow]],
            "leaves": self.vectors.heads.rows[leaf],
            "has": examples.new_tensor([self.layout.rows["relations"][MEMBER]]),
            "members": self.members[positions],
            "triples": triples.flatten(),
            "wrong outputs": self.draw("outputs"),
            "wrong foods": self._draw_foods(),
            "wrong classes": self.draw("classes"),
        }
        *plain, heads = self.vectors.look_up(list(wanted.values()), picked)
        got = dict(zip(wanted, plain, strict=True))
        centres = got["outputs"] + got["has"]
        loss = self.settings.membership_weight * self._membership_loss(
            centres, owners, got["members"], got["wrong foods"]
        )
        if len(flows):
            triple = heads, got["last"], functional.embedding(of_flow, got["outputs"])
            weights = self.vectors.heads.weights[leaf, None]
            loss = loss + self.flow_loss(*triple, weights, got["leaves"], got["wrong outputs"], got["wrong foods"])
        if count:
            h, r, t = got["triples"].view(count, 3, -1).unbind(dim=1)
            wrong = FlowInteraction.against(h + r, got["wrong classes"])
            loss = loss + self._miss(self.interaction(h, r, t)) + self._hit(wrong)
        return loss

    def flow_loss(
        self, h: Tensor, r: Tensor, t: Tensor, weights: Tensor, leaves: Tensor, outputs: Tensor, foods: Tensor
    ) -> Tensor:
        """The paper's L_p + L_n. Each of the `foods` takes the place of one leaf of each flow, and each output t's."""
        wrong_output = FlowInteraction.against(h + r, outputs)
        wrong_leaf = FlowInteraction.against(t - h - r + weights * leaves, foods, weights)
        return self._miss(self.interaction(h, r, t)) + self._hit(wrong_output) + self._hit(wrong_leaf)

    def _membership_loss(self, centres: Tensor, owners: Tensor, members: Tensor, wrong: Tensor) -> Tensor:
        near = -torch.linalg.vector_norm(functional.embedding(owners, centres) - members, dim=1)
        loss = self._hit(FlowInteraction.against(centres, wrong))
        return loss + self._miss(near) if len(members) else loss

    def _miss(self, scores: Tensor) -> Tensor:
        """The loss for true triples that are far apart."""
        return self.margin_loss.positive_loss_term(scores)

    def _hit(self, scores: Tensor) -> Tensor:
        """The loss for false triples that are close."""
        return self.margin_loss.negative_loss_term_unreduced(scores).mean()

    def export(self) -> EatPim:
        """The present weights, for NumPy."""
        table = self.vectors.table.detach().to("cpu", torch.float16).numpy()
        arrays = {name: table[span] for name, span in self.layout.spans.items()}
        return EatPim(self.layout.keys, {**arrays, "fingerprints": self.fingerprints})


class PathNetwork(EatPimNetwork):  # type: ignore[no-untyped-call]
    """The paper's "TransE (flow graph path)": each food plus the actions on its path should be the output."""

    title = "TransE over paths"

    @staticmethod
    def heads_of(flow: FlowGraph, rows: Sequence[int]) -> Iterator[Iterable[tuple[int, float]]]:
        """One head for each food, with no aggregation."""
        actions = rows[len(flow.foods) + len(flow.equipment) :]
        for food, path in enumerate(paths(flow)):
            yield [(rows[food], 1.0), *((actions[action], 1.0) for action in path[:-1])]

    def pick(self, flows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Every path of these flows."""
        heads, owners, _ = self.leaf_runs(flows)
        return heads, owners, self.vectors.heads.runs.starts[heads]
