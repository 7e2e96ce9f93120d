"""From admitted recipes to their statements: the part of an ingest that other processes can do."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.ingest.admission import Admitted
from kg.store.flow_reader import StoredFlow
from kg.store.flow_writer import RecipeRdf, flow_to_rdf
from kg.workspace.workers import Kit, unpacked

if TYPE_CHECKING:
    from kg.parse.parser import FlowParser

_one_parse_at_a_time = threading.Lock()


def to_rdf(parser: "FlowParser", base: str, batch: Sequence[Admitted]) -> list[RecipeRdf]:
    """Parse the recipes of a batch and state their flows."""
    parsed = parser.parse([admitted.item for admitted in batch if isinstance(admitted.item, Recipe)])

    def stated(admitted: Admitted) -> RecipeRdf:
        match admitted.item:
            case StoredFlow(flow=flow, given=given, origins=origins):
                return flow_to_rdf(flow, admitted.identity, base, given=given, origins=origins)
            case Flow() as flow:
                return flow_to_rdf(flow, admitted.identity, base, given=True)
        return flow_to_rdf(next(parsed), admitted.identity, base)

    return [stated(admitted) for admitted in batch]


def to_rdf_in_worker(kit: Kit, base: str, batch: Sequence[Admitted]) -> list[RecipeRdf]:
    """`to_rdf`, in a process that has only the kit."""
    from kg.parse.parser import FlowParser

    with _one_parse_at_a_time:  # A Dask worker may have several threads, and they share spaCy.
        return to_rdf(FlowParser(unpacked(kit)), base, batch)
