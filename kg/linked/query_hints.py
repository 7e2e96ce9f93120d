"""The terms that a query may use, and why its answer may mislead."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, pairwise

from pyoxigraph import NamedNode

from kg.linked.library import SLOW_NEGATION, has_slow_negation, library, limit_notice, prepare
from kg.store import graphs
from kg.store.query_text import QueryToken, query_tokens, words
from kg.vocabulary import ACTION, CG, EQUIPMENT, FOOD, PREFIXES, RECIPE_TERMS, prefixed
from kg.workspace.source_files import SourceFiles
from kg.workspace.workspace import Workspace

_MOST_CHECKED = 60
_KINDS = ((FOOD, CG.food, CG.kindOf), (ACTION, CG.action, CG.isA), (EQUIPMENT, CG.equipment, CG.isA))
_VERDICTS = {term.value for term in (CG.clearSet, CG.conflictSet, CG.onlyObstacleSet)}
_PLAIN_TEXT = re.compile(r"""["'][^"'\\]+["']""")
_NOT_NEEDED = {"OPTIONAL", "MINUS", "EXISTS"}
_WRITTEN_BY = {
    ("oa:", "cg:rank", "cg:score"): "The store holds no saved substitutes. `cookgraph annotate` writes them.",
    ("cg:neighbour", "cg:similarity"): "No similar recipes are saved. `cookgraph similar --all --save` writes them.",
    ("p-plan:",): "P-Plan's terms are not stated: an OWL RL reasoner derives them from an export.",
}
"""What to say when the store lacks a term that starts so."""


def known_terms(workspace: Workspace) -> dict[str, str]:
    """Return the prefixed names of the vocabulary, the lexicon and the properties in use, each with its comment."""
    in_library = (word for query in library().values() for word in words(query.text) if _is_term(word))
    sampled = (iri for graph in graphs.ALL for (iri,) in workspace.select("terms-sampled", graph=graph))
    named = (term.value for term in (*graphs.ALL, *RECIPE_TERMS))
    found = dict.fromkeys([*in_library, *map(prefixed, [*sampled, *named])], "")
    found |= {prefixed(iri): comment for iri, comment in workspace.select("terms-defined")}
    return {name: found[name] for name in sorted(found) if _is_term(name)}


def query_hints(workspace: Workspace, query: str, given: Mapping[str, str], rows: int) -> list[str]:
    """Return what may explain an empty answer, a count of 0, a blank column, or an answer that is cut short or slow."""
    if not rows and not (workspace.exists and any(workspace.select("any-recipe"))):
        return ["The store holds no recipes. Add some with `cookgraph ingest`."]
    tokens, is_own = query_tokens(prepare(workspace, query, given)), query not in library()
    terms = list(_terms_in(tokens))
    hints = [limit_notice(query, given, rows)]
    if any(iri in _VERDICTS for _, iri in terms) and "changed" in SourceFiles(workspace).out_of_date().values():
        hints.append("Some recipes' files have changed, so their verdicts may not hold. `cookgraph ingest` them again.")
    if is_own:
        hints += [*variable_hints(tokens), SLOW_NEGATION if has_slow_negation(tokens) else None]
    else:
        terms = [each for each in terms if not rows and each[0].in_pattern and _NOT_NEEDED.isdisjoint(each[0].blocks)]
    if not any(token.text.upper() == "SERVICE" for token in tokens):
        hints += _TermCheck(workspace).hints(tokens, terms)
    return list(dict.fromkeys(filter(None, hints)))


class _TermCheck:
    """Looks up the terms of one query in the store."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def hints(self, tokens: list[QueryToken], terms: list[tuple[QueryToken, str]]) -> Iterator[str | None]:
        iris = dict.fromkeys(iri for _, iri in terms)
        named = set(map(prefixed, iris))
        for iri in islice(iris, _MOST_CHECKED):
            with suppress(ValueError):  # A relative IRI.
                yield self._hint(NamedNode(iri), named)
        properties = {token for token, _ in terms}
        values = (pair for before, *pair in zip(tokens, tokens[1:], tokens[2:], strict=False) if before in properties)
        texts = ((token, after) for token, after in values if token.in_pattern and _PLAIN_TEXT.fullmatch(token.text))
        for token, after in islice(texts, _MOST_CHECKED):
            if not self._any("term-uses", term=token.text[1:-1], iri=CG.nothing) and after.text not in ("@", "^^"):
                yield f"No statement in the store has the text {token.text}. It must match whole, and in its case."
        needs_foodon = any(name.startswith(("obo:", "cg:foodClass", "rdfs:subClassOf")) for name in named)
        if needs_foodon and not ((about := self._workspace.metadata()) and about.foodon):
            yield "FoodOn's hierarchy is not in the store. `cookgraph ontology load` adds it."

    def _hint(self, term: NamedNode, named: set[str]) -> str | None:
        name = prefixed(term.value)
        if self._any("term-states", iri=term):
            return None
        if not self._any("term-uses", term=term, iri=term):
            return self._absent(name)
        for namespace, is_a, under in _KINDS:
            if term.value in namespace:
                kinds = {iri for (iri,) in self._workspace.select("term-in-recipes", iri=term, under=under, has=is_a)}
                if not kinds:
                    return f"No stored recipe has {name}, or any kind of it."
                if term.value not in kinds and prefixed(is_a.value) in named and prefixed(under.value) not in named:
                    path = f"{prefixed(is_a.value)}/{prefixed(under.value)}"
                    return f"Recipes have only kinds of {name}, such as {prefixed(min(kinds))}. {path} finds those."
        return self._absent(name) if re.match("cg:[a-z]|p-plan:", name) else None

    def _absent(self, name: str) -> str:
        """Say why no statement uses a term."""
        advice = next((text for starts, text in _WRITTEN_BY.items() if name.startswith(starts)), None)
        if advice and (name in self._known or name.startswith("p-plan:")):
            return advice
        if name in self._known and not name.startswith("column:"):
            inferred = self._known[name].startswith("Inferred:")
            return f"Only a reasoner states {name}." if inferred else f"No recipe in the store states {name}."
        if name.startswith(("column:", "inherited:")):
            return self._columns_hint(name)
        for prefix, iri in PREFIXES.items():
            bare = iri.partition("://")[2].removeprefix("www.").rstrip("/#")
            if (alike := re.match(rf"https?://(www\.)?{re.escape(bare)}[/#]", name)) and alike[0] != iri:
                return f"The store uses <{iri}>, not <{alike[0]}>. The prefix {prefix}: is known without a PREFIX line."
        return _unknown_term(name, self._known)

    def _columns_hint(self, name: str) -> str:
        joined = sorted(prefixed(iri) for (iri,) in self._workspace.select("loaded-column-names"))
        if name.replace("inherited:", "column:") in joined:
            return f"No food in use has {name}."
        advice = f"There are {', '.join(joined)}." if joined else "`cookgraph join` loads one."
        return f"No table has {name}. {advice}"

    @cached_property
    def _known(self) -> dict[str, str]:
        return known_terms(self._workspace)

    def _any(self, query: str, **terms: NamedNode | str) -> bool:
        return any(self._workspace.select(query, **terms))


