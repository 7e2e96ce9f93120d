"""Checks a query before it runs: refuses updates and SERVICE by what it means to a parser, and points at its faults.

Oxigraph's query parser accepts no update, so that half is free. It shows no syntax tree, runs a query as it parses it,
and needs no space after a keyword, so neither it nor a tokenizer can be asked about SERVICE. Instead every "service" in
the text is misspelt, and that is parsed on an empty store. A literal, IRI, name or comment is as good misspelt; the
keyword is not. So the text parses just when the original is a query without SERVICE, and it cannot itself call out.

Oxigraph reports the furthest place that it has read. That is some characters past the fault, since it takes as many as
a keyword has before it compares them. So the query is parsed once more with wide gaps between its tokens: the place
then falls in the gap that follows the token at fault.
"""

import re
import string
import sys
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import accumulate, pairwise

from pyoxigraph import Store

from kg.core import InputError
from kg.store.query_text import QUOTED, query_form, query_tokens
from kg.vocabulary import PREFIXES

_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U([0-9A-Fa-f]{8})")
_GAP = " " * 24
_TOKEN = re.compile(rf"""#[^\n\r]*|[{{}}(),;]|(?:{QUOTED}|['"][^\n\r]*|[^ \t\n\r{{}}(),;#])++""", re.DOTALL)
_QUOTED = re.compile(r"""<[^<>\s]*>|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PREFIX = re.compile(r"(?<![\w:?$-])([A-Za-z][\w-]*+)?:")
_PLACE = re.compile(r"error at 1:(\d+): ")
_SENTENCE = re.compile(r"(?:one of |expected |, )([A-Z][a-z]*(?: [\w*'-]+){3,})")
_KEYWORDS = (
    "AS ASC ASK AVG BASE BIND BOUND BY COALESCE CONCAT CONSTRUCT CONTAINS COUNT DESC DESCRIBE DISTINCT EXISTS FILTER "  # noqa: SIM905
    "FROM GRAPH GROUP GROUP_CONCAT HAVING IF IN LCASE LIMIT MAX MIN MINUS NAMED NOT OFFSET OPTIONAL ORDER PREFIX REGEX "
    "REPLACE ROUND SAMPLE SELECT STR STRLEN STRSTARTS SUBSTR SUM UCASE UNION VALUES WHERE".split()
)
_CLAUSES = ("SELECT", "GROUP", "ORDER")
_FUNCTIONS = ("ASC", "DESC", "COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT", "FILTER", "HAVING", "BIND")
_LONGEST = 200_000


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
    if (fault := parse_fault(sparql)) is None:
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
    return _SERVICE.sub(lambda m: m[1] + (letter if _unescaped(m[2]) == "v" else letter.upper()) + m[3], sparql)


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


def syntax_error(sparql: str) -> InputError | None:
    """Return the error for a query that does not parse, with its line and column. None if it has no such fault."""
    if len(sparql) > _LONGEST or is_update(sparql):
        return None
    try:
        query_tokens(sparql)  # It refuses one that is too large to parse.
    except InputError as error:
        return error
    tokens = [token for token in _TOKEN.finditer(sparql) if not token[0].startswith("#")]
    spread = [text + _GAP for text in _stand_ins(sparql, [token[0] for token in tokens])]
    for number, (name, following) in enumerate(pairwise(tokens)):
        # Oxigraph allows no space between some functions and their bracket, so that gap goes after the bracket.
        if following[0] == "(" and name.end() == following.start() and name[0].isalpha():
            spread[number : number + 2] = f"{spread[number].rstrip()}({_GAP}", ""
    fault = parse_fault("".join(spread), PREFIXES)
    if fault is None or not (place := _PLACE.match(fault)):
        return None
    number = bisect_right(list(accumulate(map(len, spread))), int(place[1]) - 1)
    if "Prefix not found" not in fault and (sentence := _SENTENCE.search(fault)) and number >= len(tokens):
        return InputError(f"This is not a valid SPARQL query: {sentence[1]}. Check it against GROUP BY.")
    if not tokens:
        return InputError("This is not a valid SPARQL query: it is empty.")
    token = tokens[min(number, len(tokens) - 1)]
    offset, cause = _cause(token, [each[0] for each in tokens], number, fault)
    lines = re.split(r"\r\n|\r|\n", sparql[:offset])
    return InputError(f"This is not a valid SPARQL query: line {len(lines)}, column {len(lines[-1]) + 1}: {cause}")


def _stand_ins(sparql: str, tokens: list[str]) -> Iterator[str]:
    """Yield the tokens on one line, with a value for each declared parameter, and GRAPH for SERVICE."""
    declared = set(re.findall(r"^[ \t]*#[ \t]*(\$\w+) *\(", sparql, re.MULTILINE))
    for before, token in pairwise(["", *tokens]):
        if token.startswith("$") and before.upper() in ("LIMIT", "OFFSET"):
            yield "1"
        elif token in declared:
            yield "<urn:x>"
        else:
            yield {"SERVICE": "GRAPH", "SILENT": ""}.get(token.upper(), re.sub("[\n\r]", " ", token))


def _cause(token: re.Match[str], tokens: list[str], number: int, fault: str) -> tuple[int, str]:
    """Return the offset of the fault in the query, and what it is."""
    text, bare = token[0], _QUOTED.sub(lambda quoted: " " * len(quoted[0]), token[0])
    known = {*PREFIXES, *(name.partition(":")[0] for word, name in pairwise(tokens) if word.upper() == "PREFIX")}
    if quote := re.search("['\"]", bare):
        return token.start() + quote.start(), "this quotation mark is never closed."
    for prefix in _PREFIX.finditer(bare):
        if (name := prefix[1] or "") not in known:
            near = "".join(f" Did you mean {each}:?" for each in get_close_matches(name.lower(), known, 1))
            return token.start() + prefix.start(), f"the prefix {name}: is not known.{near} PREFIX declares one."
    if number >= len(tokens):
        unclosed = next((end for start, end in ("()", "{}") if tokens.count(start) > tokens.count(end)), None)
        advice = f" A {unclosed} is missing." if unclosed else _advice(tokens, " ")
        return token.end(), f"the query ends too early.{advice}"
    if sentence := _SENTENCE.search(fault.replace("Prefix not found", "")):
        return token.start(), f"{sentence[1]}."
    return token.start(), f"{text[:40]!r} is not expected here.{_advice(tokens[:number], text)}"


def _advice(earlier: list[str], text: str) -> str:
    """Return what most likely mends a query in which `text` cannot follow some tokens."""
    before, word = earlier[-1].upper() if earlier else "", text.upper()
    keywords = [each.upper() for each in earlier if each.isalpha()]
    clause = next((each for each in reversed(earlier) if each.upper() in (*_CLAUSES, "{", "}")), "").upper()
    if before in ("ASC", "DESC") and not text.startswith(("?", "$", "(")) and earlier[-2:][0][0] in "?$":
        return f" Write {before}({earlier[-2]})."
    if before in _FUNCTIONS and text != "(":
        return f" {before} needs brackets, as in {before}({text if text[0] in '?$' else '?n'})."
    if clause == "SELECT" and (word in _FUNCTIONS or word == "AS"):
        return " A computed column needs brackets and a name, as in (COUNT(*) AS ?n)."
    if text == "," and clause in _CLAUSES:
        return " Only spaces divide the items of this list."
    if word in ("GROUP", "ORDER") and keywords[-1:] in (["LIMIT"], ["OFFSET"]):
        return " LIMIT and OFFSET come last."
    near_words = get_close_matches(word, _KEYWORDS, 1, 0.7) if text.isalpha() else []
    if near_words and near_words[0] != word:
        return f" Did you mean {near_words[0]}?"
    is_after_term = clause in ("{", "}") and before[-1] not in "{}(),;." and before not in _KEYWORDS
    return " Is a full stop missing before it?" if is_after_term and text[0] in "?$" else ""
