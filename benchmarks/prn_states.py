"""Does state arithmetic work? For `chopped onion - onion + tomato`, is the nearest state of tomato a chopped one?

python benchmarks/prn_states.py prn.safetensors recipes.jsonl.gz --recipes 500

Use recipes that the model was not trained on. The flow's states are the truth; the network never sees them.
"""

import argparse
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from embed.prn.states import cosines
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.prn.learned import LearnedStates
from kg.prn.model import Model
from kg.readers import read

EXAMPLES = 5
"""A food's state takes part if the recipes show it this often."""


def analogies(learned: LearnedStates) -> list[tuple[bool, float]]:
    """For each state of a food, carried over from another food: whether it is found, and how often a guess would be."""
    raw, changed, examples = {}, defaultdict(list), defaultdict(lambda: defaultdict(list))
    for row, state in enumerate(learned.states):
        if state.step is None:
            raw[state.food] = learned.vectors[row]
            continue
        changed[state.food].append(row)
        for change in state.changes:
            examples[change][state.food].append(row)
    random, results = np.random.default_rng(0), []
    for change, by_food in examples.items():
        foods = [food for food, rows in by_food.items() if len(rows) >= EXAMPLES]
        for food in foods if len(foods) > 1 else ():
            others = [other for other in foods if other != food]
            other = others[random.integers(len(others))]
            # Foods that go through one step together would share more than the state.
            used = {learned.states[row].text for row in by_food[other]}
            rows = [row for row in changed[food] if learned.states[row].text not in used]
            right = np.array([change in learned.states[row].changes for row in rows])
            if right.any():
                target = learned.vectors[by_food[other]].mean(0) - raw[other] + raw[food]
                results.append((right[cosines(learned.vectors[rows], target).argmax()], right.mean()))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("--recipes", type=int, default=500)
    arguments = parser.parse_args()
    lexicon = load_lexicon()
    recipes = islice((each for each in read([arguments.source]) if isinstance(each, Recipe)), arguments.recipes)
    flows = FlowParser(Knowledge(lexicon)).parse(recipes)
    results = analogies(LearnedStates(Model.load(arguments.model), flows, lexicon))
    found, chance = np.mean(results, 0)
    print(f"{len(results)} analogies: {found:.1%} found, {chance:.1%} by chance")


if __name__ == "__main__":
    main()