def _is_term(name: str) -> bool:
    prefix, _, local = name.partition(":")
    with suppress(ValueError):
        return bool(local and prefix in PREFIXES and NamedNode(PREFIXES[prefix] + local))
    return False


def _unknown_term(name: str, known: dict[str, str]) -> str:
    prefix, _, local = name.lower().partition(":")
    spellings = {each.lower().partition(":")[2]: each for each in known if each.startswith(f"{prefix}:")}
    elsewhere = [each for each in known if each.lower().partition(":")[2] == local]
    nearest = elsewhere[:2] or [spellings[each] for each in get_close_matches(local, spellings, 1, 0.7)]
    return f"No statement in the store has {name}." + (f" Did you mean {' or '.join(nearest)}?" if nearest else "")


def _terms_in(tokens: list[QueryToken]) -> Iterator[tuple[QueryToken, str]]:
    """Yield each term that statements are matched against, with its IRI. Datatypes, graphs and functions are none."""
    for token, following in pairwise(tokens):
        is_matched = token.blocks and "CONSTRUCT" not in token.blocks and (token.in_pattern or following.text != "(")
        if token.iri and ":" in token.iri and is_matched and token.before not in ("^^", "GRAPH"):
            yield token, token.iri


def variable_hints(tokens: list[QueryToken]) -> Iterator[str]:
    """Yield a hint for each variable that is read but never bound, or that seems a slip for another."""
    variables = [(token.text[1:], token) for token in tokens if token.text[0] in "?$" and token.text[1:]][:1000]
    uses = Counter(name for name, _ in variables)
    matched = {name for name, token in variables if token.in_pattern}
    bound = matched | {name for name, token in variables if token.before == "AS"}
    for name, count in uses.items():
        others = {each.lower(): each for each in bound - {name} if _stem(each) != _stem(name)}
        if name not in bound:
            near = "".join(f" Did you mean ?{others[each]}?" for each in get_close_matches(name.lower(), others, 1))
            yield f"Nothing in the query binds ?{name}, so it never has a value.{near}"
        elif count == 1 and name in matched:
            for each in get_close_matches(name.lower(), (key for key in others if others[key] in matched), 1, 0.82):
                yield f"?{name} occurs only once, so it is joined to nothing. Did you mean ?{others[each]}?"


def _stem(variable: str) -> str:
    """?food1 and ?food2 differ on purpose, and so do ?foodA and ?foodB."""
    return re.sub(r"(?<=[a-z])(?:_?\d+|[A-Z]|_[a-z])$", "", variable)
