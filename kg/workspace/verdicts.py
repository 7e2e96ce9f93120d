"""Keeps the stored diet verdicts of recipes in step with the knowledge."""

from collections.abc import Iterable, Sequence

from pyoxigraph import NamedNode, Triple

from kg.diets import recipe_verdict_triples
from kg.store import graphs
from kg.store.flow_reader import StoredFlow
from kg.store.interface import Change, Store
from kg.store.sparql import solutions
from kg.vocabulary import CG
from kg.workspace.reader import WorkspaceReader


def verdict_corrections(workspace: WorkspaceReader, recipes: Iterable[StoredFlow]) -> Change:
    """Return the change that gives some recipes their verdicts. Those with sub-recipes are left to `relink`."""
    plain = [each for each in recipes if not (each.flow.recipe.sub_recipes or each.flow.recipe.domain)]
    wanted = {triple for each in plain for triple in recipe_verdict_triples(each.flow, each.iri, workspace.knowledge)}
    return restate_verdicts(workspace.store, [each.iri for each in plain], wanted, Change())


def stated_verdicts(store: Store, recipes: Sequence[NamedNode]) -> set[Triple]:
    """Return what `graphs.VERDICTS` says of some recipes and their nodes."""
    rows = solutions(store, "recipe-verdict-statements", recipes=recipes) if recipes else ()
    return {Triple(*row) for row in rows}


def restate_verdicts(store: Store, recipes: Sequence[NamedNode], wanted: set[Triple], change: Change) -> Change:
    """Add to `change` what makes the wanted statements all that is said of some recipes. Sets are shared, and stay."""
    present = stated_verdicts(store, recipes)
    sets = {each.subject for each in wanted if each.predicate == CG.hasDiet and isinstance(each.subject, NamedNode)}
    rows = solutions(store, "diet-sets-described", sets=sets) if sets else ()
    described = {Triple(node, CG.hasDiet, diet) for node, diet in rows}
    return change.remove(graphs.VERDICTS, present - wanted).add(graphs.VERDICTS, wanted - present - described)
