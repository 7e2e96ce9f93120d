"""cookgraph's speed and size, as ratios from one run. It needs a Unix and an idle machine.

    python benchmarks/speed.py STORE --recipes train.jsonl.gz --count 3000 --foodon foodon.owl.gz
    python benchmarks/speed.py STORE --only size queries search

If STORE does not exist, the part `ingest` makes it. The other parts add only to its cache. Times are CPU times.
"""

import argparse
import compileall
import gzip
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import kg
from kg import CookGraph

COUNT_BY_FOOD = "SELECT ?food (COUNT(?recipe) AS ?n) { ?recipe cg:hasIngredient/cg:food ?food } GROUP BY ?food"
SEARCHES: dict[str, dict[str, Any]] = {
    "everything": {},
    "leeks": {"words": "leeks"},
    "cheese": {"words": "cheese"},
    "braised beef": {"words": "braised beef"},
    "leeks, clear of gluten": {"words": "leeks", "avoid": "gluten"},
    "vegan, 30 minutes, 400 kcal": {"avoid": "vegan", "max_minutes": 30, "at_most": {"kcal": 400}},
    "clear of mushroom": {"avoid": "mushroom"},
    "clear of onion": {"avoid": "onion"},
}


class Cost(NamedTuple):
    """What a command and its children took."""

    seconds: float
    wall_seconds: float
    gigabytes: float
    """The peak of its largest process."""


def measure(*command: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3, 4):  # Some inputs were skipped, or not all is clear.
        sys.exit(f"This failed: {command}")
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak)


def cookgraph(store: Path, *words: object) -> Cost:
    return measure(sys.executable, "-m", "kg.cli", "--store", store, *words)


def importing(modules: str) -> float:
    return measure(sys.executable, "-c", f"import {modules}").seconds


