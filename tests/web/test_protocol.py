import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

from kg import CookGraph
from kg.store import graphs
from kg.web.negotiation import GRAPHS, TABLES, choose
from tests.servers import oxigraph
from tests.web.serving import HOSTILE, RICE, ask, column, serving

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning:(rdflib|SPARQLWrapper)\\..*")]

TITLES = "SELECT ?title { ?recipe a schema:Recipe ; schema:name ?title } ORDER BY ?title"
ALL_TITLES = [HOSTILE["title"], "Hummus", "Omelette", "Pound Cake"]
NAMES = "CONSTRUCT { ?recipe schema:name ?title } { ?recipe a schema:Recipe ; schema:name ?title }"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.fixture
def endpoint(client):
    return str(client.base_url.join("/sparql"))


def wrapped(endpoint, query, form):
    wrapper = SPARQLWrapper(endpoint, returnFormat=form)
    wrapper.setQuery(query)
    return wrapper


@pytest.mark.parametrize(("method", "body"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)])
def test_sparqlwrapper_asks_in_all_three_ways(endpoint, method, body):
    wrapper = wrapped(endpoint, f"{TITLES} # crème + 50% & more", JSON)
    wrapper.setMethod(method)
    wrapper.setRequestMethod(body)
    assert [row["title"]["value"] for row in wrapper.queryAndConvert()["results"]["bindings"]] == ALL_TITLES


def test_sparqlwrapper_reads_each_format(endpoint):
    assert len(wrapped(endpoint, TITLES, XML).queryAndConvert().getElementsByTagName("result")) == 4
    assert wrapped(endpoint, TITLES, CSV).queryAndConvert().endswith(b"Omelette\r\nPound Cake\r\n")
    assert wrapped(endpoint, "ASK { ?s a schema:Recipe }", JSON).queryAndConvert()["boolean"] is True
    assert len(wrapped(endpoint, NAMES, XML).queryAndConvert()) == 4


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_uses_it_as_a_store(endpoint, method):
    graph = rdflib.Graph(SPARQLStore(endpoint, method=method), rdflib.URIRef(graphs.RECIPES.value))
    recipes = set(graph.subjects(rdflib.RDF.type, rdflib.SDO.Recipe))
    assert len(recipes) == 4
    assert set(graph.query(NAMES).graph.subjects()) == recipes
    assert not graph.query("ASK { ?food a <https://w3id.org/cookgraph/ns#Food> }").askAnswer


@pytest.mark.parametrize("media_type", TABLES)
def test_each_table_format(client, media_type):
    response = ask(client, TITLES, media_type)
    assert response.headers["content-type"].startswith(media_type)
    assert response.headers["vary"] == "Accept"
    assert "Pound Cake" in response.text


@pytest.mark.parametrize("media_type", [name for name in GRAPHS if name not in TABLES])
def test_each_rdf_format(client, media_type):
    dataset = rdflib.Dataset().parse(data=ask(client, NAMES, media_type).content, format=media_type)
    assert len(dataset) == 4


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        (None, "application/sparql-results+json"),
        ("text/*", "text/csv"),
        ("*/*, TEXT/CSV", "text/csv"),
        ("text/csv;q=0.2, application/xml ; q=0.8", "application/xml"),
        ("text/*, text/csv;q=0", "text/tab-separated-values"),
        ("text/csv;q=much", "text/csv"),
        ("image/png", None),
    ],
)
def test_negotiation(accept, chosen):
    assert choose(accept, TABLES) == chosen


def test_a_large_answer_comes_whole(client):
    (count,) = column(ask(client, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"))
    assert len(column(ask(client, "SELECT ?s { ?s ?p ?o }"))) == int(count) > 10_000


def test_the_protocols_dataset_overrules_the_querys(client):
    def graphs_seen(**dataset):
        query = f"""SELECT DISTINCT ?g FROM {graphs.ONTOLOGY} {{
            {{ GRAPH ?g {{ ?s a ?kind }} }} UNION {{ ?s a schema:Recipe BIND ("recipes by default" AS ?g) }} }}"""
        return column(ask(client, query, params={f"{kind}-graph-uri": iri.value for kind, iri in dataset.items()}))

    assert graphs_seen() == []
    assert graphs_seen(default=graphs.RECIPES) == ["recipes by default"]
    assert graphs_seen(named=graphs.ABOUT) == [graphs.ABOUT.value]


def test_service_description(client, endpoint):
    description = rdflib.Graph().parse(endpoint)
    service = description.value(predicate=SD.endpoint, object=rdflib.URIRef(endpoint))
    assert list(description.objects(service, SD.supportedLanguage)) == [SD.SPARQL11Query]
    assert {str(name) for name in description.objects(None, SD.name)} == {graph.value for graph in graphs.ALL}
    assert client.get("/sparql", headers={"Accept": "text/html"}).headers["location"] == "/#/sparql"


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"data": {"query": "SELECT {"}}, 400, "not a valid SPARQL query"),
        ({"data": {"query": ""}}, 400, "not a valid SPARQL query"),
        ({"data": {"query": "recipes-with"}}, 400, "not a valid SPARQL query"),
        ({"data": {"query": "SELECT (<urn:unknown>(1) AS ?x) {}"}}, 400, "urn:unknown"),
        ({"data": {"other": "1"}}, 400, "exactly one query"),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400, "exactly one query"),
        ({"data": {"query": "ASK {}", "default-graph-uri": "no iri"}}, 400, "absolute IRIs"),
        ({"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}}, 400, "UTF-8"),
        ({"content": "ASK {}", "headers": {"Content-Type": "text/plain"}}, 415, "application/sparql-query"),
        ({"data": {"query": "ASK {}"}, "headers": {"Accept": "text/turtle"}}, 406, "text/csv"),
    ],
)
def test_a_bad_request_is_told_why(client, request_, status, words):
    response = client.post("/sparql", **request_)
    assert (response.status_code, words in response.text) == (status, True), response.text


def test_it_starts_with_no_store_and_sees_each_ingest(tmp_path):
    store = tmp_path / "store"
    with serving(store) as client, CookGraph(store) as graph:
        assert column(ask(client, TITLES)) == []
        assert client.get("/api/recipes").json()["total"] == 0
        assert not store.exists()

        graph.ingest(RICE)
        assert column(ask(client, TITLES)) == ["Plain Rice"]
        (listed,) = client.get("/api/recipes").json()["recipes"]
        assert client.post("/api/parse", json={"recipe": listed["id"]}).json()["title"] == "Plain Rice"

        graph.remove("Plain Rice")
        assert column(ask(client, TITLES)) == []
        assert client.get(f"/recipe/{listed['id']}").status_code == 404
        assert client.post("/api/parse", json={"recipe": listed["id"]}).status_code == 404


def test_in_front_of_a_remote_store(tmp_path, mock):
    elsewhere, requests = mock
    with oxigraph(tmp_path) as url, serving(url) as client, CookGraph(url) as graph:
        graph.ingest(RICE)
        assert column(ask(client, TITLES)) == ["Plain Rice"]
        only_ontology = {f"{kind}-graph-uri": graphs.ONTOLOGY.value for kind in ("default", "named")}
        assert column(ask(client, TITLES, params=only_ontology)) == []
        assert (
            client.post("/api/check", json={"recipe": "Plain Rice", "avoid": ["milk"]}).json()["verdict"] == "conflict"
        )
        assert ask(client, f"ASK {{ SERVICE<{elsewhere}>{{}} }}").status_code == 403
        assert ask(client, "DROP ALL").status_code == 403
        assert client.get("/api/recipes").json()["total"] == 1
    assert requests == []
