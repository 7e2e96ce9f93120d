"""`prn train`: divides the recipes, and trains a network on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from embed.common.devices import usable_device
from embed.prn.questions import split
from embed.prn.settings import KINDS, OBJECTIVES, SIZES, Kind, NetworkSettings
from embed.prn.splits import TrainingSplit
from embed.prn.state_task import trackable
from embed.prn.training import EpochResult, StateExamples, train
from kg.core.errors import InputError, NotFoundError
from kg.core.progress import Progress
from kg.prn.model import PrnModel
from kg.prn.question_set import STATE_TASK, QuestionSet, task_name
from kg.prn.results import PrnTrainReport
from kg.prn.sources import ENOUGH, QuestionData
from kg.prn.words import load_vectors

HELD_BACK = 0.15
"""The share of the recipes for validation, and again for the test."""
QUESTION_RECIPES = (100, 400)
"""Beside the state task, an epoch asks about one recipe in 30, within these bounds. Questions cost far more."""
STATE_VALIDATION_RECIPES = 1500


@dataclass(frozen=True, kw_only=True)
class PrnPlan:
    """The choices for one run, checked before any slow work."""

    kind: Kind
    objective: str
    settings: NetworkSettings
    glove: Path | None
    seconds: float | None
    seed: int
    device: str

    @classmethod
    def of(
        cls,
        kind: str,
        size: str,
        glove: Path | None,
        epochs: int | None,
        minutes: float | None,
        seed: int,
        device: str,
        objective: str,
    ) -> "PrnPlan":
        """The plan for the arguments of `CookGraph.prn_train`."""
        known = next((each for each in KINDS if each == kind), None)
        if known is None:
            raise NotFoundError.among("kind of network", kind, KINDS)
        if objective not in OBJECTIVES:
            raise NotFoundError.among("objective", objective, OBJECTIVES)
        if size not in SIZES:
            raise NotFoundError.among("size", size, SIZES)
        if seed < 0 or any(limit is not None and not limit > 0 for limit in (epochs, minutes)):
            raise InputError("The epochs and minutes must be above 0, and the seed 0 or more.")
        settings = replace(SIZES[size], epochs=epochs or SIZES[size].epochs)
        seconds = minutes and 60 * minutes
        return cls(
            kind=known,
            objective=objective,
            settings=settings,
            glove=glove,
            seconds=seconds,
            seed=seed,
            device=_device(device),
        )


def train_model(data: QuestionData, plan: PrnPlan, path: Path, progress: Progress) -> tuple[PrnModel, PrnTrainReport]:
    """Train a network, and return the model, not yet saved to `path`, with the report."""
    question_set, tracks = data.question_set, _tracks_states(data, plan)
    tasks = () if plan.objective == "states" else data.tasks
    training, validation, test = _divided(data, plan.seed, asks=bool(tasks), tracks=tracks)
    if any(question.answer is None for question in question_set.asked):
        raise InputError("Some of the questions have no answer, so they cannot be learned from.")
    vectors = load_vectors(plan.glove)
    library = question_set.library(vectors, data.features if tasks else None)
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
    settings = replace(plan.settings, states=len(data.states) if tracks else 0)
    parts = (trackable(library, part, settings) for part in (training, validation[:STATE_VALIDATION_RECIPES]))
    states = StateExamples(*parts) if tracks else None
    if states and not (states.training and states.validation):
        raise InputError(f"Too few recipes have only steps of up to {settings.words_remembered} words to learn states.")

    def report(epoch: EpochResult) -> None:
        progress("Training", epoch.number, settings.epochs, f"{epoch.accuracy:.1%} on validation")

    progress("Training", 0, settings.epochs)
    network, epochs = train(
        plan.kind,
        library,
        epoch_questions,
        checks,
        settings,
        states=states,
        seed=plan.seed,
        device=plan.device,
        seconds=plan.seconds,
        report=report,
    )
    best = max(epochs, key=lambda epoch: epoch.accuracy)
    model = PrnModel(
        network=network,
        vectors=vectors,
        medium=question_set.medium,
        features=data.features_name,
        tasks=tasks,
        trained_on=frozenset(question_set.recipes[number].fingerprint for number in training),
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
    held = max(2 if len(numbers) >= ENOUGH else 0, round(HELD_BACK * len(numbers)))
    return split(numbers, (len(numbers) - 2 * held, held, held), seed)


def _device(name: str) -> str:
    if (device := usable_device(name)) is None:
        raise InputError(f"torch cannot use the device {name!r} here. Try --device cpu.")
    return str(device)
