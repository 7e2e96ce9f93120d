"""The ingest itself: read, deduplicate, parse and write, with a bounded number of batches in between."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from kg.core import Flow, Recipe, Skipped, batched
from kg.ingest.deduplication import Deduplicator, ReplacedRecipe, VersionRules
from kg.ingest.successors import LeftRecipe, Successors
from kg.readers import UnreadSummary
from kg.store.file_paths import located
from kg.store.flow_writer import RecipeRdf
from kg.store.identity import identify, with_graph
from kg.workspace.reader import WorkspaceReader
from kg.workspace.statements import Submission, parsed_or_skipped, state_batches
from kg.workspace.writer import Writer

Item = Recipe | Flow | Submission | Skipped
"""A recipe to parse, a ready-made flow, a recipe from another store, or an input that could not be read."""

BATCH = 200
_READ_BETWEEN_REPORTS = 200
_MOST_WARNINGS = 10

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, kw_only=True)
class IngestReport:
    """What became of the inputs."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    duplicates: int = 0
    statements: int = 0
    """Triples from RDF files that are not a part of a recipe."""
    withdrawn: int = 0
    """Triples that those files, or their source, stated before and no longer do."""
    skipped: tuple[Skipped, ...] = ()
    replacements: tuple[ReplacedRecipe, ...] = ()
    """The recipes that were replaced."""
    left: tuple[LeftRecipe, ...] = ()
    """The stored recipes that their files no longer have. They stay in the store."""
    unread: tuple[str, ...] = ()
    """For each file with text that no reader could place, a sentence that says where that text is."""

    def __add__(self, other: "IngestReport") -> "IngestReport":
        return IngestReport(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def submission_of(item: Recipe | Flow, source: str | None) -> Submission:
    """Give a recipe, or a ready-made flow, its identity."""
    if isinstance(item, Flow):
        flow = replace(item, recipe=replace(item.recipe, file=located(item.recipe.file)))
        return Submission(flow, with_graph(identify(flow.recipe, source), flow), given=True)
    recipe = replace(item, file=located(item.file))
    return Submission(recipe, identify(recipe, source))


class Intake:
    """Takes in the items of one ingest, which may be `to_store`. It calls `on_progress` now and then."""

    def __init__(
        self, workspace: WorkspaceReader, source: str | None, on_progress: Callable[[], None], *, to_store: bool
    ) -> None:
        self._workspace, self._source, self._on_progress = workspace, source, on_progress
        self.decisions = Deduplicator(workspace if to_store else None, VersionRules(workspace.lexicon, bool(source)))
        self._skipped: list[Skipped] = []
        self._unread = UnreadSummary()

    def to_write(self, items: Iterable[Item], successors: Successors | None = None) -> Iterator[Submission]:
        """Yield the items that are new or changed, each with its identity."""
        submissions = self._submissions(items)
        return self.decisions.to_write(successors.with_stored_keys(submissions) if successors else submissions)

    def report(self) -> IngestReport:
        counts: dict[str, Any] = self.decisions.outcomes
        replaced, unread = tuple(self.decisions.replacements.values()), tuple(self._unread.messages())
        return IngestReport(**counts, skipped=tuple(self._skipped), replacements=replaced, unread=unread)

    def _submissions(self, items: Iterable[Item]) -> Iterator[Submission]:
        for number, item in enumerate(map(self._unless_impossible, items), 1):
            if isinstance(item, Skipped):
                _log.warning("Skipped %s", item)
                self._skipped.append(item)
            else:
                submission = item if isinstance(item, Submission) else submission_of(item, self._source)
                if isinstance(submission.item, Recipe):
                    self._unread.add(submission.item)
                yield submission
            if number % _READ_BETWEEN_REPORTS == 0:
                self._on_progress()

    def _unless_impossible(self, item: Item) -> Item:
        """Skip a recipe that states corrections which no flow can obey."""
        recipe = item.item if isinstance(item, Submission) else item
        if isinstance(recipe, Recipe) and not all(each.saved_as for each in recipe.corrections):
            [flow] = parsed_or_skipped(self._workspace.parser, [recipe])
            return flow if isinstance(flow, Skipped) else item
        return item


def ingest(
    writer: Writer,
    items: Iterable[Item],
    source: str | None,
    workers: int | None,
    dask: str | None = None,
    roots: Sequence[str] = (),
) -> IngestReport:
    """Store the items, which are all that the files and folders in `roots` hold.

    Each write is a transaction, so running it again after an interruption does only what is left.
    """
    workspace, unwritten, parsed, warnings = writer.workspace, list[RecipeRdf](), 0, list[str]()

    def show_progress() -> None:
        outcomes = intake.decisions.outcomes
        writer.progress("Ingesting recipes", outcomes["unchanged"] + outcomes["duplicates"] + parsed)

    intake = Intake(workspace, source, show_progress, to_store=True)
    successors = Successors(workspace, roots) if roots else None
    batches = batched(intake.to_write(items, successors), BATCH)
    with closing(state_batches(workspace, batches, workers, dask)) as results:
        for batch, recipes in results:
            # Large writes cost less, so they double in size, but replacements stay small.
            if replaces := any(each.identity.id in intake.decisions.replacements for each in batch):
                writer.put_recipes(unwritten)
                unwritten = []
            unwritten, parsed = unwritten + recipes, parsed + len(recipes)
            for warning in [each.warning for each in recipes if each.warning][: _MOST_WARNINGS - len(warnings)]:
                _log.warning("%s", warning)
                warnings.append(warning)
            show_progress()
            if replaces or len(unwritten) >= min(parsed - len(unwritten), workspace.store.recipes_a_write):
                writer.put_recipes(unwritten)
                unwritten = []
    writer.put_recipes(unwritten)
    report = intake.report()
    if successors is None:
        return report
    change, left = successors.conclusion((each.id for each in report.replacements), report.skipped)
    writer.commit(change)
    return replace(report, left=tuple(left))
