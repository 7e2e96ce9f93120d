"""cookgraph's speed, as ratios from one run. It needs a Unix, and for wall times an idle machine.

python benchmarks/speed.py FOODON SCRATCH FIRST.jsonl.gz [MORE.jsonl.gz ...]

The first file is the standard collection, and a tenth of it the small one. The largest store is the standard one
with the other files added, and its ingest time is the sum of both ingests. For a fair time of `train`, the first
file must not be one whose flows the starter model was trained on.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import spacy
from loky import ProcessPoolExecutor
from spacy.language import Language

from kg import CookGraph
from kg.parse import spacy_model
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

PARTS = ("spacy", "shards", "jobs", "queries", "growth")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Cost:
    """What a command and its children took."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    """The peak of its largest process."""


def measure(label: str, *command: object, times: int = 1) -> Cost:
    """Run a command, and print and return its median cost."""
    costs = []
    for _ in range(times):
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            sys.exit(f"{label} failed")
        peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
        costs.append(Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak))
    cost = sorted(costs, key=lambda each: each.seconds)[times // 2]
    print(f"  {label:44}{cost.seconds:9.2f} s {cost.cpu_seconds:9.2f} CPU-s {cost.gigabytes:6.2f} GB", flush=True)
    return cost


def cookgraph(label: str, store: Path, *words: object, times: int = 1) -> Cost:
    """Measure one cookgraph command."""
    return measure(label, sys.executable, "-m", "kg.cli", "--store", store, *words, times=times)


def ratio(label: str, value: float, bar: float) -> None:
    """Print a ratio beside its bar."""
    print(f"{label:62}{value:8.3f}   bar {bar:g}{'' if value <= bar else '   MISSED'}", flush=True)


def timed(work: Callable[[], object]) -> float:
    """The seconds that a call takes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def plain_spacy() -> Language:
    """spaCy's tagger and parser as they come. cookgraph's own copy has faster matrix products."""
    return spacy.load(spacy_model.ensure(), exclude=spacy_model.UNUSED)


def _tag_and_parse(steps: Sequence[str]) -> float:
    """Return the CPU seconds of the work itself, without loading spaCy."""
    nlp, started = plain_spacy(), time.process_time()
    for _ in nlp.pipe(steps, batch_size=64):
        pass
    return time.process_time() - started


def spacy_alone(lines: Sequence[str]) -> Cost:
    """Measure spaCy's tagger and parser over the steps, in two processes."""
    steps = [step for line in lines for step in json.loads(line).get("steps", ())]
    with ProcessPoolExecutor(2, env=ONE_THREAD) as pool:
        started = time.perf_counter()
        cpu_seconds = sum(pool.map(_tag_and_parse, [steps[::2], steps[1::2]]))
        cost = Cost(time.perf_counter() - started, cpu_seconds, 0)
    print(f"  {'spaCy alone, in two processes':44}{cost.seconds:9.2f} s {cost.cpu_seconds:9.2f} CPU-s", flush=True)
    return cost


def shards(scratch: Path, file: Path, ingest: Cost) -> None:
    """Measure what writing shards costs the process that hands out the work, and what loading them costs."""
    graph = CookGraph(scratch / "empty")

    def coordinate(*files: Path) -> tuple[float, int]:
        started = time.process_time()
        recipes = graph.write_shards(scratch / "shards", *files).recipes
        return time.process_time() - started, recipes

    coordinate(scratch / "one.jsonl")  # Libraries and the knowledge are loaded once.
    (fixed, _), (seconds, recipes) = coordinate(), coordinate(file)
    ratio(
        f"shards: the coordinator's CPU-ms a recipe, beyond {fixed:.1f} s a run",
        1000 * (seconds - fixed) / recipes,
        0.5,
    )
    loading = cookgraph("load the shards", fresh_store(scratch, "loaded"), "ingest", scratch / "shards")
    ratio("load the shards / ingest, in CPU time", loading.cpu_seconds / ingest.cpu_seconds, 1)


def add_one(*stores: Path, times: int = 7) -> list[float]:
    """For each store, the median seconds that a process takes to add a new recipe. The stores take turns."""
    seconds: dict[Path, list[float]] = {store: [] for store in stores}
    for store in stores * times:
        recipe = {"title": f"Toast {uuid.uuid4()}", "ingredients": ["bread", "butter"], "steps": ["Toast the bread."]}
        file = store.parent / "one.jsonl"
        file.write_text(json.dumps(recipe), encoding="utf-8")
        seconds[store].append(cookgraph(f"add one recipe to {store.name}/", store, "ingest", file).seconds)
    return [statistics.median(each) for each in seconds.values()]


def describe(store: Path) -> int:
    """Print the size of a store, and return its number of recipes."""
    graph = CookGraph(store)
    size = sum(path.stat().st_size for path in (store / "graph").iterdir())
    print(f"  {graph.status().recipes:,} recipes, {size / 1e9:.2f} GB, triples: {graph.triple_counts()}", flush=True)
    return graph.status().recipes


def kilobytes_a_recipe(store: Path, empty: Path) -> float:
    """Return what a recipe adds to the size of a store's database."""
    full, none = (sum(path.stat().st_size for path in (each / "graph").iterdir()) for each in (store, empty))
    return (full - none) / 1000 / describe(store)


def library(store: Path) -> None:
    """Print the CPU time of every bundled query, against that of counting recipes by food."""
    graph = CookGraph(store)
    recipe = graph.recipes("cake")[0].id
    seconds = {}
    for query in graph.queries():
        given = {"recipe": recipe, "food": "butter"}
        needed = (each for each in query.parameters if each.default is None or each.kind == "recipe")
        values = {each.name: given[each.kind] for each in needed}
        started = time.process_time()
        sum(1 for _ in graph.query(query.name, values))
        seconds[query.name] = time.process_time() - started
    for name, cost in sorted(seconds.items(), key=lambda item: item[1]):
        bar = 1 if name in ("free-of", "one-swap-away") else 2
        ratio(f"query {name} ({cost:.3f} CPU-s) / common-foods", cost / seconds["common-foods"], bar)


