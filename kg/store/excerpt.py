"""The part of a store that is about some recipes."""

from collections.abc import Iterable, Iterator, Sequence

from pyoxigraph import NamedNode, Quad

from kg.core.batches import batched
from kg.store.interface import Store
from kg.store.sparql import select, select_nodes, solutions


def excerpt(store: Store, recipes: Sequence[NamedNode], others: Iterable[NamedNode] = ()) -> Iterator[Quad]:
    """Yield the statements about some recipes, their annotations and `others`, and about all that those point to."""
    nodes = select_nodes(store, "recipe-nodes", "recipes", recipes)
    annotations = select_nodes(store, "annotations-on", "nodes", [*recipes, *nodes])
    waiting = list(
        dict.fromkeys([*recipes, *annotations, *others, *(NamedNode(row[0]) for row in select(store, "about"))])
    )
    seen = set(waiting)
    while waiting:
        subjects, waiting = waiting, []
        for batch in batched(subjects, 500):
            for row in solutions(store, "statements-about", subjects=batch):
                quad = Quad(*row)
                if isinstance(quad.object, NamedNode) and quad.object not in seen:
                    seen.add(quad.object)
                    waiting.append(quad.object)
                yield quad
