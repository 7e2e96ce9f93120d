"""Measures the state task and state arithmetic on held-out recipes, for models that `cookgraph prn train` made.

python benchmarks/prn_states.py unseen.jsonl.gz --curd curd.jsonl --models dynamic=a.safetensors,b.safetensors ...

A group's models are seeds, and each answer's mark is its mean over them. The first two groups are compared.
"""

import argparse
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from embed.common.arrays import Floats, unit
from embed.prn.data import in_order, words_of
from embed.prn.measures import state_estimate
from embed.prn.networks import state_marks, traces, trackable
from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.routes import COMBINED, contents
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.parse.parser import FlowParser
from kg.prn.model import PrnModel
from kg.prn.own_recipes import labelled, learned_states, procedure_of
from kg.prn.state_table import NamedState, StateTable
from kg.readers import read

EXAMPLES = 5
"""A food's state takes part in the arithmetic if the recipes show it this often."""

Marks = list[Floats]
"""One array for each recipe, or for each food."""


def state_task(
    model: PrnModel, flows: Sequence[Flow], lexicon: Lexicon, *, wrong_text: bool = False, carried: bool = False
) -> Marks:
    """With `wrong_text`, each recipe is read with the steps of another that has as many.

    With `carried`, only the states count that an earlier step made and this one left as they were.
    """
    procedures = trackable((labelled(flow, lexicon, model.states) for flow in flows), model.network.settings)
    procedures.sort(key=lambda each: len(each.steps))
    if wrong_text:
        by_length = defaultdict(list)
        for each in procedures:
            by_length[len(each.steps)].append(each)
        procedures = [
            replace(each, steps=alike[n - 1].steps) for alike in by_length.values() for n, each in enumerate(alike)
        ]
    marks = state_marks(model.network, procedures)
    if not carried:
        return marks
    states = (np.array(each.states) for each in procedures)
    return [own[(np.diff(each, axis=0, prepend=0) == 0)[each != 0]] for own, each in zip(marks, states, strict=True)]


def arithmetic(states: Sequence[NamedState], vectors: Floats) -> Marks:
    """For `fried onion - onion + leek`: is fried leek the nearest of all states, as `prn nearest` ranks them?

    The two foods' examples come from different halves of the recipes, since foods that go through one step together
    share more than the state.
    """
    half = np.array([zlib.crc32(state.recipe.encode()) % 2 for state in states])
    asking, answering = (
        StateTable(in_order(states, rows), np.ones(len(rows)), vectors[rows], None).gathered()
        for rows in map(np.flatnonzero, (half, 1 - half))
    )
    rows = [{(each.food, each.change): row for row, each in enumerate(table.states)} for table in (asking, answering)]
    shown = defaultdict(list)
    for (food, change), row in rows[0].items():
        if change not in (None, COMBINED) and asking.counts[row] >= EXAMPLES:
            shown[change].append(food)
    random, marks, candidates = np.random.default_rng(0), defaultdict(list), unit(answering.vectors)
    for (food, change), row in rows[1].items():
        if answering.counts[row] >= EXAMPLES and (others := [other for other in shown[change] if other != food]):
            other, raw = others[random.integers(len(others))], rows[1][food, None]
            target = (
                asking.vectors[rows[0][other, change]] - asking.vectors[rows[0][other, None]] + answering.vectors[raw]
            )
            scores = candidates @ target
            scores[[raw, *(rows[1][key] for key in ((other, change), (other, None)) if key in rows[1])]] = -np.inf
            marks[food].append(scores.argmax() == row)
    return [np.array(marks[food], float) for food in sorted(marks)]


def word_vectors(model: PrnModel, states: Iterable[NamedState]) -> Floats:
    """The baseline: the mean word vector of the food's name plus that of the step."""

    def mean(text: str) -> Floats:
        return model.network.vectors.of(words_of(text) or [""]).mean(0)

    return np.stack([mean(state.food.name) + mean(state.text) for state in states])


