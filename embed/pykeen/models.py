"""The flow model for PyKEEN's `pipeline`, with its sampler; and the EaT-PIM paper's model as a configuration of it."""

import heapq
from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from pykeen.losses import CrossEntropyLoss, Loss, NSSALoss
from pykeen.models import ERModel
from pykeen.nn import Interaction
from pykeen.nn.modules import interaction_resolver
from pykeen.sampling import NegativeSampler
from torch import Tensor
from torch.nn import functional

from embed.flow.vectors import AT_PLACE, EATPIM, FLOW, MEMBER, NO_FLOW, PATHS, SHARPNESS, UNSEEN_COUNT, FlowVectors
from embed.pykeen.factory import RELATIONS, FlowTriplesFactory
from embed.pykeen.representation import BagRepresentation, RowRepresentation, distinct, swapped_ids, unsaved

_MOST_TERMS = 48_000
_TITLE_WORTH = 5
"""A title has few terms, and is used once where a recipe has ten places. So one use of a term counts this much."""
_RECIPES_FOR_A_USE = 15_000
"""A term must be used once in so many recipes, and twice at least, to get a vector."""
_FOOD_LENGTH = 0.85
"""In EaT-PIM, as a share of the margin."""
_MATRIX_WASTE = 64
"""A matrix product of all heads and tails is quicker than single scores until it has this many times more cells."""
_MOST_LEAVES = 1024
_ACTION, _MEMBER, _FIRST_OF_FLOW = len(RELATIONS), RELATIONS.index(MEMBER), RELATIONS.index(AT_PLACE)
_ANY_KIND = 0.25
"""The share of wrong members and classes that is drawn from all entities, as PyKEEN's evaluator ranks them all."""


class FlowInteraction(Interaction[Tensor, Tensor, Tensor]):
    """SHARPNESS * sum(h * r * t) with h and t at length 1, or with `translates` TransE's -|h + r - t|.

    Each is written as a product of heads and tails, so that many against many are one matrix product.
    """

    def __init__(self, translates: bool = False) -> None:
        super().__init__()
        self.translates = translates

    def forward(self, h: Tensor, r: Tensor, t: Tensor) -> Tensor:
        """Score, broadcasting over all but the last axis."""
        if self.translates:
            h = h + r
            squares = h.square().sum(dim=-1) + t.square().sum(dim=-1) - 2 * torch.einsum("...d,...d->...", h, t)
            return -squares.clamp_min(1e-6).sqrt()
        h, t = functional.normalize(h, dim=-1) * r * SHARPNESS, functional.normalize(t, dim=-1)
        return torch.einsum("...d,...d->...", h, t)


