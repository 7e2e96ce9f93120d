"""Real processes, stopped at seeded moments. The store must open whole, and the same command must finish the job."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

from kg import CookGraph, verification
from kg.store import embedded
from tests.platform.kitchen import COMMAND, FOODON, jsonl, many, quads

GRAPHS = ("recipes", "foods", "foodon", "annotations", "ontology")


@pytest.fixture(autouse=True)
def _few_shapes(monkeypatch):
    monkeypatch.setattr(verification, "SHAPE_SAMPLE", 2)


def start(store, words, **options):
    command = [*COMMAND, "--store", store, *words]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    )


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
    for n in range(rounds):
        stopped = shutil.copytree(store, tmp_path / f"stopped-{n}")
        for how in (signal.SIGKILL, signal.SIGINT if n % 2 else signal.SIGKILL):
            stop_after(start(stopped, words), duration * (0.3 + 0.7 * (n + draw.random()) / rounds), how)
            with CookGraph(stopped) as graph:
                assert not graph.status().exists or graph.verify() == []
        assert start(stopped, words).wait() == 0
        assert quads(CookGraph(stopped), *GRAPHS) == quads(CookGraph(undisturbed), *GRAPHS)
        assert len({CookGraph(each).status().model for each in (stopped, undisturbed)}) == 1


def test_ingest_into_a_new_store(tmp_path):
    (tmp_path / "new").mkdir()
    survives(tmp_path / "new", tmp_path, ["ingest", jsonl(tmp_path / "a.jsonl", *many(1600))], rounds=3)


def test_annotate(graph, store, tmp_path):
    graph.ingest(*many(110))
    survives(store, tmp_path, ["annotate"], rounds=2)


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
    before, whole = quads(stocked), embedded._as_quads

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embedded, "_BULK", 1)
        patch.setattr(embedded, "_as_quads", lambda change: b"".join(whole(change).splitlines(keepends=True)[:20]))
        patch.setattr(embedded.Snapshots, "publish", die)
        stocked.ingest(*many(3))
    stocked.ingest()
    assert quads(stocked) == before
    stocked.ingest(*many(3))
    assert stocked.verify() == []


def test_a_failed_write_is_named_and_what_was_stored_is_not_done_again(store, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000_000, 12_000_000))

    file = jsonl(tmp_path / "a.jsonl", *many(1000))
    process = start(store, ["ingest", "--workers", "1", file], preexec_fn=little_room)
    errors = process.communicate()[1]
    assert (process.returncode, "Cannot write to the store" in errors, "Traceback" in errors) == (1, True, False)
    graph = CookGraph(store)
    assert graph.verify() == []
    report = graph.ingest(file, workers=1)
    assert report.unchanged > 0 and report.added > 0 and report.unchanged + report.added == 1000
