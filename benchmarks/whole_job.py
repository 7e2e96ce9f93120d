"""Runs the main job once, from recipe files to an export, and prints what each step costs.

python benchmarks/whole_job.py FOLDER --foodon foodon.owl train-1.jsonl.gz ...

The store and the shards are left in FOLDER. Dask's scheduler and workers run on loopback.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from kg import CookGraph

ANNOTATED = 500


def start(module: str, *arguments: object) -> subprocess.Popen:
    quiet = os.environ | {"DASK_LOGGING__DISTRIBUTED": "warning", "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}
    return subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], stdout=subprocess.PIPE, env=quiet)


def step(name: str, store: Path, *arguments: object, helpers: tuple[subprocess.Popen, ...] = ()) -> None:
    """Run a command, and print its costs together with those of the `helpers`, which end with it."""
    began, command = time.monotonic(), start("kg.cli", "--store", store, *arguments)
    printed = sum(map(len, iter(lambda: command.stdout.read(1 << 20), b"")))
    _, status, usage = os.wait4(command.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):  # 3: some recipes were skipped.
        name += " FAILED"  # The steps that do not need it can still be timed.
    usages = [usage]
    for helper in helpers:
        helper.terminate()
        usages.append(os.wait4(helper.pid, 0)[2])
    cpu, peak = sum(each.ru_utime + each.ru_stime for each in usages), max(each.ru_maxrss for each in usages)
    wall = time.monotonic() - began
    print(f"| {name} | {cpu:,.1f} | {wall:,.1f} | {peak / 1e6:.2f} | {printed / 1e6:,.1f} |", flush=True)


def cluster(workers: int) -> tuple[str, tuple[subprocess.Popen, ...]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = f"tcp://127.0.0.1:{port}", ("--host", "127.0.0.1", "--no-dashboard")
    scheduler = start("dask", "scheduler", *local, "--dashboard-address", "127.0.0.1:0", "--port", port)
    alone = ("--nthreads", 1, "--no-nanny", "--dashboard-address", "127.0.0.1:0")
    return address, (*(start("dask", "worker", address, *local, *alone) for _ in range(workers)), scheduler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--foodon", type=Path, required=True)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    store, shards = arguments.folder.resolve() / "store", arguments.folder.resolve() / "shards"
    print("| step | CPU seconds | seconds | largest process, GB | printed, MB |")
    step("ontology load", store, "ontology", "load", arguments.foodon)
    address, helpers = cluster(arguments.workers)
    try:
        sharding = ("--format", "nquads", "--gzip", "--output", shards, "--dask", address)
        step("shards on Dask", store, "parse", *arguments.sources, *sharding, helpers=helpers)
    finally:
        for helper in helpers:
            helper.kill()
    step("load", store, "ingest", shards)
    with CookGraph(store) as graph:
        recipes = [row["recipe"] for row in graph.query("SELECT ?recipe { ?recipe a schema:Recipe }")]
    size = sum({(state := file.stat()).st_ino: state.st_size for file in store.rglob("*")}.values())
    print(f"{len(recipes):,} recipes in {size / 1e9:.2f} GB: {size / len(recipes) / 1e3:.1f} kB each", flush=True)
    step("train", store, "train", "--from-scratch")
    step(f"annotate {ANNOTATED}", store, "annotate", *(str(iri).rpartition("/")[2] for iri in recipes[:ANNOTATED]))
    for query in ("common-foods", "one-then-another"):
        step(f"query {query}", store, "query", query)
    step("export", store, "export", "--format", "nquads")


if __name__ == "__main__":
    main()
