"""Turns recipes into the statements that a store holds about them. It needs no store, so workers can do it."""

import gc
import threading
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kg.core import Flow, InputError, Recipe, Skipped
from kg.diets import recipe_verdict_triples
from kg.flow.validate import no_recipe_warning
from kg.foods.knowledge import Knowledge
from kg.store import graphs
from kg.store.flow_reader import StoredFlow
from kg.store.flow_writer import RecipeRdf, flow_to_rdf
from kg.store.identity import Identity
from kg.store.interface import as_nquads, in_graph
from kg.workspace.corrections import CorrectionRecord, saved_corrections, with_corrections
from kg.workspace.reader import WorkspaceReader
from kg.workspace.workers import KnowledgeSnapshot, worker_pool

if TYPE_CHECKING:
    from kg.parse.parser import FlowParser

_parsing = threading.Lock()


@dataclass(frozen=True, slots=True)
class Submission:
    """A recipe to parse, or a flow to keep, with its place in a store."""

    item: Recipe | Flow
    identity: Identity
    given: bool = False
    """The flow was not parsed from the recipe's text, and so is never parsed again."""
    origins: tuple[tuple[str, str], ...] = ()
    unless: Flow | None = None
    """The flow that is stored now. If the result is the same, there is nothing to state."""

    @classmethod
    def of(cls, stored: StoredFlow, *, parse_again: bool) -> "Submission":
        """Submit a flow from a store: as it is, or to be derived from its text again unless it was given."""
        item = stored.flow.recipe if parse_again and not stored.given else stored.flow
        return cls(item, stored.identity, stored.given, stored.origins)

    @property
    def recipe(self) -> Recipe:
        return self.item if isinstance(self.item, Recipe) else self.item.recipe


def state_recipes(knowledge: Knowledge, base: str, batch: Sequence[Submission]) -> list[RecipeRdf]:
    """Parse the recipes of a batch, give its given flows their numbers, and state them all."""
    from kg.parse.parser import FlowParser, completed  # Commands that only query start sooner without it.

    with _one_batch_at_a_time():
        parser, stated = FlowParser(knowledge), []
        parsed = parsed_or_skipped(parser, [each.item for each in batch if isinstance(each.item, Recipe)])
        for each in batch:
            flow = next(parsed) if isinstance(each.item, Recipe) else each.item
            flow = _obeying_what_it_can(parser, each.recipe) if isinstance(flow, Skipped) else flow
            flow = completed(flow, knowledge) if each.given else flow
            if flow != each.unless:
                rdf = flow_to_rdf(flow, each.identity, base, given=each.given, origins=each.origins)
                judged = () if flow.recipe.domain else recipe_verdict_triples(flow, NamedNode(rdf.iri), knowledge)
                warning = None if each.given else no_recipe_warning(flow, knowledge)
                stated.append(replace(rdf, verdicts=[f"{triple} ." for triple in judged], warning=warning))
        return stated


@contextmanager
def _one_batch_at_a_time() -> Iterator[None]:
    """Keep other threads from spaCy, as in a Dask worker, and the garbage collector from walking the lexicon."""
    with _parsing:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()


def parsed_or_skipped(parser: "FlowParser", recipes: Sequence[Recipe]) -> Iterator[Flow | Skipped]:
    """Yield the flow of each recipe, in order, or why no flow can obey its corrections."""
    plain = parser.parse([recipe for recipe in recipes if not recipe.corrections])
    for recipe in recipes:
        try:
            yield next(parser.parse([recipe]) if recipe.corrections else plain)
        except InputError as error:
            yield Skipped(recipe.file or "recipe", f"{recipe.title[:80] or recipe.id or 'the recipe'!r}: {error}")


def _obeying_what_it_can(parser: "FlowParser", recipe: Recipe) -> Flow:
    """Leave out the corrections that a new text or lexicon has made impossible. The saved ones are then flagged."""
    [flow] = parser.parse([replace(recipe, corrections=())])
    for correction in recipe.corrections:
        [trial] = parsed_or_skipped(parser, [replace(recipe, corrections=(*flow.recipe.corrections, correction))])
        flow = flow if isinstance(trial, Skipped) else trial
    return flow


def recipes_as_nquads(recipes: Collection[RecipeRdf]) -> Iterator[bytes]:
    yield from as_nquads({graphs.VERDICTS: distinct_verdicts(recipes)})
    yield from (in_graph(recipe.ntriples, graphs.RECIPES) for recipe in recipes)


def distinct_verdicts(recipes: Iterable[RecipeRdf]) -> list[str]:
    """List the statements of some recipes' verdicts. Many state the same sets of diets."""
    return list(dict.fromkeys(statement for recipe in recipes for statement in recipe.verdicts))


def state_batches(
    workspace: WorkspaceReader, batches: Iterable[list[Submission]], workers: int | None = None, dask: str | None = None
) -> Generator[tuple[list[Submission], list[RecipeRdf]], None, None]:
    """Yield each batch with its statements, in order. More than one batch is worth starting workers for."""
    saved = saved_corrections(workspace)
    batches = ([_corrected(each, saved) for each in batch] for batch in batches) if saved else iter(batches)
    head = list(islice(batches, 2))
    if head and (dask or (len(head) > 1 and workers != 1)):
        work = partial(_state_in_worker, KnowledgeSnapshot.of(workspace), workspace.base)
        with worker_pool(workers, dask) as pool:
            yield from pool.map(work, chain(head, batches))
    else:
        for batch in chain(head, batches):
            yield batch, state_recipes(workspace.knowledge, workspace.base, batch)


def _corrected(submission: Submission, saved: Mapping[str, Sequence[CorrectionRecord]]) -> Submission:
    """Have a recipe obey the user's corrections. One that is not to be parsed is, if it does not obey them yet."""
    records = saved.get(submission.identity.id)
    if not records or submission.given:
        return submission
    recipe = with_corrections(submission.recipe, records)
    return submission if recipe == submission.recipe else replace(submission, item=recipe)


def _state_in_worker(snapshot: KnowledgeSnapshot, base: str, batch: Sequence[Submission]) -> list[RecipeRdf]:
    return state_recipes(snapshot.load(), base, batch)
