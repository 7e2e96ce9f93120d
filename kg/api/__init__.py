"""`CookGraph`, the public API: one part for each feature."""

from kg.api.recipes import Recipes


class CookGraph(
    Recipes,
):
    """A store of recipes, and all that the commands can do with it."""
