"""Finding stored recipes by what people call them."""

import re
from dataclasses import dataclass

from kg.core.errors import InputError, NotFoundError
from kg.store.interface import Store
from kg.store.iris import last_part
from kg.store.sparql import select
from kg.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Listing:
    """A stored recipe."""

    id: str
    """Its id in the store: the last part of its IRI."""
    title: str
    iri: str
    source_id: str | None
    """The id that it came with."""


class Catalogue:
    """The titles and ids of a store's recipes, read once."""

    def __init__(self, store: Store) -> None:
        found = (Listing(last_part(iri), title, iri, given or None) for iri, title, given in select(store, "recipes"))
        ordered = sorted(found, key=lambda listing: (listing.title.casefold(), listing.id))
        self._rows = [(f"{each.title} {each.source_id or ''} {each.id}".casefold(), each) for each in ordered]

    def search(self, words: str = "") -> list[Listing]:
        """The recipes whose title or ids hold all the words, by title."""
        rows = self._rows
        for word in set(words.casefold().split()):
            rows = [row for row in rows if word in row[0]]
        return [listing for _, listing in rows]


def find(workspace: Workspace, name: str) -> str:
    """The id of the one recipe that has `name` as its id, IRI, URL or title. Case and punctuation may differ."""
    own = name.removeprefix(f"{workspace.base}recipe/")
    iris = [workspace.iri(own)] if re.fullmatch("[a-z0-9-]+", own) else [workspace.iri("-")]
    rows = list(workspace.select("recipes-named", iris=iris, name=name))
    best = min((preference for _, preference in rows), default=None)
    ids = sorted({last_part(iri) for iri, preference in rows if preference == best})
    # Each way to look costs more than the one before.
    ids = ids or sorted(last_part(iri) for (iri,) in workspace.select("recipes-titled", title=name.lower()))
    if not ids:
        everything = Catalogue(workspace.current()).search()
        ids = [
            each.id
            for each in everything
            if _plain(name) in (_plain(each.title), _plain(_stem(each.id))) and _plain(name)
        ]
        if not ids:
            advice = "`cookgraph list WORDS` searches the titles." if everything else "The store holds no recipes yet."
            raise NotFoundError.among("recipe or file", name, (each.title or each.id for each in everything), advice)
    if len(ids) > 1:
        shown = ", ".join(ids[:8]) + (", ..." if len(ids) > 8 else "")
        raise InputError(f"{len(ids)} recipes are called {name!r}. Give one of their ids: {shown}")
    return ids[0]


def _stem(recipe_id: str) -> str:
    return re.sub(r"-[0-9a-f]{8}(-\d+)?$", "", recipe_id)


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))
