"""Saved substitutes as RDF, written, listed and removed: a Web Annotation each, and a PROV-O activity for a ranking.

`annotate` does so for many recipes: each core reads and ranks, and this process writes.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import cast

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Food, batched
from kg.diets import Avoid
from kg.store import graphs
from kg.store.identity import last_part, node_iri
from kg.store.interface import Change
from kg.substitute.answers import AnnotateReport, Substitutes, Suggestion
from kg.substitute.feedback import feedback_state
from kg.substitute.model import model_in_use
from kg.substitute.ranking import Ranker, SubstitutionSession
from kg.vocabulary import CG, DCTERMS, FOOD, JOB, OA, PROV, RDF, SCHEMA, SKOS, XSD
from kg.workspace.household import saved_names
from kg.workspace.reader import WorkspaceReader
from kg.workspace.recipe_vectors import recipe_index
from kg.workspace.saved_substitutes import avoid_warner, digest_of, forget_annotations, mixture_body, series_of
from kg.workspace.workers import local_pool
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer

BATCH = 200
BATCHES_A_TRANSACTION = 20
"""Fewer, larger writes cost less. This is about a minute of work to lose in a crash."""
_Fact = tuple[NamedNode, NamedNode | Literal]
_Answers = Iterable[tuple[NamedNode, Substitutes]]
_Warner = Callable[[Food], str | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedSubstitute:
    """One substitute that is stored as an annotation."""

    iri: str
    recipe: str
    """The recipe's id."""
    title: str
    line: str
    rank: int
    substitute: str
    amount: str | None
    confidence: str | None
    method: str
    model: str
    saved_at: str | None
    own: bool
    """True if the user saved it, and False if `annotate` computed it."""
    stale: str | None
    """Why it may no longer hold."""
    avoid_warning: str | None
    """Why it is not clear of the household's present avoid list."""
    evidence: tuple[str, ...] = ()
    """The ids of the stored recipes that it cites."""


def saved_substitutes(workspace: WorkspaceReader, recipe_ids: list[str], *, computed: bool) -> list[SavedSubstitute]:
    """Return the saved substitutes of some recipes, or of all: the user's own, or with `computed` the others."""
    if recipe_ids or computed:
        batches = batched(map(workspace.iri, recipe_ids or workspace.recipe_ids()), 500)
        rows = [row for batch in batches for row in workspace.select("saved-in-recipes", recipes=batch)]
    else:
        rows = list(workspace.select("saved-by-user"))
    found = (each for batch in batched(rows, 1000) for each in _described(workspace, [iri for (iri,) in batch]))
    wanted = (each for each in found if each.own != computed)
    return sorted(wanted, key=lambda each: (each.title, each.recipe, each.line, each.iri.rpartition("/")[0], each.rank))


def remove_saved(writer: Writer, saved: Iterable[SavedSubstitute]) -> None:
    """Remove some saved substitutes, in one transaction."""
    writer.commit(forget_annotations(writer.workspace.store, (NamedNode(each.iri) for each in saved), Change()))


def _described(workspace: WorkspaceReader, annotations: list[str]) -> Iterator[SavedSubstitute]:
    facts: dict[str, dict[NamedNode, str]] = defaultdict(dict)
    cited = defaultdict(list)
    for annotation, predicate, value in workspace.select("saved-details", annotations=map(NamedNode, annotations)):
        if predicate == CG.evidence.value:
            cited[annotation].append(last_part(value))
        earlier = facts[annotation].get(NamedNode(predicate)) if predicate == CG.avoidWarning.value else None
        facts[annotation][NamedNode(predicate)] = f"{earlier}; {value}" if earlier else value
    ids = {iri: iri.removeprefix(f"{workspace.base}recipe/").partition("/")[0] for iri in facts}
    rows = workspace.select("saved-titles", recipes=set(map(workspace.iri, ids.values())))
    titles = {last_part(recipe): title for recipe, title in rows}
    for iri, about in facts.items():
        yield SavedSubstitute(
            iri=iri,
            recipe=ids[iri],
            title=titles.get(ids[iri], ""),
            line=about.get(SCHEMA.text) or about[CG.savedFor],
            rank=int(about[CG.rank]),
            substitute=about.get(SKOS.prefLabel) or last_part(about[OA.hasBody]),
            amount=about.get(CG.amountToUse),
            confidence=about.get(CG.confidence),
            method=about[CG.method],
            model=last_part(about[PROV.used]),
            saved_at=about.get(DCTERMS.created),
            own=CG.savedFor in about,
            stale=about.get(CG.stale),
            avoid_warning=about.get(CG.avoidWarning),
            evidence=tuple(sorted(cited[iri])),
        )


