"""Loads a store's knowledge from its FoodOn index, its lexicon files and the user's link corrections."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.store.folder import FOODON_FILE, lexicon_files


class KnowledgeCache:
    """Holds the knowledge of one folder, and loads it again only when what it came from has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sources: object = None
        self.loaded: Knowledge | None = None

    def load(self, corrections: Mapping[str, str | None]) -> Knowledge:
        """Return the knowledge in the folder's files as they are now."""
        index, extensions = self._folder / FOODON_FILE, lexicon_files(self._folder)
        states = [(path, path.stat()) for path in (index, *extensions) if path.exists()]
        sources = corrections, [(path, state.st_ino, state.st_mtime_ns, state.st_size) for path, state in states]
        if self.loaded is None or sources != self._sources:
            self.loaded, self._sources = load_knowledge(index, extensions, corrections), sources
        return self.loaded


def load_knowledge(index: Path, extensions: Iterable[Path], corrections: Mapping[str, str | None]) -> Knowledge:
    """Load a FoodOn index, if that file exists, and the lexicon with the user's files."""
    foodon = None
    if index.exists():
        from kg.foods.foodon import FoodOn  # It loads NumPy and safetensors.

        foodon = FoodOn.load(index)
    return Knowledge(load_lexicon(extensions), foodon, corrections)
