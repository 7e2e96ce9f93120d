"""IRIs that resolve: to HTML for a browser, and to RDF for anything else."""

import io
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from string import Template
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pyoxigraph import Literal, NamedNode, Triple

from kg.linked.answer import write_triples
from kg.store.iris import last_part
from kg.vocabulary import CG, OBO, PREFIXES, RDF, RDFS, SCHEMA, SKOS
from kg.web.backend import STATIC, Uses
from kg.web.negotiation import GRAPHS, HTML, VARY, choose, none_accepted
from kg.web.shelf import Description, path_of

router = APIRouter()

_OFFERS = (*GRAPHS, HTML)
_LABELS = (SCHEMA.name, SKOS.prefLabel, RDFS.label, SCHEMA.text)


@router.head("/resource", include_in_schema=False)
@router.get("/resource", response_class=Response, tags=["linked data"])
async def resource(request: Request, backend: Uses, iri: Annotated[str, Query(min_length=1)]) -> Response:
    """What the store says about any IRI, as HTML or RDF by the Accept header."""
    description = await backend.shelf.call(lambda shelf: shelf.describe(iri))
    media_type = choose(request.headers.get("accept"), _OFFERS)
    if media_type == HTML:
        return Response(_page(description), headers=VARY, media_type=HTML)
    return rdf_response(description.triples, media_type)


@router.api_route("/{path:path}", methods=["GET", "HEAD"], include_in_schema=False)
async def own_iri(request: Request, backend: Uses, path: str) -> Response:
    """The store's own IRIs, and those of the lexicon and the vocabulary, each at its path."""
    if path.startswith("api/"):
        raise HTTPException(404, f"There is no GET /{path}. /openapi.json lists what there is.")
    return await resource(request, backend, f"/{path}")


def rdf_response(triples: Iterable[Triple], media_type: str | None) -> Response:
    """A small graph in the negotiated syntax."""
    if media_type is None:
        raise HTTPException(406, none_accepted(_OFFERS))
    body = io.BytesIO()
    write_triples(triples, body, GRAPHS[media_type])
    return Response(body.getvalue(), headers=VARY, media_type=media_type)


def _page(description: Description) -> str:
    iri, triples, base = description
    own = [triple for triple in triples if triple.subject == NamedNode(iri)]
    labels = (
        triple.object.value
        for label in _LABELS
        for triple in own
        if triple.predicate == label and isinstance(triple.object, Literal)
    )
    is_recipe = Triple(NamedNode(iri), RDF.type, SCHEMA.Recipe) in own and iri.startswith(base)
    link = f'<p><a class="button primary" href="/#/recipe/{escape(last_part(iri))}">Open the recipe</a></p>'
    return Template((STATIC.parent / "resource.html").read_text(encoding="utf-8")).substitute(
        title=escape(next(labels, _short(iri, base))),
        iri=escape(iri),
        link=link if is_recipe else "",
        statements="\n".join(_sections(description)),
    )


def _sections(description: Description) -> Iterator[str]:
    base = description.base
    for subject, statements in groupby(description.triples, lambda triple: triple.subject):
        if isinstance(subject, NamedNode) and subject.value != description.iri:
            anchor = f' id="{escape(CG(subject.value))}"' if subject.value in CG else ""
            yield f"<h2{anchor}>{_term(subject, base)}</h2>"
        yield '<dl class="statements">'
        for predicate, values in groupby(statements, lambda triple: triple.predicate):
            cells = " ".join(f"<span>{_term(triple.object, base)}</span>" for triple in values)
            yield f"<dt>{_term(predicate, base)}</dt><dd>{cells}</dd>"
        yield "</dl>"


def _term(term: object, base: str) -> str:
    """Links lead to this server or to FoodOn's own pages, never to just any IRI in the data."""
    if not isinstance(term, NamedNode):
        return escape(term.value if isinstance(term, Literal) else str(term))
    name = escape(_short(term.value, base))
    address = term.value if term.value in OBO else path_of(term.value, base)
    return f'<a href="{escape(address)}">{name}</a>' if address else name


def _short(iri: str, base: str) -> str:
    names = (f"{prefix}:{iri.removeprefix(start)}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return next(names, iri.removeprefix(base) or iri)
