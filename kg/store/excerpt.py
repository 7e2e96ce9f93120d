"""The part of a store that is about some recipes."""

from collections.abc import Iterator, Sequence

from pyoxigraph import NamedNode, Quad

from kg.core.batches import batched
from kg.store.interface import Store
from kg.store.sparql import select, solutions


def excerpt(store: Store, recipes: Sequence[NamedNode]) -> Iterator[Quad]:
    """The recipes, their annotations, and all that those point to: foods, actions, FoodOn classes and their terms."""
    nodes = [NamedNode(node) for (node,) in select(store, "recipe-nodes", recipes=recipes)]
    annotations = [NamedNode(iri) for (iri,) in select(store, "annotations-on", nodes=[*recipes, *nodes])]
    waiting = list(dict.fromkeys([*recipes, *annotations, *(NamedNode(row[0]) for row in select(store, "about"))]))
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
