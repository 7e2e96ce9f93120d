"""Training the dish model, from nothing or from an earlier one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from embed.common.arrays import numbered, rows_of, unit
from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus
from embed.flow.dish import DishModel, nodes_with_foods
from embed.flow.dish_features import title_nodes
from embed.flow.errors import TooFewRecipesError
from embed.flow.learn.checkpoint import Checkpoint
from embed.flow.learn.dish_network import DishNetwork, PackedNodes
from embed.flow.learn.loop import fit, seeded
from embed.flow.ranks import Ranks
from embed.flow.settings import DishSettings
from embed.flow.splits import shuffled

FEWEST_FOR_A_WARM_START = 1000
"""With fewer titled recipes, the held-out tenth could not tell a better model from a worse one."""
VALIDATION_RECIPES = 2000
RECIPES_FOR_A_USE = 5000
"""A term must be used once in so many recipes, and twice at least, to get a vector."""


def train_dish(
    corpus: Corpus,
    settings: DishSettings | None = None,
    *,
    start: DishModel | None = None,
    checkpoints: Path | None = None,
    resume: bool = False,
    progress: TrainingProgress | None = None,
) -> DishModel:
    """Train on most of the recipes that have titles, and stop when the rest find their own titles no better.

    With `start`, the result knows that model's terms too, and does no worse than it on the validation recipes.
    """
    settings = settings or DishSettings()
    titled = replace(corpus, flows={key: flow for key, flow in corpus.flows.items() if corpus.titles.get(key)})
    order = shuffled(titled, "validation")
    if start is not None:
        if len(order) < FEWEST_FOR_A_WARM_START:
            raise TooFewRecipesError(len(order), FEWEST_FOR_A_WARM_START)
        settings = replace(settings, dimension=start.dimension)
    size = min(max(len(order) // 10, 2), VALIDATION_RECIPES)
    rate = settings.learning_rate * (settings.warm_rate if start else 1)
    network = build_dish(corpus, order[size:], replace(settings, learning_rate=rate), start)
    checkpoint = Checkpoint.of(checkpoints, DishModel.name, titled, settings, start, resume) if checkpoints else None
    record = fit(network, settings, lambda: title_mrr(network.export(), corpus, order[:size]), checkpoint, progress)
    data = {"recipes": len(order) - size, "validation_recipes": size, "terms": len(network.keys["terms"])}
    model = start if start is not None and not record.best_epoch else network.export()
    return model.with_record(replace(record, data=data))


def build_dish(
    corpus: Corpus, recipes: Sequence[str], settings: DishSettings, start: DishModel | None = None
) -> DishNetwork:
    """Make the network for some recipes, ready to train. What `start` lacks begins at zero."""
    flows = (nodes_with_foods(corpus.flows[recipe], corpus.foods) for recipe in recipes)
    packed = PackedNodes(chain(flows, (title_nodes(corpus.titles[recipe]) for recipe in recipes)))
    earlier = start.keys if start else {"terms": [], "gates": [""]}
    terms = [*dict.fromkeys([*earlier["terms"], *packed.common_terms(max(len(recipes) // RECIPES_FOR_A_USE, 2))])]
    gates = [*dict.fromkeys([*earlier["gates"], *sorted(packed.gate_numbers)])]
    names = [" ".join(corpus.titles[recipe][-2:]) for recipe in recipes]
    with seeded(settings.seed):
        network = DishNetwork(packed, rows_of(names, numbered(names)).tolist(), terms, gates, settings)
    if start is not None:
        for weights, values in ((network.vectors.table, start.table), (network.vectors.gates, start.arrays["gates"])):
            weights.detach().zero_()[: len(values)] = torch.tensor(values)
    return network


def title_mrr(model: DishModel, corpus: Corpus, recipes: Sequence[str]) -> float:
    """Return the mean reciprocal rank of each recipe's own title among the titles of all of them."""
    flows = np.array([model.dish(corpus.flows[recipe], corpus.foods).vector for recipe in recipes])
    scores = unit(flows) @ unit(np.array([model.title_vector(corpus.titles[recipe]) for recipe in recipes])).T
    own = scores.diagonal()[:, None]
    return Ranks(np.arange(len(recipes)), (scores > own).sum(axis=1), (scores == own).sum(axis=1)).mrr()
