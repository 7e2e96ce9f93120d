"""How fast ingredient lines are read, and how many get a food and a link.

python benchmarks/lines.py RECIPES... [--foodon foodon.owl.gz]
"""

import argparse
import time
from collections import Counter

from kg.core.recipe import Recipe
from kg.foods.foodon import FoodOn
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines
from kg.readers import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="+")
    parser.add_argument("--foodon", help="a FoodOn release; without it, links come from the lexicon alone")
    arguments = parser.parse_args()
    knowledge = Knowledge(load_lexicon(), FoodOn.compile(arguments.foodon) if arguments.foodon else None)
    lists = [recipe.ingredients for recipe in read(arguments.recipes) if isinstance(recipe, Recipe)]
    lines = sum(map(len, lists))

    started = time.process_time()
    uses = Counter(found.food for ingredients in lists for found in read_lines(ingredients, knowledge.lexicon))
    reading = time.process_time() - started
    print(f"{lines:,} lines, {reading / lines * 1e6:.0f} CPU microseconds each")

    methods: Counter[str] = Counter()
    for food, count in uses.items():
        link = knowledge.link(food)
        methods[link.method if link else "no link"] += count
    print(f"{uses.total():,} ingredients of {len(uses):,} foods")
    for method, count in methods.most_common():
        print(f"{method:10} {count / uses.total():.2%}")


if __name__ == "__main__":
    main()
