"""Saved substitutes."""

from kg.api.base import Base
from kg.substitute.annotating import SavedSubstitute, remove_saved, saved_substitutes
from kg.workspace.catalogue import find


class Saved(Base):
    """Lists and removes what `substitute(save=True)` and `annotate` wrote."""

    def saved_substitutes(
        self, *recipes: str, computed: bool = False, stale: bool = False, model: str | None = None
    ) -> list[SavedSubstitute]:
        """List the substitutes that the user saved, each flagged if it is stale or not clear of the avoid list.

        Args:
            recipes: Ids or titles of stored recipes; by default, all.
            computed: List those that `annotate` wrote instead.
            stale: List only stale ones.
            model: List only those of the model with this id.

        Raises:
            NotFoundError: No stored recipe has one of the names.

        Example:
            >>> _ = graph.substitute("Omelette", "butter", pantry=["ghee"], save=True)
            >>> [(each.substitute, each.stale) for each in graph.saved_substitutes("Omelette")]
            [('ghee', None)]
        """
        workspace = self._workspace
        found = saved_substitutes(workspace, [find(workspace, name) for name in recipes], computed=computed)
        return [each for each in found if (each.stale or not stale) and model in (None, each.model)]

    def remove_saved_substitutes(
        self, *recipes: str, computed: bool = False, stale: bool = False, model: str | None = None
    ) -> int:
        """Remove saved substitutes, and return how many.

        Args:
            recipes: Ids or titles of stored recipes; by default, all.
            computed: Remove those that `annotate` wrote, and leave the user's own.
            stale: Remove only stale ones.
            model: Remove only those of the model with this id.

        Raises:
            NotFoundError: No stored recipe has one of the names.
            StoreError: There is no store.

        Example:
            >>> graph.remove_saved_substitutes("Hummus", stale=True)
            0
        """
        with self._workspace.existing().writing() as writer:
            chosen = self.saved_substitutes(*recipes, computed=computed, stale=stale, model=model)
            remove_saved(writer, chosen)
        return len(chosen)
