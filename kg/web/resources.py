"""IRIs that resolve: to HTML for a browser, and to RDF for anything else."""

import io
from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pyoxigraph import NamedNode, Triple

from kg.linked.answer import write_triples
from kg.web.backend import AppBackend
from kg.web.negotiation import GRAPHS, HTML, NONE_ACCEPTED, VARY, choose
from kg.web.resource_page import resource_page

router = APIRouter()

_OFFERS = (*GRAPHS, HTML)
_Via = Annotated[str | None, Query(description="For HTML: the one property whose incoming links to show.")]
_Page = Annotated[int, Query(ge=1, description="For HTML: which page of the incoming links to show.")]


@router.head("/resource", include_in_schema=False)
@router.get("/resource", response_class=Response, tags=["linked data"])
async def resource(
    request: Request, backend: AppBackend, iri: Annotated[str, Query(min_length=1)], via: _Via = None, page: _Page = 1
) -> Response:
    """Give what the store says about any IRI, as HTML or RDF by the Accept header."""
    media_type = choose(request.headers.get("accept"), _OFFERS)
    if media_type == HTML:
        html, status = await backend.browser.call(lambda graph: resource_page(graph, iri, via, page))
        return Response(html, status, VARY, HTML)
    found = await backend.browser.call(lambda graph: graph.describe(iri, page=0))
    if found.triples:
        return rdf_response(found.triples, media_type)
    # All that is known of this IRI is that others point to it.
    found = await backend.browser.call(lambda graph: graph.describe(iri, via=via, page=page))
    links = ((subject, each.predicate, found.iri) for each in found.incoming for subject in each.subjects)
    return rdf_response((Triple(*map(NamedNode, link)) for link in links), media_type)


@router.api_route("/{path:path}", methods=["GET", "HEAD"], include_in_schema=False)
async def own_iri(request: Request, backend: AppBackend, path: str, via: _Via = None, page: _Page = 1) -> Response:
    """Resolve the store's own IRIs, and those of the lexicon and the vocabulary, each at its path."""
    if path.startswith("api/"):
        raise HTTPException(404, f"There is no GET /{path}. /openapi.json lists what there is.")
    return await resource(request, backend, f"/{path}", via, page)


def rdf_response(triples: Iterable[Triple], media_type: str | None) -> Response:
    """Return a small graph in the negotiated syntax."""
    if media_type is None:
        raise HTTPException(406, NONE_ACCEPTED + ", ".join(_OFFERS))
    body = io.BytesIO()
    write_triples(triples, body, GRAPHS[media_type])
    return Response(body.getvalue(), headers=VARY, media_type=media_type)
