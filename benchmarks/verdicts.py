"""How many recipes get each verdict, and what stating their verdicts costs.

python benchmarks/verdicts.py RECIPES... [--most 500]
"""

import argparse
import time
from collections import Counter
from itertools import islice

from pyoxigraph import NamedNode

from kg.core.recipe import Recipe
from kg.diets import Diets, recipe_verdict_triples
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.readers import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="+")
    parser.add_argument("--most", type=int, default=500, help="how many recipes to read")
    arguments = parser.parse_args()
    knowledge = Knowledge(load_lexicon())
    recipes = (item for item in read(arguments.recipes) if isinstance(item, Recipe))
    diets, flows = Diets(knowledge), list(FlowParser(knowledge).parse(islice(recipes, arguments.most)))

    started = time.process_time()
    triples = {triple for flow in flows for triple in recipe_verdict_triples(flow, NamedNode("urn:recipe"), knowledge)}
    spent = 1000 * (time.process_time() - started) / len(flows)
    print(f"{len(flows):,} recipes, {len(triples):,} distinct triples, {spent:.2f} CPU-ms a recipe")

    for name in ("milk", "egg", "gluten", "peanut", "tree-nut", "vegetarian", "halal", "kosher"):
        counts = Counter(diets.check(flow, diets.avoid(name)).verdict for flow in flows)
        print(f"{name:11}", *(f"{counts[level]:5} {level}" for level in ("clear", "unknown", "conflict")))


if __name__ == "__main__":
    main()
