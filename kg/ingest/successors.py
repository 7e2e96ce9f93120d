"""Follows stored recipes through changes of their files: a move, a new name, a new title."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from pyoxigraph import Literal, Triple

from kg.core import Recipe, Skipped
from kg.store import graphs
from kg.store.file_paths import as_stored, located
from kg.store.identity import Identity, is_rewording, plain_title
from kg.store.interface import Change
from kg.vocabulary import CG
from kg.workspace.reader import WorkspaceReader
from kg.workspace.source_files import UNKNOWN_STAMP, SourceFiles
from kg.workspace.statements import Submission

_MOST_COMPARED = 2_000
"""With more recipes missing from their files than this, a collection was exchanged, not edited."""


@dataclass(frozen=True, slots=True)
class LeftRecipe:
    """A stored recipe that its file no longer has. It stays in the store."""

    id: str
    file: str


class Successors:
    """Gives a recipe that comes under a new key the key of the stored one that it succeeds.

    `roots` are the files and folders that the ingest was given.
    """

    def __init__(self, workspace: WorkspaceReader, roots: Sequence[str]) -> None:
        self._workspace, self._files = workspace, SourceFiles(workspace)
        self._roots = {os.path.realpath(root) if os.path.isdir(root) else located(root) for root in roots}  # noqa: PTH112
        recorded = self._files.recorded
        self._expected = {file for file in recorded if self._is_given(file)}
        self._gone = {file for file, stamp in recorded.items() if self._files.state(file, stamp) == "gone"}
        self._gone_near: dict[str, list[str]] = defaultdict(list)
        """The other files that are gone, by their name and by their folder."""
        for file in self._gone - self._expected:
            for part in os.path.split(file):
                self._gone_near[part].append(file)
        self._missing: dict[str, tuple[str, Identity]] = {}
        """The stored recipes of those files that have not come yet, by content."""
        self._looked_up: set[str] = set()
        self._expect(self._expected)
        self._stamps: dict[str, str] = {}
        self._moved: dict[str, tuple[str, str]] = {}

    def with_stored_keys(self, submissions: Iterable[Submission]) -> Iterator[Submission]:
        """Yield the submissions. Those that may succeed a stored recipe come last, when the missing ones are known."""
        waiting: list[Submission] = []
        for each in submissions:
            file = each.recipe.file
            if not file or not (file in self._stamps or self._meet(file)):
                yield each
            elif twin := self._missing.pop(each.identity.content, None):
                if twin[0] != file:
                    self._moved[twin[1].id] = twin[0], file
                yield _under(each, twin[1])
            elif self._missing and len(waiting) < _MOST_COMPARED:
                waiting.append(each)
            else:
                yield each
        yield from self._matched(waiting)

    def conclusion(self, replaced: Iterable[str], skipped: Iterable[Skipped]) -> tuple[Change, list[LeftRecipe]]:
        """Return the change that records the files as they were read, and the recipes that they no longer have."""
        change, replaced, left = Change(), set(replaced), defaultdict(list)
        for recipe, paths in self._moved.items():
            old, new = (Triple(self._workspace.iri(recipe), CG.file, Literal(as_stored(path))) for path in paths)
            if recipe not in replaced:
                change.remove(graphs.RECIPES, [old]).add(graphs.RECIPES, [new])
        for file, identity in self._missing.values():
            if identity.id not in replaced:
                left[file].append(identity.id)
        unreadable, reported = {located(each.file) for each in skipped}, list[LeftRecipe]()
        for file in sorted(self._looked_up | self._stamps.keys()):
            stamp = self._stamps.get(file)
            if not left[file]:
                if stamp != self._files.recorded.get(file):
                    self._files.record(change, file, stamp)
            elif (stamp or file in self._gone & self._expected) and file not in unreadable:
                self._files.record(change, file, stamp or UNKNOWN_STAMP, left[file])
                reported += (LeftRecipe(recipe, file) for recipe in left[file])
        return change, reported

    def _is_given(self, file: str) -> bool:
        return not self._roots.isdisjoint((file, *map(str, PurePath(file).parents)))

    def _meet(self, file: str) -> bool:
        """Take note of a file, unless a program only named it in a recipe."""
        if not self._is_given(file):
            return False
        try:
            self._stamps[file] = self._files.stamp(file)
        except OSError:
            return False
        self._expect(near for part in os.path.split(file) for near in self._gone_near.pop(part, ()))
        return True

    def _expect(self, files: Iterable[str]) -> None:
        new = set(files) - self._looked_up
        self._looked_up |= new
        self._missing |= {identity.content: (file, identity) for file, identity in self._files.recipes_of(new)}

    def _matched(self, waiting: Sequence[Submission]) -> Iterator[Submission]:
        claimed = {each.identity.key for each in waiting}
        left = (identity for file, identity in self._missing.values() if file in self._stamps or file in self._gone)
        free = {identity.id: identity for identity in left if identity.key not in claimed}
        keys = {identity.key for _, identity in self._missing.values()}
        if claimed <= keys or len(free) > _MOST_COMPARED:
            free = {}
        texts = {stored.identity.id: stored.flow.recipe for stored in self._workspace.flows(free)}
        by_text = defaultdict(list)
        for name, old in texts.items():
            for text in {plain_title(old), *old.ingredients, *old.steps}:
                by_text[text].append(name)
        for each in waiting:
            new = each.recipe
            shared = Counter(old for text in (plain_title(new), *new.ingredients, *new.steps) for old in by_text[text])
            likely = (old for old, _ in shared.most_common(5) if old in free and each.identity.key not in keys)
            earlier = next((old for old in likely if _succeeds(new, texts[old])), None)
            yield _under(each, free.pop(earlier)) if earlier else each


def _succeeds(new: Recipe, old: Recipe) -> bool:
    is_same_recipe = new.file == old.file and bool(new.title) and plain_title(new) == plain_title(old)
    return is_same_recipe or is_rewording(new, old)


def _under(submission: Submission, stored: Identity) -> Submission:
    return replace(submission, identity=replace(submission.identity, id=stored.id, key=stored.key))
