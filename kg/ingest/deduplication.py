"""Decides, before any parsing, whether a recipe is new, unchanged, a duplicate or a replacement.

A key alone proves little: many recipes share a blog's address, and many files have a row with the id 1. Where the
evidence is weak both recipes are kept, since a duplicate can be removed and a replaced recipe is gone.
"""

import json
import logging
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from itertools import chain
from typing import Any

from kg.core import Recipe, batched
from kg.lexicon.loading import Lexicon
from kg.parse.lines import read_lines
from kg.store.file_paths import holder_of
from kg.store.identity import Identity, alternative_ids, is_rewording, last_part, overlap, plain_title
from kg.workspace.reader import WorkspaceReader
from kg.workspace.statements import Submission

_LOOKED_UP_AT_ONCE = 200
_MOST_POSTPONED = 10_000
_MOST_COMPARED = 50
"""Of the recipes under one key, this many of the same title, and this many others, are candidates for replacement."""
_MOST_WARNINGS = 10
_COMPARED = ("title", "id", "url", "file", "ingredients", "steps")
_TABLES = """
    CREATE TABLE known (id PRIMARY KEY, key, content, revision, title, is_met, text);
    CREATE INDEX by_content ON known (content, key);
    CREATE INDEX by_title ON known (key, title);
    CREATE INDEX unmet ON known (key) WHERE NOT is_met;
    CREATE TABLE looked_up (key PRIMARY KEY);
"""

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, slots=True)
class ReplacedRecipe:
    """A stored recipe that a new version has replaced. Its id and IRI stay."""

    id: str
    title: str
    old_title: str
    file: str | None


