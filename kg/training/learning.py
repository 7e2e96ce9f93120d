"""Learns a model from data: the flow model's vectors, the counts, and the network that weighs a swap's signals."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from embed.flow.corpus import Corpus, FoodName, Swap, foods_of, hold_out
from embed.flow.hidden import by_place, by_popularity, food_counts, rank_hidden
from embed.flow.vectors import FLOW, FlowVectors
from embed.pykeen.training import Checkpoint, train_vectors
from embed.rank.fitting import fit_layers, lists_of
from embed.rank.scorer import RankModel, SwapScorer, SwapTable
from kg.core import Food, Progress, silent
from kg.substitute.candidates import name_of, normal
from kg.substitute.model import Model
from kg.training.data import TrainingData
from kg.training.settings import TRAINING_PARTS, Chosen
from kg.workspace.subgraphs import facts_of

FEWEST_SWAPS = 2000
"""With fewer, a new network would do worse than the one that there is, or than fixed weights."""
_FOLDS = 4
"""The swaps of one recipe in so many train the network, so the vectors and counts that it is shown must lack them."""
_NAMES_FOR_A_FOOD, _LEAST_WRITTEN, _DOUBTING_LINES = 12, 3, 50


@dataclass
class Learner:
    """One run. Its vectors go on from those of `start` if `warm`; its counts always do."""

    data: TrainingData
    start: Model | None
    warm: bool
    chosen: Chosen = field(default_factory=dict)
    seed: int = 0
    progress: Progress = silent

    def model(self, checkpoint: Checkpoint | None = None) -> Model:
        """Train, and return the model with the record of its parts."""
        data, seen = self.data, set(self.start.seen.tolist() if self.start else ())
        rank = self._counted(self.start.rank if self.start else RankModel())
        offers = [_as_written(swap, rank.names, data) for swap in data.offers]
        new_offers = [swap for swap in offers if swap.recipe not in seen]
        origin, swaps = ("feedback", data.feedback) if len(data.feedback) >= FEWEST_SWAPS else ("offers", new_offers)
        is_fitted = origin == "feedback" or (not self.warm and len(swaps) >= FEWEST_SWAPS)
        held, kept = ([swap for swap in swaps if (swap.recipe % _FOLDS == 0) == side] for side in (True, False))
        held_ids = {id(swap) for swap in held} if is_fitted else set()
        unseen = {recipe for recipe, digest in data.digests.items() if digest not in seen or not self.warm}
        training, validation = hold_out(data.corpus, unseen)
        corpus = data.with_swaps(training, [swap for swap in (*offers, *data.feedback) if id(swap) not in held_ids])
        vectors, record = self._vectors(corpus, validation, checkpoint, stops_early=origin != "feedback")
        records = {"flow": record, "offers": _untrained(len(offers)), "feedback": _untrained(len(data.feedback))}
        rank = replace(rank, layers=rank.layers if self.warm else (), favoured=self._favoured() if self.start else {})
        if origin == "feedback":
            rank = replace(rank, offers=rank.offers.adding(new_offers))
        if is_fitted:
            blind = replace(rank, **{origin: getattr(rank, origin).adding(kept)})
            layers, records[origin] = self._layers(origin, vectors, blind, corpus, held, kept)
            rank = replace(rank, layers=layers)
        materials = {key: facts for key, facts in corpus.foods.items() if Food(key, "").domain}
        return Model(
            flow=vectors,
            rank=replace(rank, **{origin: getattr(rank, origin).adding(swaps)}),
            seen=np.array(sorted(seen.union(data.digests[recipe] for recipe in training.flows)), np.uint32),
            materials=materials,
            record=records,
        )

    def _vectors(
        self, corpus: Corpus, validation: Mapping[str, Any], checkpoint: Checkpoint | None, *, stops_early: bool
    ) -> tuple[FlowVectors, dict[str, Any]]:
        """The measure is of places alone, so it does not judge a run that has much feedback to learn."""
        settings = replace(TRAINING_PARTS["flow"], **{"seed": self.seed, **self.chosen.get("flow", {})})
        start = self.start.flow if self.start and self.warm else None
        foods = sorted({*foods_of(self.data.corpus.flows), *(start.counts if start else ())})
        facts = facts_of(filter(None, map(self.data.lexicon.by_key, foods)), self.data.lexicon) | dict(corpus.foods)

        def validate(model: FlowVectors) -> float:
            return rank_hidden(by_place(model, foods, facts), validation, foods).mrr()

        judge = validate if validation and stops_early else None
        vectors, run = train_vectors(corpus, FLOW, settings, judge, start, checkpoint, self.progress)
        measured = {"validation_mrr": vectors, "initial_mrr": start}
        scores = {name: validate(model) for name, model in measured.items() if model and validation}
        if validation:
            scores["popularity_mrr"] = rank_hidden(by_popularity(vectors.counts, foods), validation, foods).mrr()
        sizes = {"recipes": len(corpus.flows), "validation_recipes": len(validation), "swaps": len(corpus.swaps)}
        return vectors, {
            "settings": asdict(replace(settings, dimension=vectors.dimension)),
            "data": sizes | {"terms": len(vectors.terms), "triples": len(corpus.triples)},
            "scores": scores | {"loss": run.loss},
            "epochs": run.epochs,
            "best_epoch": run.best_epoch,
        }

    def _layers(
        self, origin: str, vectors: FlowVectors, rank: RankModel, corpus: Corpus, held: list[Swap], kept: list[Swap]
    ) -> tuple[Any, dict[str, Any]]:
        """Train the network on the `held` swaps. A name that only they bring in would give their answers away."""
        settings = replace(TRAINING_PARTS[origin], **{"seed": self.seed, **self.chosen.get(origin, {})})
        self.progress(f"Weighing {origin}", 0)
        lexicon = self.data.lexicon
        written = (name for name, count in rank.names.items() if count >= _LEAST_WRITTEN)
        foods = {name: lexicon.food(name) for name in (*written, *(normal(food.name) for food in lexicon.all()))}
        names = {name: name_of(name, food, lexicon) for name, food in foods.items()}
        names |= {swap.target.name: swap.target for swap in kept if origin == "feedback"}
        facts = facts_of(foods.values(), lexicon) | dict(corpus.foods)
        table = vectors.foods([name.food for name in names.values()], facts)
        scorer = SwapScorer(vectors, rank, [*names.values()], facts, table)
        signals, stands_for = lists_of(scorer, held, facts, self.seed)
        layers, scores = fit_layers(signals, stands_for, settings)
        sizes = {"swaps": len(held) + len(kept), "examples": len(held)}
        return layers, {"settings": asdict(settings), "data": sizes, "scores": scores}

    def _favoured(self) -> dict[str, dict[str, float]]:
        """Return, for each family, the share of its lines that offer another. A few lines make only a small share."""
        lexicon, uses, shares = self.data.lexicon, Counter[str](), defaultdict[str, dict[str, float]](dict)
        for key, count in food_counts(self.data.corpus.flows.values()).items():
            uses[lexicon.base(lexicon.by_key(key) or Food(key, "")).key] += count
        for (old, new), count in SwapTable().adding(self.data.offers).between_families.items():
            if count >= _LEAST_WRITTEN:
                shares[old][new] = round(count / (uses[old] + _DOUBTING_LINES), 4)
        return dict(shares)

    def _counted(self, rank: RankModel) -> RankModel:
        """Add the commonest names of each food to the counts."""
        by_food = defaultdict(list)
        for (food, name), count in self.data.names.items():
            if count > 1:
                by_food[food].append((-count, len(name), name))
        names, usual = Counter(rank.names), dict(rank.usual_names)
        for food, written in by_food.items():
            names.update({name: -count for count, _, name in sorted(written)[:_NAMES_FOR_A_FOOD]})
            usual.setdefault(food, min(written)[2])
        return replace(rank, names=dict(sorted(names.items())), usual_names=dict(sorted(usual.items())))


def _as_written(swap: Swap, names: Mapping[str, int], data: TrainingData) -> Swap:
    """Give an offered food the fullest ending of its name that recipes also write."""
    words = swap.target.name.split()
    endings = (" ".join(words[start:]) for start in range(len(words)))
    common = (name for name in endings if names.get(name, 0) >= _LEAST_WRITTEN)
    name = next((name for name in common if data.lexicon.food(name).key == swap.target.food), swap.target.name)
    return swap._replace(target=FoodName(name, *swap.target[1:]))


def _untrained(swaps: int) -> dict[str, Any]:
    return {"settings": {}, "data": {"swaps": swaps}, "scores": {}}
