"""Loads a store's knowledge from its FoodOn index, its lexicon files and the user's link corrections."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.store.folder import FOODON_FILE, lexicon_files, refuse_lost_lexicon


class KnowledgeCache:
    """Holds the knowledge of one folder, and loads it again only when what it came from has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: object = None
        self.loaded: Knowledge | None = None

    def load(self, corrections: Mapping[str, str | None]) -> Knowledge:
        """Return the knowledge in the folder's files as they are now."""
        refuse_lost_lexicon(self._folder)
        files = self._file_states()
        if self.loaded is None or (files, corrections) != (self._files, self.loaded.corrections):
            self.loaded = load_knowledge(self._folder / FOODON_FILE, lexicon_files(self._folder), corrections)
            self._files = files
        return self.loaded

    def is_outdated(self) -> bool:
        """Tell whether a file was edited, added or removed since the knowledge was loaded."""
        return self.loaded is not None and self._file_states() != self._files

    def _file_states(self) -> list[tuple[Path, int, int, int]]:
        paths = filter(Path.exists, (self._folder / FOODON_FILE, *lexicon_files(self._folder)))
        return [(path, (state := path.stat()).st_ino, state.st_mtime_ns, state.st_size) for path in paths]


def load_knowledge(index: Path, extensions: Iterable[Path], corrections: Mapping[str, str | None]) -> Knowledge:
    """Load a FoodOn index, if that file exists, and the lexicon with the user's files."""
    foodon = None
    if index.exists():
        from kg.foods.foodon import FoodOn  # It loads NumPy and safetensors.

        foodon = FoodOn.load(index)
    return Knowledge(load_lexicon(extensions), foodon, corrections)
