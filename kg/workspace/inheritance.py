"""Gives each food in use the values that joined tables state for its nearest kind."""

from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import NamedNode, Triple

from kg.core.food import Food
from kg.store import graphs
from kg.store.change import Change
from kg.store.sparql import solutions
from kg.vocabulary import COLUMN, FOOD, INHERITED
from kg.workspace.reader import WorkspaceReader


def inherit(workspace: WorkspaceReader) -> Change:
    """Return the change after which `graphs.INHERITED` fits the tables, the foods in use and the lexicon."""
    values: dict[NamedNode, dict[str, list[Triple]]] = defaultdict(lambda: defaultdict(list))
    for food, column, value in solutions(workspace.store, "loaded-columns"):
        if column.value in COLUMN:
            values[column][FOOD(food.value)].append(Triple(food, column, value))
    wanted = set[Triple]()
    for iri, name in workspace.select("foods-in-use") if values else ():
        food = Food(FOOD(iri), name or FOOD(iri))
        kinds = [food.key, *(kind.key for kind in workspace.knowledge.foods.ancestors(food))]
        for column, by_food in values.items():
            if (nearest := next((key for key in kinds if key in by_food), food.key)) != food.key:
                wanted.update(Triple(NamedNode(iri), column, stated.object) for stated in by_food[nearest])
                wanted.add(Triple(NamedNode(iri), INHERITED[COLUMN(column.value)], FOOD[nearest]))
    present = set(workspace.store.triples(graphs.INHERITED))
    return Change().remove(graphs.INHERITED, present - wanted).add(graphs.INHERITED, wanted - present)


def without_inherited(triples: Iterable[Triple]) -> set[Triple]:
    """Leave the inherited values, with their marks, out of statements that have lost their graphs' names."""
    given = set(triples)
    marks = {(each.subject, each.predicate) for each in given if each.predicate.value in INHERITED}
    marks |= {(food, COLUMN[INHERITED(mark.value)]) for food, mark in marks}
    return {each for each in given if (each.subject, each.predicate) not in marks}
