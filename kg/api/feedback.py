"""Feedback on swaps."""

import os
from typing import TYPE_CHECKING

from kg.api.base import Base, RecipeLike
from kg.core.progress import Progress, silent
from kg.substitute.answers import FeedbackReport

if TYPE_CHECKING:
    from kg.substitute.feedback import Feedback


class FeedbackMethods(Base):
    """Feedback counts at once, and `train` learns from it."""

    def add_feedback(
        self, ingredient: str, substitute: str, *, recipe: RecipeLike | None = None, accepted: bool = True
    ) -> None:
        """Say that a swap works or does not: in one recipe, or without one in general."""
        from kg.substitute.feedback import store_feedback

        feedback = self._feedback(ingredient, substitute, recipe, accepted)
        with self._workspace.writing() as writer:
            store_feedback(writer, [feedback], renew=True)

    def remove_feedback(self, ingredient: str, substitute: str, *, recipe: RecipeLike | None = None) -> None:
        """Take back what was said of a swap. A model that has learned from it keeps that until the next `train`."""
        from kg.substitute.feedback import remove_feedback

        feedback = self._feedback(ingredient, substitute, recipe, accepted=True)
        with self._workspace.existing().writing() as writer:
            remove_feedback(writer, feedback)

    def import_feedback(self, source: str | os.PathLike[str], *, progress: Progress = silent) -> FeedbackReport:
        """Store the `{"recipe", "replace", "with", "accepted"}` lines of a file. A bad line is reported and skipped.

        The recipes are only the swaps' context, and do not join the collection.
        """
        from kg.substitute.feedback import import_feedback

        return import_feedback(os.fspath(source), self._workspace, progress)

    def _feedback(self, ingredient: str, substitute: str, recipe: RecipeLike | None, accepted: bool) -> "Feedback":
        from kg.substitute.feedback import judged
        from kg.substitute.questions import ingredients_named

        foods = self._workspace.knowledge.foods
        if recipe is None:
            return judged(ingredient, substitute, accepted, foods)
        flow, stored_id = self._resolve(recipe)
        return judged((flow, ingredients_named(flow, ingredient, foods)[0]), substitute, accepted, foods, stored_id)
