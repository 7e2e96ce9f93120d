"""Checks a store: every flow against Definition 1 and its own statements, and the graph against the SHACL shapes."""

import random
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, parse, serialize

from kg.core import Progress, StoreError
from kg.flow.validate import faults
from kg.resources import bundled
from kg.store import graphs
from kg.store.flow_reader import flows_in
from kg.store.flow_writer import flow_to_rdf
from kg.store.sparql import excerpt, select, solutions
from kg.workspace.reader import WorkspaceReader
from kg.workspace.refresh import ontology_triples
from kg.workspace.sub_recipes import verdict_corrections

SHAPE_SAMPLE = 200
"""pySHACL needs a tenth of a second for a recipe, so in a larger store it sees this many, drawn at random."""


def verify(workspace: WorkspaceReader, progress: Progress) -> list[str]:
    """List what is wrong with the store; nothing if it is sound."""
    store, statements = workspace.store, 0
    problems: list[str] = []
    recipes = [workspace.iri(recipe_id) for recipe_id in workspace.recipe_ids()]
    for done, iri in enumerate(recipes, 1):
        stored = {Triple(*row) for row in solutions(store, "recipe-statements", recipes=iri)}
        statements += len(stored)
        problems += (f"{iri.value}: {problem}" for problem in _recipe_problems(workspace, iri, stored))
        progress("Checking flows", done, len(recipes))
    [(total,)] = select(store, "triple-count", graph=graphs.RECIPES)
    if int(total) != statements:
        problems.append(f"{int(total) - statements:,} statements among the recipes belong to no recipe")
    problems += (f"{iri}: its target is not stored" for (iri,) in select(store, "annotations-adrift"))
    [(stored_terms,)] = select(store, "triple-count", graph=graphs.ONTOLOGY)
    if int(stored_terms) != (wanted := len(ontology_triples(workspace.knowledge))):
        problems.append(f"The store has {int(stored_terms):,} statements of the lexicon, which has {wanted:,}")
    progress("Checking the shapes", 0)
    own = sorted(iri for (iri,) in select(store, "graph-subjects", graph=graphs.USER))
    return problems + shape_violations(
        excerpt(store, _sample(recipes), _sample(list(map(NamedNode, own))), with_cited=True)
    )


def _sample(nodes: list[NamedNode]) -> list[NamedNode]:
    return random.Random(0).sample(nodes, min(len(nodes), SHAPE_SAMPLE))


def _recipe_problems(workspace: WorkspaceReader, iri: NamedNode, stored: set[Triple]) -> Iterator[str]:
    try:
        rows = (tuple(getattr(term, "value", "") for term in triple) for triple in stored)
        [read] = flows_in(rows, [iri], workspace.store)
    except StoreError as error:
        yield str(error)
        return
    if broken := faults(read.flow):
        yield from broken
        return
    if verdict_corrections(workspace, [read]):
        yield "its stored diet verdicts are missing or out of date"
    rdf = flow_to_rdf(read.flow, read.identity, workspace.base, given=read.given, origins=read.origins)
    wanted = {quad.triple for quad in parse(rdf.ntriples, RdfFormat.N_TRIPLES)}
    # A store may write the same number another way, so literals were compared by reading them back.
    for triple in sorted(wanted ^ stored, key=str):
        if isinstance(triple.object, NamedNode):
            yield f"{'lacks' if triple in wanted else 'should not have'} {triple}"


def shape_violations(quads: Iterable[Quad]) -> list[str]:
    """List what pySHACL finds in some statements."""
    import pyshacl
    from rdflib import SH, Graph

    data, shapes = Graph(), Graph()
    data.parse(data=serialize((quad.triple for quad in quads), format=RdfFormat.N_TRIPLES), format="nt")
    for path in sorted((bundled("ontology") / "shapes").glob("*.ttl")):
        shapes.parse(path)
    report: Any = pyshacl.validate(data, shacl_graph=shapes)[1]
    results = report.subject_objects(SH.focusNode)
    return sorted(f"{node}: {report.value(result, SH.resultMessage)}" for result, node in results)
