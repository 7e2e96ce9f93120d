"""`/sparql`: the SPARQL 1.1 query protocol, the service description, and VoID."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import parse_qs, quote_from_bytes

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse
from pyoxigraph import RdfFormat, Triple, parse

from kg.api.endpoint import NAMED_GRAPHS
from kg.web.backend import AppBackend, Backend
from kg.web.negotiation import GRAPHS, HTML, TABLES, VARY, choose
from kg.web.resources import rdf_response
from kg.web.worker import QueryJob

router = APIRouter(tags=["linked data"])

_FORM, _QUERY, _UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"
_READ_ONLY = "This is an update, and the endpoint only reads."
_CHUNK = 1 << 18

_TEXT = {"type": "string"}
_FIELDS = {"query": _TEXT} | {f"{kind}-graph-uri": {"type": "array", "items": _TEXT} for kind in ("default", "named")}
_PARAMETERS = [{"name": name, "in": "query", "schema": schema} for name, schema in _FIELDS.items()]
_BODY = {"content": {_FORM: {"schema": {"type": "object", "properties": _FIELDS}}, _QUERY: {"schema": _TEXT}}}
_ANSWERS: dict[int | str, dict[str, Any]] = {200: {"content": {name: {} for name in (*TABLES, *GRAPHS)}}}


@router.head("/sparql", include_in_schema=False)
@router.get("/sparql", response_class=Response, responses=_ANSWERS, openapi_extra={"parameters": _PARAMETERS})
async def query_by_get(request: Request, backend: AppBackend) -> Response:
    """Run a query. Without one, describe the service."""
    fields = _fields(request.scope["query_string"])
    if fields.keys() & {"query", "update"}:
        return await _answer(request, backend, fields)
    media_type = choose(request.headers.get("accept"), (*GRAPHS, HTML))
    if media_type == HTML:
        return RedirectResponse("/#/sparql", 303, VARY)
    return rdf_response(_service_description(str(request.url.replace(query=""))), media_type)


@router.post("/sparql", response_class=Response, responses=_ANSWERS, openapi_extra={"requestBody": _BODY})
async def query_by_post(request: Request, backend: AppBackend) -> Response:
    """Run a query that is a form's field, or the whole body."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    in_url, body = request.scope["query_string"], await request.body()
    if media_type == _FORM:
        return await _answer(request, backend, _fields(in_url + b"&" + body))
    if media_type == _QUERY:
        query = quote_from_bytes(body.removeprefix(BOM_UTF8)).encode()
        return await _answer(request, backend, _fields(in_url + b"&query=" + query))
    if media_type == _UPDATE:
        raise HTTPException(403, _READ_ONLY)
    raise HTTPException(415, f"Send a query as {_QUERY} or {_FORM}.")


@router.head("/.well-known/void", include_in_schema=False)
@router.get("/.well-known/void", response_class=Response, responses={200: {"content": {name: {} for name in GRAPHS}}})
async def void(request: Request, backend: AppBackend) -> Response:
    """Describe the data set in VoID, with this server's endpoint."""
    counts, dataset = await backend.reporter.call(lambda graph: (graph.void().decode(), graph.base))
    served = f"""PREFIX void: <http://rdfs.org/ns/void#>
        <> a void:DatasetDescription ; <http://xmlns.com/foaf/0.1/primaryTopic> <{dataset}> .
        <{dataset}> void:sparqlEndpoint <../sparql> ; void:uriLookupEndpoint <../resource?iri=> ."""
    triples = _triples(f"{served}\n{counts}", str(request.url.replace(query="")))
    return rdf_response(triples, choose(request.headers.get("accept"), GRAPHS))


async def _answer(request: Request, backend: Backend, fields: dict[str, list[str]]) -> Response:
    if "update" in fields:
        raise HTTPException(403, _READ_ONLY)
    if len(fields.get("query", ())) != 1:
        raise HTTPException(400, "A request must have exactly one query.")
    # Forms send their empty boxes too.
    default, named = ([iri for iri in fields.get(f"{kind}-graph-uri", ()) if iri] for kind in ("default", "named"))
    asked = QueryJob(fields["query"][0], request.headers.get("accept"), default, named)
    file, media_type = await backend.pool.answer(asked, request.is_disconnected)
    size = {"Content-Length": str(os.fstat(file.fileno()).st_size)}
    return StreamingResponse(_chunks(file), headers=VARY | size, media_type=media_type)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK):
            yield chunk


def _fields(encoded: bytes) -> dict[str, list[str]]:
    try:
        return parse_qs(encoded.decode("utf-8-sig"), keep_blank_values=True, errors="strict", max_num_fields=1000)
    except ValueError as error:
        raise HTTPException(400, f"A request must be in UTF-8, with at most 1,000 parameters: {error}") from None


def _service_description(url: str) -> list[Triple]:
    formats = ", ".join({f"<{each.iri}>" for each in TABLES.values()} | {f"<{each.iri}>" for each in GRAPHS.values()})
    turtle = f"""PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
        <> a sd:Service ; sd:endpoint <> ; sd:supportedLanguage sd:SPARQL11Query ; sd:feature sd:UnionDefaultGraph ;
            sd:resultFormat {formats} ; sd:defaultDataset <#dataset> .
        <#dataset> a sd:Dataset ; sd:defaultGraph <#union> . <#union> a sd:Graph ."""
    for n, graph in enumerate(NAMED_GRAPHS):
        turtle += f" <#dataset> sd:namedGraph <#graph-{n}> . <#graph-{n}> a sd:NamedGraph ; sd:name {graph} ."
    return _triples(turtle, url)


def _triples(turtle: str, base: str) -> list[Triple]:
    return [quad.triple for quad in parse(turtle, RdfFormat.TURTLE, base_iri=base)]