def curd_marks(gold: Sequence[dict], found: Sequence[Sequence[set[int]]]) -> Marks:
    """Whether the lines that each sentence acts on are exactly those that CURD's annotators gave."""
    pairs = (zip(recipe["acts_on"], own, strict=True) for recipe, own in zip(gold, found, strict=True))
    return [np.array([set(lines) == guess for lines, guess in pair if lines]) for pair in pairs]


def lines_by_model(model: PrnModel, flows: Sequence[Flow]) -> list[list[set[int]]]:
    flow_of, lines = {procedure_of(flow): flow for flow in flows}, {}
    for procedure, trace in traces(model.network, list(flow_of)):
        acted_on = model.network.state_logits(trace.states[1:] - trace.states[0])[..., 0] > 0
        ingredients = flow_of[procedure].ingredients
        lines[procedure] = [{ingredients[slot].line for slot in np.flatnonzero(step)} for step in acted_on.numpy()]
    return [lines[procedure] for procedure in flow_of]


def lines_by_parser(flow: Flow) -> list[set[int]]:
    inside, lines = contents(flow), {each.id: each.line for each in flow.ingredients}
    return [
        {lines[node] for action in flow.actions if action.step == step for node in inside[action.id]}
        for step in range(len(flow.recipe.steps))
    ]


def show(name: str, *seeds: Marks) -> Marks:
    marks = [np.mean(each, 0) for each in zip(*seeds, strict=True)]
    found = state_estimate(marks)
    each = ", ".join(f"{100 * np.concatenate(seed).mean():.1f}" for seed in seeds)
    print(f"{name:44} {found.value:.1%} ({found.low:.1%} to {found.high:.1%}), n={sum(map(len, marks))}; {each}")
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--models", nargs="+", required=True, metavar="NAME=FILE,...")
    parser.add_argument("--curd", type=Path)
    parser.add_argument("--recipes", type=int, default=3000)
    arguments, lexicon = parser.parse_args(), load_lexicon()
    parse = FlowParser(Knowledge(lexicon)).parse
    recipes = (each for each in read([arguments.source]) if isinstance(each, Recipe) and each.steps)
    flows = list(parse(islice(recipes, arguments.recipes)))
    gold = list(map(json.loads, arguments.curd.read_text().splitlines())) if arguments.curd else []
    curd = list(parse(Recipe(ingredients=tuple(each["ingredients"]), steps=tuple(each["steps"])) for each in gold))
    compared, compared_carried, learned = [], [], []
    for name, _, files in (group.partition("=") for group in arguments.models):
        models = [PrnModel.load(Path(file)) for file in files.split(",")]
        if models[0].states:
            compared.append(show(f"{name}: states", *(state_task(model, flows, lexicon) for model in models)))
            seeds = (state_task(model, flows, lexicon, carried=True) for model in models)
            compared_carried.append(show(f"{name}: states carried over", *seeds))
            show(f"{name}: states, wrong text", *(state_task(each, flows, lexicon, wrong_text=True) for each in models))
            if gold:
                show(f"{name}: CURD", *(curd_marks(gold, lines_by_model(model, curd)) for model in models))
        if models[0].network.kind == "prn":
            learned = [learned_states(model, flows, lexicon) for model in models]
            show(f"{name}: arithmetic", *(arithmetic(each.states, each.vectors) for each in learned))
    for task, marks in (("states", compared), ("states carried over", compared_carried)):
        if len(marks) > 1:
            show(f"first less second: {task}", [first - second for first, second in zip(*marks[:2], strict=True)])
    if learned:
        show("word vectors: arithmetic", arithmetic(learned[0].states, word_vectors(models[0], learned[0].states)))
    if gold:
        show("the parser: CURD", curd_marks(gold, list(map(lines_by_parser, curd))))


if __name__ == "__main__":
    main()
