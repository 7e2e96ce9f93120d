"""What an export covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyoxigraph import NamedNode, Quad

from kg.store.flow_reader import StoredFlow
from kg.store.sparql import all_quads, excerpt
from kg.workspace.workspace import Workspace


@dataclass(frozen=True)
class Selection:
    """A whole store, or some of its recipes."""

    workspace: Workspace
    recipe_ids: Sequence[str] | None

    def flows(self) -> Iterator[StoredFlow]:
        return self.workspace.flows(self.recipe_ids)

    def quads(self) -> Iterator[Quad]:
        """Yield its statements. Those of some recipes come with all that a reasoner needs to read their flows."""
        if self.recipe_ids is None:
            return all_quads(self.workspace.store)
        aligned = (NamedNode(iri) for (iri,) in self.workspace.select("terms-aligned"))
        return excerpt(self.workspace.store, list(map(self.workspace.iri, self.recipe_ids)), aligned, with_cited=False)
