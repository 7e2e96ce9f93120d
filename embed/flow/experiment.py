"""The paper's missing-ingredient experiment, in its own protocol and in one without its leak."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.eatpim import EatPim
from embed.flow.rankers import by_cooccurrence, by_output, by_popularity, by_slot
from embed.flow.ranks import HiddenFoodRanker, Ranks, rank_hidden
from embed.flow.rows import EvaluationResult, RankMeasures
from embed.flow.saved import TrainingRecord
from embed.flow.settings import EatPimSettings, SlotSettings, TrainingSettings, TripleSettings
from embed.flow.shape import with_distinct_foods
from embed.flow.splits import VALIDATION_RECIPES, first, foods_of, part, reveal, shuffled
from embed.flow.triples import TripleGraph

TRAINING, VALIDATION = 0.70, 0.15
SETTINGS: dict[str, TrainingSettings] = {
    "distmult": TripleSettings(),
    "complex": TripleSettings(),
    "rotate": TripleSettings(),
    "transe": TripleSettings(),
    "gat": TripleSettings(dimension=50),
    "transe-path": EatPimSettings(epochs=100),
    "eatpim": EatPimSettings(),
    "slot-no-flow": SlotSettings(flow_features=False),
    "slot-mean": SlotSettings(aggregation="mean"),
    "slot": SlotSettings(),
}
"""The rows that are trained by gradient."""
GAT_VALIDATION_RECIPES = 100
"""ConvKB runs a network for each candidate, so validating on more would take most of its budget."""


class Experiment:
    """One seeded split of a corpus. Every model is trained from nothing, on the training recipes.

    A food that a recipe lists twice is one leaf here, so that hiding it hides it everywhere.
    `chosen` holds, by row, the settings that differ from `SETTINGS`.
    """

    def __init__(
        self,
        corpus: Corpus,
        *,
        seed: int = 0,
        cpu_seconds: float | None = None,
        device: str = "auto",
        chosen: Mapping[str, Mapping[str, Any]] | None = None,
        progress: TrainingProgress | None = None,
    ) -> None:
        order = shuffled(corpus, f"split {seed}")
        self.corpus = replace(corpus, flows={recipe: with_distinct_foods(corpus.flows[recipe]) for recipe in order})
        self.seed, self.progress = seed, progress
        shared = {"seed": seed, "cpu_seconds": cpu_seconds, "device": device}
        self.settings = {
            row: replace(settings, **{**shared, **(chosen or {}).get(row, {})}) for row, settings in SETTINGS.items()
        }
        ends = round(len(order) * TRAINING), round(len(order) * (TRAINING + VALIDATION))
        self.training = part(self.corpus, order[: ends[0]])
        self.validation = {recipe: self.corpus.flows[recipe] for recipe in order[ends[0] : ends[1]]}
        self.test = {recipe: self.corpus.flows[recipe] for recipe in order[ends[1] :]}
        self.candidates = foods_of(self.corpus.flows)
        self._rankers: dict[tuple[str, bool], tuple[HiddenFoodRanker, TrainingRecord]] = {}
        self._ranks: dict[HiddenFoodRanker, Ranks] = {}
        self._translations: dict[tuple[str, bool], EatPim] = {}

    def run(self, row: str, protocol: str) -> EvaluationResult:
        """Train a row, unless that has been done, and rank every ingredient of every test recipe."""
        ranker, record = self.ranker(row, protocol)
        if ranker not in self._ranks:
            self._ranks[ranker] = rank_hidden(ranker, self.test, self.candidates)
        ranks = self._ranks[ranker]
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
            cpu_seconds=record.seconds,
            device=record.device,
        )

    def ranker(self, row: str, protocol: str) -> tuple[HiddenFoodRanker, TrainingRecord]:
        """A row, trained. Counting and the slot model have no use for membership triples, so serve both protocols."""
        settings = self.settings.get(row.replace("eatpim-path", "eatpim"))
        leaks = protocol == "paper" and isinstance(settings, EatPimSettings | TripleSettings)
        if (row, leaks) not in self._rankers:
            if isinstance(settings, SlotSettings):
                trained = self._slot(settings)
            elif isinstance(settings, EatPimSettings):
                trained = self._translation(row, settings, leaks)
            elif isinstance(settings, TripleSettings):
                trained = self._triples(row, settings, leaks)
            else:
                trained = self._counting(row)
            self._rankers[row, leaks] = trained
        return self._rankers[row, leaks]

    @cached_property
    def revealed(self) -> dict[str, list[str]]:
        """For each validation and test recipe, the foods that the paper's protocol puts into training."""
        return reveal(self.validation | self.test, self.seed)

    def _known(self, leaks: bool) -> tuple[Corpus, dict[str, FlowGraph], dict[str, list[str]]]:
        """What training may see: the training corpus, and the held-back recipes with their revealed foods."""
        if not leaks:
            return self.training, {}, {}
        foods = (food for foods in self.revealed.values() for food in foods)
        return part(self.corpus, self.training.flows, foods), self.validation | self.test, self.revealed

    def _validator(
        self, make: Callable[..., HiddenFoodRanker], recipes: int = VALIDATION_RECIPES
    ) -> Callable[[Any], float]:
        """Early stopping ranks only the foods of the training and validation recipes: it too never sees a test one."""
        flows = first(self.validation, recipes)
        foods = foods_of({**self.training.flows, **flows})
        return lambda model: rank_hidden(make(model, foods), flows, foods).mrr()

    def _counting(self, row: str) -> tuple[HiddenFoodRanker, TrainingRecord]:
        started = time.process_time()
        make = {"popularity": by_popularity, "cooccurrence": by_cooccurrence}[row]
        ranker = make(self.training.flows.values(), self.candidates)
        return ranker, TrainingRecord(seconds=round(time.process_time() - started, 2))

    def _slot(self, settings: SlotSettings) -> tuple[HiddenFoodRanker, TrainingRecord]:
        from embed.flow.learn.slot import fit_slot

        validate = self._validator(lambda model, foods: by_slot(model, foods, self.corpus.foods))
        model = fit_slot(self.training, settings, validate, progress=self.progress)
        return by_slot(model, self.candidates, self.corpus.foods), model.record

    def _translation(self, row: str, settings: EatPimSettings, leaks: bool) -> tuple[HiddenFoodRanker, TrainingRecord]:
        from embed.flow.learn.eatpim import fit_eatpim
        from embed.flow.learn.eatpim_network import EatPimNetwork, PathNetwork

        by_path, facts = row == "transe-path", self.corpus.foods
        key = "transe-path" if by_path else "eatpim", leaks
        if key not in self._translations:
            training, _, members = self._known(leaks)
            validate = self._validator(
                lambda model, foods: by_output(model, foods, facts, learned=leaks, path_only=by_path)
            )
            kind = PathNetwork if by_path else EatPimNetwork
            self._translations[key] = fit_eatpim(
                training, members, settings, validate, progress=self.progress, kind=kind
            )
        model = self._translations[key]
        return by_output(model, self.candidates, facts, learned=leaks, path_only=row != "eatpim"), model.record

    def _triples(self, row: str, settings: TripleSettings, leaks: bool) -> tuple[HiddenFoodRanker, TrainingRecord]:
        from embed.flow.learn.baselines import fit_attention, fit_standard

        graph = TripleGraph(*self._known(leaks))
        recipes = GAT_VALIDATION_RECIPES if row == "gat" else VALIDATION_RECIPES
        validate = self._validator(lambda network, foods: network.ranker(foods, leaks), recipes)
        if row == "gat":
            network, record = fit_attention(graph, settings, validate, self.progress)
        else:
            network, record = fit_standard(row, graph, settings, validate, self.progress)
        return network.ranker(self.candidates, leaks), record

    def _measures(self, ranks: Ranks) -> RankMeasures:
        return RankMeasures(questions=len(ranks.recipes), estimates=ranks.estimates(self.seed))
