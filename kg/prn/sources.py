"""Finds the recipes and questions that a command names, and what makes the features of their items."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from embed.prn.data import TASKS, Task
from kg.core.errors import InputError, NotFoundError
from kg.core.flow import Flow
from kg.core.progress import Progress
from kg.prn import recipeqa
from kg.prn.encoders import MiniLm, ResNet
from kg.prn.features import photo_features, text_features
from kg.prn.own_recipes import FlowFeatures, by_sentence, distinct, flow_questions, photo_questions, question_recipe
from kg.prn.question_set import MEDIA, Features, Medium, QuestionRecipe, QuestionSet
from kg.prn.state_labels import StateLabeller
from kg.substitute.model import model_in_use
from kg.workspace.workspace import Workspace

ENOUGH = 8
"""The fewest recipes that leave some to train on, two to validate on and two to test on."""


@dataclass(frozen=True)
class QuestionData:
    """A set of questions, and how to turn its items into vectors."""

    question_set: QuestionSet
    tasks: tuple[Task, ...]
    features: Features
    features_name: str
    parts: Sequence[Sequence[int]] = ()
    """The recipes of each RecipeQA file."""
    states: tuple[str, ...] = ()
    """The keys of the states that the recipes are labelled with; none if they have no labels."""
    by_sentence: Callable[[int], QuestionRecipe] | None = None
    """Gives a labelled recipe again, with a step for each sentence."""


@dataclass(frozen=True)
class QuestionLoader:
    """`sources` is one RecipeQA folder or file, or else whatever `flows` reads."""

    workspace: Workspace
    sources: Sequence[object]
    flows: Callable[[], Iterable[Flow]]
    images: str | os.PathLike[str] | None
    progress: Progress
    states: tuple[str, ...] = ()
    """The states that a trained model tells apart."""

    def data(self, splits: Sequence[Sequence[str]], medium: str | None, tasks: Sequence[str] = ()) -> QuestionData:
        """From a RecipeQA folder, it reads the first of `splits` of which all files are there."""
        asked = _checked_medium(medium)
        path = self._recipeqa()
        if path is None:
            return self._own(asked, _checked_tasks(tasks))
        files = _files(path, splits)
        asked = asked or ("photos" if "photos" in recipeqa.media_of(files[0]) else "titles")
        if asked == "flows":
            raise InputError("RecipeQA's questions show photos or titles, not flow vectors. Name recipes instead.")
        question_set, parts = recipeqa.read_questions(
            files, asked, _checked_tasks(tasks), self.workspace.lexicon, Path(self.images) if self.images else None
        )
        if not question_set.asked:
            raise InputError(f"{files[0]} has no {' or '.join(tasks) or 'such'} questions that show {asked}.")
        present = {question.task for question in question_set.asked}
        return self._encoded(question_set, tuple(task for task in TASKS if task in present), parts)

    def offers(self, splits: Sequence[Sequence[str]], medium: Medium) -> bool:
        """Whether the sources are of a kind whose questions can show `medium`."""
        path = self._recipeqa()
        return medium in recipeqa.media_of(_files(path, splits)[0]) if path else medium != "titles"

    def _recipeqa(self) -> Path | None:
        paths = [Path(source) for source in self.sources if isinstance(source, str | os.PathLike)]
        found = next(filter(recipeqa.is_recipeqa, paths), None)
        if found and len(self.sources) > 1:
            raise InputError(f"{found} is in RecipeQA's form, and cannot be joined with other sources. Name it alone.")
        return found

    def _own(self, medium: Medium | None, tasks: tuple[Task, ...]) -> QuestionData:
        if medium == "titles":
            raise InputError("Only RecipeQA's steps have titles. Name its folder, or one of its files.")
        flows = distinct(self.flows())
        if medium != "flows":
            question_set = photo_questions(flows)
            if medium or sum(recipe.can_be_asked for recipe in question_set.recipes) >= ENOUGH:
                return self._encoded(question_set, tasks)
        features = FlowFeatures(flows, model_in_use(self.workspace.folder).flow, self.workspace.knowledge)
        labeller = StateLabeller(self.workspace.lexicon, self.states)

        def sentences(number: int) -> QuestionRecipe:
            flow, _ = by_sentence(flows[number])
            return labeller.labelled(question_recipe(flow), flow)

        return QuestionData(
            flow_questions(flows, labeller), tasks, features, features.name, (), labeller.keys, sentences
        )

    def _encoded(
        self, question_set: QuestionSet, tasks: tuple[Task, ...], parts: Sequence[Sequence[int]] = ()
    ) -> QuestionData:
        features: Features
        if question_set.medium == "photos":
            features, name = partial(photo_features, encoder=ResNet(), progress=self.progress), ResNet().name
        else:
            features, name = partial(text_features, encoder=MiniLm(), progress=self.progress), MiniLm().name
        return QuestionData(question_set, tasks, features, name, parts)


def _files(path: Path, splits: Sequence[Sequence[str]]) -> list[Path]:
    if not path.is_dir():
        return [path]
    for names in splits:
        files = [file for name in names if (file := recipeqa.split_file(path, name))]
        if len(files) == len(names):
            return files
    raise InputError(f"{path} has no {' or '.join(dict.fromkeys(f'{names[0]}.json' for names in splits))}.")


def _checked_medium(medium: str | None) -> Medium | None:
    if medium is not None and medium not in MEDIA:
        raise NotFoundError.among("kind of item", medium, MEDIA)
    return next((known for known in MEDIA if known == medium), None)


def _checked_tasks(tasks: Sequence[str]) -> tuple[Task, ...]:
    for task in tasks:
        if task not in TASKS:
            raise NotFoundError.among("task", task, TASKS)
    return tuple(task for task in TASKS if task in tasks or not tasks)
