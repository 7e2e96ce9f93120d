"""Reads the files of stored recipes again at an upgrade, since earlier readers dropped text and kept no stamps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kg.core.recipe import Recipe
from kg.store import graphs
from kg.store.change import Change
from kg.store.file_paths import from_stored, holder_of, located
from kg.store.flow_reader import StoredFlow
from kg.store.identity import identify, is_rewording, plain_title
from kg.store.iris import last_part
from kg.vocabulary import CG
from kg.workspace.catalogue import property_values
from kg.workspace.reader import WorkspaceReader
from kg.workspace.source_files import UNKNOWN_STAMP, SourceFiles
from kg.workspace.statements import Submission


def all_submissions(workspace: WorkspaceReader, change: Change) -> Iterator[Submission]:
    """Yield every stored recipe for parsing, as its file has it if that file was never stamped. `change` stamps it."""
    files, by_file, others = SourceFiles(workspace), defaultdict(list), set(workspace.recipe_ids())
    for iri, text in property_values(workspace, graphs.RECIPES, CG.file).items():
        if (file := from_stored(text)) not in files.recorded and file != "-" and "://" not in file:
            by_file[holder_of(file) or file].append(last_part(iri))
            others.discard(last_part(iri))
    yield from map(resubmitted, workspace.flows(sorted(others)))
    stamps: dict[str, str] = {}
    for holder, recipe_ids in by_file.items():
        in_file = _FileContents(holder)
        for stored in workspace.flows(sorted(recipe_ids)):
            file = stored.flow.recipe.file or holder
            if stored.given or stored.origins:
                yield resubmitted(stored)
            elif (found := in_file.version_of(stored)) and found.file:
                stamps.setdefault(found.file, files.stamp(found.file))
                yield Submission(found, replace(identify(found), id=stored.identity.id, key=stored.identity.key))
            else:
                stamps[file] = UNKNOWN_STAMP
                yield resubmitted(stored)
    for file, stamp in stamps.items():
        files.record(change, file, stamp)


def resubmitted(stored: StoredFlow) -> Submission:
    """Submit a stored recipe to be parsed again, and stated only if its flow differs or has an old format."""
    return replace(Submission.of(stored, parse_again=True), unless=stored.flow if stored.seal else None)


class _FileContents:
    """The recipes that a file holds now."""

    def __init__(self, file: str) -> None:
        from kg.readers import read  # The readers load their libraries, which few refreshes need.

        items: Sequence[object] = list(read([located(file) or file])) if holder_of(file) else ()
        self._by_content = {identify(each).content: each for each in items if isinstance(each, Recipe)}
        self._by_title = {plain_title(each): each for each in self._by_content.values()}

    def version_of(self, stored: StoredFlow) -> Recipe | None:
        """Find a stored recipe. An edited one is taken only in place of a text that is known to be incomplete."""
        old = stored.flow.recipe
        namesake = self._by_title.get(plain_title(old)) if old.doubts else None
        edited = namesake if namesake and is_rewording(namesake, old) else None
        return self._by_content.get(stored.identity.content, edited)