def timed(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def report(label: str, value: float, bar: float | None = None) -> None:
    verdict = "" if bar is None else f"   bar {bar:g}{'' if value <= bar else '   MISSED'}"
    print(f"{label:78}{value:9.2f}{verdict}", flush=True)


def plain_spacy() -> Any:
    """spaCy's tagger and parser as they come."""
    import spacy

    from kg.parse import spacy_model

    return spacy.load(spacy_model.ensure(), exclude=spacy_model.UNUSED)


def _tag_and_parse(steps: list[str]) -> float:
    nlp = plain_spacy()
    return timed(lambda: sum(1 for _ in nlp.pipe(steps, batch_size=64)))


def spacy_alone(steps: list[str]) -> float:
    """The seconds of the work itself. It gets a process of its own, or this one's memory would count as a child's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_tag_and_parse, steps).result()


def ingest(options: argparse.Namespace) -> None:
    """Make the store. spaCy's tagger and parser, as they come, read every tenth recipe before and after."""
    with gzip.open(options.recipes, "rt", encoding="utf-8") as file:
        lines = list(islice(file, options.count))
    kept = options.store.with_name(f"{options.store.name}.jsonl")
    kept.write_text("".join(lines), encoding="utf-8")
    steps = [json.loads(line).get("steps", []) for line in lines]
    samples = [[step for each in steps[start::10] for step in each] for start in (0, 5)]
    cookgraph(options.store, "ontology", "load", options.foodon)
    before = spacy_alone(samples[0])
    cost = cookgraph(options.store, "ingest", kept)
    sampled = before + spacy_alone(samples[1])
    spacy = sampled * len("".join(map("".join, steps))) / len("".join(map("".join, samples)))
    took = f"{cost.seconds:.0f} CPU-s, {cost.wall_seconds:.0f} s"
    report(f"ingest of {len(lines):,} ({took}) / spaCy alone ({spacy:.0f} CPU-s)", cost.seconds / spacy, 1.5)
    report("the ingest's largest process, GB", cost.gigabytes, 1)
    report("the same file again / ingest", cookgraph(options.store, "ingest", kept).seconds / cost.seconds)


def size(options: argparse.Namespace) -> None:
    """Files that the database shares with its snapshot count once."""
    files = {(state := path.stat()).st_ino: state.st_size for path in options.store.rglob("*") if path.is_file()}
    with CookGraph(options.store) as graph:
        recipes = graph.status().recipes
    whole = sum(files.values())
    report(f"kB a recipe, at {recipes:,}: the whole folder ({whole / 1e6:,.0f} MB)", whole / 1000 / recipes, 60)


def start(options: argparse.Namespace) -> None:
    """Whole commands, each on several recipes, in turn with the baseline. A first round fills the caches."""
    with CookGraph(options.store) as graph:
        ids = [hit.id for hit in graph.search(foods="butter").recipes]
        flows = {each: graph.flow(each) for each in random.Random(0).sample(ids, options.times + 1)}
    costs: dict[tuple[str, int], list[float]] = {}
    for recipe_id, flow in flows.items():
        recipe, file = flow.recipe, options.scratch / "recipe.md"
        parts = [f"# {recipe.title}", "## Ingredients", *(f"- {line}" for line in recipe.ingredients), "## Steps"]
        file.write_text("\n\n".join([*parts, *recipe.steps]), encoding="utf-8")
        food = next((each.id for each in flow.ingredients if "butter" in each.food.name), "i0")
        commands = {
            ("query 'ASK {}'", 3): ["query", "ASK {}"],
            ("check", 5): ["check", recipe_id, "--avoid", "milk"],
            ("substitute", 5): ["substitute", recipe_id, food],
            ("similar", 5): ["similar", recipe_id],
            ("show", 5): ["show", recipe_id],
            ("list", 5): ["list"],
            ("list WORDS", 5): ["list", "chocolate", "cake"],
            ("adapt a stored recipe", 12): ["substitute", recipe_id, "--avoid", "milk"],
            ("check a file", 10): ["check", file, "--avoid", "milk"],
        }
        for number, (name, words) in enumerate(commands.items()):
            if number % 3 == 0:
                costs.setdefault(("", 0), []).append(importing("numpy, pyoxigraph, click"))
            costs.setdefault(name, []).append(cookgraph(options.store, *words).seconds)
    baseline = statistics.median(costs.pop(("", 0)))
    print(f"Against importing numpy, pyoxigraph and click ({1000 * baseline:.0f} ms), the median of {options.times}:")
    for (name, bar), (first, *later) in costs.items():
        usual = statistics.median(later)
        report(f"  {name} ({1000 * usual:.0f} ms; in the first round {1000 * first:.0f})", usual / baseline, bar)


def queries(options: argparse.Namespace) -> None:
    """Every query of the library."""
    with CookGraph(options.store) as graph:
        given, seconds = {"recipe": graph.search("cake", limit=1).recipes[0].id, "food": "butter"}, {}
        for query in graph.queries():
            needed = (each for each in query.parameters if each.default is None or each.kind == "recipe")
            values = {each.name: given[each.kind] for each in needed}
            seconds[query.name] = timed(lambda name=query.name, values=values: list(graph.query(name, values)))
    for name in sorted(seconds, key=seconds.__getitem__)[-5:]:
        report(f"query {name} ({seconds[name]:.2f} s) / common-foods", seconds[name] / seconds["common-foods"], 2.5)


def search(options: argparse.Namespace) -> None:
    """The first page of a search on a store that has just been opened; and after a write, which empties the cache."""

    def first(**search: Any) -> float:
        with CookGraph(options.store) as graph:
            graph.avoid_names("leek")  # Every command loads the lexicon.
            return timed(partial(graph.search, limit=60, **search))

    with CookGraph(options.store) as graph:
        baseline = min(timed(lambda: list(graph.query(COUNT_BY_FOOD))) for _ in range(2))
        print(f"Against counting {graph.status().recipes:,} recipes by food ({1000 * baseline:.0f} ms):")
    for name, asked in SEARCHES.items():
        shutil.rmtree(options.store / "cache", ignore_errors=True)
        compiling, compiled = first(**asked), statistics.median(first(**asked) for _ in range(3))
        report(f"  {name} ({1000 * compiled:.0f} ms; after a write {1000 * compiling:.0f})", compiled / baseline, 0.25)


def growth(options: argparse.Namespace) -> None:
    """What was once quadratic, at four times the size."""
    graph = CookGraph(options.scratch / "none")

    def picture(kilobytes: int) -> float:
        step = " ".join(random.Random(0).choices(["Stir it.", "Boil it.", "Cool it.", "Whisk it."], k=110 * kilobytes))
        return len(graph.draw({"ingredients": ["1 cup milk"], "steps": [step]}, "svg")) / 1e6

    def linked(count: int) -> float:
        folder = Path(tempfile.mkdtemp(dir=options.scratch))
        for n in range(count):
            (folder / f"part{n}.cook").write_text(f"Mix @flour{{{n + 1}%g}}, @milk and @./part{(n + 1) % count}{{1}}.")
        return timed(lambda: list(graph.check_all(folder, avoid="egg")))

    small, large = picture(4), picture(16)
    report(f"SVG of a step of 16 kB ({large:.1f} MB) / of 4 kB", large / small, 5)
    _, small, large = map(linked, (5, 100, 400))
    report(f"check 400 linked recipes ({large:.1f} s) / 100", large / small, 5)


def prn(options: argparse.Namespace) -> None:
    """`prn nearest` with the starter network, once the store's states are cached."""
    first, second = (cookgraph(options.store, "prn", "nearest", "chopped onion") for _ in range(2))
    label = f"prn nearest ({second.seconds:.1f} s; the first {first.seconds:.0f}) / import torch"
    report(label, second.seconds / min(importing("torch") for _ in range(2)), 2)


PARTS = {part.__name__: part for part in (ingest, size, start, queries, search, growth, prn)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument("--recipes", type=Path, help="for a new store: gzipped JSON Lines")
    parser.add_argument("--count", type=int, help="for a new store: how many of them, if not all")
    parser.add_argument("--foodon", type=Path, help="for a new store: a release")
    parser.add_argument("--times", type=int, default=5, help="how often to run each command")
    options = parser.parse_args()
    if not options.store.exists() and not (options.recipes and options.foodon and "ingest" in options.only):
        parser.error("A new store needs --recipes, --foodon and the part ingest.")
    for package in ("kg", "embed"):
        compileall.compile_dir(Path(kg.__file__).parents[1] / package, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name, part in PARTS.items():
            if name in options.only and not (part is ingest and options.store.exists()):
                part(options)


if __name__ == "__main__":
    main()
