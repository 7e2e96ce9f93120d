"""Real processes, stopped at seeded moments. The store must open whole, and the same command must finish the job."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from kg import CookGraph
from kg.store import embedded
from kg.workspace import verification
from tests.samples import jsonl, many, quads

pytestmark = pytest.mark.slow

# Small batches, and no bulk loads, so that the disk fills between two of many writes.
IN_SMALL_BATCHES = """
from kg.cli import main
from kg.ingest import pipeline
from kg.store import embedded
from kg.workspace import writer
pipeline.BATCH, embedded._BULK, writer._BULK = 10, 10**9, 10**9
main()
"""


@pytest.fixture(autouse=True)
def _no_shapes(monkeypatch):
    """The other checks of `verify` find a part of a recipe, and pySHACL would take most of the time."""
    monkeypatch.setattr(verification, "shape_violations", lambda quads: [])


def test_signals_that_land_do_no_harm(tmp_path):
    """A short run of the long crash test, which counts only the signals that reach a running command."""
    cases = ["ingest", "ingest-workers", "annotate", "ontology-load", "restore"]
    command = [sys.executable, "-m", "benchmarks.crashes", tmp_path / "scratch", "--kills", "8", "--only", *cases]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (result.returncode, "8 kills landed" in result.stdout) == (0, True), result.stdout + result.stderr


def test_a_bulk_load_that_stops_half_way_is_rolled_back(stocked, store, monkeypatch):
    before, whole = quads(stocked), embedded.as_nquads

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embedded, "_BULK", 1)
        patch.setattr(embedded, "as_nquads", lambda change: next(whole(change)).splitlines(keepends=True)[:20])
        patch.setattr(embedded.Snapshots, "publish", die)
        stocked.ingest(*many(3))
    stocked.ingest()
    assert quads(stocked) == before
    stocked.ingest(*many(3))
    assert stocked.verify() == []


def test_a_write_that_was_made_but_not_published_is_seen_by_the_next_command(stocked, store, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embedded.Snapshots, "publish", die)
        stocked.remove("Toast")
    assert CookGraph(store).status().recipes == 1


def test_a_failed_write_is_named_and_what_was_stored_is_not_done_again(store, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    file = jsonl(tmp_path / "a.jsonl", *many(300))
    command = [sys.executable, "-c", IN_SMALL_BATCHES, "--store", store, "ingest", "--workers", "1", file]
    process = subprocess.run(command, capture_output=True, text=True, preexec_fn=little_room)
    errors = process.stderr
    assert (process.returncode, "Cannot write to the store" in errors, "Traceback" in errors) == (1, True, False)
    graph = CookGraph(store)
    assert graph.verify() == []
    report = graph.ingest(file, workers=1)
    assert report.unchanged > 0 and report.added > 0 and report.unchanged + report.added == 300