class FlowModel(ERModel[Tensor, Tensor, Tensor]):  # type: ignore[no-untyped-call]
    """Entities are gated sums of the rows of one table, and a triple's score is a cosine weighted by its relation.

    Train it with `loss="crossentropy"` and `negative_sampler=FlowNegativeSampler`. That draws each wrong tail as often
    as it is a right one, so training learns how much likelier a tail is than usual; out of training, the logarithm of
    its count is added.

    Args:
        triples_factory: The training part of a `FlowTriplesFactory` in the `flow` layout.
        embedding_dim: The length of the vectors.
        dropout: The share of the terms of a place or a flow that is left out at each step.
        start: An earlier model to go on from. It decides the length of the vectors.
        base: A stock interaction with one real vector for each of h, r and t, in the place of `FlowInteraction`.
        **options: For `pykeen.models.ERModel`.
    """

    hpo_default: ClassVar[Mapping[str, Any]] = {"embedding_dim": {"type": int, "low": 16, "high": 256, "q": 16}}
    loss_default: ClassVar[type[Loss]] = CrossEntropyLoss
    loss_default_kwargs: ClassVar[Mapping[str, Any]] = {}
    layouts: ClassVar[tuple[str, ...]] = (FLOW, NO_FLOW)
    learns_gates: ClassVar[bool] = True

    def __init__(
        self,
        *,
        triples_factory: FlowTriplesFactory,
        embedding_dim: int = 128,
        dropout: float = 0.25,
        start: FlowVectors | None = None,
        base: Any = None,
        **options: Any,
    ) -> None:
        factory, layout = triples_factory, self.layouts[0]
        known = isinstance(factory, FlowTriplesFactory) and factory.entities.layout in self.layouts
        if not known or factory.create_inverse_triples:
            raise ValueError(
                f"{type(self).__name__} needs a FlowTriplesFactory without inverse triples, as "
                f'`CookGraph.triples_factory(layout="{layout}")` makes.'
            )
        translates = layout == EATPIM
        if base is not None and not translates:
            raise ValueError("Only EatPimModel and WeightedFlowModel take a `base`.")
        relations = [name if name.startswith("does ") else f"relation {name}" for name in factory.entities.relations]
        terms = _terms(factory, relations, start)
        size, dropout = start.dimension if start else embedding_dim, 0 if translates else dropout
        entities = BagRepresentation(factory, terms, size, dropout=dropout, learn_gates=self.learns_gates, start=start)
        self.food_rows = sum(term.startswith("food ") for term in terms)
        super().__init__(
            triples_factory=factory,
            interaction=FlowInteraction(translates) if base is None else interaction_resolver.make(base),
            entity_representations=entities,
            relation_representations=RowRepresentation(entities, relations),
            **options,
        )
        self.layout = layout
        _, kinds, tails = factory.mapped_triples.T
        is_use = kinds == RELATIONS.index(MEMBER if translates else AT_PLACE)
        uses = torch.bincount(tails[is_use], minlength=self.num_entities)
        counts = Counter({key: int(uses[food]) for key, food in factory.entities.food_ids.items()})
        self.food_counts = dict(counts + Counter(start.counts if start else {}))
        self.tail_counts = unsaved((kinds * self.num_entities + tails).sort().values)
        self._heads: tuple[Tensor, Tensor] | None = None

    def score_hrt(self, hrt_batch: Tensor, *, mode: Any = None) -> Tensor:
        """Score (batch, 3) triples. Where many share their heads and tails, as negatives do, by one matrix product."""
        heads, relations, tails = hrt_batch.T
        pairs, of_pair = torch.unique_consecutive(heads * self.num_relations + relations, return_inverse=True)
        others, of_tail = distinct(tails, self.num_entities)
        h = self._head_vectors(pairs // self.num_relations)
        r = self.relation_representations[0](pairs % self.num_relations)
        t = self.entity_representations[0](others)
        if isinstance(self.interaction, FlowInteraction) and len(h) * len(t) < _MATRIX_WASTE * len(heads):
            scores = self.interaction(h[:, None], r[:, None], t[None]).flatten().gather(0, of_pair * len(t) + of_tail)
        else:
            scores = self.interaction(*map(functional.embedding, (of_pair, of_pair, of_tail), (h, r, t)))
        return torch.unsqueeze(scores + self._priors(relations, tails) if self._has_prior else scores, 1)

    def score_t(self, hr_batch: Tensor, *, tails: Tensor | None = None, **options: Any) -> Tensor:
        """Score every tail, or some, for (batch, 2) heads and relations. A matrix product needs no slices."""
        scores = super().score_t(hr_batch, tails=tails, mode=options.get("mode"))
        if tails is not None or not self._has_prior:
            return scores if tails is None else scores + self._priors(hr_batch[:, 1:], tails)
        relations, of_row = torch.unique(hr_batch[:, 1], return_inverse=True)
        return scores + self._priors(relations[:, None], torch.arange(self.num_entities, device=self.device))[of_row]

    def post_forward_pass(self) -> None:
        """Forget the heads of the step."""
        self._heads = None

    def entity_vectors(self) -> Tensor:
        """Return the (entities, d) vectors by the factory's ids, with the flows aggregated."""
        self.eval()
        return self.entity_representations[0].forward().detach()

    def _head_vectors(self, ids: Tensor) -> Tensor:
        """The loop asks for the true triples and then for the false ones. Both must see the same dropout."""
        if not self.training or self._heads is None or not torch.equal(self._heads[0], ids):
            vectors = self.entity_representations[0].forward(ids)
            self._heads = (ids, vectors) if self.training else None
            return vectors
        return self._heads[1]

    @property
    def _has_prior(self) -> bool:
        return not self.training and self.layout == FLOW

    def _priors(self, relations: Tensor, tails: Tensor) -> Tensor:
        """The logarithm of each tail's count. One that the relation never had is far below any that it had."""
        codes = relations * self.num_entities + tails
        counts = torch.searchsorted(self.tail_counts, codes, right=True) - torch.searchsorted(self.tail_counts, codes)
        return (counts + UNSEEN_COUNT).log().where(counts > 0, -4 * SHARPNESS)


class EatPimLoss(NSSALoss):
    """The paper's loss: -log sigmoid(margin - d), plus the mean of -log sigmoid(d' - margin) over the negatives."""

    hpo_default: ClassVar[Mapping[str, Any]] = {"margin": {"type": int, "low": 2, "high": 12, "q": 2}}

    def __init__(self, margin: float = 6.0) -> None:
        super().__init__(margin=margin, adversarial_temperature=0.0)


class EatPimModel(FlowModel):  # type: ignore[no-untyped-call]
    """EaT-PIM (Shirai and Kim, ISWC 2022): TransE, in which the head of a flow's triple is the aggregated flow.

    An action's result is the mean of its inputs plus the action's vector, and the score is -|h + r - t|. It takes the
    `eatpim` layout. For the paper's training, give `pipeline` both `loss=EatPimLoss` and
    `negative_sampler=FlowNegativeSampler`: it does not ask a model for its default loss.
    """

    loss_default: ClassVar[type[Loss]] = EatPimLoss
    layouts: ClassVar[tuple[str, ...]] = (EATPIM, PATHS)
    learns_gates: ClassVar[bool] = False

    @torch.no_grad()
    def post_parameter_update(self) -> None:
        """As in TransE, foods keep one length. Rare ones would else drift outwards, and win every product."""
        if isinstance(self.loss, NSSALoss):
            foods = next(self.parameters())[: self.food_rows]
            foods.copy_(functional.normalize(foods) * _FOOD_LENGTH * self.loss.margin)


class WeightedFlowModel(EatPimModel):  # type: ignore[no-untyped-call]
    """EaT-PIM with a learned factor for each food, tool and action, beside Algorithm 1's equal shares."""

    learns_gates: ClassVar[bool] = True


def _terms(factory: FlowTriplesFactory, relations: list[str], start: FlowVectors | None) -> list[str]:
    """Choose the terms that get a vector, the foods' first. EaT-PIM has one for everything."""
    entities = factory.entities
    kept = {*relations, *(start.terms if start else ())}
    if entities.leaves:
        kept.update(entities.bags.terms)
    else:
        fewest = max(len(entities.corpus.flows) // _RECIPES_FOR_A_USE, 2)
        counted = zip(entities.bags.uses(), entities.bags.terms, strict=True)
        worth = ((n * (_TITLE_WORTH if term.startswith("title ") else 1), term) for n, term in counted if n >= fewest)
        kept.update(term for _, term in heapq.nlargest(_MOST_TERMS, worth))
        kept.update(term for term in entities.bags.terms if term.startswith("class "))
    return sorted(kept, key=lambda term: (not term.startswith("food "), term))


class FlowNegativeSampler(NegativeSampler):
    """Corrupts a triple with another tail of its relation, each as often as training has it.

    The triples of a batch share their wrong tails, so that one matrix product scores them all. For half of the
    negatives of EaT-PIM's flows, a food of the flow is replaced instead. Only the models of `embed.pykeen` can score
    that; for a stock model, pass `replace_foods=False`.
    """

    def __init__(
        self, *, mapped_triples: Tensor, replace_foods: bool = True, num_negs_per_pos: int = 128, **options: Any
    ) -> None:
        super().__init__(mapped_triples=mapped_triples, num_negs_per_pos=num_negs_per_pos, **options)
        kinds = mapped_triples[:, 1].clamp_max(_ACTION)
        self.tails = mapped_triples[kinds.argsort(stable=True), 2]
        self.sizes = torch.bincount(kinds, minlength=_ACTION + 1)
        self.replace_foods = replace_foods and bool(self.sizes[_MEMBER])

    def corrupt_batch(self, positive_batch: Tensor) -> Tensor:
        """Return (..., negatives, 3) triples for (..., 3) true ones."""
        count, triples = self.num_negs_per_pos, positive_batch.reshape(-1, 3)
        kinds, wrong = triples[:, 1].clamp_max(_ACTION), triples[:, None].repeat(1, count, 1)
        draws = torch.randint(2**62, (len(self.sizes), count)) % self.sizes.clamp_min(1)[:, None]
        pools = self.tails[((self.sizes.cumsum(0) - self.sizes)[:, None] + draws) % len(self.tails)]
        foods, anything = pools[_MEMBER, : count // 2].clone(), int(_ANY_KIND * count)
        pools[:_FIRST_OF_FLOW, :anything] = torch.randint(self.num_entities, (_FIRST_OF_FLOW, anything))
        wrong[..., 2] = pools[kinds]
        if self.replace_foods:
            (flows,) = (kinds == _ACTION).nonzero(as_tuple=True)
            leaves = torch.randint(_MOST_LEAVES, (len(flows), 1))
            wrong[flows, : len(foods), 0] = swapped_ids(triples[flows, :1], foods, leaves, self.num_entities)
            wrong[flows, : len(foods), 2] = triples[flows, 2:]
        return wrong.view(*positive_batch.shape[:-1], count, 3)
