"""Content negotiation: the media types on offer, best first, and the choice among them."""

from collections.abc import Iterable

from mimeparse import MimeTypeParseException, best_match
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
NONE_ACCEPTED = "The Accept header allows none of: "


def choose(accept: str | None, offers: Iterable[str]) -> str | None:
    """Return the offer that an Accept header likes best, or None if it takes none or cannot be read."""
    try:
        # mimeparse breaks ties in favour of the last offer.
        return best_match(list(offers)[::-1], (accept or "*/*").lower()) or None
    except MimeTypeParseException:
        return None
