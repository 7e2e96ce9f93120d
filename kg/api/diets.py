"""Allergens and diets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kg.api.base import Base, RecipeLike
from kg.core.errors import InputError, NotFoundError
from kg.core.flow import Flow
from kg.core.recipe import Skipped
from kg.diets import Avoid, Diets, RecipeCheck
from kg.diets.avoid import DietNames, resolve
from kg.workspace.household import asked_or_saved, saved_names
from kg.workspace.workspace import Workspace


class Checking(Base):
    """Check recipes against what someone avoids. With no `avoid`, the saved list applies."""

    def check(self, recipe: RecipeLike, avoid: str | Iterable[str] = ()) -> RecipeCheck:
        """The verdict on a recipe and on each of its foods: `conflict`, `unknown` or `clear`."""
        workspace = self._workspace
        wanted = _something_to_avoid(workspace, avoid)
        return _checked(Diets(workspace.knowledge), wanted, *self._resolve(recipe))

    def check_all(self, *recipes: RecipeLike, avoid: str | Iterable[str] = ()) -> Iterator[RecipeCheck | Skipped]:
        """Like `check`, for every recipe of every file or folder named."""
        workspace = self._workspace
        diets, wanted = Diets(workspace.knowledge), _something_to_avoid(workspace, avoid)
        return (
            item if isinstance(item, Skipped) else _checked(diets, wanted, *item) for item in self._resolve_all(recipes)
        )

    def diets(self) -> dict[str, list[str]]:
        """Each allergen and diet that can be avoided, with what it keeps out."""
        avoids = self._workspace.lexicon.view(DietNames).by_iri.values()
        return {avoid.names[0]: [concern.label for concern in avoid.concerns] for avoid in avoids}

    def avoided(self) -> list[str]:
        """The saved avoid list."""
        return saved_names(self._workspace)

    def avoid(self, *names: str) -> list[str]:
        """Add to the saved avoid list, and return it."""
        workspace = self._workspace
        added = resolve(names, workspace.knowledge).names
        with workspace.writing():
            workspace.settings.set(avoid=list(dict.fromkeys([*saved_names(workspace), *added])))
        return saved_names(workspace)

    def allow(self, *names: str) -> list[str]:
        """Take names off the saved avoid list, and return it."""
        workspace = self._workspace
        saved = saved_names(workspace)
        # A saved name is taken as it stands, for the lexicon may have lost it since.
        dropped = {*resolve(set(names) - set(saved), workspace.knowledge).names, *set(names) & set(saved)}
        if absent := sorted(dropped - set(saved)):
            raise NotFoundError(f"{absent[0]!r} is not on the avoid list, which has: {', '.join(saved) or 'nothing'}.")
        with workspace.writing():
            workspace.settings.set(avoid=[name for name in saved_names(workspace) if name not in dropped])
        return saved_names(workspace)


def _something_to_avoid(workspace: Workspace, names: str | Iterable[str]) -> Avoid:
    avoid = asked_or_saved(workspace, names)
    if not avoid:
        raise InputError("Nothing to check for. Give --avoid, as in `--avoid milk`, or save a list: `cookgraph avoid`.")
    return avoid


def _checked(diets: Diets, avoid: Avoid, flow: Flow, stored_id: str | None) -> RecipeCheck:
    return replace(diets.check(flow, avoid), id=stored_id or flow.recipe.id)
