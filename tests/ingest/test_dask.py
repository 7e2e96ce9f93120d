import os
import signal

import pytest
from distributed import Client, LocalCluster

from kg import CookGraph, CookgraphError
from kg.ingest import pipeline
from tests.samples import TOAST, jsonl, many, quads


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_graph_of_a_local_ingest(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH", 10)
    file = jsonl(tmp_path / "a.jsonl", TOAST, *many(149))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        doomed = list(client.run(os.getpid).values())[:1]

        def kill_one_midway(task, done, total=None, note=""):
            if done >= 40 and doomed:
                os.kill(doomed.pop(), signal.SIGKILL)

        assert graph.ingest(file, dask=cluster.scheduler_address, progress=kill_one_midway).added == 150
        graph.write_shards(tmp_path / "out", file, dask=cluster.scheduler_address)
    assert not doomed
    local = CookGraph(tmp_path / "local")
    local.ingest(file, workers=1)
    sharded = CookGraph(tmp_path / "sharded")
    sharded.ingest(tmp_path / "out")
    assert quads(graph) == quads(local) == quads(sharded)


def test_a_bad_address_is_named(graph):
    with pytest.raises(CookgraphError, match="Cannot reach a Dask scheduler at nonsense://"):
        graph.ingest(*many(1), dask="nonsense://127.0.0.1:1")