def start_up(store: Path) -> None:
    """Whole processes on the largest store, against importing torch; and a warm call, against spaCy."""
    graph = CookGraph(store)
    ids = [listing.id for listing in random.Random(0).sample(graph.recipes(), 100)]
    recipe, flows = ids[0], [graph.flow(name) for name in ids]
    torch = measure("import torch", sys.executable, "-c", "import torch", times=5).seconds
    for words in (
        ["--help"],
        ["status"],
        ["query", "ingredients", f"--param=recipe={recipe}"],
        ["substitute", recipe, "i0"],
    ):
        ratio(f"{words[0]} / import torch", cookgraph(words[0], store, *words, times=5).seconds / torch, 1)
    nlp = plain_spacy()
    graph.substitute(recipe, "i0")
    warm = statistics.median(timed(lambda name=name: graph.substitute(name, "i0")) for name in ids)
    parse = statistics.median(timed(lambda flow=flow: list(nlp.pipe(flow.recipe.steps))) for flow in flows)
    ratio(f"warm substitute ({warm * 1000:.0f} ms) / spaCy on that recipe", warm / parse, 3)


def fresh_store(scratch: Path, name: str) -> Path:
    """A store that holds only FoodOn."""
    shutil.rmtree(scratch / name, ignore_errors=True)
    return Path(shutil.copytree(scratch / "empty", scratch / name))


def growth(scratch: Path, standard: Cost, more: Sequence[Path], start: float) -> None:
    """Make the largest store, and compare the time of a recipe at each size. `start` is that of a process."""

    def small() -> list[float]:
        """It is over so soon that one run says more about the machine's speed at that moment."""
        stores = (fresh_store(scratch, "small") for _ in range(2))
        return [cookgraph("ingest the small collection", s, "ingest", scratch / "small.jsonl").seconds for s in stores]

    before, size = small(), describe(scratch / "largest")
    costs = [standard, *([cookgraph("ingest the other files", scratch / "largest", "ingest", *more)] if more else [])]
    each = [
        (statistics.mean(before + small()) - start) / describe(scratch / "small"),
        (standard.seconds - start) / size,
        sum(cost.seconds - start for cost in costs) / describe(scratch / "largest"),
    ]
    times = ", ".join(f"{1000 * seconds:.1f}" for seconds in each)
    ratio(f"ms a recipe, start-up aside ({times}): most / least", max(each) / min(each), 1.25)
    ratio("kB a recipe in the largest store", kilobytes_a_recipe(scratch / "largest", scratch / "empty"), 50)
    ratio("the largest process of any ingest, GB", max(cost.gigabytes for cost in costs), 2)


def against_ingest(store: Path, file: Path, ingest: Cost) -> None:
    """The jobs on the standard store that are measured by its ingest."""
    ratio("the same file again / ingest", cookgraph("again", store, "ingest", file).seconds / ingest.seconds, 0.05)
    ratio("extract the subgraphs / ingest", timed(lambda: corpus(Workspace(store))) / ingest.seconds, 0.1)
    ratio("train / ingest", cookgraph("train", store, "train").seconds / ingest.seconds, 1)
    ratio("annotate / ingest", cookgraph("annotate", store, "annotate").seconds / ingest.seconds, 1)
    describe(store)


def main() -> None:
    """Run it all."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("foodon", type=Path)
    parser.add_argument("scratch", type=Path, help="a new folder, for the stores")
    parser.add_argument("first", type=Path)
    parser.add_argument("more", type=Path, nargs="*")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="what to measure beside the ingest")
    arguments = parser.parse_args()
    scratch, first, parts = arguments.scratch, arguments.first, arguments.only
    with gzip.open(first, "rt", encoding="utf-8") as file:
        lines = list(file)
    scratch.mkdir(parents=True)
    (scratch / "small.jsonl").write_text("".join(lines[: len(lines) // 10]), encoding="utf-8")

    cookgraph("ontology load", scratch / "empty", "ontology", "load", arguments.foodon)
    empty, standard = fresh_store(scratch, "one"), fresh_store(scratch, "standard")
    [start] = add_one(empty, times=7 if "growth" in parts else 1)
    alone = [spacy_alone(lines[::2])] if "spacy" in parts else []  # Half on each side, in case the speed drifts.
    ingest = cookgraph("ingest the standard collection", standard, "ingest", first)
    if alone:
        alone.append(spacy_alone(lines[1::2]))
        ratio("ingest / spaCy alone", ingest.seconds / sum(cost.seconds for cost in alone), 2)
        ratio("ingest / spaCy alone, in CPU time", ingest.cpu_seconds / sum(cost.cpu_seconds for cost in alone), 2)
    ratio("kB a recipe", kilobytes_a_recipe(standard, scratch / "empty"), 50)
    largest = shutil.copytree(standard, scratch / "largest") if "growth" in parts else standard
    if "shards" in parts:
        shards(scratch, first, ingest)
    if "jobs" in parts:
        against_ingest(standard, first, ingest)
    if "queries" in parts:
        library(standard)
    if "growth" in parts:
        growth(scratch, ingest, arguments.more, start)
        to_largest, to_empty = add_one(largest, empty)
        ratio(f"add one recipe: largest ({to_largest:.2f} s) / empty", to_largest / to_empty, 1.2)
        start_up(largest)


if __name__ == "__main__":
    main()
