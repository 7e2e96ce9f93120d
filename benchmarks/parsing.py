"""What parsing costs beside spaCy's tagger and parser alone, and how it grows with the size of a recipe.

    python benchmarks/parsing.py RECIPES [--count 500]

Everything runs in this process, and is timed in CPU seconds. Set OMP_NUM_THREADS=1.
"""

import argparse
import time
from collections import deque
from collections.abc import Iterable
from itertools import islice

from speed import plain_spacy

from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.readers import read

WARM_UP = 20


def seconds(work: Iterable[object]) -> float:
    """The CPU time that it takes to exhaust `work`."""
    start = time.process_time()
    deque(work, maxlen=0)
    return time.process_time() - start


def as_one(recipes: list[Recipe]) -> Recipe:
    """A single recipe with the lines and steps of them all."""
    return Recipe(
        ingredients=tuple(line for recipe in recipes for line in recipe.ingredients),
        steps=tuple(step for recipe in recipes for step in recipe.steps),
    )


def main() -> None:
    """Print the ratios."""
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("recipes")
    options.add_argument("--count", type=int, default=500)
    arguments = options.parse_args()
    found = (item for item in read([arguments.recipes]) if isinstance(item, Recipe))
    parser, nlp = FlowParser(Knowledge(load_lexicon())), plain_spacy()
    seconds(parser.parse(islice(found, WARM_UP)))
    recipes = list(islice(found, arguments.count))

    whole = seconds(parser.parse(recipes))
    alone = seconds(nlp.pipe((step for recipe in recipes for step in recipe.steps), batch_size=64))
    joined = seconds(parser.parse([as_one(recipes)]))
    print(f"spaCy alone          {1000 * alone / len(recipes):6.1f} ms a recipe")
    print(f"lines, steps, flow   {1000 * whole / len(recipes):6.1f} ms a recipe, {whole / alone:.2f} times spaCy alone")
    print(f"all as one recipe    {joined / whole:6.2f} times as long as apart")


if __name__ == "__main__":
    main()
