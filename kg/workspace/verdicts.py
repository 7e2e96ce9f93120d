"""Keeps the stored diet verdicts of recipes in step with the knowledge."""

from collections.abc import Iterable, Sequence

from pyoxigraph import Literal, NamedNode, Triple

from kg.diets import recipe_verdict_triples
from kg.store import graphs
from kg.store.change import Change
from kg.store.flow_reader import StoredFlow
from kg.workspace.reader import WorkspaceReader


def verdict_corrections(workspace: WorkspaceReader, recipes: Iterable[StoredFlow]) -> Change:
    """Return the change that gives some recipes their verdicts. Those with sub-recipes are left to `relink`."""
    plain: Sequence[StoredFlow] = [
        each for each in recipes if not (each.flow.recipe.sub_recipes or each.flow.recipe.domain)
    ]
    rows = workspace.select("recipe-verdict-statements", recipes=[each.iri for each in plain]) if plain else ()
    present = {Triple(NamedNode(subject), NamedNode(predicate), Literal(value)) for subject, predicate, value in rows}
    wanted = {triple for each in plain for triple in recipe_verdict_triples(each.flow, each.iri, workspace.knowledge)}
    return Change().remove(graphs.VERDICTS, present - wanted).add(graphs.VERDICTS, wanted - present)
