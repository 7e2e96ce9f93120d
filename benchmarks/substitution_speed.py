"""The CPU time of asking and of annotating, beside that of `import torch` in the same run.

    python benchmarks/substitution_speed.py STORE

It annotates 1,000 of the store's recipes, so give it a copy.
"""

import os
import subprocess
import sys
import time

from kg import CookGraph


def process_seconds(*words: str) -> float:
    """The least CPU time of three runs of Python."""
    seconds = []
    for _ in range(3):
        before = os.times()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        after = os.times()
        seconds.append(after.children_user + after.children_system - before.children_user - before.children_system)
    return min(seconds)


def main(store: str) -> None:
    """Print the figures."""
    with CookGraph(store) as graph:
        ids = [listing.id for listing in graph.recipes()][:1000]
        cold = process_seconds("-m", "kg.cli", "--store", store, "substitute", ids[0], "i0")
        print(f"a whole process: {cold:.2f} s, {cold / process_seconds('-c', 'import torch'):.2f} of importing torch")
        graph.substitute(ids[0], "i0")
        started = time.process_time()
        for recipe in ids[1:101]:
            graph.substitute(recipe, "i0")
        print(f"warm: {(time.process_time() - started) * 10:.0f} ms a question")
        started = time.process_time()
        report = graph.annotate(*ids)
        print(f"annotate: {(time.process_time() - started) * 1000 / report.ingredients:.2f} ms an ingredient")


if __name__ == "__main__":
    main(*sys.argv[1:])
