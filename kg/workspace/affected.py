"""Finds the stored recipes that a change of knowledge may reach. A recipe too many only costs time."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.batches import batched
from kg.vocabulary import RDFS, SKOS
from kg.workspace.reader import WorkspaceReader


def subjects(triples: Iterable[Triple]) -> set[str]:
    """Return the IRIs that some triples are about."""
    return {triple.subject.value for triple in triples if isinstance(triple.subject, NamedNode)}


def recipes_pointing_to(workspace: WorkspaceReader, terms: Collection[str]) -> set[str]:
    """Return the ids of the recipes that use one of some foods, actions or tools, or a kind of such a food."""
    batches = batched(map(NamedNode, sorted(terms)), 500)
    rows = (row for batch in batches for row in workspace.select("recipes-pointing-to", terms=batch))
    return {_recipe_id(workspace, node) for (node,) in rows}


def recipes_with_free_text(workspace: WorkspaceReader) -> set[str]:
    """Return the ids of the recipes with notes, a description or unread text, which may name any food."""
    return {_recipe_id(workspace, iri) for (iri,) in workspace.select("recipes-with-free-text")}


def recipes_saying(workspace: WorkspaceReader, changed: Collection[Triple]) -> set[str]:
    """Return the ids of the recipes whose text has all the words of a name that came, went or means something new."""
    terms = subjects(changed)
    labels = (each for each in workspace.lexicon.triples if each.predicate in (SKOS.prefLabel, SKOS.altLabel))
    names: dict[str, list[frozenset[str]]] = defaultdict(list)
    for triple in (*changed, *(each for each in labels if subjects([each]) <= terms)):
        is_name = isinstance(triple.object, Literal) and triple.predicate not in (RDFS.comment, RDFS.label, SKOS.note)
        if is_name and (stems := _stems(getattr(triple.object, "value", ""))):
            names[max(stems, key=len)].append(stems)
    recipes = set()
    for node, text in workspace.select("texts") if names else ():
        stems = _stems(text)
        if any(name <= stems for stem in stems & names.keys() for name in names[stem]):
            recipes.add(_recipe_id(workspace, node))
    return recipes


def _recipe_id(workspace: WorkspaceReader, node: str) -> str:
    return node.removeprefix(f"{workspace.base}recipe/").partition("/")[0]


def _stems(text: str) -> frozenset[str]:
    return frozenset(
        re.sub("(?:ies|ves|es|ed|ing|[seyf])$", "", word)[:6] for word in re.findall(r"\w{1,40}", text.lower())
    )
