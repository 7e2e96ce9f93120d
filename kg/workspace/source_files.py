"""What a store knows of the files that its recipes were read from, and whether those are still as they were."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal as Choice

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Flow, batched, log
from kg.store import graphs
from kg.store.file_paths import as_stored, folder_names, from_stored, holder_of
from kg.store.flow_reader import StoredFlow
from kg.store.identity import Identity, last_part
from kg.store.interface import Change
from kg.vocabulary import CG
from kg.workspace.reader import WorkspaceReader

FileState = Choice["current", "changed", "gone"]

UNKNOWN_STAMP = "unknown"
"""The stamp of a file that is not known to hold what the store does."""


class SourceFiles:
    """Compares files with their records in a store. It looks at each once, so make one for each question."""

    def __init__(self, workspace: WorkspaceReader) -> None:
        self._workspace = workspace
        self._stamps_now: dict[str, str] = {}

    @cached_property
    def recorded(self) -> dict[str, str]:
        """The stamp that each file had when it was last ingested."""
        names = folder_names(self._workspace.folder)
        return {from_stored(file, names): stamp for file, stamp in self._workspace.select("source-files")}

    def state(self, file: str, stamp: str) -> FileState:
        """Compare a file with a stamp. It is read only if it has the same size and another date."""
        if (holder := holder_of(file)) is None:
            return "gone"
        try:
            status = Path(holder).stat()
            if stamp.startswith(f"{status.st_size} {status.st_mtime_ns} "):
                return "current"
            is_same = stamp.startswith(f"{status.st_size} ") and stamp.split()[-1] == self.stamp(file).split()[-1]
        except OSError:
            return "gone"
        return "current" if is_same else "changed"

    def stamp(self, file: str) -> str:
        """Return the size, date and digest of a file, or of the archive that holds it."""
        holder = holder_of(file) or file
        if holder not in self._stamps_now:
            with Path(holder).open("rb") as stream:
                status, digest = Path(holder).stat(), hashlib.file_digest(stream, "sha256").hexdigest()
            self._stamps_now[holder] = f"{status.st_size} {status.st_mtime_ns} {digest[:24]}"
        return self._stamps_now[holder]

    def recipes_of(self, files: Iterable[str]) -> Iterator[tuple[str, Identity]]:
        """Yield the stored recipes that were read from some files, each with its file."""
        for batch in batched(by_text := {as_stored(file): file for file in files}, 500):
            for text, iri, *identity in self._workspace.select("recipes-by-file", files=batch):
                yield by_text[text], Identity(last_part(iri), *identity)

    def as_of_now(self, stored: StoredFlow) -> Flow:
        """Return a stored flow, with a doubt if its file has changed. Say so if the file has changed or gone."""
        flow, recipe = stored.flow, stored.flow.recipe
        if stored.origins or not recipe.file:
            return flow
        if not (rows := list(self._workspace.select("source-file", file=self._node(recipe.file)))):
            return flow
        has_left = any(left == stored.iri.value for _, left in rows)
        state, name = "gone" if has_left else self.state(recipe.file, rows[0][0]), recipe.title or stored.identity.id
        if state == "changed":
            doubt = "its file has changed since it was stored; `cookgraph ingest` {} again"
            log.warning("%r may be out of date: %s.", name, doubt.format(recipe.file))
            doubt = doubt.format(Path(recipe.file).name)  # A server shows it to its clients.
            return replace(flow, recipe=replace(recipe, doubts=(*recipe.doubts, doubt)))
        if state == "gone":
            log.warning("%r is as it was stored: it is no longer found in %s.", name, recipe.file)
        return flow

    def out_of_date(self) -> dict[str, FileState]:
        """Return the state of each recipe whose file has changed or no longer has it, by the recipe's id.

        A recipe that uses a changed one counts as changed.
        """
        states = {file: now for file, stamp in self.recorded.items() if (now := self.state(file, stamp)) != "current"}
        found: dict[str, FileState] = {last_part(iri): "gone" for (iri,) in self._workspace.select("recipes-left")}
        found |= {identity.id: states[file] for file, identity in self.recipes_of(states) if identity.id not in found}
        reached = {recipe for recipe, state in found.items() if state == "changed"}
        uses = [tuple(map(last_part, row)) for row in self._workspace.select("recipe-uses")] if reached else []
        while reached := {user for user, used in uses if used in reached and found.get(user) != "changed"}:
            found |= dict.fromkeys(reached, "changed")
        return found

    def record(self, change: Change, file: str, stamp: str | None, left: Iterable[str] = ()) -> None:
        """Make `change` record a file's stamp, and the ids of the recipes that it no longer has. None forgets it."""
        node = self._node(file)
        if file in self.recorded:
            change.forget(graphs.ABOUT, [node])
        if stamp:
            triples = [Triple(node, CG.path, Literal(as_stored(file))), Triple(node, CG.stamp, Literal(stamp))]
            triples += (Triple(node, CG.noLongerHas, self._workspace.iri(recipe)) for recipe in left)
            change.add(graphs.ABOUT, triples).paths.add(file)

    def _node(self, file: str) -> NamedNode:
        return NamedNode(f"{self._workspace.base}file/{hashlib.sha256(as_stored(file).encode()).hexdigest()[:16]}")
