"""`prn evaluate` and `prn answer`: puts questions to a model and to the baselines that need no training."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from embed.prn.course import Course
from embed.prn.data import Floats, Library, Question
from embed.prn.measures import estimates, right_answers
from embed.prn.training import score
from embed.prn.untrained import hasty_student, match_steps
from kg.core.errors import InputError, ModelError
from kg.core.progress import Progress
from kg.prn.encoders import Siglip
from kg.prn.exam import Exam, Item, task_name
from kg.prn.features import photo_features, text_features
from kg.prn.material import Material
from kg.prn.model import Model
from kg.prn.results import Answer, Score
from kg.prn.words import WordVectors

log = logging.getLogger("cookgraph")
HASTY, SIGLIP = "hasty", "siglip"
_NO_WORDS = WordVectors({}, np.zeros((1, 1), dtype=np.float32))


class Examiner:
    """Some material, and the model that is to answer it, if there is one."""

    def __init__(self, material: Material, model: Model | None, progress: Progress) -> None:
        if model and model.features != material.features_name:
            raise ModelError(
                f"The model learned from the features of {model.features}, and those in use are of "
                f"{material.features_name}. Run `cookgraph prn train` again."
            )
        self._material = material
        self._exam = material.exam
        self._model = model
        self._progress = progress

    def evaluate(self, siglip: bool) -> list[Score]:
        """The accuracy of each method, on recipes that the model has not seen."""
        if any(question.answer is None for question in self._exam.asked):
            raise InputError("Some of the questions have no answer to check against. Use `cookgraph prn answer`.")
        if siglip and self._exam.medium != "photos":
            raise InputError(f"SigLIP matches photos, and these questions show {self._exam.medium}.")
        questions = self._questions(self._unseen())
        methods = [self._model.network.kind] if self._model else []
        return [
            Score(
                method=method,
                task=task_name(task, self._exam.medium),
                accuracy=found.value,
                low=found.low,
                high=found.high,
                questions=found.questions,
            )
            for method in (*methods, *[SIGLIP] * siglip, HASTY)
            for task, found in estimates(questions, right_answers(questions, self._scores(method, questions))).items()
        ]

    def answer(self) -> list[Answer]:
        """The model's answers. Without a model, SigLIP's."""
        exam = self._exam
        if not self._model and exam.medium != "photos":
            raise ModelError(f"Questions that show {exam.medium} need a model. Make one with `cookgraph prn train`.")
        method = self._model.network.kind if self._model else SIGLIP
        questions, items = self._questions(range(len(exam.recipes))), exam.items()
        return [
            Answer(
                qid=exam.asked[number].id if exam.asked else str(number + 1),
                recipe=exam.recipes[question.procedure].id,
                task=task_name(question.task, exam.medium),
                method=method,
                choice=int(scores.argmax()),
                chosen=tuple(self._name(items[row]) for row in question.choices[scores.argmax()]),
                scores=tuple(round(value, 4) for value in scores.tolist()),
                answer=question.answer,
            )
            for number, (question, scores) in enumerate(zip(questions, self._scores(method, questions), strict=True))
        ]

    @cached_property
    def _library(self) -> Library:
        return self._exam.library(self._model.vectors if self._model else _NO_WORDS, self._material.features)

    def _questions(self, recipes: Sequence[int]) -> list[Question]:
        if self._exam.asked:
            inside = set(recipes)
            return [question for question in self._exam.questions() if question.procedure in inside]
        questions = Course(self._library, self._material.tasks).test(recipes)
        if not questions:
            raise InputError(f"No question can be made: it takes a recipe with {self._exam.medium} for four steps.")
        return questions

    def _unseen(self) -> Sequence[int]:
        exam, model = self._exam, self._model
        asked = {question.recipe for question in exam.asked}
        usable = [n for n, recipe in enumerate(exam.recipes) if (n in asked if asked else recipe.can_be_asked)]
        if model is None or not usable:
            return usable
        untrained = [number for number in usable if exam.recipes[number].fingerprint not in model.trained_on]
        unseen = [number for number in untrained if exam.recipes[number].fingerprint not in model.validated_on]
        if not untrained:
            raise InputError("The model was trained on all of these recipes. Evaluate it on others.")
        if not unseen:
            log.warning("These recipes chose the model's best epoch, so its figures are a little high.")
        kept = unseen or untrained
        if len(kept) < len(usable):
            log.info("Testing on %d of %d recipes: the model has seen the others.", len(kept), len(usable))
        return kept

    def _scores(self, method: str, questions: Sequence[Question]) -> list[Floats]:
        if method == SIGLIP:
            return siglip_scores(self._exam, questions, self._progress)
        if method == HASTY or self._model is None:
            return [hasty_student(self._library.items, question) for question in questions]
        return score(self._model.network, self._library, questions)

    def _name(self, item: Item) -> str:
        return f"{self._exam.recipes[item[0]].id}, step {item[1] + 1}" if isinstance(item, tuple) else str(item)


def siglip_scores(exam: Exam, questions: Sequence[Question], progress: Progress) -> list[Floats]:
    """Scores from matching photos to the text of the steps. Only what the questions use is read."""
    encoder, items = Siglip(), exam.items()
    rows = sorted({row for q in questions for group in (q.shown, *q.choices) for row in group if row >= 0})
    found = photo_features([Path(str(items[row])) for row in rows], encoder, progress)
    photos = np.zeros((len(items), found.shape[1]), dtype=np.float32)
    photos[rows] = found
    numbers = {question.procedure for question in questions}
    steps = {number: text_features(exam.recipes[number].steps, encoder, progress) for number in numbers}
    return [match_steps(photos, steps[question.procedure], question) for question in questions]
