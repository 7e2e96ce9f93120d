"""Short names for IRIs."""

from kg.vocabulary import PREFIXES


def prefixed(iri: str) -> str:
    """Return an IRI's prefixed name, such as `cg:flowsInto`, or the IRI if none of our prefixes fits."""
    names = (f"{prefix}:{iri.removeprefix(start)}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return next(names, iri)
