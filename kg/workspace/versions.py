"""The versions that a store's derived statements came from, and whether they are still the present ones."""

from kg.core.version import __version__
from kg.foods.knowledge import Knowledge
from kg.store import settings
from kg.store.about import StoreMetadata
from kg.workspace.reader import WorkspaceReader

PARSER_VERSION = "4"
"""Raise it when the same text gives other flows, so that stores parse their recipes again."""


def versions(base: str, knowledge: Knowledge) -> StoreMetadata:
    """Return what a store that is up to date records."""
    foodon = knowledge.foodon
    return StoreMetadata(
        base=base,
        format=settings.FORMAT,
        parser=PARSER_VERSION,
        lexicon=knowledge.lexicon.version,
        foodon=foodon.digest if foodon else "",
        foodon_release=foodon.version if foodon else "",
        knowledge=f"{__version__}+{knowledge.version}",
    )


def is_stale(workspace: WorkspaceReader) -> bool:
    """Tell whether a store was derived from other knowledge, or by another cookgraph, than is here now."""
    recorded = workspace.metadata()
    if recorded is None or lacks_foodon(recorded, workspace.knowledge):
        return False
    return recorded != versions(recorded.base, workspace.knowledge)


def lacks_foodon(recorded: StoreMetadata, knowledge: Knowledge) -> bool:
    """Tell whether this is a second machine that uses a remote store. A refresh here would undo the first's links."""
    return bool(recorded.foodon) and knowledge.foodon is None
