"""`prn train`: divides the recipes, and trains a network on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np

from embed.common.devices import usable_device
from embed.prn.questions import split
from embed.prn.settings import KINDS, OBJECTIVES, SIZES, Kind
from embed.prn.splits import TrainingSplit
from embed.prn.state_task import trackable
from embed.prn.training import EpochResult, StateExamples, train
from kg.core.errors import InputError, NotFoundError
from kg.core.progress import Progress
from kg.prn.model import PrnModel
from kg.prn.model_files import STARTER
from kg.prn.question_set import STATE_TASK, QuestionSet, task_name
from kg.prn.results import PrnTrainReport
from kg.prn.sources import ENOUGH, QuestionData
from kg.prn.words import load_vectors

HELD_BACK, MOST_HELD_BACK = 0.15, 1500
"""The share of the recipes for validation, and again for the test; and the most of them."""
QUESTION_RECIPES = (100, 400)
"""Beside the state task, an epoch asks about one recipe in 30, within these bounds. Questions cost far more."""


@dataclass(frozen=True)
class PrnPlan:
    """The choices for one run, checked before any slow work."""

    kind: str
    size: str
    objective: str
    glove: Path | None
    epochs: int | None
    minutes: float | None
    seed: int
    device: str
    from_scratch: bool

    def __post_init__(self) -> None:
        for name, known in (("kind", KINDS), ("objective", OBJECTIVES), ("size", SIZES)):
            if getattr(self, name) not in known:
                raise NotFoundError.among(name, getattr(self, name), known)
        if self.seed < 0 or any(limit is not None and not limit > 0 for limit in (self.epochs, self.minutes)):
            raise InputError("The epochs and minutes must be above 0, and the seed 0 or more.")
        if usable_device(self.device) is None:
            raise InputError(f"torch cannot use the device {self.device!r} here. Try --device cpu.")

    @cached_property
    def start(self) -> PrnModel | None:
        """The starter, if this run can go on from it."""
        fits = (self.kind, self.size) == ("prn", "small") and not self.glove and not self.from_scratch
        return PrnModel.load(STARTER) if fits else None


def train_model(data: QuestionData, plan: PrnPlan, path: Path, progress: Progress) -> tuple[PrnModel, PrnTrainReport]:
    """Train a network, and return the model, not yet saved to `path`, with the report."""
    question_set, tracks = data.question_set, _tracks_states(data, plan)
    tasks = () if plan.objective == "states" else data.tasks
    training, validation, test = _divided(data, plan.seed, asks=bool(tasks), tracks=tracks)
    if any(question.answer is None for question in question_set.asked):
        raise InputError("Some of the questions have no answer, so they cannot be learned from.")
    start = plan.start if tracks else None
    vectors = start.vectors if start else load_vectors(plan.glove)
    # `nearest` and `map` read by sentence, so every other recipe teaches states that way.
    retold = list(map(data.by_sentence, training[1::2])) if tracks and data.by_sentence else []
    recipes = (*question_set.recipes, *retold)
    library = replace(question_set, recipes=recipes).library(vectors, data.features if tasks else None)
    asked = int(np.clip(len(training) // 30, *QUESTION_RECIPES)) if tracks else None
    training_split = TrainingSplit(library, tasks, question_set.questions(), asked)
    epoch_questions, checks = (
        training_split.epoch_questions(_askable(question_set, training) if tasks else []),
        training_split.validation(_askable(question_set, validation) if tasks else []),
    )
    if tasks and not (checks and epoch_questions(np.random.default_rng(plan.seed))):
        raise InputError(
            "These recipes give no questions to train or to validate on. It takes more, or more varied ones."
        )
    size = SIZES[plan.size]
    settings = replace(size, epochs=plan.epochs or size.epochs, states=len(data.states) if tracks else 0)
    settings = replace(settings, learning_rate=settings.learning_rate / 3) if start else settings
    taught = [*training[::2], *range(len(question_set.recipes), len(recipes))]
    parts = (trackable(library, part, settings) for part in (taught, validation[:MOST_HELD_BACK]))
    states = StateExamples(*parts) if tracks else None
    if states and not (states.training and states.validation):
        raise InputError(f"Too few recipes have only steps of up to {settings.words_remembered} words to learn states.")

    def report(epoch: EpochResult) -> None:
        progress("Training", epoch.number, settings.epochs, f"{epoch.accuracy:.1%} on validation")

    progress("Training", 0, settings.epochs)
    network, epochs = train(
        cast(Kind, plan.kind),
        library,
        epoch_questions,
        checks,
        settings,
        states=states,
        start=start.network if start else None,
        seed=plan.seed,
        device=str(usable_device(plan.device)),
        seconds=plan.minutes and 60 * plan.minutes,
        report=report,
    )
    best = max(epochs, key=lambda epoch: epoch.accuracy)
    model = PrnModel(
        network=network,
        vectors=vectors,
        medium=question_set.medium,
        features=data.features_name,
        tasks=tasks,
        trained_on=frozenset(question_set.recipes[number].fingerprint for number in training).union(
            start.trained_on if start else ()
        ),
        validated_on=frozenset(question_set.recipes[number].fingerprint for number in validation),
        states=data.states if tracks else (),
        state_accuracy=best.state_accuracy,
    )
    return model, PrnTrainReport(
        model=path,
        kind=plan.kind,
        tasks=(*(task_name(task, question_set.medium) for task in tasks), *[STATE_TASK] * tracks),
        parameters=sum(weights.numel() for weights in network.parameters()),
        training_recipes=len(training),
        validation_recipes=len(validation),
        test_recipes=len(test),
        epochs=len(epochs),
        best_epoch=best.number,
        validation_accuracy=best.accuracy if best.question_accuracy is None else best.question_accuracy,
        state_accuracy=best.state_accuracy,
    )


def _tracks_states(data: QuestionData, plan: PrnPlan) -> bool:
    """Return whether the state task is trained. It takes flows, and a network with a slot for each ingredient."""
    possible = bool(data.states) and plan.kind in ("prn", "bidaf-static")
    if plan.objective == "states" and not possible:
        raise InputError("The state task needs --items flows, and --kind prn or bidaf-static.")
    return possible and plan.objective != "paper"


def _askable(question_set: QuestionSet, numbers: Iterable[int]) -> list[int]:
    return [number for number in numbers if question_set.asked or question_set.recipes[number].can_be_asked]


def _divided(data: QuestionData, seed: int, *, asks: bool, tracks: bool) -> Sequence[Sequence[int]]:
    """Return the recipes for training, validation and the test. The state task also uses those with few steps."""
    if len(data.parts) == 2:
        return (*data.parts, ())
    question_set = data.question_set
    askable = _askable(question_set, range(len(question_set.recipes)))
    if asks and len(askable) < ENOUGH:
        which = (
            "questions"
            if question_set.asked
            else f"{'photos of' if question_set.medium == 'photos' else 'actions in'} four steps"
        )
        raise InputError(f"Training needs at least {ENOUGH} recipes with {which}, and there are {len(askable)}.")
    if len(question_set.recipes) < ENOUGH:
        raise InputError(
            f"Training needs at least {ENOUGH} recipes with steps, and there are {len(question_set.recipes)}."
        )
    others = sorted(set(range(len(question_set.recipes))) - set(askable)) if tracks else []
    # The two kinds are divided apart, so that every objective holds back the same recipes for the questions.
    parts = (_three_parts(numbers, seed) for numbers in (askable, others))
    return [sorted([*first, *second]) for first, second in zip(*parts, strict=True)]


def _three_parts(numbers: Sequence[int], seed: int) -> list[list[int]]:
    if not numbers:
        return [[], [], []]
    held = max(2 if len(numbers) >= ENOUGH else 0, min(round(HELD_BACK * len(numbers)), MOST_HELD_BACK))
    return split(numbers, (len(numbers) - 2 * held, held, held), seed)
