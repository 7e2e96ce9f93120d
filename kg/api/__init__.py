"""`CookGraph`, the public API: one part for each feature."""

from kg.api.diets import Checking
from kg.api.recipes import Recipes


class CookGraph(
    Recipes,
    Checking,
):
    """A store of recipes, and all that the commands can do with it."""
