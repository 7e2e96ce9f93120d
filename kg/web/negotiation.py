"""Content negotiation: the media types on offer, best first, and the choice among them."""

from collections.abc import Iterable

from pyoxigraph import QueryResultsFormat, RdfFormat

HTML = "text/html"
TABLES = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
GRAPHS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/n-quads": RdfFormat.N_QUADS,
    "application/trig": RdfFormat.TRIG,
    "text/n3": RdfFormat.TURTLE,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
}
VARY = {"Vary": "Accept"}


def choose(accept: str | None, offers: Iterable[str]) -> str | None:
    """The offer that an Accept header likes best, or None if it takes none. A named type beats a wildcard."""
    weights = dict(map(_weighted, (accept or "*/*").lower().split(",")))

    def liking(offer: str) -> tuple[float, int]:
        ranges = (offer, f"{offer.partition('/')[0]}/*", "*/*")
        return next(((weights[each], -n) for n, each in enumerate(ranges) if each in weights), (0.0, 0))

    best = max(offers, key=liking)
    return best if liking(best)[0] > 0 else None


def none_accepted(offers: Iterable[str]) -> str:
    """The message for status 406."""
    return f"The Accept header allows none of: {', '.join(offers)}."


def _weighted(media_range: str) -> tuple[str, float]:
    name, *parameters = (part.strip() for part in media_range.split(";"))
    try:
        return name, next((float(each[2:]) for each in parameters if each.startswith("q=")), 1.0)
    except ValueError:
        return name, 1.0
