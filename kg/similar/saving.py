"""Writes similar recipes into the graph."""

from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode

from kg.core.batches import batched
from kg.similar.results import SimilarRecipes
from kg.store import graphs
from kg.store.change import Change
from kg.vocabulary import CG, PROV, RDF, XSD
from kg.workspace.writer import Writer

RECIPES_A_WRITE = 1000


def save_neighbours(writer: Writer, results: Iterable[SimilarRecipes]) -> None:
    """State the neighbours of stored recipes, in the place of those that they had."""
    workspace = writer.workspace
    for batch in batched(results, RECIPES_A_WRITE):
        old = workspace.select("neighbours-of", recipes=[workspace.iri(str(each.id)) for each in batch])
        change = Change().forget(graphs.ANNOTATIONS, [NamedNode(iri) for (iri,) in old])
        for result in batch:
            change.add_statements(graphs.ANNOTATIONS, _statements(result, workspace.base))
        writer.commit(change)


def _statements(result: SimilarRecipes, base: str) -> Iterator[str]:
    """As N-Triples text, which costs a fraction of what objects do."""
    recipe = f"{base}recipe/{result.id}"
    for rank, other in enumerate(result.similar, 1):
        node = f"<{recipe}/similar/{rank}>"
        yield f"{node} {CG.neighbourOf} <{recipe}> ."
        yield f"{node} {CG.neighbour} <{base}recipe/{other.id}> ."
        yield f"{node} {RDF.type} {CG.SimilarRecipe} ."
        yield f'{node} {CG.neighbourRank} "{rank}"^^{XSD.integer} .'
        yield f'{node} {CG.similarity} "{other.score:.4f}"^^{XSD.decimal} .'
        yield f"{node} {PROV.used} <{base}model/{result.model}> ."
