"""What one training run learns from and is validated on. No recipe, and no recipe's items, are in both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from embed.prn.data import ChoiceQuestion, EncodedRecipes, Task
from embed.prn.questions import QuestionMaker, confined

PER_EPOCH = 2048
"""About how many questions are made for an epoch, if one for each recipe and task would be fewer."""
PER_TEST = 1024
MOST = 8
"""Questions for one recipe and task. More would mostly repeat each other."""


@dataclass(frozen=True)
class TrainingSplit:
    """Given questions, and more that are made wherever the procedures' steps have items."""

    library: EncodedRecipes
    tasks: Sequence[Task]
    given: Sequence[ChoiceQuestion] = ()
    most_recipes: int | None = None
    """Questions for an epoch, or for validation, are made for at most so many recipes."""

    def epoch_questions(self, procedures: Sequence[int]) -> Callable[[np.random.Generator], list[ChoiceQuestion]]:
        """Return what gives an epoch's questions. Made ones are new every time, so they cannot be learned by heart."""
        given, maker = confined(self.given, self.library, procedures), self._maker(procedures)
        count = self._count(procedures, PER_EPOCH)
        return lambda random: [*given, *maker.make(self.tasks, count, random, self.most_recipes)]

    def validation(self, procedures: Sequence[int]) -> list[ChoiceQuestion]:
        """Given and made questions together, since a few hundred alone would pick the best epoch by luck."""
        return [*self._given(procedures), *self._made(procedures)]

    def test(self, procedures: Sequence[int]) -> list[ChoiceQuestion]:
        """The given questions; where there are none at all, made ones, the same every time."""
        return self._given(procedures) if self.given else self._made(procedures)

    def _given(self, procedures: Sequence[int]) -> list[ChoiceQuestion]:
        inside = set(procedures)
        return [question for question in self.given if question.procedure in inside]

    def _made(self, procedures: Sequence[int]) -> list[ChoiceQuestion]:
        count = self._count(procedures, PER_TEST)
        return self._maker(procedures).make(self.tasks, count, np.random.default_rng(0), self.most_recipes)

    def _maker(self, procedures: Sequence[int]) -> QuestionMaker:
        # Matching would hide what a test of given questions rewards, such as that a first step lists ingredients.
        return QuestionMaker(self.library, procedures, matched=not self.given)

    def _count(self, procedures: Sequence[int], wanted: int) -> int:
        wanted = wanted if self.most_recipes is None else self.most_recipes * len(self.tasks)
        return min(MOST, -(-wanted // max(len(procedures) * len(self.tasks), 1)))
