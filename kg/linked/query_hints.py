"""The terms that a query may use, and why a query may have given no rows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice, pairwise

from pyoxigraph import NamedNode

from kg.linked.library import library
from kg.store import graphs
from kg.store.sparql import words
from kg.vocabulary import PREFIXES, prefixed
from kg.workspace.workspace import Workspace

_MOST_CHECKED = 60
_WITHOUT_COMMENTS = re.compile(r"(<[^<>\s]*>)|#[^\n\r]*")


def known_terms(workspace: Workspace) -> dict[str, str]:
    """Return the prefixed names of the vocabulary, the lexicon and the properties in use, each with its comment."""
    in_library = (word for query in library().values() for word in words(query.text) if _iri_of(word))
    sampled = (iri for graph in graphs.ALL for (iri,) in workspace.select("terms-sampled", graph=graph))
    found = dict.fromkeys([*in_library, *map(prefixed, [*sampled, *(graph.value for graph in graphs.ALL)])], "")
    found |= {prefixed(iri): comment for iri, comment in workspace.select("terms-defined")}
    return {name: found[name] for name in sorted(found) if _iri_of(name)}


def no_rows_hints(workspace: Workspace, sparql: str) -> list[str]:
    """Return what may explain an empty answer: a term that no statement has, or data that the store lacks."""
    if not any(workspace.select("term-uses", iri=NamedNode(PREFIXES["schema"] + "Recipe"))) or not workspace.exists:
        return ["The store holds no recipes. Add some with `cookgraph ingest`."]
    used = dict(islice(_terms_in(sparql), _MOST_CHECKED))
    absent = [name for name, iri in used.items() if not any(workspace.select("term-uses", iri=iri))]
    known = known_terms(workspace) if absent else {}
    hints = [_unknown_term(name, known) for name in absent if name not in known and not name.startswith("oa:")]
    if any(name.startswith("oa:") for name in used) and not any(workspace.select("any-annotation")):
        hints.append("The store holds no saved substitutes. `cookgraph annotate` writes them.")
    needs_foodon = any(name.startswith("obo:") or name in ("cg:foodClass", "rdfs:subClassOf") for name in used)
    if needs_foodon and workspace.knowledge.foodon is None:
        hints.append("FoodOn's hierarchy is not in the store. `cookgraph ontology load` adds it.")
    return hints


def _terms_in(sparql: str) -> Iterator[tuple[str, NamedNode]]:
    """Yield the terms of our namespaces in a query, by prefixed name. Datatypes and graphs are in no statement."""
    tokens, code = words(sparql), _WITHOUT_COMMENTS.sub(lambda match: match[1] or "", sparql)
    declared = {name for keyword, name in pairwise(tokens) if keyword.upper() == "PREFIX"}
    redefined = tuple(name for name in declared if f"<{PREFIXES.get(name[:-1])}>" not in code)
    names = [name for name in tokens if not name.startswith(redefined)]
    for name in dict.fromkeys([*names, *map(prefixed, re.findall(r"<([^<>\s]*)>", code))]):
        if (iri := _iri_of(name)) and not name.startswith(("xsd:", "graph:")):
            yield name, iri


def _iri_of(name: str) -> NamedNode | None:
    prefix, _, local = name.partition(":")
    with suppress(ValueError):
        return NamedNode(PREFIXES[prefix] + local) if local and prefix in PREFIXES else None
    return None


def _unknown_term(name: str, known: dict[str, str]) -> str:
    prefix, _, local = name.lower().partition(":")
    spellings = {each.lower().partition(":")[2]: each for each in known if each.startswith(f"{prefix}:")}
    elsewhere = [each for each in known if each.lower().partition(":")[2] == local]
    nearest = elsewhere[:2] or [spellings[each] for each in get_close_matches(local, spellings, 1, 0.7)]
    return f"No statement in the store has {name}." + (f" Did you mean {' or '.join(nearest)}?" if nearest else "")
