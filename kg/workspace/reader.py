"""Reads a store together with its folder and its knowledge. Nothing here writes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pyoxigraph import NamedNode

from kg.core import Flow, InputError, StoreError, batched
from kg.core.cache import Value, cached
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.store.about import StoreMetadata
from kg.store.flow_reader import StoredFlow, read_flows
from kg.store.folder import FOODON_FILE, LEXICON_FOLDER, refuse_lost_lexicon
from kg.store.identity import last_part, recipe_iri
from kg.store.location import chosen, locate
from kg.store.settings import DamagedStoreError, Settings, checked_base, refuse_newer
from kg.store.sparql import Parameter, Row, select
from kg.vocabulary import DEFAULT_BASE, FOOD, OWL

if TYPE_CHECKING:
    from kg.parse.parser import FlowParser


class WorkspaceReader:
    """The read-only part of a `Workspace`. A function that only reads takes this type.

    `base` is the prefix of the IRIs of a store that is yet to be made.
    """

    def __init__(self, location: str | os.PathLike[str] | None = None, base: str | None = None) -> None:
        self.location = chosen(location)
        self.store, self.folder = locate(self.location)
        self.settings = Settings(self.folder)
        self._asked_base = base and checked_base(base)
        self._base: str | None = None
        self._knowledge: Knowledge | None = None
        self._loaded_files: object = None
        self._parser: tuple[Knowledge, FlowParser] | None = None
        with suppress(DamagedStoreError):  # It must open to be restored. `metadata` refuses it.
            refuse_newer(f"The store at {self.folder}", self.settings.get("format", 0))

    def metadata(self) -> StoreMetadata | None:
        """Read the store's base IRI and versions; None if nothing was ever written. A newer format is refused."""
        refuse_newer(f"The store at {self.folder}", self.settings.get("format", 0))
        recorded = StoreMetadata.read(self.store)
        refuse_newer("The store", recorded.format if recorded else 0)
        return recorded

    @property
    def exists(self) -> bool:
        """Whether anything was ever written."""
        return self.metadata() is not None

    def existing(self) -> Self:
        """Return this workspace, or raise `StoreError` if its store was never made, as after a mistyped path."""
        if not self.exists:
            raise StoreError(f"There is no store at {self.location}. `cookgraph ingest` or `cookgraph demo` makes one.")
        return self

    @property
    def base(self) -> str:
        """The prefix of the IRIs of this store's recipes and annotations. It ends with a slash."""
        if self._base is None:
            if (recorded := self.metadata()) is None:
                return self._asked_base or DEFAULT_BASE
            if self._asked_base not in (None, recorded.base):
                raise InputError(f"The base IRI of a store is set when it is made, and this one's is {recorded.base}.")
            self._base = recorded.base
        return self._base

    def prefer_base(self, base: str | None) -> None:
        """Use this base if the store is yet to be made and the user asked for none."""
        if base and not self._asked_base and not self.exists:
            self._asked_base = checked_base(base)

    @property
    def knowledge(self) -> Knowledge:
        """The lexicon, FoodOn and the user's corrections."""
        return self._knowledge or self.reload_knowledge()

    def reload_knowledge(self) -> Knowledge:
        """Read the knowledge again, unless its files and the corrections are as they were."""
        refuse_lost_lexicon(self.folder)
        files, rows = self._file_states(), self.select("corrections")
        corrections = {FOOD(food): None if iri == OWL.Nothing.value else iri for food, iri in rows}
        if self._knowledge is None or (files, corrections) != (self._loaded_files, self._knowledge.corrections):
            self._knowledge = load_knowledge(self.folder / FOODON_FILE, self.lexicon_files, corrections)
            self._loaded_files = files
        return self._knowledge

    def _file_states(self) -> list[tuple[Path, int, int, int]]:
        """Return what changes when a file of the knowledge is edited, added or removed."""
        paths = filter(Path.exists, (self.folder / FOODON_FILE, *self.lexicon_files))
        return [(path, (state := path.stat()).st_ino, state.st_mtime_ns, state.st_size) for path in paths]

    @property
    def lexicon(self) -> Lexicon:
        """The bundled lexicon with the user's own files."""
        return self.knowledge.lexicon

    @property
    def lexicon_files(self) -> list[Path]:
        """The user's own lexicon files, in the order in which they apply."""
        return sorted((self.folder / LEXICON_FOLDER).glob("*.ttl"))

    @property
    def parser(self) -> "FlowParser":
        """The parser for the present knowledge. It loads spaCy when it first meets a step."""
        from kg.parse.parser import FlowParser  # Commands that only query start sooner without it.

        if self._parser is None or self._parser[0] is not self.knowledge:
            self._parser = self.knowledge, FlowParser(self.knowledge)
        return self._parser[1]

    def select(self, name: str, /, **parameters: Parameter) -> Iterator[Row]:
        """Run `queries/internal/<name>.rq`, with a term for each `$parameter`."""
        return select(self.store, name, **parameters)

    def compiled(self, name: str, read: Callable[[], Value]) -> Value:
        """Return `read()`, as JSON has it, kept until the next write. A remote store cannot tell when that is."""
        state = self.store.state
        return cached(name, (state, self.lexicon.version), read, self.folder) if state else read()

    def iri(self, recipe_id: str) -> NamedNode:
        """Return the IRI of a stored recipe."""
        return recipe_iri(self.base, recipe_id)

    def recipe_ids(self) -> list[str]:
        """List the ids of all stored recipes, sorted."""
        return sorted(last_part(recipe) for (recipe,) in self.select("recipe-iris"))

    def flow(self, recipe_id: str) -> Flow:
        """Read the flow of a stored recipe."""
        return next(self.flows([recipe_id])).flow

    def flows(self, recipe_ids: Iterable[str] | None = None) -> Iterator[StoredFlow]:
        """Stream the flows of some stored recipes, or of all."""
        for batch in batched(self.recipe_ids() if recipe_ids is None else recipe_ids, 100):
            yield from read_flows(self.store, [self.iri(recipe_id) for recipe_id in batch])


def load_knowledge(index: Path, extensions: Iterable[Path], corrections: Mapping[str, str | None]) -> Knowledge:
    """Load a FoodOn index, if that file exists, and the lexicon with the user's files."""
    if not index.exists():
        return Knowledge(load_lexicon(extensions), None, corrections)
    from kg.foods.foodon import FoodOn  # It loads NumPy and safetensors.

    return Knowledge(load_lexicon(extensions), FoodOn.load(index), corrections)