class RankingRun:
    """The user's `substitute --save`, or else `annotate`. Its IRI follows from all that its results depend on."""

    def __init__(self, session: SubstitutionSession, workspace: WorkspaceReader, *, by_user: bool) -> None:
        ranker, base, self.by_user = session.ranker, workspace.base, by_user
        method = f"{session.method} {session.goal}" if session.goal else session.method
        self.series = series_of(method, ranker.model.id, ranker.avoid.names, by_user=by_user)
        pantry = ranker.has_pantry and ranker.candidates.names
        self.settings = digest_of(self.series, session.top, pantry, feedback_state(workspace))
        facts: list[_Fact] = [
            (RDF.type, CG.Ranking),
            (RDF.type, PROV.Activity),
            (CG.method, Literal(session.method)),
            (PROV.used, NamedNode(f"{base}model/{ranker.model.id}")),
            (CG.top, Literal(session.top)),
            (CG.knowledgeVersion, Literal(ranker.knowledge.version)),
            (CG.series, Literal(self.series)),
            (CG.settingsDigest, Literal(self.settings)),
            *((CG.avoiding, Literal(name)) for name in sorted(ranker.avoid.names)),
        ]
        self.iri = NamedNode(f"{base}ranking/{digest_of(self.settings, ranker.knowledge.version)}")
        self.time = Literal(datetime.now(UTC).isoformat(timespec="seconds"), datatype=XSD.dateTime)
        self.triples = [Triple(self.iri, *fact) for fact in facts]


class AnnotationBatch:
    """The annotations of some answers, each beside its recipe's IRI, as N-Triples that are ready to be written."""

    def __init__(self, workspace: WorkspaceReader, run: RankingRun, answers: _Answers) -> None:
        self.targets, self.foods = list[NamedNode](), set[Food]()
        self.annotations, self.statements = list[str](), list[str]()
        warning = avoid_warner(workspace.knowledge, saved_names(workspace))
        for recipe, answer in answers:
            self._add(recipe, answer, run, warning)

    def _add(self, recipe: NamedNode, answer: Substitutes, run: RankingRun, warn: _Warner) -> None:
        target, recipes = node_iri(recipe, answer.ingredient.id), recipe.value.rpartition("/")[0]
        self.targets.append(target)
        shared: list[_Fact] = [(PROV.wasGeneratedBy, run.iri), (DCTERMS.created, run.time)]
        shared += [(CG.forJob, JOB[answer.ingredient.job])] if answer.ingredient.job else []
        shared += [(CG.savedFor, Literal(answer.line))] if run.by_user else []
        for rank, suggestion in enumerate(answer.suggestions, 1):
            node = f"{_list_iri(recipe, answer, run)}/{rank}"
            warnings = dict.fromkeys(filter(None, map(warn, suggestion.foods)))
            texts = {CG.reasons: "; ".join(suggestion.why), CG.amountToUse: suggestion.amount, CG.tip: suggestion.tip}
            facts = [
                (RDF.type, OA.Annotation),
                (OA.motivatedBy, OA.editing),
                (OA.hasTarget, target),
                (CG.rank, Literal(rank)),
                (CG.score, Literal(f"{suggestion.score:.6f}", datatype=XSD.decimal)),
                (CG.confidence, Literal(suggestion.confidence)),
                *shared,
                *((predicate, Literal(text)) for predicate, text in texts.items() if text),
                *((CG.evidence, NamedNode(f"{recipes}/{cited.id}")) for cited in suggestion.evidence),
                *((CG.avoidWarning, Literal(text)) for text in warnings),
            ]
            self.annotations.append(node)
            self.statements += (f"<{node}> {predicate} {value} ." for predicate, value in facts)
            self.statements += (f"{triple} ." for triple in _body(NamedNode(node), suggestion))
            self.foods.update(suggestion.foods)


def save(writer: Writer, session: SubstitutionSession, recipe_id: str, answer: Substitutes) -> None:
    """Write one ingredient's substitutes as the user's own."""
    workspace, run = writer.workspace, RankingRun(session, writer.workspace, by_user=True)
    write(writer, run, [AnnotationBatch(workspace, run, [(workspace.iri(recipe_id), answer)])])


def write(writer: Writer, run: RankingRun, batches: Sequence[AnnotationBatch], *, may_replace: bool = True) -> None:
    """Write annotations in one transaction, in the place of those of the same series.

    `annotate` also replaces stale ones that it computed with other settings. Without `may_replace` none is looked for.
    """
    workspace, change = writer.workspace, Change()
    targets = [target for batch in batches for target in batch.targets]
    if targets and may_replace:
        replaced = {
            iri
            for iri, series, saved_for, stale in workspace.select("annotations-with-series", nodes=targets)
            if series == run.series or (stale and not saved_for and not run.by_user)
        }
        if run.by_user:  # An edit of the recipe may have moved an earlier one of the same IRI to another target.
            replaced.update(iri for batch in batches for iri in batch.annotations)
        forget_annotations(workspace.store, map(NamedNode, sorted(replaced)), change)
    change.add(graphs.ANNOTATIONS, run.triples)
    for batch in batches:
        change.add_statements(graphs.ANNOTATIONS, batch.statements, batch.foods)
    writer.commit(change)


