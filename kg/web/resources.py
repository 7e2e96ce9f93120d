"""IRIs that resolve: to HTML for a browser, and to RDF for anything else."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Request, Response
from jinja2 import Environment, PackageLoader
from pyoxigraph import NamedNode, Triple

from kg.api.whole import Api
from kg.core import InputError, NotFoundError
from kg.linked.answer import write_triples
from kg.linked.resources import PAGE_SIZE
from kg.vocabulary import ACTION, CG, FOOD, OBO, PREFIXES, RDF, RDFS, ROOT, SCHEMA, SKOS, UNIT, prefixed
from kg.web.backend import AppBackend
from kg.web.negotiation import GRAPHS, HTML, NONE_ACCEPTED, VARY, choose

router = APIRouter()

_OFFERS = (*GRAPHS, HTML)
_Via = Annotated[str | None, Query(description="For HTML: the one property whose incoming links to show.")]
_Page = Annotated[int, Query(ge=1, description="For HTML: which page of the incoming links to show.")]
_TEMPLATES = Environment(loader=PackageLoader("kg.web", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_RECIPES_SHOWN = 24
_WEIGHTS = (UNIT.iri, f"{ROOT}size/", CG.gramsEach.value, CG.typicalGrams.value)
"""The properties whose values are grams: `food:butter unit:cup 227`."""
_INCOMING = {
    RDFS.subClassOf.value: "Children",
    SKOS.broader.value: "Children",
    CG.foodClass.value: "Foods in this class",
    CG.linkedClass.value: "Foods linked to it",
    SKOS.closeMatch.value: "Foods that match it",
    SKOS.broadMatch.value: "Foods that are narrower",
    CG.kindOf.value: "Kinds in use",
    CG.food.value: "Ingredient lines",
    RDF.type.value: "Instances",
}
"""Headings for the incoming links that people look for, in their order on the page."""
_SEARCH_FILTERS = ((FOOD, "foods", "food"), (OBO, "classes", "class"), (ACTION, "techniques", "technique"))
"""A namespace, and the name of its filter in Python and in the page's address."""
_TEMPLATES.globals.update(headings=_INCOMING, page_size=PAGE_SIZE, weights=_WEIGHTS, prefixed=prefixed)
_TEMPLATES.globals.update(is_iri=lambda term: isinstance(term, NamedNode))


def resource_page(graph: Api, name: str, via: str | None, page: int) -> tuple[str, int]:
    """Return the page of an IRI, and its status. With `via`, it shows one page of that property's incoming links."""
    template, base, start = _TEMPLATES.get_template("resource.html"), graph.base, f"{graph.base}recipe/"
    try:
        found = graph.describe(name, via=via, page=page)
    except NotFoundError as error:
        advice = " `cookgraph ontology load` adds FoodOn's classes." if name in OBO else ""
        return template.render(iri=name, missing=f"{error}{advice}", outside=_is_known(name)), 404

    def recipe_of(iri: str) -> str | None:
        return start + iri.removeprefix(start).partition("/")[0] if iri.startswith(start) else None

    statements: dict[str, dict[str, list[object]]] = {found.iri: {}}
    for triple in found.triples:
        if triple.predicate not in (CG.conflictsWith, CG.clearFor):  # The verdicts say that, with their reasons.
            of_subject = statements.setdefault(getattr(triple.subject, "value", ""), {})
            of_subject.setdefault(triple.predicate.value, []).append(triple.object)
    iris = {term.value for triple in found.triples for term in triple if isinstance(term, NamedNode)}
    iris |= {found.iri, *(iri for each in found.incoming for iri in (each.predicate, *each.subjects))}
    labels = graph.labels(iris | set(filter(None, map(recipe_of, iris))))
    is_source = any(each.predicate == SCHEMA.url.value for each in found.incoming)
    food = labels.get(found.iri) if found.iri in FOOD and not via else None
    return template.render(
        iri=found.iri,
        via=via,
        statements=statements,
        incoming=sorted(found.incoming, key=lambda each: [*_INCOMING, each.predicate].index(each.predicate)),
        verdicts=food and list(_verdicts(graph, food)),
        searches=() if via else list(_searches(graph, found.iri)),
        outside=_is_known(found.iri) or (is_source and found.iri.startswith(("http://", "https://"))),
        labels=labels,
        label=lambda iri: labels.get(iri) or prefixed(iri.removeprefix(base) or iri),
        by_label=lambda some: sorted(some, key=lambda iri: (labels.get(iri) or iri).casefold()),
        path=lambda iri: path_of(iri, base),
        recipe_of=recipe_of,
    ), 200


def path_of(iri: str, base: str) -> str:
    """Return the path at which this server shows an IRI."""
    for prefix in (base, ROOT):
        rest = iri.removeprefix(prefix)
        if rest != iri and rest[:1].isalnum() and not {"#", "?", "%"} & set(rest):
            return f"/{rest}"
    return f"/resource?{urlencode({'iri': iri})}"


def _is_known(iri: str) -> bool:
    """Only a well-known vocabulary's own page is linked to, or a recipe's source; never just any IRI in the data."""
    return iri.startswith((*PREFIXES.values(), "http://qudt.org/")) and not iri.startswith(ROOT)


def _verdicts(graph: Api, food: str) -> Iterator[tuple[str, str, str]]:
    """Yield each allergen and diet, with the verdict on a food and its reason."""
    with suppress(InputError):
        flow = graph.flow({"ingredients": [food]})
        for name in graph.diets():
            for row in graph.check(flow, ["none", name]).ingredients[:1]:
                yield name, row.verdict, row.why


def _searches(graph: Api, iri: str) -> Iterator[tuple[str, object]]:
    """Yield the address in the page of a search for the recipes that have a term, and the first that it finds."""
    for namespace, argument, parameter in _SEARCH_FILTERS:
        with suppress(InputError):
            if iri in namespace and (found := graph.search(limit=_RECIPES_SHOWN, **{argument: iri})).total:  # type: ignore[arg-type]
                yield f"/#/?{urlencode({parameter: prefixed(iri)})}", found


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
