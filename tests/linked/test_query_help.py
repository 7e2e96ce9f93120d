import pytest

from kg.linked.library import library
from kg.linked.syntax_errors import syntax_error
from tests.samples import run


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
    assert hints('PREFIX cg: <urn:> SELECT * { ?r schema:name "cg:none"^^xsd:token ; cg:x 1 } # cg:nope') == ""


@pytest.mark.slow
def test_the_command_gives_the_same_help(stocked, store):
    assert "line 1, column 29: 'LIMT'" in run(store, "query", "SELECT * { ?s cg:food ?o }  LIMT 1").stderr
    limited = "# $limit (integer): rows [default: 2]\nSELECT * { ?s ?p ?o } LIMIT $limit"
    for form in ("table", "csv", "json"):
        assert "cg:flowsInto" in run(store, "query", "SELECT * { ?s cg:flowInto ?o }", "--format", form).stderr
        assert "default limit of 2" in run(store, "query", limited, "--format", form).stderr
    assert run(store, "query", limited, "--param", "limit=2").stderr == ""
