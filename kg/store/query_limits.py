"""Limits on the size of a query. Oxigraph recurses over its syntax tree, and a stack overflow ends the process."""

from kg.core.errors import InputError
from kg.store.sparql import tokens

MAX_DEPTH = 100
"""Brackets inside one another."""
MAX_PARTS = 2_000
"""Groups, triple patterns, filters and operators together. The values of a VALUES block or an IN list are free."""

_PARTS = {"{", "[", "||", "&&", "|", "+", "-", "*", "/", "!", "FILTER", "BIND", "VALUES"}
_PATTERN_ENDS = {".", ";", ","}


def refuse_oversized(sparql: str) -> None:
    """Raise `InputError` if a query nests deeper than `MAX_DEPTH`, or has more than `MAX_PARTS` parts."""
    brackets: list[str] = []
    parts, in_values = 0, False
    for token in tokens(sparql):
        if token in ("{", "(", "["):
            brackets.append(token)
        elif token in ("}", ")", "]") and brackets:
            brackets.pop()
        if not in_values:
            parts += token.upper() in _PARTS or (token in _PATTERN_ENDS and brackets[-1:] != ["("])
        in_values = token != "}" and (in_values or token.upper() == "VALUES")
        if len(brackets) > MAX_DEPTH:
            raise InputError(f"The query nests brackets more than {MAX_DEPTH} deep, which is the limit.")
        if parts > MAX_PARTS:
            raise InputError(
                f"The query has more than {MAX_PARTS:,} patterns and operators, which is the limit. "
                "Give a long list of values with VALUES or IN."
            )
