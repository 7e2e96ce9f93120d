"""`prn train`: divides the recipes, and trains a network on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from embed.common.devices import usable_device
from embed.prn.course import Course
from embed.prn.questions import split
from embed.prn.settings import KINDS, SIZES, Kind, Settings
from embed.prn.training import Epoch, train
from kg.core.errors import InputError, NotFoundError
from kg.core.progress import Progress
from kg.prn.exam import task_name
from kg.prn.material import ENOUGH, Material
from kg.prn.model import Model
from kg.prn.results import Trained
from kg.prn.words import load_vectors

HELD_BACK = 0.15
"""The share of the recipes for validation, and again for the test."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The choices for one run, checked before any slow work."""

    kind: Kind
    settings: Settings
    glove: Path | None
    seconds: float | None
    seed: int
    device: str

    @classmethod
    def of(
        cls, kind: str, size: str, glove: Path | None, epochs: int | None, minutes: float | None, seed: int, device: str
    ) -> "Plan":
        """The plan for the arguments of `CookGraph.prn_train`."""
        known = next((each for each in KINDS if each == kind), None)
        if known is None:
            raise NotFoundError.among("kind of network", kind, KINDS)
        if size not in SIZES:
            raise NotFoundError.among("size", size, SIZES)
        if seed < 0 or any(limit is not None and not limit > 0 for limit in (epochs, minutes)):
            raise InputError("The epochs and minutes must be above 0, and the seed 0 or more.")
        settings = replace(SIZES[size], epochs=epochs or SIZES[size].epochs)
        seconds = minutes and 60 * minutes
        return cls(kind=known, settings=settings, glove=glove, seconds=seconds, seed=seed, device=_device(device))


def train_model(material: Material, plan: Plan, path: Path, progress: Progress) -> tuple[Model, Trained]:
    """The model, not yet saved to `path`, and the report."""
    exam = material.exam
    training, validation, test = _divided(material, plan.seed)
    if any(question.answer is None for question in exam.asked):
        raise InputError("Some of the questions have no answer, so they cannot be learned from.")
    vectors = load_vectors(plan.glove)
    library = exam.library(vectors, material.features)
    course = Course(library, material.tasks, exam.questions())
    lessons, checks = course.lessons(training), course.validation(validation)
    if not checks or not lessons(np.random.default_rng(plan.seed)):
        raise InputError(
            "These recipes give no questions to train or to validate on. It takes more, or more varied ones."
        )

    def report(epoch: Epoch) -> None:
        progress("Training", epoch.number, plan.settings.epochs, f"{epoch.accuracy:.1%} on validation")

    progress("Training", 0, plan.settings.epochs)
    network, epochs = train(
        plan.kind,
        library,
        lessons,
        checks,
        plan.settings,
        seed=plan.seed,
        device=plan.device,
        seconds=plan.seconds,
        report=report,
    )
    model = Model(
        network=network,
        vectors=vectors,
        medium=exam.medium,
        features=material.features_name,
        tasks=material.tasks,
        trained_on=frozenset(exam.recipes[number].fingerprint for number in training),
        validated_on=frozenset(exam.recipes[number].fingerprint for number in validation),
    )
    best = max(epochs, key=lambda epoch: epoch.accuracy)
    return model, Trained(
        model=path,
        kind=plan.kind,
        tasks=tuple(task_name(task, exam.medium) for task in material.tasks),
        parameters=sum(weights.numel() for weights in network.parameters()),
        training_recipes=len(training),
        validation_recipes=len(validation),
        test_recipes=len(test),
        epochs=len(epochs),
        best_epoch=best.number,
        validation_accuracy=best.accuracy,
    )


def _divided(material: Material, seed: int) -> Sequence[Sequence[int]]:
    """Recipes for training, validation and the test."""
    if len(material.parts) == 2:
        return (*material.parts, ())
    exam = material.exam
    usable = [number for number, recipe in enumerate(exam.recipes) if exam.asked or recipe.can_be_asked]
    if len(usable) < ENOUGH:
        which = "questions" if exam.asked else f"{'photos of' if exam.medium == 'photos' else 'actions in'} four steps"
        raise InputError(f"Training needs at least {ENOUGH} recipes with {which}, and there are {len(usable)}.")
    held = max(2, round(HELD_BACK * len(usable)))
    return split(usable, (len(usable) - 2 * held, held, held), seed)


def _device(name: str) -> str:
    if (device := usable_device(name)) is None:
        raise InputError(f"torch cannot use the device {name!r} here. Try --device cpu.")
    return str(device)
