"""Kills every command that writes, at seeded moments, and checks what it leaves. It needs a Unix, and a clone.

python -m benchmarks.crashes SCRATCH [--kills 200] [--seed 0] [--only NAME ...]

After each kill, the store must pass `status --verify`, and the same command must then give the store that an
undisturbed run does. A command that is one transaction must also have left the old store or the new. Every third
signal is Ctrl-C, and the others are `kill -9`. A signal that comes after the command has ended is not counted.
"""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import signal
import sys
import tarfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import psutil

from kg import CookGraph, Recipe
from kg.cli import main as cookgraph
from kg.foods.knowledge import Knowledge
from kg.ingest import pipeline, sharding
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.store import embedded, graphs
from kg.store.folder import own_files
from kg.workspace import writer
from kg.workspace.reader import WorkspaceReader
from tests.samples import FOODON, SALAD, TOAST, jsonl, many

OWN_FOODS = """@prefix food: <https://w3id.org/cookgraph/food/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
food:turnip skos:altLabel "zorblat" ."""
NOTES = "<https://example.org/me> <https://example.org/likes> <https://w3id.org/cookgraph/food/leek> .\n"
INTERRUPTED = 130
_TIME = re.compile(r'"[^"]*"\^\^<[^>]*#dateTime>')
_RANDOM_END = re.compile(r"-[0-9a-f]{8}(?=/)")
"""A model's folder is named by a digest of its weights, and then by a random number."""


@dataclass(frozen=True)
class Case:
    """A command, and the store that it starts from."""

    words: str
    start: str = "stocked"
    atomic: bool = False

    @property
    def changes_lexicon(self) -> bool:
        """Whether it writes the lexicon's statements."""
        return self.start in ("none", "format-1") or self.words.startswith(
            ("ontology extend", "ontology rem", "restore")
        )


CASES = {
    "ingest-new": Case("ingest more.jsonl --workers 1", start="none"),
    "ingest": Case("ingest more.jsonl --workers 1"),
    "ingest-edits": Case("ingest edits.jsonl --source notes --workers 1"),
    "ingest-workers": Case("ingest more.jsonl --workers 2"),
    "ingest-rdf": Case("ingest notes.nt", atomic=True),
    "ingest-shards": Case("ingest shards", start="blank"),
    "parse-shards": Case("parse more.jsonl --format nquads --output store/out --workers 1"),
    "remove": Case("remove Toast Salad", atomic=True),
    "annotate": Case("annotate --top 2 --workers 1"),
    "substitute": Case("substitute Salad cucumber --candidate zucchini --save", atomic=True),
    "saved": Case("saved Toast --remove", atomic=True),
    "feedback-add": Case("feedback add butter lard", atomic=True),
    "feedback-remove": Case("feedback remove honey molasses", atomic=True),
    "feedback-import": Case("feedback import swaps.jsonl"),
    "avoid": Case("avoid milk"),
    "link": Case("link butter --set none", atomic=True),
    "ontology-load": Case("ontology load foodon.owl", atomic=True),
    "ontology-extend": Case("ontology extend own.ttl", atomic=True),
    "ontology-remove": Case("ontology remove own", start="extended", atomic=True),
    "backup": Case("backup store/kept.zip", atomic=True),
    "restore": Case("restore --overwrite backup.zip", start="blank", atomic=True),
    "restore-new": Case("restore --overwrite backup.zip", start="none"),
    "migrate": Case("status", start="format-1"),
    "train": Case("train --resume"),
}


def fork(work: Callable[[], object]) -> int:
    """Start `work` in a process of its own, with its output in `log`. This process must never open a store."""
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    status, interrupted = 0, []

    def interrupt(*_: object) -> None:
        interrupted.append(True)
        raise KeyboardInterrupt

    try:
        os.setsid()
        signal.signal(signal.SIGINT, interrupt)
        with Path("log").open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        work()
    except SystemExit as end:
        status = int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        sys.stdout.flush()
        os._exit(INTERRUPTED if interrupted else status)


def command(words: str, store: str = "store") -> Callable[[], object]:
    """Return a function that runs a cookgraph command."""
    return partial(cookgraph, ["--store", store, *words.split()])


def finish(work: Callable[[], object], *, may_fail: bool = False) -> float:
    """Run `work` to its end, and return the CPU seconds of its own process."""
    pid = fork(work)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    seconds = sum(psutil.Process(pid).cpu_times()[:2])
    if os.waitpid(pid, 0)[1] and not may_fail:
        raise AssertionError(Path("log").read_text())
    return seconds


def stop(work: Callable[[], object], seconds: float, how: signal.Signals) -> bool:
    """Signal `work` when it has had so much CPU time, and tell whether the signal landed."""
    pid = fork(work)
    process = psutil.Process(pid)
    while process.status() != psutil.STATUS_ZOMBIE and sum(process.cpu_times()[:2]) < max(seconds, 0.01):
        time.sleep(0.01)
    # A terminal sends Ctrl-C to the whole group; kill -9 hits the one process, and its workers must follow.
    with suppress(ProcessLookupError):
        (os.killpg if how == signal.SIGINT else os.kill)(pid, how)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == (INTERRUPTED if how == signal.SIGINT else -how)


