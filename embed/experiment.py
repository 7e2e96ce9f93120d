"""The paper's missing-ingredient experiment, in its own protocol and in one without its leak."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus
from embed.flow.hidden import by_cooccurrence, by_output, by_place, by_popularity
from embed.flow.ranks import HiddenFoodRanker, Ranks, food_counts, rank_hidden
from embed.flow.rows import EvaluationResult, RankMeasures, TrainingRecord
from embed.flow.settings import EatPimSettings, TrainingSettings
from embed.flow.shape import with_distinct_foods
from embed.flow.splits import VALIDATION_RECIPES, first, foods_of, part, reveal, shuffled
from embed.flow.triples import TripleGraph
from embed.flow.vectors import EATPIM, FLOW, NO_FLOW, PATHS, FlowVectors

TRAINING, VALIDATION = 0.70, 0.15
_TRIPLES = TrainingSettings(epochs=12, batch_size=2048, learning_rate=0.03, negatives=16, weight_decay=0)
SETTINGS: dict[str, TrainingSettings] = {
    **dict.fromkeys(("distmult", "complex", "rotate", "transe"), _TRIPLES),
    "gat": replace(_TRIPLES, dimension=50),
    "transe-path": EatPimSettings(),
    "eatpim": EatPimSettings(),
    "slot-no-flow": TrainingSettings(),
    "slot": TrainingSettings(),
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
        order = sorted(shuffled(corpus, f"split {seed}"), key=unseen.__contains__)
        self.corpus = replace(corpus, flows={recipe: with_distinct_foods(corpus.flows[recipe]) for recipe in order})
        self.seed, self.progress = seed, progress
        shared = {"seed": seed, "cpu_seconds": cpu_seconds, "device": device}
        self.settings = {
            row: replace(settings, **{**shared, **(chosen or {}).get(row, {})}) for row, settings in SETTINGS.items()
        }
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
        return EvaluationResult(
            row=row,
            protocol=protocol,
            seed=self.seed,
            recipes={"training": len(self.training.flows), "validation": len(self.validation), "test": len(self.test)},
            candidates=len(self.candidates),
            overall=self._measures(ranks),
            seen=self._measures(ranks.where(seen)) if protocol == "paper" and seen.any() else None,
            unseen=self._measures(ranks.where(~seen)) if protocol == "paper" and not seen.all() else None,
            parameters=record.parameters,
            epochs=record.epochs,
            cpu_seconds=round(record.seconds, 2),
            device=record.device,
        )

    def ranker(self, row: str, protocol: str) -> tuple[HiddenFoodRanker, TrainingRecord]:
        """A row, trained. Counting and the flow model have no use for membership triples, so serve both protocols."""
        name, flows, started = row.replace("eatpim-path", "eatpim"), self.training.flows.values(), time.process_time()
        if name not in self.settings:
            counted = by_popularity(food_counts(flows), self.candidates)
            ranker = counted if row == "popularity" else by_cooccurrence(flows, self.candidates)
            return ranker, TrainingRecord(seconds=time.process_time() - started)
        leaks = protocol == "paper" and not name.startswith("slot")
        if (name, leaks) not in self._trained:
            self._trained[name, leaks] = self._train(name, leaks)
        model, record = self._trained[name, leaks]
        return self._ranker_of(row, model, self.candidates, leaks), record

    @cached_property
    def revealed(self) -> dict[str, list[str]]:
        """For each validation and test recipe, the foods that the paper's protocol puts into training."""
        return reveal(self.validation | self.test, self.seed)

    def _train(self, row: str, leaks: bool) -> tuple[Any, TrainingRecord]:
        from embed.pykeen.baselines import fit_baseline
        from embed.pykeen.training import train_vectors

        members = self.revealed if leaks else {}
        training = part(self.corpus, self.training.flows, (food for foods in members.values() for food in foods))
        if row in _LAYOUTS:
            validate = self._validator(row, leaks, VALIDATION_RECIPES)
            corpus = replace(training, members=members)
            return train_vectors(corpus, _LAYOUTS[row], self.settings[row], validate, progress=self.progress)
        graph = TripleGraph(training, self.validation | self.test if leaks else {}, members)
        validate = self._validator(row, leaks, _BASELINE_VALIDATION_RECIPES)
        return fit_baseline(row, graph, self.settings[row], validate, self.progress)

    def _ranker_of(self, row: str, model: Any, foods: list[str], leaks: bool) -> HiddenFoodRanker:
        if not isinstance(model, FlowVectors):
            ranker: HiddenFoodRanker = model.ranker(foods, leaks)
            return ranker
        if model.layout == FLOW:
            return by_place(model, foods, self.corpus.foods, company_only=row == "slot-no-flow")
        return by_output(model, foods, self.corpus.foods, learned=leaks, path_only=row != "eatpim")

    def _validator(self, row: str, leaks: bool, recipes: int) -> Callable[[Any], float]:
        """Early stopping ranks only the foods of the training and validation recipes: it too never sees a test one."""
        flows = first(self.validation, recipes)
        foods = foods_of({**self.training.flows, **flows})
        return lambda model: rank_hidden(self._ranker_of(row, model, foods, leaks), flows, foods).mrr()

    def _measures(self, ranks: Ranks) -> RankMeasures:
        return RankMeasures(questions=len(ranks.recipes), estimates=ranks.estimates(self.seed))
