"""Recipes and questions in words and paths, and their conversion to the arrays that `embed.prn` reads."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from embed.prn.data import BLANK, SHOWN, ChoiceQuestion, EncodedRecipes, Floats, Procedure, Task
from kg.prn.words import WordVectors, words_of

Medium = Literal["photos", "titles", "flows"]
MEDIA: tuple[Medium, ...] = get_args(Medium)
"""What stands for a step in a question."""

STATE_TASK = "state"

Item = Path | str | tuple[int, int]
"""A photo, a title, or the numbers of a recipe and of one of its steps."""
Features = Callable[[Sequence[Any]], Floats]
"""Gives one row for each item."""


@dataclass(frozen=True, slots=True)
class QuestionRecipe:
    """A recipe, as far as a model or a question needs it."""

    id: str
    steps: tuple[str, ...]
    entities: tuple[str, ...]
    items: tuple[tuple[Item, ...], ...] = ()
    """Those of each step, where they are known."""
    states: tuple[tuple[int, ...], ...] = ()
    acted_on: tuple[tuple[bool, ...], ...] = ()
    """The labels of the state task, as in `Procedure`."""

    @property
    def fingerprint(self) -> str:
        """The same for recipes whose steps have the same words."""
        return hashlib.sha256(" ".join(words_of(" ".join(self.steps))).encode()).hexdigest()[:12]

    @property
    def can_be_asked(self) -> bool:
        """Whether enough of its steps have items to make a question."""
        return sum(map(bool, self.items)) >= SHOWN


@dataclass(frozen=True, slots=True)
class GivenQuestion:
    """A question that somebody else made. None is the blank among the shown items."""

    id: str
    task: Task
    recipe: int
    shown: tuple[Item | None, ...]
    choices: tuple[tuple[Item, ...], ...]
    answer: int | None


@dataclass(frozen=True)
class QuestionSet:
    """Recipes, and any questions that came with them."""

    medium: Medium
    recipes: tuple[QuestionRecipe, ...]
    asked: tuple[GivenQuestion, ...] = ()

    def items(self) -> list[Item]:
        """Every item once, in the order of `EncodedRecipes.items`."""
        groups: list[Iterable[Item | None]] = [step for recipe in self.recipes for step in recipe.items]
        groups += [group for question in self.asked for group in (question.shown, *question.choices)]
        return list(dict.fromkeys(item for group in groups for item in group if item is not None))

    def questions(self) -> list[ChoiceQuestion]:
        """`asked`, with rows in the place of items."""
        rows = {item: row for row, item in enumerate(self.items())}
        return [
            ChoiceQuestion(
                question.task,
                question.recipe,
                tuple(BLANK if item is None else rows[item] for item in question.shown),
                tuple(tuple(rows[item] for item in choice) for choice in question.choices),
                question.answer,
            )
            for question in self.asked
        ]

    def library(self, vectors: WordVectors, features: Features | None) -> EncodedRecipes:
        """The arrays. Names of files and recipes stay behind."""
        items = self.items()
        rows = {item: row for row, item in enumerate(items)}
        words: dict[str, int] = {}

        def numbered(text: str) -> tuple[int, ...]:
            return tuple(words.setdefault(word, len(words)) for word in words_of(text))

        procedures = tuple(
            Procedure(
                tuple(map(numbered, recipe.steps)),
                tuple(map(numbered, recipe.entities)),
                tuple(tuple(rows[item] for item in step) for step in recipe.items),
                recipe.states,
                recipe.acted_on,
            )
            for recipe in self.recipes
        )
        table = features(items) if features and items else np.zeros((0, 1), dtype=np.float32)
        return EncodedRecipes(procedures, tuple(words), vectors.of(list(words)), table)


def task_name(task: str, medium: Medium) -> str:
    """The name that RecipeQA gives a task, such as `visual_cloze`; on flow vectors, `flow_cloze`."""
    prefix = {"photos": "visual", "titles": "textual", "flows": "flow"}[medium]
    return task if task == "average" else f"{prefix}_{task}"
