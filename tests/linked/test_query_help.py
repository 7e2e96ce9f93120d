import shutil

import pytest

from kg import CookGraph
from kg.linked.library import library
from kg.linked.query_hints import variable_hints
from kg.linked.screening import syntax_error
from kg.store.query_text import query_tokens
from tests.samples import TOAST, run


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT * { ?r a schema:Recipe ; cg:output ?o FILTR(?o) }", "line 1, column 46: 'FILTR' is not expected here. Did you mean FILTER?"),  # noqa: E501
        ("# é\r\nSELECT * {\r\n  ?r shema:name ?t }", "line 3, column 6: the prefix shema: is not known. Did you mean schema:?"),  # noqa: E501
        ("SELECT * { ?r cg:hasAction/x:y ?t }", "line 1, column 28: the prefix x: is not known."),
        ("SELECT * {\n?a cg:x '''two\nlines'''\n?b cg:y ?c }", "line 4, column 1: '?b' is not expected here. Is a full stop"),  # noqa: E501
        ("SELECT * { ?a ?b 'brûlée }", "line 1, column 18: this quotation mark is never closed."),
        ("SELECT * { ?a ?b ?c ", "line 1, column 20: the query ends too early. A } is missing."),
        ("SELEC * {}", "line 1, column 1: 'SELEC' is not expected here. Did you mean SELECT?"),
        ("SELECT ?a (COUNT(?b) AS ?n) { ?a ?b ?c }", "a variable that is unbound"),
        ("SELECT * { SERVICE <urn:x> {} } LIMIT $n OFSET 1", "line 1, column 42: 'OFSET'"),
        ("SELECT * { ?a ?b ?n } ORDER BY DESC ?n", "DESC needs brackets, as in DESC(?n)."),
        ("SELECT * { ?a ?b ?n } ORDER BY ?n DESC", "Write DESC(?n)."),
        ("SELECT * { ?a ?b ?n } ORDER BY ?n DESC LIMIT 3", "Write DESC(?n)."),
        ("SELECT COUNT(*) { ?a ?b ?n }", "as in (COUNT(*) AS ?n)"),
        ("SELECT ?a, ?b { ?a ?b ?n }", "Only spaces divide"),
        ("SELECT * { ?a ?b ?n } LIMIT 3 ORDER BY ?n", "LIMIT and OFFSET come last"),
        (" # nothing", "it is empty"),
    ],
)  # fmt: skip
def test_a_fault_is_placed_in_the_users_own_text(query, said):
    assert said in str(syntax_error(query))


def test_sound_queries_have_no_fault():
    assert {name: syntax_error(query.text) for name, query in library().items()} == dict.fromkeys(library())


