"""The recipes and questions that a command works on, with what their items are and what makes features of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from embed.common.arrays import Floats
from embed.prn.data import NO_ITEMS, ChoiceQuestion, Procedure
from embed.prn.measures import AVERAGE
from embed.prn.settings import TASKS, Task
from kg.core import NotFoundError
from kg.prn.encoders import FlowEncoder, PretrainedEncoder

MEDIA = {"photos": "visual", "titles": "textual", "flows": "flow"}
"""What can stand for a step in a question, and how the names of its tasks begin."""
STATE_TASK = "state"
ENOUGH = 8
"""The fewest recipes that leave some to train on, two to validate on and two to test on."""


@dataclass(frozen=True)
class QuestionSet:
    """Recipes, and any questions that came with them."""

    medium: str
    recipes: Sequence[Procedure]
    items: Sequence[Any]
    """What each row stands for: a photo's path, a title, or a step of a flow."""
    encoder: FlowEncoder | PretrainedEncoder
    tasks: tuple[Task, ...] = TASKS
    given: Sequence[ChoiceQuestion] = ()
    parts: Sequence[Sequence[Procedure]] = ()
    """The recipes of each RecipeQA file."""
    states: tuple[str, ...] = ()
    """The keys of the states that the recipes are labelled with; none if they have no labels."""
    by_sentence: Callable[[Procedure], Procedure] | None = None
    """Gives a labelled recipe again, with a step for each sentence."""

    @cached_property
    def features(self) -> Floats:
        """[items, features]"""
        return self.encoder.features(self.items) if self.items else NO_ITEMS

    def askable(self, recipes: Sequence[Procedure]) -> list[Procedure]:
        """Leave out the recipes on which no question can be made, unless questions are given."""
        return [recipe for recipe in recipes if self.given or recipe.can_be_asked]


def task_name(task: str, medium: str) -> str:
    """The name that RecipeQA gives a task, such as `visual_cloze`; on flow vectors, `flow_cloze`."""
    return task if task == AVERAGE else f"{MEDIA[medium]}_{task}"


def check_names(kind: str, known: Collection[str], *names: str | None) -> None:
    """Refuse a name that is not known."""
    for name in names:
        if name is not None and name not in known:
            raise NotFoundError.among(kind, name, known)
