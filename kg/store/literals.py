"""Compares statements by value, since a store may write 1.50 as 1.5, or true as 1."""

from contextlib import suppress

from pyoxigraph import Literal, Triple

from kg.vocabulary import XSD

_NUMBERS = {XSD.integer, XSD.decimal, XSD.double, XSD.float, XSD.boolean}
_TRUTH = {"true": "1", "false": "0"}


def by_value(triple: Triple) -> tuple[object, object, object]:
    """Return a key that is equal for statements that differ only in how a number is written, to six digits."""
    value = triple.object
    if isinstance(value, Literal) and value.datatype in _NUMBERS:
        with suppress(ValueError):
            return triple.subject, triple.predicate, f"{float(_TRUTH.get(value.value, value.value)):.6g}"
    return triple.subject, triple.predicate, value
