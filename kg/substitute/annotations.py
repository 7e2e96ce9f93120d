"""Substitutes as RDF: one Web Annotation a suggestion, and one PROV-O activity for all that share their settings."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from pyoxigraph import Literal, NamedNode, Triple

from kg.batches import batched
from kg.foods.food import Food
from kg.store import graphs
from kg.store.change import Change
from kg.store.iris import node_iri
from kg.store.writer import Writer
from kg.substitute.answers import AnnotateReport, Substitutes
from kg.substitute.feedback import feedback_state
from kg.substitute.ranking import Asking
from kg.vocabulary import CG, FOOD, OA, PROV, RDF, XSD
from kg.workspace import Workspace

RECIPES_A_TRANSACTION = 1000
"""Enough statements for the bulk loader, and a few seconds of work to lose in a crash."""


class Ranked(Protocol):
    """All that is saved of a suggestion."""

    @property
    def foods(self) -> tuple[Food, ...]: ...

    @property
    def score(self) -> float: ...


@dataclass(frozen=True, slots=True)
class Run:
    """One way of ranking. Its IRI follows from all that its results depend on."""

    iri: NamedNode
    triples: tuple[Triple, ...]

    @classmethod
    def of(cls, asking: Asking, workspace: Workspace, command: str) -> "Run":
        """The run that some settings make."""
        ranker, base = asking.ranker, workspace.base
        facts: list[tuple[NamedNode, NamedNode | Literal]] = [
            (RDF.type, CG.Ranking),
            (RDF.type, PROV.Activity),
            (CG.method, Literal(asking.method)),
            (PROV.used, NamedNode(f"{base}model/{ranker.model.id}")),
            (CG.top, Literal(asking.top)),
            (CG.knowledgeVersion, Literal(ranker.knowledge.version)),
            *((CG.avoiding, Literal(name)) for name in sorted(ranker.avoid.names)),
        ]
        pantry = ranker.has_pantry and ranker.candidates.names
        digest = hashlib.sha256(
            repr((command, [str(value) for _, value in facts], pantry, feedback_state(workspace))).encode()
        )
        iri = NamedNode(f"{base}ranking/{digest.hexdigest()[:12]}")
        return cls(iri, tuple(Triple(iri, *fact) for fact in facts))


def save(writer: Writer, asking: Asking, recipe_id: str, answer: Substitutes) -> None:
    """Write one ingredient's substitutes in the place of any that it had."""
    target = node_iri(writer.workspace.iri(recipe_id), answer.ingredient.id)
    _write(writer, Run.of(asking, writer.workspace, "substitute"), {target: answer.suggestions})


def annotate(writer: Writer, asking: Asking, recipe_ids: Sequence[str]) -> AnnotateReport:
    """Write the substitutes for every ingredient of some recipes, but for those that the same run has done."""
    workspace = writer.workspace
    run = Run.of(asking, workspace, "annotate")
    finished = {ingredient.rsplit("/", 2)[1] for (ingredient,) in workspace.select("annotated-by", run=run.iri)}
    waiting = [recipe_id for recipe_id in recipe_ids if recipe_id not in finished]
    ingredients = written = 0
    for batch in batched(_ranked_recipes(writer, asking, waiting), RECIPES_A_TRANSACTION):
        ranked = {target: options for recipe in batch for target, options in recipe.items()}
        _write(writer, run, ranked)
        ingredients, written = ingredients + len(ranked), written + sum(map(len, ranked.values()))
    return AnnotateReport(
        recipes=len(waiting),
        ingredients=ingredients,
        annotations=written,
        up_to_date=len(recipe_ids) - len(waiting),
        model=asking.ranker.model.id,
    )


def _ranked_recipes(
    writer: Writer, asking: Asking, recipe_ids: Sequence[str]
) -> Iterator[dict[NamedNode, Sequence[Ranked]]]:
    for done, stored in enumerate(writer.workspace.flows(recipe_ids)):
        writer.progress("Annotating recipes", done, len(recipe_ids))
        found = asking.options(stored.flow, stored.flow.ingredients, stored.identity.id)
        yield {node_iri(stored.iri, overrides.ingredient.id): options for options, overrides in found}


def _write(writer: Writer, run: Run, ranked: dict[NamedNode, Sequence[Ranked]]) -> None:
    old = writer.workspace.select("annotations-on", nodes=ranked.keys()) if ranked else ()
    change = (
        Change().forget(graphs.ANNOTATIONS, [NamedNode(iri) for (iri,) in old]).add(graphs.ANNOTATIONS, run.triples)
    )
    foods = {food for suggestions in ranked.values() for suggestion in suggestions for food in suggestion.foods}
    statements = (line for target, each in ranked.items() for line in _statements(target, each, run.iri))
    writer.commit(change.add_statements(graphs.ANNOTATIONS, statements, foods))


def _statements(target: NamedNode, suggestions: Iterable[Ranked], run: NamedNode) -> Iterator[str]:
    """As N-Triples text, which costs a fraction of what objects do over millions of statements."""
    for rank, suggestion in enumerate(suggestions, 1):
        node = f"<{target.value}/substitute/{rank}>"
        yield f"{node} {OA.hasTarget} {target} ."
        yield f"{node} {RDF.type} {OA.Annotation} ."
        yield from (f"{node} {OA.hasBody} {FOOD[food.key]} ." for food in suggestion.foods)
        yield f'{node} {CG.rank} "{rank}"^^{XSD.integer} .'
        yield f'{node} {CG.score} "{suggestion.score:.6f}"^^{XSD.decimal} .'
        yield f"{node} {PROV.wasGeneratedBy} {run} ."
