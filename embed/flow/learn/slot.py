"""Training the slot model, from nothing or from an earlier one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus
from embed.flow.learn.checkpoint import Checkpoint
from embed.flow.learn.loop import fit, seeded
from embed.flow.learn.slot_network import PackedPlaces, SlotNetwork, SlotVocabulary, own_weight
from embed.flow.places import describe, food_features
from embed.flow.rankers import by_slot
from embed.flow.ranks import food_counts, rank_hidden
from embed.flow.settings import SlotSettings
from embed.flow.slot import NETWORK, SlotModel
from embed.flow.splits import foods_of, hold_out, sizes

SHAPE = ("dimension", "layers", "heads", "aggregation", "flow_features")
"""The settings that a warm start takes from the earlier model."""
MOST_FOODS = 64
"""Longer lists are menus or mistakes, and one would pad its whole batch. They are not learned from."""
MOST_FEATURES = 4000
"""Of foods, and again of places. The commonest are kept."""


def train_slot(
    corpus: Corpus,
    settings: SlotSettings | None = None,
    *,
    start: SlotModel | None = None,
    checkpoints: Path | None = None,
    resume: bool = False,
    progress: TrainingProgress | None = None,
) -> SlotModel:
    """Train on most of the corpus, and stop when hidden ingredients of the rest are found no better.

    With `start`, the result knows that model's foods too, and does no worse than it on the validation recipes.
    """
    settings = settings or SlotSettings()
    training, validation = hold_out(corpus)
    foods = sorted({*foods_of(corpus.flows), *(start.foods if start else ())})

    def validate(model: SlotModel) -> float:
        return rank_hidden(by_slot(model, foods, corpus.foods), validation, foods).mrr()

    if start is not None:
        shape = {name: start.record.settings[name] for name in SHAPE}
        settings = replace(settings, **shape)
    checkpoint = Checkpoint.of(checkpoints, SlotModel.name, corpus, settings, start, resume) if checkpoints else None
    model = fit_slot(training, settings, validate, start, checkpoint, progress)
    record = replace(model.record, data=sizes(training, validation))
    if start is not None:
        before = validate(start)
        record.scores["initial_mrr"] = before
        if before > record.scores["validation_mrr"]:
            record.scores["validation_mrr"] = before
            return start.with_record(replace(record, best_epoch=0))
    return model.with_record(record)


def fit_slot(
    training: Corpus,
    settings: SlotSettings,
    validate: Callable[[SlotModel], float],
    start: SlotModel | None = None,
    checkpoint: Checkpoint | None = None,
    progress: TrainingProgress | None = None,
) -> SlotModel:
    """Train on all of `training`, for as long as `validate` rises."""
    rate = settings.learning_rate * (settings.warm_rate if start else 1)
    network = build(training, replace(settings, learning_rate=rate), start)
    record = fit(network, settings, lambda: validate(network.export()), checkpoint, progress)
    return network.export().with_record(record)


def build(training: Corpus, settings: SlotSettings, start: SlotModel | None = None) -> SlotNetwork:
    """The network, ready to train."""
    everything = list(training.flows.values())
    usual = [flow for flow in everything if len(flow.foods) <= MOST_FOODS] or everything
    places = PackedPlaces(describe(flow, settings.flow_features) for flow in usual)
    vocabulary = _vocabulary(training, places, start)
    with seeded(settings.seed):
        network = SlotNetwork(usual, places, training.foods, vocabulary, settings)
    if start is not None:
        _inherit(network, start)
    return network


def _vocabulary(training: Corpus, places: PackedPlaces, start: SlotModel | None) -> SlotVocabulary:
    earlier = start.keys if start else {}
    counts = food_counts(training.flows.values())
    foods = [*dict.fromkeys([*earlier.get("foods", ()), *sorted(counts)])]
    known = np.array([counts[food] for food in foods], dtype=np.float32)
    of_foods = (name for facts in training.foods.values() for name, _ in food_features(facts))
    return SlotVocabulary(
        foods,
        np.maximum(known, start.counts(foods)) if start else known,
        _common(Counter(of_foods), 2, earlier.get("food_features", ())),
        _common(places.recipes_with, 4, earlier.get("place_features", ())),
    )


def _common(counts: Counter[str], fewest: int, earlier: Sequence[str]) -> list[str]:
    """The earlier model's features, then those that are common enough to be learned."""
    ranked = sorted((-count, name) for name, count in counts.items() if count >= fewest)
    return [*dict.fromkeys([*earlier, *(name for _, name in ranked[:MOST_FEATURES])])]


@torch.no_grad()
def _inherit(network: SlotNetwork, start: SlotModel) -> None:
    """Give the network the earlier model's weights. That model's keys come first, and what is new starts at zero."""
    weights = {name: torch.from_numpy(array.astype(np.float32)) for name, array in start.arrays.items()}
    network.network.load_state_dict({name: weights[NETWORK + name] for name in network.network.state_dict()})
    foods, places, vocabulary = network.foods.table.zero_(), network.places.table.zero_(), network.vocabulary
    places[: len(weights["place_features"])] = weights["place_features"]
    foods[len(vocabulary.foods) :][: len(weights["food_features"])] = weights["food_features"]
    kept = torch.arange(len(start.foods))
    shares = torch.tensor([own_weight(count) for count in vocabulary.counts[: len(kept)].tolist()])
    foods[kept] = (weights["foods"] - network.foods(kept)) / shares[:, None]
