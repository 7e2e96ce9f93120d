"""`prn evaluate` and `prn answer`: puts questions to a model and to the baselines that need no training."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from embed.prn.batches import Batcher
from embed.prn.data import ChoiceQuestion, EncodedRecipes, Floats
from embed.prn.measures import Estimate, estimates, right_answers
from embed.prn.networks import StaticBidaf
from embed.prn.splits import TrainingSplit
from embed.prn.state_task import guess_states, state_estimate, state_marks, trackable
from embed.prn.training import score
from embed.prn.untrained import hasty_student, match_steps
from kg.core.errors import InputError, ModelError
from kg.core.progress import Progress
from kg.prn.encoders import Siglip
from kg.prn.features import photo_features, text_features
from kg.prn.model import PrnModel
from kg.prn.question_set import STATE_TASK, Item, QuestionSet, task_name
from kg.prn.results import ChoiceAnswer, TaskScore
from kg.prn.sources import QuestionData
from kg.prn.words import WordVectors

log = logging.getLogger("cookgraph")
HASTY, SIGLIP = "hasty", "siglip"
_NO_WORDS = WordVectors({}, np.zeros((1, 1), dtype=np.float32))


class QuestionAnswerer:
    """Puts a set of questions to a model, if there is one, and to the baselines."""

    def __init__(self, data: QuestionData, model: PrnModel | None, progress: Progress) -> None:
        if model and model.tasks and model.features != data.features_name:
            raise ModelError(
                f"The model learned from the features of {model.features}, and those in use are of "
                f"{data.features_name}. Run `cookgraph prn train` again."
            )
        self._data = data
        self._question_set = data.question_set
        self._model = model
        self._progress = progress

    def evaluate(self, siglip: bool) -> list[TaskScore]:
        """The accuracy of each method, on recipes that the model has not seen."""
        if any(question.answer is None for question in self._question_set.asked):
            raise InputError("Some of the questions have no answer to check against. Use `cookgraph prn answer`.")
        if siglip and self._question_set.medium != "photos":
            raise InputError(f"SigLIP matches photos, and these questions show {self._question_set.medium}.")
        unseen, model = self._unseen(), self._model
        if model and not model.tasks:
            return self._state_scores(unseen)
        questions = self._questions(
            [n for n in unseen if self._question_set.asked or self._question_set.recipes[n].can_be_asked]
        )
        methods = [model.network.kind] if model else []
        return [
            _score(method, task_name(task, self._question_set.medium), found)
            for method in (*methods, *[SIGLIP] * siglip, HASTY)
            for task, found in estimates(questions, right_answers(questions, self._scores(method, questions))).items()
        ] + self._state_scores(unseen)

    def _state_scores(self, recipes: Sequence[int]) -> list[TaskScore]:
        network = self._model.network if self._model and self._model.states else None
        if not isinstance(network, StaticBidaf):
            return []
        procedures = trackable(self._library, recipes, network.settings)
        guesses = guess_states(network, Batcher.of(self._library, network.settings, network.device), procedures)
        marks = list(map(state_marks, procedures, guesses))
        if not any(map(len, marks)):
            return []
        return [_score(network.kind, STATE_TASK, state_estimate(marks))]

    def answer(self) -> list[ChoiceAnswer]:
        """The model's answers. Without a model, SigLIP's."""
        question_set = self._question_set
        if not self._model and question_set.medium != "photos":
            raise ModelError(
                f"Questions that show {question_set.medium} need a model. Make one with `cookgraph prn train`."
            )
        if self._model and not self._model.tasks:
            raise ModelError(
                "The model was trained on states alone. Train it with --objective both to answer questions."
            )
        method = self._model.network.kind if self._model else SIGLIP
        questions, items = self._questions(range(len(question_set.recipes))), question_set.items()
        return [
            ChoiceAnswer(
                qid=question_set.asked[number].id if question_set.asked else str(number + 1),
                recipe=question_set.recipes[question.procedure].id,
                task=task_name(question.task, question_set.medium),
                method=method,
                choice=int(scores.argmax()),
                chosen=tuple(self._name(items[row]) for row in question.choices[scores.argmax()]),
                scores=tuple(round(value, 4) for value in scores.tolist()),
                answer=question.answer,
            )
            for number, (question, scores) in enumerate(zip(questions, self._scores(method, questions), strict=True))
        ]

    @cached_property
    def _library(self) -> EncodedRecipes:
        return self._question_set.library(self._model.vectors if self._model else _NO_WORDS, self._data.features)

    def _questions(self, recipes: Sequence[int]) -> list[ChoiceQuestion]:
        if self._question_set.asked:
            inside = set(recipes)
            return [question for question in self._question_set.questions() if question.procedure in inside]
        questions = TrainingSplit(self._library, self._data.tasks).test(recipes)
        if not questions:
            raise InputError(
                f"No question can be made: it takes a recipe with {self._question_set.medium} for four steps."
            )
        return questions

    def _unseen(self) -> Sequence[int]:
        question_set, model = self._question_set, self._model
        asked = {question.recipe for question in question_set.asked}
        tracks = bool(model and model.states)
        usable = [
            n for n, each in enumerate(question_set.recipes) if (n in asked if asked else tracks or each.can_be_asked)
        ]
        if model is None or not usable:
            return usable
        untrained = [number for number in usable if question_set.recipes[number].fingerprint not in model.trained_on]
        unseen = [number for number in untrained if question_set.recipes[number].fingerprint not in model.validated_on]
        if not untrained:
            raise InputError("The model was trained on all of these recipes. Evaluate it on others.")
        if not unseen:
            log.warning("These recipes chose the model's best epoch, so its figures are a little high.")
        kept = unseen or untrained
        if len(kept) < len(usable):
            log.info("Testing on %d of %d recipes: the model has seen the others.", len(kept), len(usable))
        return kept

    def _scores(self, method: str, questions: Sequence[ChoiceQuestion]) -> list[Floats]:
        if method == SIGLIP:
            return siglip_scores(self._question_set, questions, self._progress)
        if method == HASTY or self._model is None:
            return [hasty_student(self._library.items, question) for question in questions]
        return score(self._model.network, self._library, questions)

    def _name(self, item: Item) -> str:
        return f"{self._question_set.recipes[item[0]].id}, step {item[1] + 1}" if isinstance(item, tuple) else str(item)


def _score(method: str, task: str, found: Estimate) -> TaskScore:
    return TaskScore(
        method=method, task=task, accuracy=found.value, low=found.low, high=found.high, questions=found.questions
    )


def siglip_scores(question_set: QuestionSet, questions: Sequence[ChoiceQuestion], progress: Progress) -> list[Floats]:
    """Scores from matching photos to the text of the steps. Only what the questions use is read."""
    encoder, items = Siglip(), question_set.items()
    rows = sorted({row for q in questions for group in (q.shown, *q.choices) for row in group if row >= 0})
    found = photo_features([Path(str(items[row])) for row in rows], encoder, progress)
    photos = np.zeros((len(items), found.shape[1]), dtype=np.float32)
    photos[rows] = found
    numbers = {question.procedure for question in questions}
    steps = {number: text_features(question_set.recipes[number].steps, encoder, progress) for number in numbers}
    return [match_steps(photos, steps[question.procedure], question) for question in questions]