def _list_iri(recipe: NamedNode, answer: Substitutes, run: RankingRun) -> str:
    """Return what the IRIs of one ingredient's annotations start with.

    The user's own outlive edits that number the ingredients anew, so they are named after the line instead.
    """
    ingredient, flow = answer.ingredient, answer.flow
    if not run.by_user:
        return f"{recipe.value}/{ingredient.id}/substitute/{run.series}"
    lines = flow.recipe.ingredients
    alike = [each for each in flow.ingredients if (lines[each.line], each.food) == (answer.line, ingredient.food)]
    return f"{recipe.value}/saved/{digest_of(run.series, answer.line, ingredient.food.key, alike.index(ingredient))}"


def _body(annotation: NamedNode, suggestion: Suggestion) -> Iterable[Triple]:
    if len(suggestion.foods) == 1:
        return [Triple(annotation, OA.hasBody, FOOD[suggestion.foods[0].key])]
    body = NamedNode(f"{annotation.value}/body")
    triples = [*mixture_body(annotation, suggestion.name, suggestion.foods)]
    for number, part in enumerate(suggestion.parts):
        portion = NamedNode(f"{body.value}/{number}")
        triples += Triple(body, CG.hasPortion, portion), Triple(portion, CG.portionOf, FOOD[part.food.key])
        if part.amount:
            triples.append(Triple(portion, CG.amountToUse, Literal(part.amount)))
    return triples


def annotate(
    writer: Writer, session: SubstitutionSession, chosen: Sequence[str], workers: int | None
) -> AnnotateReport:
    """Write the substitutes for every ingredient of some recipes, except those that have current ones already."""
    workspace = writer.workspace
    run = RankingRun(session, workspace, by_user=False)
    stale = {node.rsplit("/", 2)[1] for (node,) in workspace.select("annotations-stale")}
    finished = {node.rsplit("/", 2)[1] for (node,) in workspace.select("annotated-by", settings=run.settings)} - stale
    waiting = [recipe_id for recipe_id in chosen if recipe_id not in finished]
    has_earlier = bool(list(workspace.select("any-annotation")))
    counts = Counter(recipes=len(waiting), up_to_date=len(chosen) - len(waiting), ingredients=0, annotations=0)
    with closing(_ranked(writer, session, run, waiting, workers)) as ranked:
        for parts in batched(ranked, BATCHES_A_TRANSACTION):
            write(writer, run, parts, may_replace=has_earlier)
            for part in parts:
                counts.update(ingredients=len(part.targets), annotations=len(part.annotations))
    return AnnotateReport(model=session.ranker.model.id, **counts)


def _ranked(
    writer: Writer, session: SubstitutionSession, run: RankingRun, recipe_ids: Sequence[str], workers: int | None
) -> Generator[AnnotationBatch, None, None]:
    workspace, groups = writer.workspace, batched(recipe_ids, BATCH)
    writer.progress("Annotating recipes", 0, len(recipe_ids))
    with ExitStack() as stack:
        found = (_annotations(workspace, session, run, group) for group in groups)
        if workers != 1 and len(recipe_ids) > 2 * BATCH:
            workspace.store.publish()
            # The workers then find the index in the cache.
            recipe_index(cast(Workspace, workspace), session.ranker.model.flow, writer.progress)
            work = partial(_work, (workspace.location, session.ranker.avoid, session.top, session.method), run)
            found = (batch for _, batch in stack.enter_context(local_pool(workers)).map(work, groups))
        for done, batch in enumerate(found, 1):
            yield batch
            writer.progress("Annotating recipes", min(done * BATCH, len(recipe_ids)), len(recipe_ids))


def _annotations(
    workspace: WorkspaceReader, session: SubstitutionSession, run: RankingRun, recipe_ids: Sequence[str]
) -> AnnotationBatch:
    stored = workspace.flows(recipe_ids)
    asked = ((each, session.answers(each.flow, each.flow.ingredients, each.identity.id)) for each in stored)
    return AnnotationBatch(workspace, run, ((each.iri, answer) for each, answers in asked for answer in answers))


def _work(settings: tuple[str, Avoid, int, str], run: RankingRun, recipe_ids: Sequence[str]) -> AnnotationBatch:
    """Rank in a worker as this process would. The writer's lock keeps all but the `settings` as it is."""
    return _annotations(*_opened(*settings), run, recipe_ids)


@lru_cache(maxsize=1)
def _opened(location: str, avoid: Avoid, top: int, method: str) -> tuple[Workspace, SubstitutionSession]:
    """Open the store once a worker. Its first snapshot is quicker to read than one with the new annotations."""
    workspace = Workspace(location)
    ranker = Ranker(model_in_use(workspace.folder), workspace.knowledge, avoid)
    return workspace, SubstitutionSession.of(workspace, ranker, top, method)
