"""`prn train`, `evaluate` and `answer`: trains a network on a set of questions, and tests it beside the baselines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from embed.common.arrays import Floats
from embed.common.devices import usable_device
from embed.prn.data import BLANK, NO_ITEMS, ChoiceQuestion, Procedure, in_order
from embed.prn.measures import AVERAGE, estimates, hasty_student, match_steps, right_answers, state_estimate
from embed.prn.networks import StaticBidaf, state_marks, trackable
from embed.prn.questions import TrainingSplit, questions_on, split
from embed.prn.settings import KINDS, OBJECTIVES, SIZES
from embed.prn.training import Lessons, score, train
from kg.core import InputError, ModelError, Progress, log
from kg.prn import STARTER
from kg.prn.encoders import ENOUGH, STATE_TASK, QuestionSet, Siglip, check_names, load_vectors, task_name
from kg.prn.model import PrnModel
from kg.prn.results import ChoiceAnswer, PrnTrainReport, TaskScore

HELD_BACK, MOST_HELD_BACK = 0.15, 1500
"""The share of the recipes for validation, and again for the test; and the most of them."""
QUESTION_RECIPES = (100, 400)
"""Beside the state task, an epoch asks about one recipe in 30, within these bounds. Questions cost far more."""
_Side = Sequence[Procedure]
HASTY, SIGLIP = "hasty", "siglip"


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


def _question_lessons(data: QuestionSet, training: _Side, validation: _Side, seed: int, *, tracks: bool) -> Lessons:
    if any(question.answer is None for question in data.given):
        raise InputError("Some of the questions have no answer, so they cannot be learned from.")
    most_recipes = int(np.clip(len(training) // 30, *QUESTION_RECIPES)) if tracks else None
    sides = TrainingSplit(data.recipes, data.features, data.tasks, data.given, most_recipes)
    of_epoch, checks = sides.epoch_questions(data.askable(training)), sides.fixed_questions(data.askable(validation))
    if not (checks and of_epoch(np.random.default_rng(seed))):
        raise InputError("These recipes give no questions to train or to validate on. Give more, or more varied ones.")
    return Lessons(data.features, of_epoch, checks)


def _divided(data: QuestionSet, seed: int, *, asks: bool, tracks: bool) -> Sequence[_Side]:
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


def evaluate(data: QuestionSet, model: PrnModel | None, siglip: bool, progress: Progress) -> Iterator[TaskScore]:
    """The accuracy of each method, on recipes that the model has not seen."""
    if any(question.answer is None for question in data.given):
        raise InputError("Some of the questions have no answer to check against. Use `cookgraph prn answer`.")
    if siglip and data.medium != "photos":
        raise InputError(f"SigLIP matches photos, and these questions show {data.medium}.")
    recipes = _unseen(data, model)
    if not model or model.tasks:
        questions = _questions(data, data.askable(recipes))
        scores: dict[str, list[Floats]] = {}
        if model:
            scores[model.network.kind] = score(model.network, data.features, questions)
        if siglip:
            scores[SIGLIP] = siglip_scores(data, questions, progress)
        scores[HASTY] = [hasty_student(data.features, question) for question in questions]
        for method, rows in scores.items():
            for task, found in estimates(questions, right_answers(questions, rows)).items():
                count = sum(task in (question.task, AVERAGE) for question in questions)
                yield TaskScore(method, task_name(task, data.medium), found.value, found.low, found.high, count)
    if model and model.states and isinstance(network := model.network, StaticBidaf):
        marks = state_marks(network, trackable(recipes, network.settings))
        if count := sum(map(len, marks)):
            found = state_estimate(marks)
            yield TaskScore(network.kind, STATE_TASK, found.value, found.low, found.high, count)


def answer(data: QuestionSet, model: PrnModel | None, progress: Progress) -> list[ChoiceAnswer]:
    """The model's answers. Without a model, SigLIP's."""
    if not model and data.medium != "photos":
        raise ModelError(f"Questions that show {data.medium} need a model. Make one with `cookgraph prn train`.")
    if model and not model.tasks:
        raise ModelError("The model was trained on states alone. Train it with --objective both to answer questions.")
    questions = _questions(data, data.recipes)
    rows = score(model.network, data.features, questions) if model else siglip_scores(data, questions, progress)
    return [
        ChoiceAnswer(
            qid=str(number) if question.id is None else question.id,
            recipe=question.procedure.name,
            task=task_name(question.task, data.medium),
            method=model.network.kind if model else SIGLIP,
            choice=int(scores.argmax()),
            chosen=tuple(str(data.items[row]) for row in question.choices[scores.argmax()]),
            scores=tuple(round(value, 4) for value in scores.tolist()),
            answer=question.answer,
        )
        for number, (question, scores) in enumerate(zip(questions, rows, strict=True), 1)
    ]


def siglip_scores(data: QuestionSet, questions: Sequence[ChoiceQuestion], progress: Progress) -> list[Floats]:
    """Scores from matching photos to the text of the steps. Only what the questions use is read."""
    encoder = Siglip(progress)
    rows = sorted({row for each in questions for group in (each.shown, *each.choices) for row in group} - {BLANK})
    found = encoder.features(in_order(data.items, rows))
    photos = np.zeros((len(data.items), found.shape[1]), dtype=np.float32)
    photos[rows] = found
    steps = {recipe: encoder.features(recipe.steps) for recipe in {question.procedure for question in questions}}
    return [match_steps(photos, steps[question.procedure], question) for question in questions]


def _questions(data: QuestionSet, recipes: _Side) -> list[ChoiceQuestion]:
    if data.given:
        return questions_on(recipes, data.given)
    if made := TrainingSplit(data.recipes, data.features, data.tasks).fixed_questions(recipes):
        return made
    if len(recipes) < len(data.askable(data.recipes)):
        raise InputError("The model, or the starter before it, has seen too many of these recipes. Use others.")
    raise InputError(f"No question can be made: it takes a recipe with {data.medium} for four steps.")


def _unseen(data: QuestionSet, model: PrnModel | None) -> _Side:
    asked = list(dict.fromkeys(question.procedure for question in data.given))
    usable = asked or (data.recipes if model and model.states else data.askable(data.recipes))
    if model is None or not usable:
        return usable
    untrained = [recipe for recipe in usable if recipe.fingerprint not in model.trained_on]
    unseen = [recipe for recipe in untrained if recipe.fingerprint not in model.validated_on]
    if not untrained:
        raise InputError("The model was trained on all of these recipes. Evaluate it on others.")
    if not unseen:
        log.warning("These recipes chose the model's best epoch, so its figures are a little high.")
    kept = unseen or untrained
    if len(kept) < len(usable):
        log.info("Testing on %d of %d recipes: the model has seen the others.", len(kept), len(usable))
    return kept
