"""What a query's text alone shows: its terms, variables that nothing binds, and a negation that will be slow."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from kg.store.sparql import NOT_CODE

SLOW_NEGATION = (
    "NOT EXISTS runs its pattern again for every row, which can take minutes in a large store. "
    "MINUS { ... } gives the same rows at once, if the pattern shares a variable with the rest."
)

_TOKEN = re.compile(NOT_CODE + r"|[?$]\w++|[\w-]*+:(?:[\w:%-]|\.(?=\w))*+|\w++|\^\^|\S", re.DOTALL)
_READING = ("SELECT", "DESCRIBE", "GROUP", "ORDER", "HAVING")
_NAMING_NO_TERM = ("^^", "PREFIX", "BASE", "FROM", "NAMED", "GRAPH")


class QueryToken(NamedTuple):
    """A token, with the one before it in upper case, and where it stands."""

    text: str
    before: str
    blocks: tuple[str, ...]
    """The word that opens each pair of braces around it, such as `OPTIONAL`."""
    in_pattern: bool
    """It is a part of a triple pattern or of VALUES, and not of an expression, a list of columns or a template."""


def query_tokens(sparql: str) -> list[QueryToken]:
    """Read a query that parses."""
    found: list[QueryToken] = []
    blocks: list[tuple[str, int]] = []
    before, depth, is_reading, in_values = "", 0, False, False
    texts = [token[0] for token in _TOKEN.finditer(sparql) if not token[0].startswith("#")]
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        word = text.upper()
        if text == "{":
            blocks.append((before, depth))
            depth, is_reading, in_values = 0, False, False
        elif text == "}" and blocks:
            depth, is_reading = blocks.pop()[1], False
        depth += (text == "(") - (text == ")")
        is_reading, in_values = is_reading or word in _READING, in_values or word == "VALUES"
        openers = tuple(opener for opener, _ in blocks[:50])
        in_pattern = in_values or bool(blocks and not depth and not is_reading and "CONSTRUCT" not in openers)
        if ":" not in text or following != "(" or in_pattern:  # A function is no term.
            found.append(QueryToken(text, before, openers, in_pattern))
        before = word
    return found


def terms_in(tokens: list[QueryToken]) -> Iterator[tuple[QueryToken, str]]:
    """Yield each term that statements are matched against, with its IRI. Datatypes and graphs are in no statement."""
    prefixes = {token.text: iri.text[1:-1] for token, iri in zip(tokens, tokens[1:]) if token.before == "PREFIX"}  # noqa: B905, RUF007
    for token in tokens:
        prefix, colon, name = token.text.partition(":")
        if not token.blocks or token.before in _NAMING_NO_TERM or "CONSTRUCT" in token.blocks:
            continue
        if token.text.startswith("<") and colon:
            yield token, token.text[1:-1]
        elif name and prefix + colon in prefixes:
            yield token, prefixes[prefix + colon] + name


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


def has_slow_negation(tokens: list[QueryToken]) -> bool:
    """Tell whether a NOT EXISTS holds more than one triple pattern, or a path."""
    size = None
    for token in tokens:
        if token.text.upper() == "EXISTS" and token.before in ("NOT", "!"):
            size = 0
        elif size is not None and "EXISTS" in token.blocks:
            size += token.text not in "{."
            if size > 3:
                return True
        else:
            size = None
    return False
