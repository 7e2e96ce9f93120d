"""Substitutes as RDF: one Web Annotation a suggestion, and one PROV-O activity for all that share their settings."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.food import Food
from kg.store import graphs
from kg.store.change import Change
from kg.store.iris import node_iri
from kg.substitute.answers import Substitutes
from kg.substitute.feedback import feedback_state
from kg.substitute.ranking import Asking
from kg.vocabulary import CG, FOOD, OA, PROV, RDF, XSD
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer

_IS_ANNOTATION = f"{RDF.type} {OA.Annotation} ."
_BODY, _RANK, _SCORE, _INTEGER, _DECIMAL = map(str, (OA.hasBody, CG.rank, CG.score, XSD.integer, XSD.decimal))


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


@dataclass(slots=True)
class Annotations:
    """The annotations of some ingredients, ready to be written in the place of any that they had."""

    targets: list[NamedNode] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    foods: set[Food] = field(default_factory=set)
    count: int = 0

    def add(self, target: NamedNode, suggestions: Sequence[Ranked], run: NamedNode) -> None:
        """State one ingredient's substitutes."""
        self.targets.append(target)
        self.statements += _statements(target, suggestions, run)
        self.foods.update(food for suggestion in suggestions for food in suggestion.foods)
        self.count += len(suggestions)


def save(writer: Writer, asking: Asking, recipe_id: str, answer: Substitutes) -> None:
    """Write one ingredient's substitutes."""
    run, annotations = Run.of(asking, writer.workspace, "substitute"), Annotations()
    annotations.add(node_iri(writer.workspace.iri(recipe_id), answer.ingredient.id), answer.suggestions, run.iri)
    write(writer, run, [annotations])


def write(writer: Writer, run: Run, parts: Sequence[Annotations], *, may_replace: bool = True) -> None:
    """Write annotations in one transaction. Where the caller knows of none to replace, the search for them is saved."""
    targets = [target for part in parts for target in part.targets]
    old = writer.workspace.select("annotations-on", nodes=targets) if targets and may_replace else ()
    change = Change().forget(graphs.ANNOTATIONS, [NamedNode(iri) for (iri,) in old])
    change.add(graphs.ANNOTATIONS, run.triples)
    for part in parts:
        change.add_statements(graphs.ANNOTATIONS, part.statements, part.foods)
    writer.commit(change)


def _statements(target: NamedNode, suggestions: Iterable[Ranked], run: NamedNode) -> Iterator[str]:
    """As N-Triples text, which costs a fraction of what objects do over millions of statements."""
    of_target, of_run = f"{OA.hasTarget} {target} .", f"{PROV.wasGeneratedBy} {run} ."
    for rank, suggestion in enumerate(suggestions, 1):
        node = f"<{target.value}/substitute/{rank}>"
        yield f"{node} {of_target}"
        yield f"{node} {_IS_ANNOTATION}"
        yield from (f"{node} {_BODY} <{FOOD.iri}{food.key}> ." for food in suggestion.foods)
        yield f'{node} {_RANK} "{rank}"^^{_INTEGER} .'
        yield f'{node} {_SCORE} "{suggestion.score:.6f}"^^{_DECIMAL} .'
        yield f"{node} {of_run}"
