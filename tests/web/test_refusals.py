"""Every SERVICE and LOAD here points at a mock on loopback that counts its requests."""

import pyoxigraph
import pytest

from kg.linked.screening import ForbiddenQueryError, screen
from tests.web.serving import ask, column

pytestmark = pytest.mark.slow

SERVICES = [
    "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
    "select*{sErViCe<URL>{}}",
    "SELECT * { SERVICESILENT<URL>{} }",
    "PREFIX : <URL> SELECT * { SERVICE:{} }",
    "PREFIX x: <URL> SELECT * { SERVICEx:{} }",
    "SELECT * { SERVICE # a comment\n <URL> {} }",
    "SELECT * { # a comment that a carriage return ends\rSERVICE <URL> {} }",
    "SELECT * { OPTIONAL { ?s ?p 1SERVICE<URL>{} } SERVICE<URL>{} }",
    "ASK { FILTER EXISTS { { SELECT * { SERVICE <URL> {} } } } }",
    "SELECT * { BIND ('''a '' \\' # ''' AS ?service) SERVICE <URL> {} }",
    "SELECT * { FILTER(1<2)SERVICE#>\n<URL>{} }",
    "CONSTRUCT { <urn:a> <urn:b> <urn:c> } { SERVICE <URL> {} }",
]
UPDATES = [
    "INSERT DATA { <urn:a> <urn:b> <urn:c> }",
    "PREFIX x: <urn:> insertdata{x:a x:b x:c}",
    "# SELECT\nDELETE WHERE { GRAPH ?g { ?s ?p ?o } }",
    "WITH graph:recipes DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }",
    "LOAD <URL>",
    "load<URL>into graph<urn:g>",
    "CLEARALL",
    "DROP ALL",
    "MOVE graph:recipes TO graph:user",
]
HARMLESS = {
    'SELECT ("SERVICE <URL> {}" AS ?x) {}': "SERVICE <URL> {}",
    "SELECT ('''room\nservice; DROP ALL; LOAD <URL>''' AS ?x) {}": "room\nservice; DROP ALL; LOAD <URL>",
    'SELECT ("\\u0073ervice" AS ?x) {} # SERVICE <URL> {}': "service",
    "SELECT (<urn:service#INSERT> AS ?x) {}": "urn:service#INSERT",
    "PREFIX service: <urn:> PREFIX load: <urn:> SELECT (service:load AS ?x) {}": "urn:load",
    "SELECT (1 AS ?service) (2 AS ?serVice) (3 AS ?seraice) (4 AS ?delete) {}": "1",
    'SELECT ("tea"@en-service AS ?x) {}': "tea",
}
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"


@pytest.mark.parametrize("query", SERVICES)
def test_service_is_refused_in_any_spelling(client, mock, query):
    url, requests = mock
    query = query.replace("URL", url)
    response = ask(client, query)
    assert (response.status_code, requests) == (403, []), response.text
    assert "SERVICE" in response.text

    # Unguarded, the same text does call out: so the case is a real one.
    result = pyoxigraph.Store().query(query)
    assert bool(result) if isinstance(result, pyoxigraph.QueryBoolean) else list(result)
    assert requests


@pytest.mark.parametrize("keyword", ["\\u0053ERVICE", "SER\\u0056ICE", "servic\\U00000065"])
def test_an_escaped_keyword_is_refused(client, mock, keyword):
    url, requests = mock
    assert (ask(client, f"ASK {{ {keyword} <{url}> {{}} }}").status_code, requests) == (403, [])


def test_a_literal_that_another_engine_would_read_as_service(mock):
    url, requests = mock
    query = f'ASK {{ BIND ("\\u0022 AS ?a) SERVICE <{url}> {{}} BIND (\\u0022" AS ?b) }}'
    with pytest.raises(ForbiddenQueryError):
        screen(query, for_another_engine=True)
    assert requests == []


def test_updates_are_refused_however_they_are_sent(writable, mock):
    url, requests = mock
    before = column(ask(writable, COUNT))
    for update in (each.replace("URL", url) for each in UPDATES):
        responses = [
            ask(writable, update),
            writable.get("/sparql", params={"query": update}),
            writable.get("/sparql", params={"update": update}),
            writable.post("/sparql", data={"update": update, "query": "ASK {}"}),
            writable.post("/sparql", content=update, headers={"Content-Type": "application/sparql-update"}),
        ]
        assert {response.status_code for response in responses} == {403}, update
    assert ask(writable, "ASK {} ; DROP ALL").status_code == 400
    assert (column(ask(writable, COUNT)), requests) == (before, [])


@pytest.mark.parametrize(("query", "value"), HARMLESS.items())
def test_the_mere_words_are_not_refused(client, mock, query, value):
    url, requests = mock
    assert column(ask(client, query.replace("URL", url))) == [value.replace("URL", url)]
    assert requests == []


def test_a_typo_beside_the_word_is_a_syntax_error(client):
    assert ask(client, 'SELECT { ?s ?p "service" }').status_code == 400


def test_from_fetches_nothing(client, mock):
    url, requests = mock
    assert column(ask(client, f"SELECT ?s FROM <{url}> {{ ?s ?p ?o }}")) == []
    assert requests == []