@dataclass(frozen=True)
class VersionRules:
    """The rules for one ingest. With `has_source`, the user has said that all its files are one collection."""

    lexicon: Lexicon
    has_source: bool

    def is_edit(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which an earlier ingest stored and this one has not met."""
        if new.id and old.id and new.id != old.id and (new.file == old.file or plain_title(new) != plain_title(old)):
            return False
        same_place = (self.has_source and not new.url) or new.file == old.file
        is_gone = not (old.file and os.path.isabs(old.file) and holder_of(old.file))  # noqa: PTH117
        if plain_title(new) != plain_title(old):
            return (same_place or (is_gone and _is_named(old.file))) and is_rewording(new, old)
        if same_place and new.title and (self.has_source or _is_named(new.file)):
            return True
        if same_place or not _is_named(old.file):
            return self._shared_foods(new, old) >= 0.5
        # While both files exist, only a URL can say that they hold one recipe, as two exports from an app do.
        return (is_gone or bool(new.url)) and is_rewording(new, old)

    def is_repeat(self, new: Recipe, old: Recipe) -> bool:
        """Tell whether `new` is an edit of `old`, which came earlier in the same ingest. That takes the same id."""
        if not new.id or new.id != old.id or plain_title(new) != plain_title(old):
            return False
        return (self.has_source or new.file == old.file) and self._shared_foods(new, old) >= 0.5

    def likeness(self, new: Recipe, old: Recipe) -> tuple[bool, bool, float]:
        """Return a sort key for choosing among several recipes that `new` may be an edit of."""
        text = overlap((*new.ingredients, *new.steps), (*old.ingredients, *old.steps))
        return plain_title(new) == plain_title(old), new.file == old.file, text

    def _shared_foods(self, one: Recipe, other: Recipe) -> float:
        first, second = ({item.food for item in read_lines(each.ingredients, self.lexicon)} for each in (one, other))
        return overlap(first, second)


class Deduplicator:
    """Makes the decisions of one ingest, against the recipes of a store if there is one, and against its own.

    What it knows of both is in a temporary SQLite file, so that millions of recipes need little memory.
    """

    def __init__(self, stored: WorkspaceReader | None, rules: VersionRules) -> None:
        self._stored, self._rules = stored, rules
        self._known = sqlite3.connect("")
        self._known.executescript(_TABLES)
        self._stored_twins: dict[str, list[str]] = {}
        self._spare_ids: dict[tuple[str, str], Iterator[str]] = {}
        self._shared_keys = 0
        self.outcomes: Counter[str] = Counter()
        """How many recipes were `added`, `replaced`, `unchanged` or `duplicates`."""
        self.replacements: dict[str, ReplacedRecipe] = {}

    def to_write(self, submissions: Iterable[Submission]) -> Iterator[Submission]:
        """Yield the submissions that are new or changed, each with the id that it is to have. Call it once.

        One that might replace a stored recipe waits until the end, since that recipe may yet come unchanged.
        """
        postponed: list[Submission] = []
        with closing(self._known):
            for each in self._looked_up(submissions):
                is_unmet = self._rows("key = ? AND NOT is_met LIMIT 1", each.identity.key)
                if is_unmet and not self._same(each.identity):
                    postponed.append(each)
                else:
                    yield from self._accepted([each])
                if len(postponed) >= _MOST_POSTPONED:
                    yield from self._accepted(self._looked_up(postponed))
                    postponed = []
            yield from self._accepted(self._looked_up(postponed))
        if self._shared_keys > _MOST_WARNINGS:
            _log.warning("%d recipes in all have the key of a different recipe. All are kept.", self._shared_keys)

    def _looked_up(self, submissions: Iterable[Submission]) -> Iterator[Submission]:
        """Yield the submissions, each once the stored recipes with its key or its content are known."""
        for batch in batched(submissions, _LOOKED_UP_AT_ONCE):
            if self._stored:
                self._look_up(self._stored, [each.identity for each in batch])
            yield from batch

    def _look_up(self, stored: WorkspaceReader, identities: Sequence[Identity]) -> None:
        note = "INSERT OR IGNORE INTO looked_up VALUES (?)"
        keys = [each.key for each in identities if self._known.execute(note, [each.key]).rowcount]
        for iri, *identity, title in stored.select("recipes-by-key", keys=keys) if keys else ():
            row = last_part(iri), *identity, plain_title(Recipe(title=title, ingredients=()))
            self._known.execute("INSERT OR IGNORE INTO known VALUES (?, ?, ?, ?, ?, 0, NULL)", row)
        # What was found under its key needs no second search, which halves the cost of ingesting a file again.
        contents = {each.content for each in identities if not self._same(each)}
        for content, iri in stored.select("recipes-by-content", contents=contents) if contents else ():
            self._stored_twins.setdefault(content, []).append(last_part(iri))

    def _accepted(self, submissions: Iterable[Submission]) -> Iterator[Submission]:
        for each in submissions:
            recipe_id, outcome = self._decide(each.recipe, each.identity)
            self.outcomes[outcome] += 1
            if outcome == "unchanged":
                self._known.execute("UPDATE known SET is_met = 1 WHERE id = ?", [recipe_id])
            elif outcome != "duplicates":
                identity = replace(each.identity, id=recipe_id)
                row = *astuple(identity), plain_title(each.recipe), _packed(each.recipe)
                self._known.execute("INSERT OR REPLACE INTO known VALUES (?, ?, ?, ?, ?, 1, ?)", row)
                yield replace(each, identity=identity)

    def _decide(self, recipe: Recipe, identity: Identity) -> tuple[str, str]:
        for name, is_met, revision, _ in self._same(identity):
            if is_met:
                return name, "duplicates"
            # The same text again does not undo a flow that was supplied for it.
            if identity.revision in (revision, revision.partition("+")[0]):
                return name, "unchanged"
            return self._replacing(name, recipe, recipe)
        holders = self._rows("key = ? LIMIT ?", identity.key, _MOST_COMPARED + 1)
        if holders and (earlier := self._earlier_version(recipe, identity.key, holders)):
            return self._replacing(earlier[0], recipe, earlier[1])
        twins = (name for name in self._stored_twins.get(identity.content, ()) if not self._rows("id = ?", name))
        if self._rows("content = ? LIMIT 1", identity.content) or any(twins):
            return identity.id, "duplicates"
        if not holders:
            return identity.id, "added"
        if recipe.url or recipe.id or recipe.title:
            self._shared_keys += 1
            if self._shared_keys <= _MOST_WARNINGS:
                _log.warning("%r has the key of a different recipe (%s), so both are kept.", recipe.title, identity.key)
        spare = self._spare_ids.setdefault((identity.key, recipe.title), alternative_ids(identity.key, recipe.title))
        return next(name for name in chain([identity.id], spare) if not self._rows("id = ?", name)), "added"

    def _replacing(self, name: str, new: Recipe, old: Recipe) -> tuple[str, str]:
        self.replacements[name] = ReplacedRecipe(name, new.title, old.title, new.file)
        return name, "replaced"

    def _earlier_version(self, recipe: Recipe, key: str, holders: list[Any]) -> tuple[str, Recipe] | None:
        """Return the id and the text of the holder of the same key that this recipe is an edit of."""
        if len(holders) > _MOST_COMPARED:
            latest = "key = ? AND title = ? ORDER BY rowid DESC LIMIT ?"
            holders = self._rows(latest, key, plain_title(recipe), _MOST_COMPARED)
        texts = {name: Recipe(**json.loads(text)) for name, _, _, text in holders if text}
        for stored in self._stored.flows(sorted({row[0] for row in holders} - texts.keys())) if self._stored else ():
            name, texts[stored.identity.id] = stored.identity.id, stored.flow.recipe
            self._known.execute("UPDATE known SET text = ? WHERE id = ?", (_packed(texts[name]), name))
        tests = {name: self._rules.is_repeat if is_met else self._rules.is_edit for name, is_met, _, _ in holders}
        matches = [(name, texts[name]) for name in sorted(tests) if tests[name](recipe, texts[name])]
        return max(matches, key=lambda match: self._rules.likeness(recipe, match[1]), default=None)

    def _same(self, identity: Identity) -> list[Any]:
        return self._rows("content = ? AND key = ?", identity.content, identity.key)

    def _rows(self, condition: str, *values: object) -> list[Any]:
        return self._known.execute(f"SELECT id, is_met, revision, text FROM known WHERE {condition}", values).fetchall()


def _packed(recipe: Recipe) -> str:
    return json.dumps({name: getattr(recipe, name) for name in _COMPARED})


def _is_named(file: str | None) -> bool:
    return file not in (None, "-")
