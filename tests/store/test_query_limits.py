import pytest

from kg import InputError
from kg.store.embedded import EmbeddedStore
from kg.store.query_text import MAX_DEPTH, MAX_PARTS

DEEP = [
    lambda n: "ASK " + "{" * n + "}" * n,
    lambda n: "ASK { FILTER(" + "STR(" * (n - 2) + "1" + ")" * (n - 2) + ") }",
]
LONG = [
    lambda n: "ASK { FILTER(" + "||".join(["true"] * n) + ") }",
    lambda n: "ASK { FILTER(" + "+".join(["1"] * n) + ") }",
    lambda n: "ASK { FILTER(" + "!" * n + "true || true) }",
    lambda n: "ASK { ?s " + "|".join(["<a:a>"] * n) + " ?o }",
    lambda n: "ASK { " + "OPTIONAL {} " * n + "}",
]


@pytest.mark.parametrize(
    ("query", "limit"), [*((each, MAX_DEPTH) for each in DEEP), *((each, MAX_PARTS - 3) for each in LONG)]
)
def test_a_query_runs_at_the_limit_and_is_refused_beyond_it(tmp_path, query, limit):
    store = EmbeddedStore(tmp_path)
    assert bool(store.query(query(limit))) in (True, False)
    with pytest.raises(InputError, match="which is the limit"):
        store.query(query(20_000))


def test_lists_of_values_texts_and_comments_are_not_counted(tmp_path):
    rows, numbers = "(-1 <a:b/c>) " * 3000, ",".join(["1"] * 3000)
    query = f'ASK {{ VALUES (?a ?b) {{ {rows} }} FILTER(2 NOT IN ({numbers}) && "{"{" * 3000}") }} # {"(" * 3000}'
    assert EmbeddedStore(tmp_path).query(query)
