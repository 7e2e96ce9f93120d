"""Refuses updates and SERVICE by what a text means to a parser, not by the words that it holds.

Oxigraph's query parser accepts no update, so that half is free. It shows no syntax tree, runs a query as it parses it,
and needs no space after a keyword, so neither it nor a tokenizer can be asked about SERVICE. Instead every "service" in
the text is misspelt, and that is parsed on an empty store. A literal, IRI, name or comment is as good misspelt; the
keyword is not. So the text parses just when the original is a query without SERVICE, and it cannot itself call out.
"""

import re
import string
import sys
from collections.abc import Mapping

from pyoxigraph import Store

from kg.core.errors import InputError
from kg.store.query_text import query_form

_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U([0-9A-Fa-f]{8})")


class ForbiddenQueryError(InputError):
    """The text is SPARQL, of a kind that the endpoint does not run."""


def _spelling(word: str) -> str:
    """Return a pattern for a word of which any letter may be a code point escape."""
    return "".join(rf"(?:{c}|\\u(?:0000)?00(?:{ord(c):x}|{ord(c.upper()):x}))" for c in word)


_SERVICE = re.compile(f"({_spelling('ser')})({_spelling('v')})({_spelling('ice')})", re.IGNORECASE)
_SERVICE_SILENT = re.compile(rf"{_spelling('service')}(?:\s*+{_spelling('silent')})?", re.IGNORECASE)


def screen(sparql: str, *, for_another_engine: bool = False) -> None:
    """Raise `InputError` unless the text is a query that stays within the store. It may take any time or memory.

    Engines differ on whether escapes are undone before parsing, so for another one both readings must pass.
    """
    _screen_reading(sparql)
    if for_another_engine and (unescaped := _unescaped(sparql)) != sparql:
        _screen_reading(unescaped)


def parse_fault(sparql: str, prefixes: Mapping[str, str] | None = None) -> str | None:
    """Return Oxigraph's complaint about a text, or None for a query without SERVICE. It makes no request."""
    return _fault(_misspelt(sparql), prefixes)


def is_update(sparql: str) -> bool:
    """Tell whether a text starts as an update does."""
    return query_form(sparql).startswith(_UPDATES)


def _screen_reading(sparql: str) -> None:
    fault = parse_fault(sparql)
    if fault is None:
        return
    # The text is refused already. What follows only chooses the message; GRAPH has the same grammar as SERVICE.
    if _SERVICE.search(sparql) and _fault(_SERVICE_SILENT.sub("GRAPH", _unescaped(sparql))) is None:
        raise ForbiddenQueryError("SERVICE is refused: this endpoint makes no requests to other servers.")
    if is_update(sparql):
        raise ForbiddenQueryError("This is an update, and the endpoint only reads.")
    raise InputError(f"This is not a valid SPARQL query: {fault}")


def _misspelt(sparql: str) -> str:
    """Respell each "service" in a way that the text lacks. The case is kept, so that no two names become one."""
    lower = sparql.lower()
    letter = next((c for c in string.ascii_lowercase if c != "v" and f"ser{c}ice" not in lower), "q")
    return _SERVICE.sub(
        lambda match: match[1] + (letter if _unescaped(match[2]) == "v" else letter.upper()) + match[3], sparql
    )


def _unescaped(sparql: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = int(escape[1] or escape[2], 16)
        return chr(code) if code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else escape[0]

    return _ESCAPE.sub(character, sparql)


def _fault(sparql: str, prefixes: Mapping[str, str] | None = None) -> str | None:
    try:
        Store().query(sparql, prefixes=dict(prefixes or {}))
    except (SyntaxError, RuntimeError, ValueError) as error:
        return str(error)
    return None
