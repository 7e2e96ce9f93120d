"""What to use instead."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from kg.api.base import Base, RecipeLike
from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.progress import Progress, silent
from kg.core.recipe import Skipped
from kg.substitute.answers import Adaptation, AnnotateReport, Substitutes, Unanswered
from kg.workspace.catalogue import find
from kg.workspace.household import asked_or_saved
from kg.workspace.workspace import Workspace

if TYPE_CHECKING:
    from kg.substitute.ranking import Asking, Ranker

Names = str | Iterable[str]


class Substitution(Base):
    """Substitutes. `avoid` names allergens, diets or foods; with none, the saved list applies.

    With a `pantry`, just those names are ranked. `method` is `blend`, `eatpim`, `eatpim-calculated` or `slot`.
    """

    def substitute(
        self,
        recipe: RecipeLike,
        ingredient: str,
        *,
        top: int = 5,
        avoid: Names = (),
        pantry: Names | None = None,
        method: str = "blend",
        save: bool = False,
    ) -> Substitutes:
        """The best substitutes for an ingredient, given by its name, its line or its id (`i2`).

        `save` writes them into the store as annotations.
        """
        from kg.substitute import annotations
        from kg.substitute.questions import ingredients_named

        workspace = self._workspace
        flow, stored_id = self._resolve(recipe)
        meant, *others = ingredients_named(flow, ingredient, workspace.knowledge.foods)
        if save:
            recipe_id = _stored(stored_id)
            with workspace.writing() as writer:
                asking = self._asking(workspace, top, avoid, pantry, method)
                answer = asking.answer(_unchanged(flow, workspace, recipe_id), meant, recipe_id)
                annotations.save(writer, asking, recipe_id, answer)
        else:
            answer = self._asking(workspace, top, avoid, pantry, method).answer(flow, meant, stored_id)
        also = (
            f"The recipe also has {flow.recipe.ingredients[each.line]!r}: ask for {each.id}." for each in others[:5]
        )
        return replace(answer, notes=(*answer.notes, *also))

    def substitute_batch(
        self,
        questions: Iterable[Mapping[str, Any] | Skipped],
        *,
        top: int = 5,
        avoid: Names = (),
        pantry: Names | None = None,
        method: str = "blend",
    ) -> Iterator[Substitutes | Unanswered]:
        """An answer to each `{"recipe": {...}, "replace": name or line}`, in order, streamed."""
        from kg.substitute.questions import read_asked

        workspace = self._workspace
        asking = self._asking(workspace, top, avoid, pantry, method)
        return (
            Unanswered(str(asked)) if isinstance(asked, InputError) else asking.answer(asked.flow, asked.ingredient)
            for asked in read_asked(questions, workspace)
        )

    def adapt(
        self, recipe: RecipeLike, avoid: Names = (), *, top: int = 3, pantry: Names | None = None, save: bool = False
    ) -> Adaptation:
        """The whole recipe with a swap for every conflict, and what could not be solved.

        `save` stores it as a recipe of its own that is derived from the original.
        """
        return self._adapter(avoid, top, pantry, save)(*self._resolve(recipe))

    def adapt_all(
        self, *recipes: RecipeLike, avoid: Names = (), top: int = 3, pantry: Names | None = None, save: bool = False
    ) -> Iterator[Adaptation | Skipped]:
        """Like `adapt`, for every recipe of every file or folder named."""
        adapt = self._adapter(avoid, top, pantry, save)
        return (item if isinstance(item, Skipped) else adapt(*item) for item in self._resolve_all(recipes))

    def annotate(
        self,
        *recipes: str,
        top: int = 3,
        avoid: Names = (),
        method: str = "blend",
        workers: int | None = None,
        progress: Progress = silent,
    ) -> AnnotateReport:
        """Write the best substitutes for every ingredient of some stored recipes, or of all, as annotations.

        Recipes that have them from the same model, settings and feedback are passed over. Ranking uses `workers`
        processes (by default, one a core).
        """
        from kg.substitute.annotating import annotate

        workspace = self._workspace
        if not workspace.exists:
            raise InputError("The store has no recipes to annotate. Add some with `cookgraph ingest`.")
        with workspace.writing(progress) as writer:
            ids = list(dict.fromkeys(find(workspace, name) for name in recipes)) or workspace.recipe_ids()
            return annotate(writer, self._asking(workspace, top, avoid, None, method), ids, workers)

    def _adapter(
        self, avoid: Names, top: int, pantry: Names | None, save: bool
    ) -> Callable[[Flow, str | None], Adaptation]:
        from kg.substitute.adapting import Adapter

        workspace = self._workspace
        asking = self._asking(workspace, top, avoid, pantry, "blend")
        if not asking.ranker.avoid:
            raise InputError(
                "Name an ingredient to replace, or say what to adapt the recipe to, as in `--avoid vegan`."
            )

        def adapt(flow: Flow, stored_id: str | None) -> Adaptation:
            adapter = Adapter(asking, flow, _stored(stored_id) if save else stored_id)
            if not save:
                return adapter.adaptation()
            with workspace.writing() as writer:
                return replace(adapter.adaptation(), saved_as=adapter.save(writer))

        return adapt

    def _asking(self, workspace: Workspace, top: int, avoid: Names, pantry: Names | None, method: str) -> "Asking":
        from kg.substitute.feedback import opinions
        from kg.substitute.model import model_in_use
        from kg.substitute.questions import pantry_names
        from kg.substitute.ranking import Asking

        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        names = None if pantry is None else pantry_names(pantry)
        ranker = self._ranker(
            model_in_use(workspace.folder), workspace.knowledge, asked_or_saved(workspace, avoid), names
        )
        return Asking(ranker, partial(opinions, workspace), top, method)

    @cached_property
    def _ranker(self) -> "Callable[..., Ranker]":
        """Keeps the last few warm. A new model or new knowledge is a new object, and so makes a new ranker."""
        from kg.substitute.ranking import Ranker

        return lru_cache(4)(Ranker)


def _stored(recipe_id: str | None) -> str:
    if recipe_id is None:
        raise InputError("Only a stored recipe can be saved to. Ingest it first, then name it by its title or id.")
    return recipe_id


def _unchanged(flow: Flow, workspace: Workspace, recipe_id: str) -> Flow:
    """Another writer may have had its turn while this one waited for the lock."""
    if workspace.flow(find(workspace, recipe_id)) != flow:
        raise InputError(f"The recipe {recipe_id} has just changed. Ask again.")
    return flow
