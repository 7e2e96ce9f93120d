"""Reads the text of a SPARQL query: its tokens, where each stands, and whether it is too large to parse."""

import re
from typing import NamedTuple
from urllib.parse import urljoin

from kg.core import InputError

MAX_DEPTH = 100
"""Brackets inside one another. Oxigraph recurses over its syntax tree, and a stack overflow ends the process."""
MAX_PARTS = 2_000
"""Groups, triple patterns, filters and operators together. The values of a VALUES block or an IN list are free."""
_TOO_DEEP = f"The query nests brackets more than {MAX_DEPTH} deep, which is the limit."
_TOO_LONG = (
    f"The query has more than {MAX_PARTS:,} patterns and operators, which is the limit. "
    "Give a long list of values with VALUES or IN."
)

QUOTED = (
    r"""<[^<>"{}|^`\\\x00-\x20]*+>|\\.|"""
    r"""'''(?:[^'\\]|\\.|'(?!''))*+'''|\"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"|"""
    r"""'(?:[^'\\\n\r]|\\.)*+'|"(?:[^"\\\n\r]|\\.)*+\""""
)
TOKEN = re.compile(
    rf"#[^\n\r]*|{QUOTED}|[?$]\w++|@[\w-]++|(?:[^\W\d][\w-]{{0,200}}+)?:(?:[\w:%-]|\.(?=\w))*+|\d*+\.\d++|\w++"
    r"|\^\^|\|\||&&|\S",
    re.DOTALL,
)
_PARTS = {"{", "[", "||", "&&", "|", "+", "-", "*", "/", "!", "FILTER", "BIND", "VALUES"}
_READING = ("SELECT", "DESCRIBE", "GROUP", "ORDER", "HAVING")


class QueryToken(NamedTuple):
    """A token, with the one before it in upper case, and where it stands."""

    text: str
    start: int
    before: str
    blocks: tuple[str, ...]
    """The keyword that opens each pair of braces around it, such as `OPTIONAL` or `GRAPH`."""
    in_pattern: bool
    """It is a part of a triple pattern or of VALUES, and not of an expression, a list of columns or a template."""
    in_values: bool
    iri: str | None
    """What it stands for, if it is an IRI or a name with a declared prefix."""


def words(sparql: str) -> list[str]:
    """List the keywords, variables and prefixed names of a query, but not its comments, literals and IRIs."""
    return [text for text in TOKEN.findall(sparql) if text[0].isalpha() or text[0] in "?$:"]


def query_form(sparql: str) -> str:
    """Return the first keyword after the declarations, such as `SELECT` or `INSERT`."""
    keywords = (word.upper() for word in words(sparql) if word.isalpha())
    return next((word for word in keywords if word not in ("PREFIX", "BASE")), "")


def query_tokens(sparql: str) -> list[QueryToken]:
    """Read a query. It raises `InputError` for one that is past `MAX_DEPTH` or `MAX_PARTS`."""
    found: list[QueryToken] = []
    brackets, declared = list[str](), dict[str, str]()
    blocks: tuple[str, ...] = ()
    before, opener, is_reading, parts = "", "", False, 0
    for match in TOKEN.finditer(sparql):
        if (text := match[0])[0] == "#":
            continue
        word, in_values = text.upper(), opener == "VALUES" or blocks[-1:] == ("VALUES",)
        if text in ("{", "(", "["):
            brackets.append(text)
        elif text in ("}", ")", "]"):
            del brackets[-1:]
        if text in ("{", "}"):
            blocks, opener, is_reading = (*blocks, opener or before) if text == "{" else blocks[:-1], "", False
        opener, is_reading = word if word in ("GRAPH", "SERVICE", "VALUES") else opener, is_reading or word in _READING
        in_expression = brackets[-1:] == ["("]
        parts += not in_values and (word in _PARTS or (text in (".", ";", ",") and not in_expression))
        if len(brackets) > MAX_DEPTH or parts > MAX_PARTS:
            raise InputError(_TOO_LONG if parts > MAX_PARTS else _TOO_DEEP)
        iri = _iri(text, declared)
        if iri is not None and found and found[-1].before == "PREFIX":
            declared[found[-1].text] = iri
        elif iri is not None and before == "BASE":
            declared[""] = iri
        in_pattern = in_values or bool(blocks and not in_expression and not is_reading and "CONSTRUCT" not in blocks)
        found.append(QueryToken(text, match.start(), before, blocks, in_pattern, in_values, iri))
        before = word
    return found


def _iri(text: str, declared: dict[str, str]) -> str | None:
    if text[0] == "<":
        return None if text == "<" else text[1:-1] if ":" in text else urljoin(declared.get("", ""), text[1:-1])
    prefix, colon, name = text.partition(":")
    return declared[prefix + colon] + name if colon and prefix + colon in declared else None
