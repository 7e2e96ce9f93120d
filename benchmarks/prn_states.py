"""Measures the state task and state arithmetic on held-out recipes, for models that `cookgraph prn train` made.

python benchmarks/prn_states.py unseen.jsonl.gz --curd curd.jsonl --models dynamic=a.safetensors,b.safetensors ...

A group's models are seeds, and each answer's mark is its mean over them. The first two groups are compared.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from embed.common.arrays import Floats
from embed.prn.batches import Batcher
from embed.prn.data import EncodedRecipes
from embed.prn.state_task import guess_states, state_estimate, state_marks, trackable
from embed.prn.states import cosines
from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.routes import contents
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.parse.parser import FlowParser
from kg.prn.learned import LearnedStates, NamedState
from kg.prn.model import PrnModel
from kg.prn.own_recipes import flow_questions
from kg.prn.state_labels import StateLabeller
from kg.prn.words import words_of
from kg.readers import read

EXAMPLES = 5
"""A food's state takes part in the arithmetic if the recipes show it this often."""

Marks = list[Floats]
"""One array for each recipe, or for each food."""


def encoded(model: PrnModel, flows: Sequence[Flow], lexicon: Lexicon) -> tuple[EncodedRecipes, Batcher]:
    library = flow_questions(flows, StateLabeller(lexicon, model.states)).library(model.vectors, None)
    return library, Batcher.of(library, model.network.settings, model.network.device)


def state_task(
    model: PrnModel, flows: Sequence[Flow], lexicon: Lexicon, *, wrong_text: bool = False, carried: bool = False
) -> Marks:
    """With `wrong_text`, each recipe is read with the steps of another that has as many.

    With `carried`, only the states count that an earlier step made and this one left as they were.
    """
    library, batcher = encoded(model, flows, lexicon)
    procedures = sorted(trackable(library, range(len(flows)), model.network.settings), key=lambda each: len(each.steps))
    if wrong_text:
        by_length = defaultdict(list)
        for each in procedures:
            by_length[len(each.steps)].append(each)
        procedures = [
            replace(each, steps=alike[n - 1].steps) for alike in by_length.values() for n, each in enumerate(alike)
        ]
    marks = list(map(state_marks, procedures, guess_states(model.network, batcher, procedures)))
    if not carried:
        return marks
    states = (np.array(each.states) for each in procedures)
    return [own[(np.diff(each, axis=0, prepend=0) == 0)[each != 0]] for own, each in zip(marks, states, strict=True)]


def arithmetic(states: Sequence[NamedState], vectors: Floats) -> tuple[Marks, Marks]:
    """For `fried onion - onion + leek`: is the nearest of the leek's states the fried one, and how often is a guess?"""
    raw, rows = {}, defaultdict(lambda: defaultdict(list))
    for row, state in enumerate(states):
        if state.change is None:
            raw[state.food] = vectors[row]
        else:
            rows[state.food][state.change].append(row)
    common = {food: {key: found for key, found in own.items() if len(found) >= EXAMPLES} for food, own in rows.items()}
    random, right, chance = np.random.default_rng(0), [], []
    for food, own in sorted(common.items()):
        marks = []
        for change in own if len(own) > 1 else ():
            others = sorted(other for other in common if other != food and change in common[other])
            if not others:
                continue
            other = others[random.integers(len(others))]
            # Foods that go through one step together would share more than the state.
            used = {states[row].text for row in common[other][change]}
            apart = {
                key: kept for key, found in own.items() if (kept := [r for r in found if states[r].text not in used])
            }
            if change in apart and len(apart) > 1:
                target = vectors[common[other][change]].mean(0) - raw[other] + raw[food]
                nearest = cosines(np.stack([vectors[kept].mean(0) for kept in apart.values()]), target).argmax()
                marks.append((list(apart)[nearest] == change, 1 / len(apart)))
        if marks:
            right.append(np.array(marks)[:, 0])
            chance.append(np.array(marks)[:, 1])
    return right, chance


def word_vectors(model: PrnModel, states: Iterable[NamedState]) -> Floats:
    """The baseline: the mean word vector of the food's name plus that of the step."""

    def mean(text: str) -> Floats:
        return model.vectors.of(words_of(text) or [""]).mean(0)

    return np.stack([mean(state.food.name) + mean(state.text) for state in states])


def curd_marks(gold: Sequence[dict], found: Sequence[Sequence[set[int]]]) -> Marks:
    """Whether the lines that each sentence acts on are exactly those that CURD's annotators gave."""
    pairs = (zip(recipe["acts_on"], own, strict=True) for recipe, own in zip(gold, found, strict=True))
    return [np.array([set(lines) == guess for lines, guess in pair if lines]) for pair in pairs]


def lines_by_model(model: PrnModel, flows: Sequence[Flow], lexicon: Lexicon) -> list[list[set[int]]]:
    library, batcher = encoded(model, flows, lexicon)
    guesses = guess_states(model.network, batcher, library.procedures)
    return [
        [{flow.ingredients[slot].line for slot in np.flatnonzero(step)} for step in guess.acted_on]
        for flow, guess in zip(flows, guesses, strict=True)
    ]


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
    print(f"{name:44} {found.value:.1%} ({found.low:.1%} to {found.high:.1%}), n={found.questions}; {each}")
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--models", nargs="+", required=True, metavar="NAME=FILE,...")
    parser.add_argument("--curd", type=Path)
    parser.add_argument("--recipes", type=int, default=1000)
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
                show(f"{name}: CURD", *(curd_marks(gold, lines_by_model(model, curd, lexicon)) for model in models))
        if models[0].network.kind == "prn":
            learned = [LearnedStates(model, flows, lexicon) for model in models]
            show(f"{name}: arithmetic", *(arithmetic(each.states, each.vectors)[0] for each in learned))
    for task, marks in (("states", compared), ("states carried over", compared_carried)):
        if len(marks) > 1:
            show(f"first less second: {task}", [first - second for first, second in zip(*marks[:2], strict=True)])
    if learned:
        right, chance = arithmetic(learned[0].states, word_vectors(models[0], learned[0].states))
        show("word vectors: arithmetic", right)
        show("chance: arithmetic", chance)
    if gold:
        show("the parser: CURD", curd_marks(gold, list(map(lines_by_parser, curd))))


if __name__ == "__main__":
    main()
