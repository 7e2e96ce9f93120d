"""Finding stored recipes by their titles and ids."""

import re
from dataclasses import dataclass
from functools import cached_property

from pyoxigraph import NamedNode

from kg.core.errors import InputError, NotFoundError
from kg.lexicon.spelling import singular, words_of
from kg.store import graphs
from kg.store.iris import last_part
from kg.vocabulary import SCHEMA
from kg.workspace.reader import WorkspaceReader


@dataclass(frozen=True, slots=True)
class CatalogueEntry:
    """A stored recipe."""

    id: str
    """Its id in the store: the last part of its IRI."""
    title: str
    iri: str
    source_id: str | None
    """The id that it came with."""


class Catalogue:
    """The titles and ids of a store's recipes, read once."""

    def __init__(self, workspace: WorkspaceReader) -> None:
        # Three scans cost a fraction of one query that looks up each recipe's title and id.
        titles, given = (property_values(workspace, graphs.RECIPES, each) for each in (SCHEMA.name, SCHEMA.identifier))
        iris = (iri for (iri,) in workspace.select("recipe-iris"))
        found = (CatalogueEntry(last_part(iri), titles.get(iri, ""), iri, given.get(iri)) for iri in iris)
        self.entries = {each.id: each for each in sorted(found, key=lambda each: (each.title.casefold(), each.id))}
        """By id, in the order of the titles."""

    def search(self, text: str = "") -> list[CatalogueEntry]:
        """Return the recipes whose title holds all the words of a text, or whose id it is, by title."""
        if not (words := set(words_of(text))):
            return [each for each in self.entries.values() if text.strip() in each.title]
        found = set(self.entries)
        for word in words:
            found = found and found.intersection(self.with_word(word)[1])
        found.update(self.with_id(text))
        return [each for each in self.entries.values() if each.id in found]

    def with_word(self, word: str) -> tuple[list[str], list[str]]:
        """Return the ids of the titles that have a plain word whole, and of those that have it whole or in part."""
        one = singular(word)
        if word.isdecimal():  # A number within a longer one is another number.
            pattern = f" {word} "
        elif word.isascii():  # A word may be half typed, or end a compound: "cake" in "pancake".
            pattern = f" {re.escape(word)}| {re.escape(one)}|{re.escape(one)} "
        else:  # Some scripts put no spaces between words.
            pattern = re.escape(word)
        holds = re.compile(pattern).search
        holding = [(recipe, title) for recipe, title in self._titles if holds(title)]
        return [recipe for recipe, title in holding if f" {one} " in title], [recipe for recipe, _ in holding]

    def has_phrase(self, text: str) -> bool:
        """Tell whether a title has the words of a text, together and in order."""
        phrase = f" {' '.join(words_of(text))} "
        return any(phrase in title for _, title in self._titles)

    def with_id(self, text: str) -> list[str]:
        """Return the recipes whose whole id a text is. A bare number is none, for it is more likely of a title."""
        name = text.strip().casefold()
        if not name or name.isdecimal():
            return []
        return [each.id for each in self.entries.values() if name in (each.id, (each.source_id or "").casefold())]

    @cached_property
    def _titles(self) -> list[tuple[str, str]]:
        """Each title's plain words and their singulars, between spaces."""
        plain = ((each.id, words_of(each.title)) for each in self.entries.values())
        return [(recipe, f" {' '.join([*words, *map(singular, words)])} ") for recipe, words in plain]


def property_values(workspace: WorkspaceReader, graph: NamedNode, predicate: NamedNode) -> dict[str, str]:
    """Return one value of a property for each subject in a graph that has it."""
    return {row[0]: row[1] for row in workspace.select("property-values", graph=graph, predicate=predicate)}


def find(workspace: WorkspaceReader, name: str) -> str:
    """Return the id of the one recipe with this id, IRI, URL or title. Case, accents and punctuation may differ."""
    own = name.removeprefix(f"{workspace.base}recipe/")
    iris = [workspace.iri(own)] if re.fullmatch("[a-z0-9-]+", own) else [workspace.iri("-")]
    rows = list(workspace.select("recipes-named", iris=iris, name=name))
    best = min((preference for _, preference in rows), default=None)
    ids = sorted({last_part(iri) for iri, preference in rows if preference == best})
    # Each way to look costs more than the one before.
    ids = ids or sorted(last_part(iri) for (iri,) in workspace.select("recipes-titled", title=name.lower()))
    if not ids:
        everything = Catalogue(workspace).search()
        ids = [
            each.id
            for each in everything
            if _plain(name) in (_plain(each.title), _plain(_stem(each.id))) and _plain(name)
        ]
        if not ids:
            advice = "`cookgraph list WORDS` searches the recipes." if everything else "The store holds no recipes yet."
            raise NotFoundError.among("recipe or file", name, (each.title or each.id for each in everything), advice)
    if len(ids) > 1:
        shown = ", ".join(ids[:8]) + (", ..." if len(ids) > 8 else "")
        raise InputError(f"{len(ids)} recipes are called {name!r}. Give one of their ids: {shown}")
    return ids[0]


def _stem(recipe_id: str) -> str:
    return re.sub(r"-[0-9a-f]{8}(-\d+)?$", "", recipe_id)


def _plain(name: str) -> str:
    return "".join(words_of(name))
