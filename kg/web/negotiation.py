"""Content negotiation: the media types on offer, best first, and the choice among them."""

from collections.abc import Iterable

from mimeparse import MimeTypeParseException, best_match
from pyoxigraph import QueryResultsFormat, RdfFormat

HTML = "text/html"
_TABLES = (QueryResultsFormat.JSON, QueryResultsFormat.XML, QueryResultsFormat.CSV, QueryResultsFormat.TSV)
_GRAPHS = (RdfFormat.TURTLE, RdfFormat.N_TRIPLES, RdfFormat.JSON_LD, RdfFormat.RDF_XML, RdfFormat.N_QUADS)
TABLES = {each.media_type.partition(";")[0]: each for each in _TABLES}
TABLES |= {"application/json": QueryResultsFormat.JSON, "application/xml": QueryResultsFormat.XML}
GRAPHS = {each.media_type: each for each in (*_GRAPHS, RdfFormat.TRIG)}
GRAPHS |= {"text/n3": RdfFormat.TURTLE, "application/json": RdfFormat.JSON_LD, "application/xml": RdfFormat.RDF_XML}
VARY = {"Vary": "Accept"}
NONE_ACCEPTED = "The Accept header allows none of: "


def choose(accept: str | None, offers: Iterable[str]) -> str | None:
    """Return the offer that an Accept header likes best, or None if it takes none or cannot be read."""
    try:
        # mimeparse breaks ties in favour of the last offer.
        return best_match(list(offers)[::-1], (accept or "*/*").lower()) or None
    except MimeTypeParseException:
        return None
