"""`prn train`: divides the recipes, and trains a network on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from embed.common.devices import usable_device
from embed.prn.data import NO_ITEMS, Procedure
from embed.prn.questions import TrainingSplit, split
from embed.prn.settings import KINDS, OBJECTIVES, SIZES
from embed.prn.states import trackable
from embed.prn.training import Lessons, train
from kg.core import InputError, Progress
from kg.prn import STARTER
from kg.prn.encoders import load_vectors
from kg.prn.model import PrnModel
from kg.prn.question_set import ENOUGH, STATE_TASK, QuestionSet, check_names, task_name
from kg.prn.results import PrnTrainReport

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
            check_names(name, known, str(getattr(self, name)))
        if self.seed < 0 or any(limit is not None and not limit > 0 for limit in (self.epochs, self.minutes)):
            raise InputError("The epochs and minutes must be above 0, and the seed 0 or more.")
        if usable_device(self.device) is None:
            raise InputError(f"torch cannot use the device {self.device!r} here. Try --device cpu.")

    @cached_property
    def start(self) -> PrnModel | None:
        """The starter, if this run can go on from it."""
        fits = (self.kind, self.size) == ("prn", "small") and not self.glove and not self.from_scratch
        return PrnModel.load(STARTER) if fits else None


def train_model(data: QuestionSet, plan: PrnPlan, path: Path, progress: Progress) -> tuple[PrnModel, PrnTrainReport]:
    """Train a network, and return the model, not yet saved to `path`, with the report."""
    tracks = bool(data.states) and plan.kind in ("prn", "bidaf-static") and plan.objective != "paper"
    if plan.objective == "states" and not tracks:
        raise InputError("The state task needs --items flows, and --kind prn or bidaf-static.")
    tasks = () if plan.objective == "states" else data.tasks
    training, validation, test = _divided(data, plan.seed, asks=bool(tasks), tracks=tracks)
    start, size, states = plan.start if tracks else None, SIZES[plan.size], data.states if tracks else ()
    vectors = start.network.vectors if start else load_vectors(plan.glove)
    rate = size.learning_rate / 3 if start else size.learning_rate
    settings = replace(size, epochs=plan.epochs or size.epochs, states=len(states), learning_rate=rate)
    lessons = _question_lessons(data, training, validation, plan.seed, tracks=tracks) if tasks else Lessons(NO_ITEMS)
    if tracks and data.by_sentence:
        # `nearest` and `map` read by sentence, so every other recipe teaches states that way.
        taught = trackable([*training[::2], *map(data.by_sentence, training[1::2])], settings)
        lessons = replace(lessons, states=taught, validation_states=trackable(validation[:MOST_HELD_BACK], settings))
        if not (lessons.states and lessons.validation_states):
            most = settings.words_remembered
            raise InputError(f"Too few recipes have only steps of up to {most} words to learn states.")

    progress("Training", 0, settings.epochs)
    network, epochs = train(
        plan.kind,
        settings,
        vectors,
        lessons,
        start=start.network if start else None,
        seed=plan.seed,
        device=str(usable_device(plan.device)),
        seconds=plan.minutes and 60 * plan.minutes,
        progress=progress,
    )
    best = max(epochs, key=lambda epoch: epoch.accuracy)
    model = PrnModel(
        network=network,
        items=data.medium,
        features=data.encoder.name,
        tasks=tasks,
        trained_on=frozenset(recipe.fingerprint for recipe in training).union(start.trained_on if start else ()),
        validated_on=frozenset(recipe.fingerprint for recipe in validation),
        states=states,
        state_accuracy=best.state_accuracy,
    )
    return model, PrnTrainReport(
        model=path,
        kind=plan.kind,
        tasks=(*(task_name(task, data.medium) for task in tasks), *[STATE_TASK] * tracks),
        parameters=sum(weights.numel() for weights in network.parameters()),
        training_recipes=len(training),
        validation_recipes=len(validation),
        test_recipes=len(test),
        epochs=len(epochs),
        best_epoch=best.number,
        validation_accuracy=best.accuracy if best.question_accuracy is None else best.question_accuracy,
        state_accuracy=best.state_accuracy,
    )


def _question_lessons(
    data: QuestionSet, training: Sequence[Procedure], validation: Sequence[Procedure], seed: int, *, tracks: bool
) -> Lessons:
    if any(question.answer is None for question in data.given):
        raise InputError("Some of the questions have no answer, so they cannot be learned from.")
    most_recipes = int(np.clip(len(training) // 30, *QUESTION_RECIPES)) if tracks else None
    sides = TrainingSplit(data.recipes, data.features, data.tasks, data.given, most_recipes)
    of_epoch, checks = sides.epoch_questions(data.askable(training)), sides.fixed_questions(data.askable(validation))
    if not (checks and of_epoch(np.random.default_rng(seed))):
        raise InputError("These recipes give no questions to train or to validate on. Give more, or more varied ones.")
    return Lessons(data.features, of_epoch, checks)


def _divided(data: QuestionSet, seed: int, *, asks: bool, tracks: bool) -> Sequence[Sequence[Procedure]]:
    """Return the recipes for training, validation and the test. The state task also uses those with few steps."""
    if len(data.parts) == 2:
        return (*data.parts, ())
    askable = data.askable(data.recipes)
    if len(usable := askable if asks else data.recipes) < ENOUGH:
        pictured = "photos of four steps" if data.medium == "photos" else "actions in four steps"
        which = "questions" if data.given else pictured if asks else "steps"
        raise InputError(f"Training needs at least {ENOUGH} recipes with {which}, and there are {len(usable)}.")
    # The two kinds are divided apart, so that every objective holds back the same recipes for the questions.
    side: dict[Procedure, int] = {}
    for recipes in (askable, [recipe for recipe in data.recipes if tracks and not recipe.can_be_asked]):
        held = max(2 if len(recipes) >= ENOUGH else 0, min(round(HELD_BACK * len(recipes)), MOST_HELD_BACK))
        for number, part in enumerate(split(recipes, (len(recipes) - 2 * held, held, held), seed)):
            side |= dict.fromkeys(part, number)
    return [[recipe for recipe in data.recipes if side.get(recipe) == number] for number in range(3)]
