"""The top three for one random ingredient of each of 40 random recipes, to be read as a cook would.

python benchmarks/substitution_sample.py STORE RECIPES SEED
"""

import random
import sys

from kg import CookGraph
from kg.core.recipe import Recipe
from kg.readers import read


def main(store: str, recipes: str, seed: str) -> None:
    """Print the sample."""
    chance = random.Random(int(seed))
    with CookGraph(store) as graph:
        chosen = chance.sample([each for each in read([recipes]) if isinstance(each, Recipe)], 40)
        for number, flow in enumerate(map(graph.flow, chosen), 1):
            answer = graph.substitute(flow, chance.choice(flow.ingredients).id, top=3)
            print(f"{number}. {flow.recipe.title} | {answer.line} [{answer.ingredient.food.name}]")
            print("   ", "; ".join(f"{each.name} ({each.confidence})" for each in answer.suggestions))


if __name__ == "__main__":
    main(*sys.argv[1:])
