"""Shards hold the graph that an ingest gives."""

import gzip
import json
import os
import signal

import psutil
import pyoxigraph
import pytest

from kg import CookGraph, InputError, Skipped
from kg.ingest import sharding
from kg.readers import read
from tests.samples import SALAD, TOAST, jsonl, many, printed, quads, run

pytestmark = pytest.mark.slow

PLAIN_TOAST = TOAST | {"steps": []}
RECIPES = [
    PLAIN_TOAST,
    SALAD | {"steps": []},
    *many(25),
    PLAIN_TOAST | {"ingredients": ["2 slices bread", "1 tbsp butter", "1 zorblat"]},
    SALAD | {"steps": [], "id": "again"},
]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A file, its shards, and the graph of its ingest."""
    folder = tmp_path_factory.mktemp("shards")
    file, graph = jsonl(folder / "a.jsonl", *RECIPES), CookGraph(folder / "store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sharding, "RECIPES_A_SHARD", 10)
        report = graph.write_shards(folder / "out", file, workers=1)
    assert (report.recipes, report.inputs.duplicates, graph.status().exists) == (27, 1, False)
    graph.ingest(file, workers=1)
    return file, folder / "out", quads(graph)


def bulk_loaded(folder):
    store = pyoxigraph.Store()
    for path in folder.iterdir():
        store.bulk_load(path=path)
    return sorted(store.dump(format=pyoxigraph.RdfFormat.N_QUADS).decode().splitlines())


def test_any_bulk_loader_gets_the_graph_of_an_ingest(made):
    _, shards, wanted = made
    assert bulk_loaded(shards) == wanted


def test_they_load_into_an_empty_store_and_again_change_nothing(made, graph):
    _, shards, wanted = made
    assert graph.ingest(shards).added == 27
    assert quads(graph) == wanted
    assert graph.ingest(*shards.iterdir()).unchanged == 27
    assert quads(graph) == wanted


def test_a_killed_worker_loses_nothing_and_a_rerun_resumes(made, graph, store, tmp_path, monkeypatch, caplog):
    file, _, wanted = made
    monkeypatch.setattr(sharding, "RECIPES_A_SHARD", 10)
    earlier, killed = set(psutil.Process().children()), []

    def kill_a_worker(task, done, total=None, note=""):
        if done and not killed:
            killed.extend(
                each for each in set(psutil.Process().children()) - earlier if "popen_loky" in str(each.cmdline())
            )
            os.kill(killed[0].pid, signal.SIGKILL)

    graph.write_shards(tmp_path / "out", file, workers=1, progress=kill_a_worker)
    assert "A worker process died" in caplog.text
    assert bulk_loaded(tmp_path / "out") == wanted
    next((tmp_path / "out").glob("foods-*")).unlink()
    with pytest.raises(InputError, match="lack foods-"):
        graph.ingest(tmp_path / "out")
    said = printed(store, "parse", file, "--format", "nquads", "--output", tmp_path / "out", "--workers", 1)
    assert "27 recipes written" in said and "(2 from an earlier run)" in said
    assert bulk_loaded(tmp_path / "out") == wanted


def test_gzipped_shards_replace_earlier_ones_and_leave_other_files(graph, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "mine.nq").write_text("")
    (out / "recipes-0.nq").write_text("# cookgraph shard {}\n")
    report = graph.write_shards(out, PLAIN_TOAST, compress=True, workers=1)
    assert {path.name for path in out.iterdir()} == {*report.files, "mine.nq"}
    assert graph.ingest(out).added == 1


@pytest.mark.parametrize("words", [["--format", "nquads"], ["--output", "out"]])
def test_the_format_and_the_folder_go_together(store, words):
    assert run(store, "parse", "a.md", *words).exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_blocks_read_as_the_whole_file_does(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(sharding, "_BYTES_A_BLOCK", 200)
    creme = {"title": "Crème brûlée", "ingredients": ["½ cup sugar"], "image": "a.jpg"}
    lines = [json.dumps(each, ensure_ascii=False) for each in (*many(4), creme, {"title": "Empty"}, TOAST)]
    (tmp_path / "a.jpg").write_bytes(b"")
    file = tmp_path / "a.jsonl.gz"
    file.write_bytes(gzip.compress("\r\n".join([*lines, "", "{oops", *lines]).encode(encoding))[:-8])
    found = []
    for block in sharding.line_blocks(str(file)):
        found += [block] if isinstance(block, Skipped) else [getattr(each, "item", each) for each in block.read(None)]
    assert sharding.is_json_lines(file)
    assert found == list(read([str(file)]))
