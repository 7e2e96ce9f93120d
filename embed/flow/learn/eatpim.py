"""Training EaT-PIM, from nothing or from an earlier model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from embed.common.arrays import numbered
from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus
from embed.flow.eatpim import MEMBER, EatPim
from embed.flow.learn.checkpoint import Checkpoint
from embed.flow.learn.eatpim_network import EatPimNetwork
from embed.flow.learn.loop import fit, seeded
from embed.flow.rankers import by_output, by_popularity
from embed.flow.ranks import rank_hidden
from embed.flow.settings import EatPimSettings
from embed.flow.splits import first, foods_of, hold_out, part, reveal, sizes


def train_eatpim(
    corpus: Corpus,
    settings: EatPimSettings | None = None,
    *,
    start: EatPim | None = None,
    checkpoints: Path | None = None,
    resume: bool = False,
    progress: TrainingProgress | None = None,
) -> EatPim:
    """Train on most of the corpus, and stop when hidden ingredients of the rest are found no better.

    With `start`, the result knows that model's foods too, and does no worse than it on the validation recipes.
    The scores `recall_mrr` and `popularity_mrr` are for hidden ingredients of training recipes, found from the
    recipe's learned output and by popularity.
    """
    settings = settings or EatPimSettings()
    training, validation = hold_out(corpus)
    members = reveal(validation, seed=0)
    training = part(corpus, training.flows, (food for foods in members.values() for food in foods))
    foods = sorted({*foods_of(corpus.flows), *(start.foods if start else ())})

    def whole(model: EatPim) -> EatPim:
        return model if start is None else _with_rest_of(start, model)

    def validate(model: EatPim) -> float:
        return rank_hidden(by_output(whole(model), foods, corpus.foods, learned=True), validation, foods).mrr()

    if start is not None:
        settings = replace(settings, dimension=start.dimension)
    checkpoint = Checkpoint.of(checkpoints, EatPim.name, corpus, settings, start, resume) if checkpoints else None
    model = whole(fit_eatpim(training, members, settings, validate, start, checkpoint, progress))
    sample = first(training.flows)
    scores = {
        "recall_mrr": rank_hidden(by_output(model, foods, corpus.foods, learned=True), sample, foods).mrr(),
        "popularity_mrr": rank_hidden(by_popularity(training.flows.values(), foods), sample, foods).mrr(),
    }
    return model.with_record(
        replace(model.record, data=sizes(training, validation), scores=model.record.scores | scores)
    )


def fit_eatpim(
    training: Corpus,
    members: Mapping[str, Sequence[str]],
    settings: EatPimSettings,
    validate: Callable[[EatPim], float],
    start: EatPim | None = None,
    checkpoint: Checkpoint | None = None,
    progress: TrainingProgress | None = None,
    kind: type[EatPimNetwork] = EatPimNetwork,
) -> EatPim:
    """Train on all of `training`, and on the foods that `members` gives for more recipes, while `validate` rises."""
    with seeded(settings.seed):
        network = kind(training, settings, members)
    if start is not None:
        _inherit(network, start, training)
    record = fit(network, settings, lambda: validate(network.export()), checkpoint, progress)
    return network.export().with_record(record)


@torch.no_grad()
def _inherit(network: EatPimNetwork, start: EatPim, training: Corpus) -> None:
    """Start every vector where the earlier model puts it. The output of a new recipe starts amid its foods."""
    table, layout = network.vectors.table, network.layout

    def put(name: str, vectors: object) -> None:
        table[layout.spans[name]] = torch.from_numpy(np.asarray(vectors, dtype=np.float32)).view(-1, start.dimension)

    put("foods", start.vectors(layout.keys["foods"], training.foods))
    for name in ("equipment", "actions", "relations"):
        put(name, start.known(name, layout.keys[name]))
    for iri, row in numbered(start.keys["classes"]).items():
        if iri in layout.rows["classes"]:
            table[layout.rows["classes"][iri]] = torch.from_numpy(start.arrays["classes"][row].astype(np.float32))
    _, owners, _ = network.member_runs(torch.arange(network.examples))
    sums = torch.zeros(network.examples, start.dimension).index_add_(0, owners, table[network.members])
    centres = sums / network.member_runs.lengths.clamp_min(1)[:, None]
    put("outputs", centres - table[layout.rows["relations"][MEMBER]])
    for recipe, flow in training.flows.items():
        if start.has_output(recipe, flow):
            table[layout.rows["outputs"][recipe]] = torch.from_numpy(start.learned_output(recipe))


def _with_rest_of(start: EatPim, model: EatPim) -> EatPim:
    """The model, and the earlier one's vectors for what the corpus does not use."""
    keys, arrays = dict(model.keys), dict(model.arrays)
    for name in ("foods", "equipment", "actions", "classes"):
        known = set(keys[name])
        rows = [row for row, key in enumerate(start.keys[name]) if key not in known]
        keys[name] = [*keys[name], *(start.keys[name][row] for row in rows)]
        arrays[name] = np.concatenate([arrays[name], start.arrays[name][rows]])
    return replace(model, keys=keys, arrays=arrays)
