"""The flow models against stock TransE under PyKEEN's own pipeline: the same split, loss, dimension and epochs.

    OMP_NUM_THREADS=1 python benchmarks/pykeen_models.py STORE [--select QUERY]

The MRR is for the tails of held-out (recipe, hasIngredient, food) triples, filtered, among all entities.
"""

import argparse
import logging
import time

from pykeen.pipeline import pipeline

from embed.flow.vectors import MEMBER
from embed.pykeen import EatPimLoss, EatPimModel, FlowNegativeSampler, FlowTriplesFactory, WeightedFlowModel
from kg import CookGraph

QUESTIONS = 1000


def compare(factory: FlowTriplesFactory, epochs: int) -> None:
    """Print each model's MRR and CPU time."""
    training, held = factory.split([0.9, 0.1], random_state=0)
    members = held.mapped_triples[held.mapped_triples[:, 1] == factory.entities.relations[MEMBER]]
    testing = held.clone_and_exchange_triples(members[:QUESTIONS])
    print(f"{training.num_triples:,} training triples, {factory.num_entities:,} entities, {epochs} epochs")
    for model in ("TransE", EatPimModel, WeightedFlowModel):
        is_stock, started = isinstance(model, str), time.process_time()
        result = pipeline(
            training=training,
            testing=testing,
            model=model,
            model_kwargs={"embedding_dim": 64}
            | ({"scoring_fct_norm": 2, "entity_constrainer": None} if is_stock else {}),
            loss=EatPimLoss,
            negative_sampler=FlowNegativeSampler,
            negative_sampler_kwargs={"num_negs_per_pos": 8, "replace_foods": not is_stock},
            optimizer_kwargs={"lr": 0.03},
            training_kwargs={"num_epochs": epochs, "batch_size": 1024},
            evaluation_kwargs={"targets": ["tail"], "batch_size": 16},
            random_seed=0,
            use_tqdm=False,
        )
        mrr = result.get_metric("tail.realistic.inverse_harmonic_mean_rank")
        print(f"{type(result.model).__name__}: MRR {mrr:.3f}, {time.process_time() - started:.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--select")
    parser.add_argument("--epochs", type=int, default=15)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    compare(CookGraph(arguments.store).triples_factory(arguments.select), arguments.epochs)
