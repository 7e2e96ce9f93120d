"""How often the words around a recipe's foods keep it from being clear, and what stating its verdicts costs.

python benchmarks/verdicts.py RECIPES... [--most 500]
"""

import argparse
import time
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
    diets, flow_parser = Diets(knowledge), FlowParser(knowledge)
    recipes = list(islice((item for item in read(arguments.recipes) if isinstance(item, Recipe)), arguments.most))
    list(flow_parser.parse(recipes[:1]))  # Loading spaCy is no part of parsing.

    started = time.process_time()
    flows = list(flow_parser.parse(recipes))
    parsed = time.process_time()
    triples = sum(len(list(recipe_verdict_triples(flow, NamedNode("urn:recipe"), knowledge))) for flow in flows)
    share = (time.process_time() - parsed) / (parsed - started)
    print(f"{len(flows):,} recipes, {triples / len(flows):.1f} triples each, in {share:.0%} of the time of parsing")

    for name in ("milk", "egg", "gluten", "tree-nut", "vegetarian", "halal", "kosher"):
        avoid = diets.avoid(name)
        by_foods = [
            flow
            for flow in flows
            if all(diets.ingredient_verdict(each, avoid).verdict == "clear" for each in flow.ingredients)
            and all(diets.food_verdict(food, avoid).verdict == "clear" for food in flow.unlisted)
        ]
        clear = sum(diets.check(flow, avoid).verdict == "clear" for flow in by_foods)
        print(f"{name:11} {len(by_foods):5} clear by their foods, {clear:5} by all their text")


if __name__ == "__main__":
    main()
