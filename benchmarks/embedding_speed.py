"""The time of `similar` and `train`, against that of `ingest` and `substitute`, in one run.

    python benchmarks/embedding_speed.py RECIPES [--foodon foodon.owl.gz] [--no-train]

Each is a whole process on a new store. The times are CPU seconds, with those of its workers. It needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile

from kg import CookGraph


def cpu_seconds(store: str, *words: str) -> float:
    """Run a command, and return the CPU time that it took."""
    before = os.times()
    done = subprocess.run([sys.executable, "-m", "kg.cli", "--store", store, *words], stdout=subprocess.DEVNULL)
    if done.returncode not in (0, 3):
        sys.exit(done.returncode)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def compare(store: str, ingest: float, train: bool) -> None:
    """Print each time, and its ratio to the one that it is held against."""
    with CookGraph(store) as graph:
        recipes = graph.search().recipes
    one, everything = recipes[len(recipes) // 2].id, ("similar", "--all", "--format", "jsonl")
    print(f"ingest of {len(recipes):,} recipes: {ingest:.1f} s")
    jobs = [("similar --all, first time", everything), ("similar --all, again", everything)]
    for name, words in jobs + [("train", ("train", "--no-use"))] * train:
        seconds = cpu_seconds(store, *words)
        print(f"{name}: {seconds:.1f} s, {seconds / ingest:.3f} of the ingest", flush=True)
    substitute, similar = (
        min(cpu_seconds(store, *words) for _ in range(2)) for words in (("substitute", one, "i0"), ("similar", one))
    )
    print(f"similar for one recipe: {similar:.2f} s, {similar / substitute:.2f} of substitute's {substitute:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipes")
    parser.add_argument("--foodon")
    parser.add_argument("--no-train", dest="train", action="store_false")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.foodon:
            cpu_seconds(folder, "ontology", "load", arguments.foodon)
        compare(folder, cpu_seconds(folder, "ingest", arguments.recipes), arguments.train)
