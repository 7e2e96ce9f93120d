"""Recipes lie in the default graph, and yet a query that names graphs gets the right answer or an error."""

import pyoxigraph
import pytest
from pyoxigraph import RdfFormat

from kg import InputError
from kg.core.progress import silent
from kg.store import graphs
from kg.store.embedded import EmbeddedStore
from kg.store.interface import Change
from kg.store.sparql import with_prefixes

QUADS = f"""<a:cake> <a:has> <a:egg> {graphs.RECIPES} .
<a:cake> <a:name> "Cake" {graphs.RECIPES} .
<a:cake> <a:name> "Mine" {graphs.USER} .
<a:egg> <a:name> "egg" {graphs.FOODS} .
""".encode()
ANSWERED = [
    "SELECT * { ?s <a:name> ?o }",
    "SELECT * { GRAPH graph:recipes { ?s <a:name> ?o } }",
    f"SELECT*{{graph{graphs.RECIPES}{{?s ?p ?o}}}}",
    "PREFIX g: <https://w3id.org/cookgraph/graph/re> SELECT * { GRAPH g:cipes { ?s ?p ?o } }",
    "BASE <https://w3id.org/cookgraph/graph/> SELECT * { GRAPH <recipes> { ?s ?p ?o } }",
    "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g",
    "SELECT * { GRAPH ?g {} }",
    "SELECT * { VALUES ?s { <a:cake> } GRAPH ?g { ?s <a:has> ?x } GRAPH ?h { ?x ?p ?o } FILTER (?g != ?h) }",
    "SELECT * { GRAPH graph:user { ?s ?p ?o } FILTER NOT EXISTS { GRAPH graph:recipes { ?s ?p ?o } } }",
    "SELECT * { GRAPH graph:recipes { ?s <a:has> ?x GRAPH graph:foods { ?x ?p ?o } } }",
    "SELECT * { ?s <a:has> ?x GRAPH graph:foods { ?x ?p ?o } }",
    "SELECT * FROM graph:recipes FROM graph:foods { ?s <a:name> ?o }",
    "SELECT * FROM graph:recipes { GRAPH ?g { ?s ?p ?o } }",
    "SELECT * FROM NAMED graph:recipes FROM NAMED graph:user { GRAPH ?g { ?s ?p ?o } }",
    "SELECT * FROM graph:foods FROM NAMED graph:user { ?x ?q ?y GRAPH ?g { ?s ?p ?o } }",
    "CONSTRUCT { ?s <a:in> ?g } { GRAPH ?g { ?s ?p ?o } }",
]
REFUSED = [
    "SELECT * { GRAPH graph:recipes { ?s <a:has> ?x } ?x <a:name> ?o }",
    "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER EXISTS { ?o ?q ?x } }",
    "SELECT * { GRAPH graph:user { GRAPH graph:recipes { ?s ?p ?o } } }",
    "DESCRIBE ?x { GRAPH graph:recipes { ?s <a:has> ?x } }",
]


def rows(result):
    return sorted(str(list(row)) for row in result)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    made = EmbeddedStore(tmp_path_factory.mktemp("store"))
    with made.writing(silent):
        made.load([QUADS])
    return made


@pytest.mark.parametrize("query", ANSWERED)
def test_the_answer_is_that_of_named_graphs(store, query):
    named, query = pyoxigraph.Store(), with_prefixes(query)
    named.load(QUADS, RdfFormat.N_QUADS)
    assert rows(store.query(query)) == rows(named.query(query, use_default_graph_as_union="FROM" not in query))


@pytest.mark.parametrize("query", REFUSED)
def test_what_cannot_be_answered_names_the_cure(store, query):
    with pytest.raises(InputError, match="Leave that GRAPH out"):
        store.query(with_prefixes(query))


def test_recipes_in_a_named_graph_move_to_the_default_graph(tmp_path):
    (tmp_path / "graph").mkdir()
    earlier, query = pyoxigraph.Store(tmp_path / "graph"), with_prefixes(ANSWERED[1])
    earlier.load(QUADS, RdfFormat.N_QUADS)
    earlier.flush()
    del earlier
    store = EmbeddedStore(tmp_path)
    with store.writing(silent):
        store.apply(Change().add_statements(graphs.RECIPES, ['<a:pie> <a:name> "Pie" .']))
        before = rows(store.query(query))
    assert (rows(store.query(query)), len(before)) == (before, 2)
    moved = pyoxigraph.Store.read_only(str(tmp_path / "graph"))
    assert (len(moved), set(moved.named_graphs())) == (5, {graphs.USER, graphs.FOODS})
