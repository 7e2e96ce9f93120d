"""Several processes on one store."""

import os
import subprocess

import pytest

from kg import CookGraph
from kg.store.graphs import RECIPES
from kg.store.interface import Change
from kg.workspace.workspace import Workspace
from tests.samples import COMMAND, SALAD, TOAST, jsonl, many


@pytest.mark.slow
def test_a_second_writer_is_told_who_holds_the_store(store, tmp_path):
    command = [*COMMAND, "--store", store, "ingest", jsonl(tmp_path / "a.jsonl", *many(1))]
    with Workspace(store).writing():
        refused = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"COOKGRAPH_LOCK_TIMEOUT": "0"}
        )
        waiting = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    assert refused.returncode == 1
    assert f"Process {os.getpid()}" in refused.stderr
    assert waiting.wait() == 0


def test_a_reader_sees_only_what_was_published(stocked, store):
    with Workspace(store).writing() as writer:
        writer.commit(Change().clear(RECIPES))
        assert CookGraph(store).search().total == 2
    assert stocked.search().total == 0


def test_a_reader_does_not_wait_for_a_writer_that_is_changing_the_knowledge(stocked, store, monkeypatch):
    monkeypatch.setenv("COOKGRAPH_LOCK_TIMEOUT", "0")
    with Workspace(store).writing():
        (store / "lexicon").mkdir()
        (store / "lexicon" / "own.ttl").write_text("<https://example.org/a> a <https://example.org/B> .")
        assert CookGraph(store).search().total == 2


def test_an_answer_being_read_outlives_later_writes_and_old_snapshots_go(graph, store):
    graph.ingest(TOAST)
    reader = CookGraph(store)
    rows = iter(reader.query("SELECT ?line WHERE { ?r schema:recipeIngredient ?line }"))
    graph.remove("Toast")
    graph.ingest(SALAD)
    assert sorted(row["line"] for row in rows) == sorted(TOAST["ingredients"])
    reader.close()
    graph.ingest(TOAST)
    assert sum(path.is_dir() for path in (store / "snapshots").iterdir()) == 1