def state(case: Case) -> str:
    """Open the store as any command does, and return a digest of its graph, its files and any shards in it."""

    def write() -> None:
        graph, folder = CookGraph("store"), Path("store")
        if not graph.status().exists:
            Path("state").write_text("")
            return
        # The lexicon is most of a small store. Where the command leaves it alone, `--verify` is check enough.
        names = [name for name in graphs.ALL if name != graphs.ONTOLOGY or case.changes_lexicon]
        store = WorkspaceReader(folder).store
        lines = sorted(_TIME.sub("", f"{each} {name}") for name in names for each in store.triples(name))
        files = [_RANDOM_END.sub("", str(path)) for path in own_files(folder)]
        files += sorted(path.name for path in folder.glob("out/*.nq"))
        Path("state").write_text("\n".join([*lines, *files, *graph.avoided()]))

    finish(write)
    text = Path("state").read_bytes()
    return hashlib.sha256(text).hexdigest() if text else ""


@cache
def starting_store(name: str) -> Path:
    """Make one of the stores that cases start from."""
    folder = Path(name)
    if name == "none":
        folder.mkdir()
    elif name == "format-1":
        with tarfile.open(FOODON.parents[1] / "releases" / name / "store.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        return folder / "store"
    elif name == "blank":
        finish(lambda: CookGraph(folder).ingest())
    elif name == "extended":
        shutil.copytree(starting_store("stocked"), folder)
        finish(command("ontology extend own.ttl", name))
    else:
        shutil.copytree(starting_store("blank"), folder)
        for words in (
            "ingest first.jsonl --source notes --workers 1",
            "annotate Toast",
            "substitute Toast butter --candidate ghee --save",
            "feedback add honey molasses",
        ):
            finish(command(words, name))
    return folder


def prepare(names: list[str]) -> None:
    """Write the inputs, and load what every command would, so that the kills fall on the work itself."""
    pots = list(many(52, steps=True))
    first = [TOAST, SALAD, {"id": "z", "title": "Odd", "ingredients": ["1 zorblat", "1 onion"]}, *pots[:12]]
    jsonl(Path("first.jsonl"), *first)
    jsonl(Path("edits.jsonl"), *(each | {"ingredients": ["1 fig", *each["ingredients"]]} for each in first))  # type: ignore[misc]
    jsonl(Path("more.jsonl"), *pots[12:])
    Path("swaps.jsonl").write_text(json.dumps({"recipe": TOAST, "replace": "butter", "with": "ghee"}))
    Path("own.ttl").write_text(OWN_FOODS)
    Path("notes.nt").write_text(NOTES)
    shutil.copy(FOODON, "foodon.owl")
    # Small batches give a small job many writes to be stopped between, both transactions and bulk loads.
    pipeline.BATCH, sharding.RECIPES_A_SHARD, embedded._BULK, writer._BULK = 5, 10, 1500, 10
    import_module("pyshacl")
    list(FlowParser(Knowledge(load_lexicon())).parse([Recipe(ingredients=("1 egg",), steps=("Fry the egg.",))]))
    if any("backup.zip" in CASES[name].words for name in names):
        finish(command("backup backup.zip", str(starting_store("stocked"))))
    if "ingest-shards" in names:
        finish(command("parse more.jsonl --format nquads --output shards --workers 1", "no-store"))


def trials(case: Case, kills: int, draw: random.Random, verified: set[str]) -> Iterator[str]:
    """Yield, for each kill, what went wrong, or ''. A graph that is in `verified` has passed `--verify` already."""

    def reset() -> None:
        shutil.rmtree("store", ignore_errors=True)
        shutil.copytree(starting_store(case.start), "store")

    reset()
    before = state(case) if case.atomic else None
    seconds, after = finish(command(case.words)), state(case)
    for number in range(kills):
        moment = seconds * (number + draw.random()) / kills
        how = signal.SIGINT if draw.random() < 1 / 3 else signal.SIGKILL
        reset()
        while not stop(command(case.words), moment, how):
            assert moment > 0.01, "it ends before any signal can land"
            moment *= 0.8
            reset()
        try:
            left = state(case)
            assert not case.atomic or left in (before, after), "it left neither the old store nor the new"
            if left and left not in verified:
                finish(command("status --verify"))
                verified.add(left)
            finish(command(case.words), may_fail=left == after)  # What is removed cannot be removed again.
            assert state(case) == after, "running it again gave another store"
            yield ""
        except AssertionError as error:
            yield f"{how.name} after {moment:.2f} of {seconds:.2f} CPU-seconds: {error}"


def main() -> None:
    """Run the cases, and exit with 1 if any kill did harm."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path, help="a new folder")
    parser.add_argument("--kills", type=int, default=200, help="how many in all, shared out among the commands")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True)
    os.chdir(arguments.scratch)
    prepare(arguments.only)
    shares = Counter(arguments.only[number % len(arguments.only)] for number in range(arguments.kills))
    verified: set[str] = set()
    failures = 0
    for name, kills in shares.items():
        problems = list(filter(None, trials(CASES[name], kills, random.Random(f"{arguments.seed} {name}"), verified)))
        print(f"{name:18}{kills:4} kills{len(problems):4} failed", *problems, sep="\n    ", flush=True)
        failures += len(problems)
    print(f"{shares.total()} kills landed, {len(verified)} different graphs were verified, and {failures} failed.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
