"""The user's own RDF can be replaced and taken out."""

import shutil

import pytest

from kg import CookGraph, InputError, NotFoundError
from kg.store import graphs
from kg.store.interface import Change
from kg.workspace.loaded_sources import record_earlier_statements
from kg.workspace.workspace import Workspace
from tests.samples import printed, quads

PREFIXES = "@prefix food: <https://w3id.org/cookgraph/food/> . @prefix : <urn:shop:> .\n"


def turtle(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(PREFIXES + text)
    return path


def prices(graph):
    return sorted(row["price"] for row in graph.query("SELECT ?price { ?any <urn:shop:price> ?price }"))


def sources(graph):
    return {each.name: each.statements for each in graph.status().sources}


def test_an_edited_file_replaces_its_statements_and_one_of_the_same_name_does_not(graph, tmp_path, caplog):
    first, other = tmp_path / "a/prices.ttl", tmp_path / "b/prices.ttl"
    graph.ingest(turtle(first, "food:butter :price 9.50 . food:egg :offer [ :price 3 ] ."))
    assert graph.ingest(turtle(first, "food:butter :price 11 . food:egg :offer [ :price 4 ] .")).withdrawn == 3
    assert (prices(graph), caplog.text) == ([4, 11], "")
    graph.ingest(turtle(other, "food:butter :price 12 ."))
    assert (prices(graph), sources(graph)) == ([4, 11, 12], {str(first): 3, str(other): 1})
    assert "another value for the urn:shop:price of food:butter" in caplog.text
    with pytest.raises(InputError, match="may be any of the sources"):
        graph.remove_source("prices.ttl")
    graph.ingest(turtle(first, "food:butter :price oops"), turtle(other, ""))
    assert prices(graph) == [4, 11]


def test_a_name_covers_several_files_and_stays_with_each(graph, tmp_path):
    one, two, three = (turtle(tmp_path / f"{n}.ttl", f"food:egg :price {n} .") for n in (1, 2, 3))
    graph.ingest(one)
    graph.ingest(one, two, source="shop")
    graph.ingest(turtle(one, "food:egg :price 10 ."))
    assert (prices(graph), sources(graph)) == ([2, 10], {"shop": 2})
    graph.ingest(turtle(one, "broken"), two, source="shop")
    assert prices(graph) == [2, 10]
    graph.ingest(three, source="shop")
    graph.ingest(turtle(three, "food:egg :price 30 ."), source="market")
    assert prices(graph) == [3, 30]
    assert "say which it replaces" in graph.ingest(three).skipped[0].reason


def test_removing_leaves_what_others_state_and_at_last_nothing(store, stocked, tmp_path):
    stocked.correct_link("cucumber", None)
    before = quads(stocked)
    stocked.ingest(turtle(tmp_path / "a.ttl", 'food:egg :price 1, 2 ; :note "a \\"b\\"\\n<c> ." .'), source="a")
    stocked.ingest(turtle(tmp_path / "b.ttl", "food:egg :price 2 ."))
    assert "a (3 statements)" in printed(store, "status")
    assert "2 statements" in printed(store, "remove", "--source", "a")
    assert prices(stocked) == [2]
    with pytest.raises(NotFoundError, match="No source 'a'"):
        stocked.remove_source("a")
    stocked.remove_source(str(tmp_path / "b.ttl"))
    assert quads(stocked) == before


def test_an_export_that_comes_back_keeps_no_old_value_alive(stocked, tmp_path):
    stocked.ingest(file := turtle(tmp_path / "prices.ttl", "food:butter :price 9.5 ."))
    stocked.export(tmp_path / "toast.ttl", recipes=["Toast"])
    stocked.export(tmp_path / "all.ttl")
    stocked.ingest(tmp_path / "toast.ttl", tmp_path / "all.ttl")
    stocked.ingest(turtle(file, "food:butter :price 11 ."))
    assert (prices(stocked), sources(stocked)) == ([11], {str(file): 1})


def test_what_was_loaded_before_sources_were_kept_is_one_source(stocked, store, tmp_path):
    stocked.add_feedback("honey", "maple syrup", recipe="1")
    stocked.correct_link("cucumber", None)
    own, workspace = quads(stocked, "user"), Workspace(copy := shutil.copytree(store, tmp_path / "copy"))
    with workspace.writing() as writer:
        old = [f'<urn:shop:{n}> <urn:shop:price> "{n}"^^<http://www.w3.org/2001/XMLSchema#integer> .' for n in (1, 2)]
        writer.commit(Change().add_statements(graphs.USER, old))
        writer.commit(record_earlier_statements(workspace.store))
    graph = CookGraph(copy)
    assert sources(graph) == {"earlier": 2}
    graph.ingest(turtle(tmp_path / "one.ttl", ":1 :price 1 ."), source="one")
    assert (graph.remove_source("earlier"), prices(graph)) == (1, [1])
    graph.remove_source("one")
    assert quads(graph, "user") == own
