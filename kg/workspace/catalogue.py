"""Finding stored recipes by their titles and ids."""

import re
from typing import NamedTuple

from pyoxigraph import NamedNode

from kg.core import InputError, NotFoundError
from kg.lexicon.words import singular, words_of
from kg.store import graphs
from kg.store.identity import last_part
from kg.vocabulary import SCHEMA
from kg.workspace.reader import WorkspaceReader


class CatalogueEntry(NamedTuple):
    """A stored recipe, with the id that it came with."""

    id: str
    title: str
    iri: str
    source_id: str | None


class Catalogue:
    """The titles of a store's recipes and the ids that they came with, each by id and in the order of the titles."""

    def __init__(self, workspace: WorkspaceReader) -> None:
        ids, titles, source_ids, words = workspace.compiled("catalogue", lambda: _columns(workspace))
        self.titles: dict[str, str] = dict(zip(ids, titles, strict=True))
        self.source_ids: dict[str, str] = dict(zip(ids, source_ids, strict=True))
        self._words: dict[str, str] = dict(zip(ids, words, strict=True))

    def with_word(self, word: str) -> tuple[list[str], list[str]]:
        """Return the ids of the titles that have a plain word whole, and of those that have it whole or in part."""
        one = singular(word)
        if word.isdecimal():  # A number within a longer one is another number.
            forms = [f" {word} "]
        elif word.isascii():  # A word may be half typed, or end a compound: "cake" in "pancake".
            forms = [f" {word}", f" {one}", f"{one} "]
        else:  # Some scripts put no spaces between words.
            forms = [word]
        likely = ((recipe, words) for recipe, words in self._words.items() if word in words or one in words)
        holding = [recipe for recipe, words in likely if any(form in words for form in forms)]
        return [recipe for recipe in holding if f" {one} " in self._words[recipe]], holding

    def has_phrase(self, text: str) -> bool:
        """Tell whether a title has the words of a text, together and in order."""
        phrase = f" {' '.join(words_of(text))} "
        return any(phrase in words for words in self._words.values())

    def with_id(self, text: str) -> list[str]:
        """Return the recipes whose whole id a text is. A bare number is none, for it is more likely of a title."""
        name = text.strip().casefold()
        if not name or name.isdecimal():
            return []
        return [recipe for recipe, given in self.source_ids.items() if name in (recipe, given.casefold())]


def _columns(workspace: WorkspaceReader) -> list[list[str]]:
    """Read the ids, the titles, the given ids, and each title's plain words and their singulars, between spaces."""
    # Three scans cost a fraction of one query that looks up each recipe's title and id.
    titles, given = (property_values(workspace, graphs.RECIPES, each) for each in (SCHEMA.name, SCHEMA.identifier))
    iris = sorted((iri for (iri,) in workspace.select("recipe-iris")), key=lambda i: (titles.get(i, "").casefold(), i))
    names = [titles.get(iri, "") for iri in iris]
    words = [f" {' '.join([*plain, *map(singular, plain)])} " for plain in map(words_of, names)]
    return [list(map(last_part, iris)), names, [given.get(iri, "") for iri in iris], words]


def property_values(workspace: WorkspaceReader, graph: NamedNode, predicate: NamedNode) -> dict[str, str]:
    """Return one value of a property for each subject in a graph that has it."""
    return {row[0]: row[1] for row in workspace.select("property-values", graph=graph, predicate=predicate)}


def titled(workspace: WorkspaceReader, words: str) -> list[CatalogueEntry]:
    """List, by title, the recipes whose titles have all the words; or the recipe whose id they are."""
    catalogue = Catalogue(workspace)
    holding = [set(catalogue.with_word(word)[1]) for word in words_of(words)]
    ids = catalogue.with_id(words) or [each for each in catalogue.titles if all(each in some for some in holding)]
    return [
        CatalogueEntry(i, catalogue.titles[i], workspace.iri(i).value, catalogue.source_ids[i] or None) for i in ids
    ]


def find(workspace: WorkspaceReader, name: str) -> str:
    """Return the id of the one recipe with this id, IRI, URL or title. Case, accents and punctuation may differ."""
    own = name.removeprefix(f"{workspace.base}recipe/")
    iri = workspace.iri(own if re.fullmatch("[a-z0-9-]+", own) else "-")
    rows = list(workspace.select("recipes-named", iris=[iri], name=name))
    best = min((preference for _, preference in rows), default=None)
    ids = sorted({last_part(iri) for iri, preference in rows if preference == best})
    # Each way to look costs more than the one before.
    ids = ids or sorted(last_part(iri) for (iri,) in workspace.select("recipes-titled", title=name.lower()))
    ids = ids or _with_same_letters(workspace, name)
    if len(ids) > 1:
        shown = ", ".join(ids[:8]) + (", ..." if len(ids) > 8 else "")
        raise InputError(f"{len(ids)} recipes are called {name!r}. Give one of their ids: {shown}")
    return ids[0]


def _with_same_letters(workspace: WorkspaceReader, name: str) -> list[str]:
    """Return the recipes whose title, or id without its digest, differs from a name only in accents and signs."""
    titles, letters = Catalogue(workspace).titles, _letters(name)
    names = {each: (_letters(title), re.sub(r"-[0-9a-f]{8}(-\d+)?$|-", "", each)) for each, title in titles.items()}
    if ids := [recipe for recipe in titles if letters and letters in names[recipe]]:
        return ids
    advice = "`cookgraph list WORDS` searches the recipes." if titles else "The store holds no recipes yet."
    raise NotFoundError.among("recipe or file", name, (title or recipe for recipe, title in titles.items()), advice)


def _letters(name: str) -> str:
    return "".join(words_of(name))
