"""Real processes, stopped at seeded moments. The store must open whole, and the same command must finish the job."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from kg import CookGraph
from kg.store import embedded
from kg.workspace import verification
from tests.samples import FOODON, jsonl, many, quads

GRAPHS = ("recipes", "foods", "foodon", "annotations", "ontology")


# Small batches give a small job many writes to be stopped between, of both kinds.
IN_SMALL_BATCHES = """
from kg.cli import main
from kg.ingest import pipeline
from kg.store import embedded
pipeline.BATCH, embedded._BULK = 10, {bulk}
main()
"""


@pytest.fixture(autouse=True)
def _no_shapes(monkeypatch):
    """The other checks of `verify` find a part of a recipe, and pySHACL would take most of the time."""
    monkeypatch.setattr(verification, "shape_violations", lambda quads: [])


def start(store, words, bulk=1500, **options):
    command = [sys.executable, "-c", IN_SMALL_BATCHES.format(bulk=bulk), "--store", store, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def stop_after(process, seconds, how):
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        # A terminal sends Ctrl-C to the whole group; kill -9 hits the one process, and its workers must follow.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    process.communicate(timeout=120)


def survives(store, tmp_path, words, rounds):
    """Stop the command at moments spread over an undisturbed run's time, then let it end, and compare the two."""
    undisturbed, started = shutil.copytree(store, tmp_path / "undisturbed"), time.monotonic()
    assert start(undisturbed, words).wait() == 0
    duration, draw = time.monotonic() - started, random.Random(str(words[0]))
    wanted = quads(CookGraph(undisturbed), *GRAPHS), CookGraph(undisturbed).status().model
    for n in range(rounds):
        stopped = shutil.copytree(store, tmp_path / f"stopped-{n}")
        moment = duration * (0.3 + 0.65 * (n + draw.random()) / rounds)
        stop_after(start(stopped, words), moment, signal.SIGINT if n % 3 == 1 else signal.SIGKILL)
        with CookGraph(stopped) as graph:
            assert not graph.status().exists or graph.verify() == []
            assert start(stopped, words).wait() == 0
            assert (quads(graph, *GRAPHS), graph.status().model) == wanted


def test_ingest_into_a_new_store(tmp_path):
    (tmp_path / "new").mkdir()
    survives(
        tmp_path / "new", tmp_path, ["ingest", jsonl(tmp_path / "a.jsonl", *many(100)), "--workers", "1"], rounds=6
    )


def test_ingest_with_workers(store, tmp_path):
    survives(store, tmp_path, ["ingest", jsonl(tmp_path / "a.jsonl", *many(100)), "--workers", "2"], rounds=2)


def test_annotate(graph, store, tmp_path):
    graph.ingest(*many(30))
    survives(store, tmp_path, ["annotate"], rounds=3)


def test_ontology_load(stocked, store, tmp_path):
    survives(store, tmp_path, ["ontology", "load", FOODON], rounds=3)


def test_train(graph, store, tmp_path):
    graph.ingest(*many(12))
    survives(store, tmp_path, ["train", "--resume"], rounds=1)


def test_restore(stocked, store, tmp_path):
    stocked.backup(tmp_path / "b.zip")
    stocked.remove("Toast")
    survives(store, tmp_path, ["restore", "--overwrite", tmp_path / "b.zip"], rounds=3)


def test_a_bulk_load_that_stops_half_way_is_rolled_back(stocked, store, monkeypatch):
    before, whole = quads(stocked), embedded.as_nquads

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embedded, "_BULK", 1)
        patch.setattr(embedded, "as_nquads", lambda change: b"".join(whole(change).splitlines(keepends=True)[:20]))
        patch.setattr(embedded.Snapshots, "publish", die)
        stocked.ingest(*many(3))
    stocked.ingest()
    assert quads(stocked) == before
    stocked.ingest(*many(3))
    assert stocked.verify() == []


def test_a_failed_write_is_named_and_what_was_stored_is_not_done_again(store, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    file = jsonl(tmp_path / "a.jsonl", *many(300))
    process = start(store, ["ingest", "--workers", "1", file], bulk=10**9, preexec_fn=little_room)
    errors = process.communicate()[1]
    assert (process.returncode, "Cannot write to the store" in errors, "Traceback" in errors) == (1, True, False)
    graph = CookGraph(store)
    assert graph.verify() == []
    report = graph.ingest(file, workers=1)
    assert report.unchanged > 0 and report.added > 0 and report.unchanged + report.added == 300
