"""What a query's text alone shows: its terms, variables that nothing binds, and a negation that will be slow."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from kg.store.query_text import QueryToken

SLOW_NEGATION = (
    "NOT EXISTS runs its pattern again for every row, which can take minutes in a large store. "
    "MINUS { ... } gives the same rows at once, if the pattern shares a variable with the rest."
)

_NAMING_NO_TERM = ("^^", "GRAPH")


def terms_in(tokens: list[QueryToken]) -> Iterator[tuple[QueryToken, str]]:
    """Yield each term that statements are matched against, with its IRI. Datatypes, graphs and functions are none."""
    for token, following in pairwise(tokens):
        is_matched = token.blocks and "CONSTRUCT" not in token.blocks and (token.in_pattern or following.text != "(")
        if token.iri and ":" in token.iri and is_matched and token.before not in _NAMING_NO_TERM:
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
