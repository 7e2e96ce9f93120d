"""Looks up the recipes that are already known: those in a store, or those that earlier shards hold."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from kg.core.recipe import Recipe
from kg.store.identity import Identity
from kg.store.iris import last_part
from kg.workspace.reader import WorkspaceReader
from kg.workspace.statements import Submission


class KnownRecipes(Protocol):
    """What a `Deduplicator` compares new recipes with."""

    def with_keys(self, keys: Collection[str]) -> Iterable[Identity]:
        """Find the recipes that hold some keys."""

    def with_contents(self, digests: Collection[str]) -> Iterable[tuple[str, str]]:
        """Find the recipes that have some contents, as pairs of a digest and an id."""

    def texts(self, recipe_ids: Sequence[str]) -> Iterable[Recipe]:
        """Read some recipes, in order."""


class StoredRecipes:
    """The `KnownRecipes` of a store."""

    def __init__(self, workspace: WorkspaceReader) -> None:
        self._workspace = workspace

    def with_keys(self, keys: Collection[str]) -> Iterator[Identity]:
        """Find the recipes that hold some keys."""
        rows = self._workspace.select("recipes-by-key", keys=keys)
        return (Identity(last_part(iri), key, *digests) for key, iri, *digests in rows)

    def with_contents(self, digests: Collection[str]) -> Iterator[tuple[str, str]]:
        """Find the recipes that have some contents."""
        return (
            (digest, last_part(iri)) for digest, iri in self._workspace.select("recipes-by-content", contents=digests)
        )

    def texts(self, recipe_ids: Sequence[str]) -> Iterator[Recipe]:
        """Read some recipes."""
        return (stored.flow.recipe for stored in self._workspace.flows(recipe_ids))


class ScratchRecipes:
    """`KnownRecipes` in a temporary SQLite file, so that millions of them need little memory."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("")
        self._table.execute("CREATE TABLE recipe (id PRIMARY KEY, key, content, revision, text)")
        for column in ("key", "content"):
            self._table.execute(f"CREATE INDEX by_{column} ON recipe ({column})")

    def add(self, submissions: Iterable[Submission]) -> None:
        """Note some recipes, with as much of their text as `VersionRules.is_repeat` reads."""
        parts = ((each.identity, each.recipe) for each in submissions)
        rows = (
            (it.id, it.key, it.content, it.revision, json.dumps([text.title, text.id, text.file, text.ingredients]))
            for it, text in parts
        )
        self._table.executemany("INSERT OR REPLACE INTO recipe VALUES (?, ?, ?, ?, ?)", rows)

    def with_keys(self, keys: Collection[str]) -> Iterator[Identity]:
        """Find the recipes that hold some keys."""
        return (Identity(*row) for row in self._select("id, key, content, revision", "key", keys))

    def with_contents(self, digests: Collection[str]) -> Iterator[tuple[str, str]]:
        """Find the recipes that have some contents."""
        return self._select("content, id", "content", digests)

    def texts(self, recipe_ids: Sequence[str]) -> Iterator[Recipe]:
        """Read some recipes."""
        for recipe_id in recipe_ids:
            [(text,)] = self._select("text", "id", [recipe_id])
            title, source_id, file, lines = json.loads(text)
            yield Recipe(title=title, id=source_id, file=file, ingredients=tuple(lines))

    def close(self) -> None:
        """Delete the file."""
        self._table.close()

    def _select(self, columns: str, by: str, values: Collection[str]) -> sqlite3.Cursor:
        marks = ", ".join("?" * len(values))
        return self._table.execute(f"SELECT {columns} FROM recipe WHERE {by} IN ({marks})", list(values))
