"""Trains the four networks on experiments from `prn_prepare.py`, one process each, and prints them side by side.

python benchmarks/prn_run.py train flows.safetensors --seeds 3 --workers 4 --set epochs=12 >> runs.jsonl
python benchmarks/prn_run.py report flows.safetensors runs.jsonl

To tune, give `--no-test`: the runs then hold validation figures alone.
"""

import argparse
import json
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, replace
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from prn_experiment import PrnExperiment

from embed.common.arrays import Floats
from embed.prn.measures import estimates, right_answers
from embed.prn.settings import KINDS, SIZES
from embed.prn.training import Lessons, score, train

COMPARISONS = (("prn", "hasty"), ("prn", "bidaf-static"), ("prn", "bidaf"), ("siglip", "prn"))


def run(arguments: argparse.Namespace, kind: str, number: int, seed: int) -> dict[str, Any]:
    """Train one network on one fold, and mark its answers."""
    torch.set_num_threads(1)
    experiment = PrnExperiment.load(arguments.experiment)
    sides, fold = experiment.sides, experiment.folds[number]
    changes = {name: json.loads(value) for name, value in (change.split("=") for change in arguments.set)}
    settings = replace(SIZES[arguments.size], **changes)
    lessons = Lessons(sides.items, sides.epoch_questions(fold.training), sides.fixed_questions(fold.validation))
    start = time.process_time()
    network, epochs = train(
        kind, settings, experiment.vectors, lessons, seed=seed, device=arguments.device, seconds=arguments.seconds
    )
    seconds = time.process_time() - start
    tests = {} if arguments.no_test else fold.tests
    return {
        "experiment": arguments.experiment.name,
        "kind": kind,
        "fold": number,
        "seed": seed,
        "settings": asdict(settings),
        "device": arguments.device,
        "parameters": sum(weights.numel() for weights in network.parameters()),
        "cpu_seconds": round(seconds),
        "losses": [round(epoch.loss, 3) for epoch in epochs],
        "validation": [round(epoch.accuracy, 3) for epoch in epochs],
        "marks": {name: right_answers(qs, score(network, sides.items, qs)).tolist() for name, qs in tests.items()},
    }


def train_all(arguments: argparse.Namespace) -> None:
    """Print one line of JSON for each run, as it ends."""
    folds = range(len(PrnExperiment.load(arguments.experiment).folds))[: arguments.folds]
    with ProcessPoolExecutor(arguments.workers, get_context("spawn")) as pool:
        jobs = [pool.submit(run, arguments, *job) for job in product(arguments.kinds, folds, range(arguments.seeds))]
        for job in as_completed(jobs):
            print(json.dumps(job.result(), separators=(",", ":")), flush=True)


def report(arguments: argparse.Namespace) -> None:
    """Print a table for each set of questions. Folds are pooled, and each question's mark is its mean over seeds."""
    folds = PrnExperiment.load(arguments.experiment).folds[: arguments.folds]
    runs = [json.loads(line) for path in arguments.runs for line in path.read_text().splitlines()]
    runs = [each for each in runs if each["experiment"] == arguments.experiment.name]
    for name in folds[0].tests:
        questions = [question for fold in folds for question in fold.tests[name]]
        marks = {m: np.concatenate([fold.untrained[m][name] for fold in folds]) for m in folds[0].untrained}
        marks |= trained_marks(runs, name, len(folds))
        marks |= {f"{a} - {b}": marks[a] - marks[b] for a, b in COMPARISONS if a in marks and b in marks}
        print(f"\n{name}: {len(questions)} questions on {len({each.procedure for each in questions})} recipes")
        for method, values in marks.items():
            found = estimates(questions, values).items()
            cells = (f"{task} {100 * e.value:.1f} ({100 * e.low:.1f} to {100 * e.high:.1f})" for task, e in found)
            print(f"{method:20}", *(cell.ljust(32) for cell in cells))
    print()
    for each in sorted(runs, key=lambda each: (each["kind"], each["fold"], each["seed"])):
        print(
            "{kind:13} fold {fold} seed {seed} {device} {parameters:,} parameters {cpu_seconds} CPU-s".format(**each),
            f"{len(each['validation'])} epochs, validation {max(each['validation'])},",
            f"test {np.mean(each['marks']['test']):.3f}",
        )


def trained_marks(runs: list[dict[str, Any]], test: str, folds: int) -> dict[str, Floats]:
    """The marks of each kind of network that has been run on every fold."""
    seeds = defaultdict(list)
    for each in runs:
        seeds[each["kind"], each["fold"]].append(each["marks"][test])
    complete = [kind for kind in reversed(KINDS) if all(seeds[kind, fold] for fold in range(folds))]
    return {kind: np.concatenate([np.mean(seeds[kind, fold], 0) for fold in range(folds)]) for kind in complete}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    training, reporting = commands.add_parser("train"), commands.add_parser("report")
    for command, job in ((training, train_all), (reporting, report)):
        command.add_argument("experiment", type=Path)
        command.add_argument("--folds", type=int, help="use only the first ones")
        command.set_defaults(job=job)
    training.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    training.add_argument("--size", choices=list(SIZES), default="small")
    training.add_argument("--set", nargs="+", default=[], metavar="SETTING=VALUE")
    training.add_argument("--seeds", type=int, default=1)
    training.add_argument("--seconds", type=float, help="the most that one run may train for")
    training.add_argument("--workers", type=int, default=1)
    training.add_argument("--device", default="cpu")
    training.add_argument("--no-test", action="store_true")
    reporting.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.job(arguments)


if __name__ == "__main__":
    main()
