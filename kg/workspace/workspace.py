"""A store together with its folder and its knowledge: what every feature works on."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kg.core.batches import batched
from kg.core.errors import InputError, StoreError
from kg.core.flow import Flow
from kg.core.progress import Progress, silent
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.store import backup
from kg.store.about import About
from kg.store.flow_reader import StoredFlow, read_flows
from kg.store.interface import Store
from kg.store.iris import last_part, recipe_iri
from kg.store.location import chosen, locate
from kg.store.lock import is_locked
from kg.store.migrations import migrate
from kg.store.settings import Settings, checked_base, refuse_newer
from kg.store.sparql import Parameter, Row, select
from kg.vocabulary import DEFAULT_BASE, FOOD, OWL
from kg.workspace.refresh import versions
from kg.workspace.writer import Writer

if TYPE_CHECKING:
    from kg.parse.parser import FlowParser

FOODON_FILE = "foodon.index"
LEXICON_FOLDER = "lexicon"


class Workspace:
    """Opening one writes nothing. The store is made on the first write, with `base` as the prefix of its IRIs."""

    def __init__(self, location: str | os.PathLike[str] | None = None, base: str | None = None) -> None:
        self.location = chosen(location)
        self.store, self.folder = locate(self.location)
        self.settings = Settings(self.folder)
        self._asked_base = base and checked_base(base)
        self._base: str | None = None
        self._knowledge: Knowledge | None = None
        self._knowledge_sources: object = None
        self._parser: FlowParser | None = None
        self._writer: Writer | None = None
        self._one_thread = threading.RLock()
        self._is_current = False
        refuse_newer(f"The store at {self.folder}", self.settings.get("format", 0))

    @property
    def exists(self) -> bool:
        """Whether anything was ever written."""
        return About.read(self.store) is not None

    def existing(self) -> "Workspace":
        """Itself, for a job that makes no sense on a store that was never made, as after a mistyped path."""
        if About.read(self.current()) is None:
            raise StoreError(f"There is no store at {self.location}. `cookgraph ingest` or `cookgraph demo` makes one.")
        return self

    @property
    def base(self) -> str:
        """The prefix of the IRIs of this store's recipes and annotations. It ends with a slash."""
        if self._base is None:
            about = About.read(self.store)
            if about is None:
                return self._asked_base or DEFAULT_BASE
            if self._asked_base not in (None, about.base):
                raise InputError(f"The base IRI of a store is set when it is made, and this one's is {about.base}.")
            self._base = about.base
        return self._base

    def prefer_base(self, base: str | None) -> None:
        """Use this base if the store is yet to be made and the user asked for none."""
        if base and not self._asked_base and not self.exists:
            self._asked_base = checked_base(base)

    @property
    def knowledge(self) -> Knowledge:
        """The lexicon, FoodOn and the user's corrections."""
        return self._knowledge or self.reload_knowledge()

    @property
    def lexicon(self) -> Lexicon:
        """The bundled lexicon with the user's own files."""
        return self.knowledge.lexicon

    @property
    def lexicon_files(self) -> list[Path]:
        """The user's own lexicon files."""
        return sorted((self.folder / LEXICON_FOLDER).glob("*.ttl"))

    @property
    def parser(self) -> "FlowParser":
        """What turns recipes into flows. It loads spaCy when it first meets a step."""
        from kg.parse.parser import FlowParser

        self._parser = self._parser or FlowParser(self.knowledge)
        return self._parser

    def reload_knowledge(self) -> Knowledge:
        """Read the knowledge again, unless its files and the corrections are as they were."""
        rows = select(self.store, "corrections")
        corrections = {FOOD(food): None if iri == OWL.Nothing.value else iri for food, iri in rows}
        index, extensions = self.folder / FOODON_FILE, self.lexicon_files
        states = [(path, path.stat()) for path in (index, *extensions) if path.exists()]
        sources = corrections, [(path, state.st_ino, state.st_mtime_ns, state.st_size) for path, state in states]
        if self._knowledge is None or sources != self._knowledge_sources:
            self._knowledge = load_knowledge(index, extensions, corrections)
            self._knowledge_sources, self._parser = sources, None
        return self._knowledge

    def catch_up(self) -> None:
        """See what other processes have written since this was last called."""
        if self._writer is None and self.store.catch_up():
            self._is_current = False
            if self._knowledge:
                self.reload_knowledge()

    def current(self) -> Store:
        """The store, refreshed first if it was derived from other knowledge than is here now."""
        if not self._is_current and self._writer is None:
            about = self._checked_about()
            stale = about and not self._lacks_foodon(about) and about != versions(about.base, self.knowledge)
            # A writer at work is doing this very thing. Until it has, the last state that it published stands.
            if (stale or backup.is_restoring(self.folder)) and not is_locked(self.folder):
                with self.writing():
                    pass
            self._is_current = True
        return self.store

    def select(self, name: str, /, **parameters: Parameter) -> Iterator[Row]:
        """The rows of `queries/internal/<name>.rq`, with a term for each `$parameter`."""
        return select(self.current(), name, **parameters)

    def iri(self, recipe_id: str) -> NamedNode:
        """The IRI of a stored recipe."""
        return recipe_iri(self.base, recipe_id)

    def recipe_ids(self) -> list[str]:
        """The ids of all stored recipes, sorted."""
        return sorted(last_part(recipe) for (recipe,) in self.select("recipe-iris"))

    def flow(self, recipe_id: str) -> Flow:
        """The flow of a stored recipe."""
        return next(self.flows([recipe_id])).flow

    def flows(self, recipe_ids: Iterable[str] | None = None) -> Iterator[StoredFlow]:
        """The flows of some stored recipes, or of all, streamed."""
        for batch in batched(self.recipe_ids() if recipe_ids is None else recipe_ids, 100):
            yield from read_flows(self.current(), [self.iri(recipe_id) for recipe_id in batch])

    @contextmanager
    def writing(self, progress: Progress = silent, *, loading_foodon: bool = False) -> Iterator[Writer]:
        """Become the store's one writer, making the store if need be. It may be nested."""
        with self._one_thread:
            if self._writer:
                yield self._writer
                return
            self.claim_folder()
            with self.store.writing(progress):
                writer = self._writer = Writer(self, progress)
                try:
                    self._prepare(writer, loading_foodon)
                    yield writer
                    writer.sweep()
                finally:
                    self._writer, self._is_current = None, False

    def _prepare(self, writer: Writer, loading_foodon: bool) -> None:
        if backup.is_restoring(self.folder):
            backup.finish_restore(self.store, self.folder)
            self._base = self._asked_base = None
        about = self._checked_about()
        if about:
            migrate(self.store, self.settings, about)
        self.reload_knowledge()
        if not about or not self._lacks_foodon(about):
            writer.refresh()
        elif not loading_foodon:
            raise StoreError(
                f"The store's foods are linked to FoodOn ({about.foodon_release}), but {self.folder / FOODON_FILE} "
                "is missing. Run `cookgraph ontology load` here before writing."
            )

    def _checked_about(self) -> About | None:
        about = About.read(self.store)
        refuse_newer("The store", about.format if about else 0)
        return about

    def _lacks_foodon(self, about: About) -> bool:
        """True on a second machine that uses a remote store. A refresh there would undo the first one's links."""
        return bool(about.foodon) and self.knowledge.foodon is None

    def claim_folder(self) -> None:
        """Make the folder a store's, unless it holds something else."""
        if self.settings.path.exists():
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            foreign = [path for path in self.folder.iterdir() if not path.name.startswith((".", "lost+found"))]
            if foreign and not self.settings.path.exists():
                raise StoreError(
                    f"{self.folder} holds other files and is not a cookgraph store. Name a new or empty folder."
                )
            self.settings.set()
        except OSError as error:
            raise StoreError(f"Cannot make a store at {self.folder}: {error.strerror}.") from None


def load_knowledge(index: Path, extensions: Iterable[Path], corrections: dict[str, str | None]) -> Knowledge:
    """Knowledge from a FoodOn index, if that file exists, and the user's lexicon files and corrections."""
    foodon = None
    if index.exists():
        from kg.foods.foodon import FoodOn

        foodon = FoodOn.load(index)
    return Knowledge(load_lexicon(extensions), foodon, corrections)