@pytest.mark.slow
def test_hints_for_an_empty_answer(stocked):
    def hints(query):
        return " ".join(stocked.query_hints(query))

    assert "Did you mean schema:name?" in hints("SELECT * { ?r schema:nmae ?t }")
    assert "Did you mean food:butter?" in hints("SELECT * { ?i cg:food <https://w3id.org/cookgraph/food/buter> }")
    assert "Did you mean action:bake?" in hints("SELECT * { ?a cg:action cg:bake }")
    assert "`cookgraph annotate`" in hints("substitutions")
    assert "`cookgraph ontology load`" in hints("recipes-in-class")
    assert "No recipe in the store states schema:recipeCuisine" in hints("techniques-by-cuisine")
    assert hints("baked-above").startswith("No stored recipe has action:bake")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT (COUNT(*) AS ?n) { ?i cg:fod ?f }", "Did you mean cg:food?"),
        ("SELECT (COUNT(?recipy) AS ?n) { ?recipe cg:output ?o }", "binds ?recipy, so it never has a value. Did you mean ?recipe?"),  # noqa: E501
        ("SELECT ?titel { ?r schema:name ?title }", "Did you mean ?title?"),
        ("SELECT ?t { ?r schema:name ?t ; cg:order ?order } ORDER BY ?ordr", "Did you mean ?order?"),
        ("SELECT ?r { ?r cg:hasIngredient ?ingredient . ?ingredent cg:food food:butter }", "?ingredent occurs only once"),  # noqa: E501
        ("SELECT * { ?r cg:output ?a OPTIONAL { ?a cg:celcius ?c } }", "Did you mean cg:celsius?"),
        ("SELECT * { ?r cg:output ?a OPTIONAL { ?a cg:celsius ?c } }", "No recipe in the store states cg:celsius."),
        ("SELECT * { ?r schema:author ?a }", "No recipe in the store states schema:author."),
        ("PREFIX s: <http://schema.org/> SELECT (COUNT(*) AS ?n) { ?r a s:Recipe }", "uses <https://schema.org/>, not"),
        ("SELECT * { ?r <http://w3id.org/cookgraph/ns#food> ?f }", "uses <https://w3id.org/cookgraph/ns#>, not"),
        ("PREFIX my: <urn:my:> SELECT * { ?f my:prise ?p }", "No statement in the store has urn:my:prise."),
        ("SELECT (COUNT(*) AS ?n) { ?i cg:food food:saffron }", "No stored recipe has food:saffron"),
        ("SELECT (COUNT(*) AS ?n) { ?i cg:food food:solid_fat }", "such as food:butter. cg:food/cg:kindOf finds"),
        ("SELECT * { ?r schema:name 'TOAST' }", "has the text 'TOAST'"),
        ("SELECT * { ?r cg:clearList ?clear }", "Did you mean cg:clearSet?"),
        ("SELECT * { ?a p-plan:isPrecededBy ?b }", "reasoner"),
        ("SELECT * { ?f column:price ?p }", "`cookgraph join`"),
        ("SELECT * { ?r cg:output ?o FILTER NOT EXISTS { ?r cg:hasIngredient/cg:food food:butter } }", "MINUS"),
    ],
)  # fmt: skip
def test_an_answer_that_misleads_is_explained(toast_store, query, said):
    assert said in " ".join(toast_store.query_hints(query, rows=1))


@pytest.mark.parametrize(
    "query",
    [
        'SELECT ?r { ?r schema:name "Toast" FILTER (xsd:integer("1"^^xsd:string) < 2 && ?r != "cg:none") } # cg:nope',
        "CONSTRUCT { ?r <urn:new> ?food1 } { ?r cg:food ?food1 ; cg:food ?food2 FILTER NOT EXISTS { ?r cg:line 9 . } }",
        "SELECT ?a ?n { VALUES (?a ?b) { (1 2) } { SELECT (COUNT(*) AS ?n) { ?i cg:food/cg:kindOf food:solid_fat } } }",
        "  #$food (food) [default: butter]\r\nSELECT ?i { GRAPH graph:foods { ?i cg:kindOf $food } }",
    ],
)
def test_a_sound_query_gets_no_hint(toast_store, query):
    assert list(toast_store.query(query)) and toast_store.query_hints(query, rows=1) == []


@pytest.fixture(scope="module")
def toast_store(_blank, tmp_path_factory):
    with CookGraph(shutil.copytree(_blank, tmp_path_factory.mktemp("hints") / "store")) as graph:
        graph.ingest(TOAST)
        yield graph


def test_the_library_has_no_slip_in_its_variables():
    found = {
        name: list(variable_hints(query_tokens(query.text.replace("$", "p:")))) for name, query in library().items()
    }
    assert {name: hints for name, hints in found.items() if hints} == {}


@pytest.mark.slow
def test_the_command_gives_the_same_help(stocked, store):
    assert "line 1, column 29: 'LIMT'" in run(store, "query", "SELECT * { ?s cg:food ?o }  LIMT 1").stderr
    limited = "# $limit (integer): rows [default: 2]\nSELECT * { ?s ?p ?o } LIMIT $limit"
    for form in ("table", "csv", "json"):
        assert "cg:flowsInto" in run(store, "query", "SELECT * { ?s cg:flowInto ?o }", "--format", form).stderr
        assert "default limit of 2" in run(store, "query", limited, "--format", form).stderr
    assert run(store, "query", limited, "--param", "limit=2").stderr == ""
    negated = "SELECT * { ?r cg:output ?o FILTER NOT EXISTS { ?r cg:hasIngredient/cg:food food:butter } }"
    assert run(store, "query", negated, "--format", "json").stderr.count("MINUS") == 1
