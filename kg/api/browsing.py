"""Searching the stored recipes, and looking up IRIs."""

from kg.api.base import Base
from kg.workspace.catalogue import Catalogue, Listing, find


class BrowsingMethods(Base):
    """Searching the stored recipes, and looking up IRIs."""

    def recipes(self, words: str = "") -> list[Listing]:
        """The stored recipes whose title or id holds all the words, by title."""
        return Catalogue(self._workspace.current()).search(words)

    def find(self, name: str) -> str:
        """The id of the stored recipe with this id, title or URL. It never reads a file."""
        return find(self._workspace, name)
