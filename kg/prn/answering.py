"""`prn evaluate` and `prn answer`: puts questions to a model and to the baselines that need no training."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from embed.common.arrays import Floats
from embed.prn.data import BLANK, ChoiceQuestion, Procedure, in_order
from embed.prn.measures import AVERAGE, estimates, right_answers, state_estimate
from embed.prn.networks import StaticBidaf
from embed.prn.questions import TrainingSplit, questions_on
from embed.prn.states import state_marks, trackable
from embed.prn.training import score
from embed.prn.untrained import hasty_student, match_steps
from kg.core import InputError, ModelError, Progress
from kg.prn.encoders import Siglip
from kg.prn.model import PrnModel
from kg.prn.question_set import STATE_TASK, QuestionSet, task_name
from kg.prn.results import ChoiceAnswer, TaskScore

log = logging.getLogger("cookgraph")
HASTY, SIGLIP = "hasty", "siglip"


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


def _questions(data: QuestionSet, recipes: Sequence[Procedure]) -> list[ChoiceQuestion]:
    if data.given:
        return questions_on(recipes, data.given)
    if made := TrainingSplit(data.recipes, data.features, data.tasks).fixed_questions(recipes):
        return made
    if len(recipes) < len(data.askable(data.recipes)):
        raise InputError("The model, or the starter before it, has seen too many of these recipes. Use others.")
    raise InputError(f"No question can be made: it takes a recipe with {data.medium} for four steps.")


def _unseen(data: QuestionSet, model: PrnModel | None) -> Sequence[Procedure]:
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
