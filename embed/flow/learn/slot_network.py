"""The slot model as a PyKEEN model. `embed.flow.slot` computes the same in NumPy."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count, islice

import numpy as np
import torch
from pykeen.losses import CrossEntropyLoss
from pykeen.nn import Interaction, Representation
from pykeen.triples import KGInfo
from pykeen.utils import NoRandomSeedNecessary
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import Floats, numbered
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.learn.bags import Bags, Runs, distinct
from embed.flow.learn.loop import Learner
from embed.flow.learn.optimizer import RowAdam
from embed.flow.places import RELATIONS, SlotPlaces, food_features
from embed.flow.saved import TrainingRecord
from embed.flow.settings import SlotSettings
from embed.flow.slot import FOOD_GAIN, NETWORK, UNSEEN_COUNT, SlotModel

TABLE_RATE = 3.0
"""The tables' rows are seldom touched, so they take steps this much larger than the network's."""
OWN_COUNT = 20
"""A food that was seen this often has half of a vector of its own."""


@dataclass(frozen=True)
class SlotVocabulary:
    """What the model has vectors for."""

    foods: Sequence[str]
    counts: Floats
    food_features: Sequence[str]
    place_features: Sequence[str]


class PackedPlaces:
    """The places of many flows, as numbers. As text they would take a kilobyte a slot."""

    def __init__(self, flows: Iterable[SlotPlaces]) -> None:
        self.recipes_with: Counter[str] = Counter()
        """How many flows have each feature."""
        self.relations = bytearray()
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._slots, self._recipes = (array("i"), array("i")), (array("i"), array("i"))
        for places in flows:
            self.recipes_with.update({*places.recipe}.union(*places.slots))
            self.relations += places.relations.tobytes()
            for (features, sizes), bags in ((self._slots, places.slots), (self._recipes, [places.recipe])):
                features.extend([self._numbers[feature] for bag in bags for feature in bag])
                sizes.extend(map(len, bags))

    def bags(self, rows: Mapping[str, int]) -> Iterator[list[tuple[int, float]]]:
        """Yield the rows of the known features of every slot, and then of every recipe, each with weight 1."""
        entries = [(rows[feature], 1.0) if feature in rows else None for feature in self._numbers]
        for features, sizes in (self._slots, self._recipes):
            rest = map(entries.__getitem__, features)
            yield from (list(filter(None, islice(rest, size))) for size in sizes)


@dataclass(frozen=True)
class _SlotGrid:
    """Lays the slots of a batch out by recipe, so that each can look at the others of its recipe."""

    cells: Tensor
    """Each slot's place in the flattened (recipes, width) grid."""
    relations: Tensor
    """(recipes, width, width). Padding, and a slot's own food, have the extra relation `RELATIONS`."""

    def spread(self, vectors: Tensor, heads: int) -> Tensor:
        recipes, width, _ = self.relations.shape
        grid = vectors.new_zeros(recipes * width, vectors.shape[1]).index_copy(0, self.cells, vectors)
        return grid.view(recipes, width, heads, -1).transpose(1, 2)

    def collect(self, grid: Tensor) -> Tensor:
        return grid.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self.cells)


