"""Allergens and diets."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from kg.api.base import Base, NamedRecipe, Names, RecipeLike
from kg.core import InputError, NotFoundError, Skipped
from kg.diets import Diets, RecipeCheck
from kg.diets.avoid import DietNames, resolve
from kg.workspace.household import asked_or_saved, saved_names
from kg.workspace.saved_substitutes import flag_avoided
from kg.workspace.workspace import Workspace


class Checking(Base):
    """Check recipes against what someone avoids. `avoid` adds to the saved list."""

    def check(self, recipe: RecipeLike, avoid: Names = ()) -> RecipeCheck:
        """Give the verdict on a recipe and on each of its foods: `conflict`, `unknown` or `clear`.

        Steps, notes, unread text and sub-recipes count too. The sub-recipes of a file are looked for beside it and
        then in the store; those of any other recipe, in the store.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe object.
            avoid: Allergens, diets, foods or FoodOn classes. They add to the saved list, unless one is "none".

        Raises:
            NotFoundError: The recipe, or a name to avoid, is not known.
            InputError: There is nothing to avoid, or the file does not hold just one recipe.

        Example:
            >>> result = graph.check("Pound Cake", "milk")
            >>> result.verdict
            'conflict'
            >>> graph.check("Guacamole", ["gluten", "vegan"]).verdict
            'clear'
        """
        return _checker(self._workspace, avoid)(self._resolve(recipe))

    def check_all(self, *recipes: RecipeLike, avoid: Names = ()) -> Iterator[RecipeCheck | Skipped]:
        """Check every recipe of every file or folder named. One that cannot be read comes as `Skipped`.

        Args:
            recipes: Stored recipes, files, folders or recipe objects.
            avoid: As for `check`.

        Raises:
            NotFoundError: A recipe, or a name to avoid, is not known.
            InputError: There is nothing to avoid.

        Example:
            >>> [result.verdict for result in graph.check_all("Hummus", "Guacamole", avoid="sesame")]
            ['conflict', 'clear']
        """
        return self._each(_checker(self._workspace, avoid), recipes)

    def diets(self) -> dict[str, list[str]]:
        """List each allergen and diet that can be avoided, with what it keeps out.

        Example:
            >>> graph.diets()["nut"]
            ['tree nut', 'peanut']
        """
        avoids = self._workspace.lexicon.view(DietNames).by_iri.values()
        return {avoid.names[0]: avoid.kept_out() for avoid in avoids}

    def avoided(self) -> list[str]:
        """Return the saved avoid list.

        Example:
            >>> graph.avoided()
            []
        """
        return saved_names(self._workspace)

    def avoid(self, *names: str) -> list[str]:
        """Add to the saved avoid list, and return it. Saved substitutes that are not clear of it are flagged.

        Args:
            names: Allergens, diets, foods or FoodOn classes.

        Raises:
            NotFoundError: A name is not known.

        Example:
            >>> graph.avoid("dairy", "peanuts")
            ['milk', 'peanut']
        """
        return _change_list(self._workspace, added=resolve(names, self._workspace.knowledge).names, dropped=())

    def allow(self, *names: str) -> list[str]:
        """Take names off the saved avoid list, and return it.

        Args:
            names: Names on the list, or others for the same things.

        Raises:
            NotFoundError: A name is not on the list.

        Example:
            >>> _ = graph.avoid("milk", "egg")
            >>> graph.allow("dairy")
            ['egg']
        """
        workspace = self._workspace
        saved = saved_names(workspace)
        # A saved name is taken as it stands, for the lexicon may have lost it since.
        dropped = {*resolve(set(names) - set(saved), workspace.knowledge).names, *set(names) & set(saved)}
        if absent := sorted(dropped - set(saved)):
            raise NotFoundError(f"{absent[0]!r} is not on the avoid list, which has: {', '.join(saved) or 'nothing'}.")
        return _change_list(workspace, added=(), dropped=dropped)


def _checker(workspace: Workspace, names: Names) -> Callable[[NamedRecipe], RecipeCheck]:
    avoid, diets = asked_or_saved(workspace, names), Diets(workspace.knowledge)
    if not avoid:
        raise InputError("Nothing to check for. Give --avoid, as in `--avoid milk`, or save a list: `cookgraph avoid`.")
    return lambda each: replace(diets.check(each.flow, avoid, each.find), id=each.id)


def _change_list(workspace: Workspace, added: Iterable[str], dropped: Collection[str]) -> list[str]:
    with workspace.writing() as writer:
        names = [name for name in dict.fromkeys([*saved_names(workspace), *added]) if name not in dropped]
        workspace.settings.set(avoid=names)
        writer.commit(flag_avoided(workspace.store, workspace.knowledge, names))
    return names
