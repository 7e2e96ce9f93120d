"""The part of a store that is about some recipes."""

from collections.abc import Iterable, Iterator, Sequence

from pyoxigraph import NamedNode, Quad

from kg.store.interface import Store
from kg.store.sparql import about, select, select_nodes


def excerpt(store: Store, recipes: Sequence[NamedNode], others: Iterable[NamedNode] = ()) -> Iterator[Quad]:
    """Yield the statements about some recipes, their annotations and `others`, and about all that those point to."""
    nodes = select_nodes(store, "recipe-nodes", "recipes", recipes)
    annotations = select_nodes(store, "annotations-on", "nodes", [*recipes, *nodes])
    waiting = dict.fromkeys([*recipes, *annotations, *others, *(NamedNode(row[0]) for row in select(store, "about"))])
    seen = set[NamedNode]()
    while subjects := [each for each in waiting if each not in seen]:
        seen.update(subjects)
        waiting = {}
        for quad in about(store, subjects):
            if isinstance(quad.object, NamedNode):
                waiting[quad.object] = None
            yield quad