class _Layer(nn.Module):
    """Attention over the other foods, biased by where in the flow each meets the slot, then a perceptron."""

    def __init__(self, settings: SlotSettings) -> None:
        super().__init__()
        size, self.heads, self.attends = settings.dimension, settings.heads, settings.aggregation == "attention"
        if self.attends:
            self.query, self.key = nn.Linear(size, size), nn.Linear(size, size)
        self.first, self.second = nn.LayerNorm(size), nn.LayerNorm(size)
        self.value, self.merge = nn.Linear(size, size), nn.Linear(size, size)
        self.expand, self.contract = nn.Linear(size, 2 * size), nn.Linear(2 * size, size)
        self.bias = nn.Parameter(torch.empty(RELATIONS, self.heads), requires_grad=self.attends)

    @torch.no_grad()
    def reset_parameters(self) -> None:
        """Half of the heads start on the siblings, and half on the whole recipe. Under the mean they stay there."""
        self.bias.zero_()
        self.bias[1:, : self.heads // 2] = -3 if self.attends else -30

    def forward(self, state: Tensor, others: Tensor, grid: _SlotGrid) -> Tensor:
        bias = functional.pad(self.bias, (0, 0, 0, 1), value=-torch.inf)
        logits = functional.embedding(grid.relations, bias).permute(0, 3, 1, 2)
        if self.attends:
            queries = self.query(self.first(state)) * (state.shape[1] // self.heads) ** -0.5
            logits = logits + grid.spread(queries, self.heads) @ grid.spread(self.key(others), self.heads).mT
        shares = functional.pad(logits, (0, 1)).softmax(dim=3)[..., :-1]
        state = state + self.merge.forward(grid.collect(shares @ grid.spread(self.value(others), self.heads)))
        update: Tensor = self.contract(self.expand(self.second(state)).relu())
        return state + update


class _Network(nn.Module):
    def __init__(self, settings: SlotSettings) -> None:
        super().__init__()
        size = settings.dimension
        self.where, self.wish = nn.Linear(size, size), nn.Linear(size, size)
        self.others, self.last = nn.LayerNorm(size), nn.LayerNorm(size)
        self.layers = nn.ModuleList(_Layer(settings) for _ in range(settings.layers))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, places: Tensor, foods: Tensor, grid: _SlotGrid) -> Tensor:
        state = self.dropout(places)
        others = self.dropout(self.others(FOOD_GAIN * foods + self.where(state)))
        for layer in self.layers:
            state = layer(state, others, grid)
        query_vectors: Tensor = self.wish(self.dropout(self.last(state)))
        return query_vectors


class BagRepresentation(Representation):
    """Things that are weighted sums of their features' vectors."""

    def __init__(self, bags: Iterable[Iterable[tuple[int, float]]], features: int, dimension: int) -> None:
        packed = Bags(bags)
        super().__init__(max_id=len(packed), shape=dimension, unique=False)
        self.bags = packed
        self.table = nn.Parameter(torch.empty(features, dimension))

    def reset_parameters(self) -> None:
        """Start small, so that a feature that is seldom trained adds little noise."""
        nn.init.normal_(self.table, std=0.02)

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            indices = torch.arange(self.max_id, device=self.table.device)
        vectors: Tensor = self.bags(self.table, indices.reshape(-1))
        return vectors.view(*indices.shape, *self.shape)


class SlotInteraction(Interaction[Tensor, tuple[()], Tensor]):
    """The dot product of a slot's query vector and a food's vector."""

    relation_shape = ()

    def forward(self, h: Tensor, r: tuple[()], t: Tensor) -> Tensor:
        """Broadcast over all but the last axis, as one matrix product where the shapes allow."""
        return torch.einsum("...d,...d->...", h, t)


class SlotNetwork(Learner):
    """P(food | slot) is proportional to count(food) * exp(query(slot) . vector(food)).

    A food's vector is the sum of its own, its words' and its FoodOn classes'. A slot starts as the sum of its features
    (`embed.flow.places`), and then attends to the recipe's other foods. Those are never updated from their neighbours,
    so nothing of a food reaches its own slot, and one pass trains every slot of a recipe. The softmax runs over the
    batch's foods and a random few more, corrected for the chance of being among them.
    """

    title = "the slot model"
    answers: Tensor
    relations: Tensor
    priors: Tensor
    chances: Tensor
    trained: Tensor

    def __init__(
        self,
        flows: Sequence[FlowGraph],
        places: PackedPlaces,
        facts: Mapping[str, FoodFacts],
        vocabulary: SlotVocabulary,
        settings: SlotSettings,
    ) -> None:
        foods = _food_vectors(vocabulary, facts, settings.dimension)
        super().__init__(
            triples_factory=KGInfo(foods.max_id, 0, create_inverse_triples=False),
            interaction=SlotInteraction(),
            entity_representations=foods,
            relation_representations=[],
            loss=CrossEntropyLoss(),
            random_seed=NoRandomSeedNecessary,
        )
        self.foods, self.vocabulary, self.settings, self.examples = foods, vocabulary, settings, len(flows)
        rows, numbers = numbered(vocabulary.place_features), numbered(vocabulary.foods)
        self.places = BagRepresentation(places.bags(rows), len(rows), settings.dimension)
        self.network = _Network(settings)
        self.slots, self.pairs = Runs(len(f.foods) for f in flows), Runs(len(f.foods) ** 2 for f in flows)
        answers = np.array([numbers[food] for flow in flows for food in flow.foods])
        uses = np.bincount(answers, minlength=len(numbers))
        missed = (1 - 1 / np.count_nonzero(uses)) ** settings.negatives
        absent = np.exp(-uses * min(settings.batch_size / len(flows), 1))
        data = {
            "answers": answers,
            "relations": np.frombuffer(places.relations, np.uint8),
            "priors": np.log(vocabulary.counts + UNSEEN_COUNT).astype(np.float32),
            "chances": np.log1p(-missed * absent).astype(np.float32),
            "trained": np.flatnonzero(uses),
        }
        for name, values in data.items():
            self.register_buffer(name, torch.from_numpy(values), persistent=False)
        self.reset_parameters_()  # type: ignore[no-untyped-call]

    def optimizer(self) -> torch.optim.Optimizer:
        """Steps on the network, and on the touched rows of the two tables."""
        rate, tables = self.settings.learning_rate, [self.foods.table, self.places.table]
        return RowAdam(tables, self.network.parameters(), rate, rate * TABLE_RATE, self.settings.weight_decay)

    def query_vectors(self, recipes: Tensor, foods: Tensor) -> Tensor:
        """The (slots, dimension) query_vectors of these recipes, given the vector of the food in each slot."""
        slots, owners, offsets = self.slots(recipes)
        sums = self.places(torch.cat([slots, len(self.answers) + recipes]))
        places = sums[: len(slots)] + functional.embedding(owners, sums[len(slots) :])
        lengths = self.slots.lengths[recipes]
        width = int(lengths.max())
        cells = owners * width + torch.arange(len(slots), device=slots.device) - offsets[owners]
        held = slots.new_full((len(recipes) * width,), -1).index_copy(0, cells, self.answers[slots]).view(-1, width)
        real = (held[:, :, None] >= 0) & (held[:, None, :] >= 0)
        relations = torch.full_like(real, RELATIONS, dtype=torch.long)
        relations.masked_scatter_(real, self.relations[self.pairs(recipes)[0]].long())
        relations.masked_fill_(held[:, :, None] == held[:, None, :], RELATIONS)
        query_vectors: Tensor = self.network(places, foods, _SlotGrid(cells, relations))
        return query_vectors

    def batch_loss(self, examples: Tensor) -> Tensor:
        """The cross-entropy of every slot of these recipes. As in evaluation, a recipe's other foods do not compete."""
        slots, owners, _ = self.slots(examples)
        drawn = self.trained[torch.randint(len(self.trained), (self.settings.negatives,), device=slots.device)]
        candidates, columns = distinct(torch.cat([self.answers[slots], drawn]), len(self.priors))
        answers, vectors = columns[: len(slots)], self.foods(candidates)
        query_vectors = self.query_vectors(examples, functional.embedding(answers, vectors))
        offsets = (self.priors - self.chances)[candidates].repeat(len(examples), 1)
        offsets[owners, answers] = -torch.inf
        offsets = offsets.index_select(0, owners).scatter_(1, answers[:, None], self.priors[self.answers[slots], None])
        return functional.cross_entropy(self.interaction(query_vectors[:, None], (), vectors[None]) + offsets, answers)

    def export(self) -> SlotModel:
        """The present weights, for NumPy."""
        words = self.vocabulary
        tensors = {NETWORK + name: weights for name, weights in self.network.state_dict().items()}
        tensors |= {"foods": self.foods(None), "place_features": self.places.table}
        tensors["food_features"] = self.foods.table[len(words.foods) :]
        arrays = {name: tensor.detach().to("cpu", torch.float16).numpy() for name, tensor in tensors.items()}
        keys = {"foods": words.foods, "food_features": words.food_features, "place_features": words.place_features}
        counts = words.counts.astype(np.float32)
        return SlotModel(keys, {**arrays, "counts": counts}, TrainingRecord(settings=asdict(self.settings)))


def own_weight(uses: float) -> float:
    """How much a food's own vector counts. A rare food leans on its words and classes, as an unseen one must."""
    return max(uses, 1) / (max(uses, 1) + OWN_COUNT)


def _food_vectors(vocabulary: SlotVocabulary, facts: Mapping[str, FoodFacts], dimension: int) -> BagRepresentation:
    rows = numbered(vocabulary.food_features, len(vocabulary.foods))
    bags = []
    for row, (food, uses) in enumerate(zip(vocabulary.foods, vocabulary.counts.tolist(), strict=True)):
        shared = food_features(facts.get(food, FoodFacts(())))
        bags.append([(row, own_weight(uses)), *((rows[name], weight) for name, weight in shared if name in rows)])
    return BagRepresentation(bags, len(vocabulary.foods) + len(rows), dimension)
