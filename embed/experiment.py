"""The paper's missing-ingredient experiment, in its own protocol and in one without its leak."""

import random
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, cast

import numpy as np

from embed.common.progress import TrainingProgress
from embed.flow import hidden
from embed.flow.corpus import VALIDATION_RECIPES, Corpus, foods_of, part, shuffled
from embed.flow.hidden import HiddenFoodRanker, rank_hidden
from embed.flow.rows import STOCK_ROWS, EvaluationResult, RankMeasures, TrainingRecord
from embed.flow.settings import EatPimSettings, TrainingSettings
from embed.flow.vectors import EATPIM, FLOW, NO_FLOW, PATHS, FlowVectors

TRAINING, VALIDATION = 0.70, 0.15
REVEALED = 0.7
"""The share of a held-back recipe's foods that the paper's protocol puts into training, as membership triples."""
_TRIPLES = TrainingSettings(epochs=12, batch_size=2048, learning_rate=0.03, negatives=16, weight_decay=0)
SETTINGS: dict[str, TrainingSettings] = {
    **dict.fromkeys(STOCK_ROWS, _TRIPLES),
    "gat": replace(_TRIPLES, dimension=50),
    **dict.fromkeys(("transe-path", "eatpim"), EatPimSettings()),
    **dict.fromkeys(("slot-no-flow", "slot"), TrainingSettings()),
}
"""The rows that are trained by gradient."""
_LAYOUTS = {"transe-path": PATHS, "eatpim": EATPIM, "slot-no-flow": NO_FLOW, "slot": FLOW}
_BASELINE_VALIDATION_RECIPES = 60
"""A stock interaction broadcasts over all candidates, so validating on more would take most of its budget."""


class Experiment:
    """One seeded split of a corpus. Every model is trained from nothing, on the training recipes.

    A food that a recipe lists twice is one leaf here, so that hiding it hides it everywhere.
    `chosen` holds, by row, the settings that differ from `SETTINGS`. The test recipes are from `unseen`, if given.
    """

    def __init__(
        self,
        corpus: Corpus,
        *,
        seed: int = 0,
        cpu_seconds: float | None = None,
        device: str = "auto",
        chosen: Mapping[str, Mapping[str, Any]] | None = None,
        unseen: Collection[str] = (),
        progress: TrainingProgress | None = None,
    ) -> None:
        order = sorted(shuffled(corpus.flows, f"split {seed}"), key=unseen.__contains__)
        self.corpus = replace(corpus, flows={recipe: corpus.flows[recipe].with_distinct_foods() for recipe in order})
        self.seed, self.progress = seed, progress
        shared, chosen = {"seed": seed, "cpu_seconds": cpu_seconds, "device": device}, chosen or {}
        self.settings = {row: replace(usual, **{**shared, **chosen.get(row, {})}) for row, usual in SETTINGS.items()}
        ends = round(len(order) * TRAINING), round(len(order) * (TRAINING + VALIDATION))
        self.training = part(self.corpus, order[: ends[0]])
        self.validation = {recipe: self.corpus.flows[recipe] for recipe in order[ends[0] : ends[1]]}
        self.test = {recipe: self.corpus.flows[recipe] for recipe in order[ends[1] :] if not unseen or recipe in unseen}
        self.candidates = foods_of(self.corpus.flows)
        self._trained: dict[tuple[str, bool], tuple[Any, TrainingRecord]] = {}

    def run(self, row: str, protocol: str) -> EvaluationResult:
        """Train a row, unless that has been done, and rank every ingredient of every test recipe."""
        return self.measure(row, protocol, *self.ranker(row, protocol))

    def measure(self, row: str, protocol: str, ranker: HiddenFoodRanker, record: TrainingRecord) -> EvaluationResult:
        """Rank every ingredient of every test recipe."""
        ranks = rank_hidden(ranker, self.test, self.candidates)
        seen = np.array([food in self.revealed[recipe] for recipe, flow in self.test.items() for food in flow.foods])
        parts = {"overall": np.ones_like(seen)} | ({"seen": seen, "unseen": ~seen} if protocol == "paper" else {})
        measures: dict[str, Any] = {
            name: RankMeasures(questions=int(chosen.sum()), estimates=ranks.where(chosen).estimates(self.seed))
            for name, chosen in parts.items()
            if chosen.any()
        }
        return EvaluationResult(
            row=row,
            protocol=protocol,
            seed=self.seed,
            recipes={"training": len(self.training.flows), "validation": len(self.validation), "test": len(self.test)},
            candidates=len(self.candidates),
            parameters=record.parameters,
            epochs=record.epochs,
            cpu_seconds=round(record.seconds, 2),
            device=record.device,
            **measures,
        )

    def ranker(self, row: str, protocol: str) -> tuple[HiddenFoodRanker, TrainingRecord]:
        """A row, trained. Counting and the flow model have no use for membership triples, so serve both protocols."""
        name, flows, started = row.replace("eatpim-path", "eatpim"), self.training.flows.values(), time.process_time()
        if name not in self.settings:
            ranker = hidden.by_popularity(hidden.food_counts(flows), self.candidates)
            ranker = ranker if row == "popularity" else hidden.by_cooccurrence(flows, self.candidates)
            return ranker, TrainingRecord(seconds=time.process_time() - started)
        leaks = protocol == "paper" and not name.startswith("slot")
        if (name, leaks) not in self._trained:
            self._trained[name, leaks] = self._train(name, leaks)
        model, record = self._trained[name, leaks]
        return self._ranker_of(row, model, self.candidates, leaks), record

    @cached_property
    def revealed(self) -> dict[str, list[str]]:
        """For each validation and test recipe, the foods that the paper's protocol puts into training."""
        held = ((key, flow, random.Random(f"{self.seed} {key}")) for key, flow in (self.validation | self.test).items())
        return {key: [food for food in flow.foods if draw.random() < REVEALED] for key, flow, draw in held}

    def _train(self, row: str, leaks: bool) -> tuple[Any, TrainingRecord]:
        from embed.pykeen.baselines import TripleGraph, fit_baseline
        from embed.pykeen.training import train_vectors

        members = self.revealed if leaks else {}
        training = part(self.corpus, self.training.flows, (food for foods in members.values() for food in foods))
        size = VALIDATION_RECIPES if row in _LAYOUTS else _BASELINE_VALIDATION_RECIPES
        flows, settings = dict(islice(self.validation.items(), size)), self.settings[row]
        foods = foods_of({**training.flows, **flows})  # So early stopping, too, never sees a test recipe's food.

        def validate(model: Any) -> float:
            return rank_hidden(self._ranker_of(row, model, foods, leaks), flows, foods).mrr()

        if layout := _LAYOUTS.get(row):
            return train_vectors(replace(training, members=members), layout, settings, validate, progress=self.progress)
        graph = TripleGraph(training, self.validation | self.test if leaks else {}, members)
        return fit_baseline(row, graph, settings, validate, self.progress)

    def _ranker_of(self, row: str, model: Any, foods: list[str], leaks: bool) -> HiddenFoodRanker:
        if not isinstance(model, FlowVectors):
            return cast(HiddenFoodRanker, model.ranker(foods, leaks))
        if model.layout == FLOW:
            return hidden.by_place(model, foods, self.corpus.foods, company_only=row == "slot-no-flow")
        return hidden.by_output(model, foods, self.corpus.foods, learned=leaks, path_only=row != "eatpim")
