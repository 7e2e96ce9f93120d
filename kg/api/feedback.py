"""Feedback on swaps."""

import os

from kg.api.base import Base, RecipeLike
from kg.core import Progress, silent
from kg.core.files import PathLike
from kg.substitute import feedback as swaps
from kg.substitute.answers import FeedbackEntry, FeedbackReport
from kg.substitute.feedback import JudgedSwap, judged
from kg.substitute.questions import checked_name, ingredients_named


class Judging(Base):
    """Feedback counts at once, and `train` learns from it."""

    def add_feedback(
        self, ingredient: str, substitute: str, *, recipe: RecipeLike | None = None, accepted: bool = True
    ) -> None:
        """Say that a swap works or does not. A later word on the same swap replaces the earlier one.

        Args:
            ingredient: The food that is replaced; with a recipe, also its line or its id.
            substitute: What takes its place.
            recipe: The recipe that it holds for. Without one, it holds in general.
            accepted: False if the swap does not work.

        Raises:
            InputError: A name is empty, or the recipe has no such ingredient.

        Example:
            >>> graph.add_feedback("butter", "duck fat", recipe="Omelette")
            >>> graph.substitute("Omelette", "butter").suggestions[0].name
            'duck fat'
        """
        feedback = self._feedback(ingredient, substitute, recipe, accepted)
        with self._workspace.writing() as writer:
            swaps.store_feedback(writer, [feedback], renew=True)

    def feedback(
        self, ingredient: str | None = None, *, recipe: RecipeLike | None = None, accepted: bool | None = None
    ) -> list[FeedbackEntry]:
        """List the stored verdicts on swaps, newest first.

        Args:
            ingredient: Only those on replacing this food.
            recipe: Only those that apply to this recipe, with those that hold in general.
            accepted: Only acceptances, or only rejections.

        Raises:
            InputError: The recipe cannot be found, or has no such ingredient.

        Example:
            >>> graph.add_feedback("butter", "lard", accepted=False)
            >>> [each.substitute for each in graph.feedback("butter", recipe="Scones", accepted=False)]
            ['lard']
        """
        workspace = self._workspace
        foods, found = workspace.knowledge.foods, None if recipe is None else self._resolve(recipe)
        food = None if ingredient is None else foods.food(checked_name(ingredient, "The ingredient"))
        if found and ingredient is not None:
            food = ingredients_named(found.flow, ingredient, foods)[0].food
        entries = swaps.list_feedback(workspace, food, (found.flow.recipe, found.stored_id) if found else None)
        return [each for each in entries if accepted in (None, each.accepted)]

    def remove_feedback(self, ingredient: str, substitute: str, *, recipe: RecipeLike | None = None) -> None:
        """Take back what was said of a swap. A model that has learned from it keeps that until the next `train`.

        Args:
            ingredient: The food that was replaced.
            substitute: What took its place.
            recipe: The recipe that the verdict was given for, if any.

        Raises:
            NotFoundError: Nothing was said of that swap there.

        Example:
            >>> graph.add_feedback("sugar", "honey")
            >>> graph.remove_feedback("sugar", "honey")
        """
        feedback = self._feedback(ingredient, substitute, recipe, accepted=True)
        with self._workspace.existing().writing() as writer:
            swaps.remove_feedback(writer, feedback)

    def forget_feedback(self, feedback_id: str) -> None:
        """Take back the verdict that `feedback` lists with an id, even if its recipe has changed or gone.

        Example:
            >>> graph.add_feedback("sugar", "sand", accepted=False)
            >>> graph.forget_feedback(graph.feedback("sugar")[0].id)
            >>> graph.feedback("sugar")
            []
        """
        with self._workspace.existing().writing() as writer:
            swaps.remove_feedback(writer, feedback_id)

    def import_feedback(self, source: PathLike, *, progress: Progress = silent) -> FeedbackReport:
        """Store the `{"recipe", "replace", "with", "accepted"}` lines of a file. A bad line is reported and skipped.

        Args:
            source: A JSON Lines file. Its recipes are only the swaps' context, and do not join the collection.

        Raises:
            InputError: The file cannot be read, or holds no swaps.

        Example:
            >>> from pathlib import Path
            >>> _ = Path("swaps.jsonl").write_text('{"replace": "walnuts", "with": "pecans"}')
            >>> graph.import_feedback("swaps.jsonl").added
            1
        """
        return swaps.import_feedback(os.fspath(source), self._workspace, progress)

    def _feedback(self, ingredient: str, substitute: str, recipe: RecipeLike | None, accepted: bool) -> JudgedSwap:
        foods = self._workspace.knowledge.foods
        if recipe is None:
            return judged(ingredient, substitute, accepted, foods)
        flow, stored_id, _ = self._resolve(recipe)
        return judged((flow, ingredients_named(flow, ingredient, foods)[0]), substitute, accepted, foods, stored_id)
