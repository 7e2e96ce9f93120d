"""Flow models that run under PyKEEN's `pipeline` and `hpo_pipeline`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pykeen.losses import Loss, NSSALoss
from pykeen.models import ERModel
from pykeen.nn import Embedding
from pykeen.nn.init import xavier_uniform_
from pykeen.nn.modules import TransEInteraction, interaction_resolver
from torch import Tensor

from embed.pykeen.factory import FlowTriplesFactory
from embed.pykeen.interaction import AggregatingInteraction, EntityIds


class EatPimLoss(NSSALoss):
    """The paper's loss: -log sigmoid(margin - d), plus the mean of -log sigmoid(d' - margin) over the negatives."""

    hpo_default: ClassVar[Mapping[str, Any]] = {"margin": {"type": int, "low": 2, "high": 12, "q": 2}}

    def __init__(self, margin: float = 6.0) -> None:
        super().__init__(margin=margin, adversarial_temperature=0.0)


class EatPimModel(ERModel[Any, Any, Any]):  # type: ignore[no-untyped-call]
    """EaT-PIM (Shirai and Kim, ISWC 2022): TransE, in which the head of a flow's triple is the aggregated flow.

    An action's result is the mean of its inputs plus the action's vector, and the score is -|h + r - t|.
    For the paper's training, give `pipeline` both `loss=EatPimLoss` and `negative_sampler=FlowNegativeSampler`: it
    does not ask a model for its default loss.

    Args:
        triples_factory: The training part of a `FlowTriplesFactory`.
        embedding_dim: The length of the vectors.
        base: A stock interaction with one real vector for each of h, r and t, such as "DistMult", in TransE's place.
        **options: For `pykeen.models.ERModel`.
    """

    hpo_default: ClassVar[Mapping[str, Any]] = {"embedding_dim": {"type": int, "low": 16, "high": 256, "q": 16}}
    loss_default: ClassVar[type[Loss]] = EatPimLoss
    loss_default_kwargs: ClassVar[Mapping[str, Any]] = {}
    learns_weights: ClassVar[bool] = False

    def __init__(
        self, *, triples_factory: FlowTriplesFactory, embedding_dim: int = 128, base: Any = None, **options: Any
    ) -> None:
        if not isinstance(triples_factory, FlowTriplesFactory) or triples_factory.create_inverse_triples:
            raise ValueError(
                f"{type(self).__name__} needs a FlowTriplesFactory without inverse triples. "
                "`CookGraph.triples_factory()` makes one."
            )
        entities, relations = (
            Embedding(max_id=count, shape=embedding_dim, initializer=xavier_uniform_, unique=False)
            for count in (triples_factory.num_entities, triples_factory.num_relations)
        )
        scoring = TransEInteraction(p=2) if base is None else interaction_resolver.make(base)
        nodes = triples_factory.visible_nodes()
        interaction = AggregatingInteraction(scoring, nodes, entities, relations, self.learns_weights)
        super().__init__(
            triples_factory=triples_factory,
            interaction=interaction,
            entity_representations=[entities, EntityIds(entities.max_id)],
            relation_representations=relations,
            **options,
        )

    def score_hrt(self, hrt_batch: Tensor, *, mode: Any = None) -> Tensor:
        """Score (batch, 3) triples. A head may be a flow with a food replaced, as `FlowNegativeSampler` draws it."""
        heads, relations, tails = hrt_batch.T
        vectors = self.entity_representations[0]
        return self.interaction.score_hrt(
            h=(vectors(heads % self.num_entities), heads[:, None]),
            r=self.relation_representations[0](relations),
            t=(vectors(tails), tails[:, None]),
        )

    def entity_vectors(self) -> Tensor:
        """Return the (entities, d) vectors by the factory's ids, with the flows aggregated."""
        assert isinstance(self.interaction, AggregatingInteraction)
        return self.interaction.aggregate(*(each() for each in self.entity_representations)).detach()


class WeightedFlowModel(EatPimModel):  # type: ignore[no-untyped-call]
    """EaT-PIM with a learned weight for each food, tool and action, in the place of Algorithm 1's equal shares."""

    learns_weights: ClassVar[bool] = True
