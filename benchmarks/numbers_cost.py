"""Measure what the numbers add to parsing, as a share of CPU time in one run.

python benchmarks/numbers_cost.py RECIPES [COUNT]
"""

import sys
import time
from itertools import islice

from kg.core.recipe import Recipe
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.parse.parser import FlowParser
from kg.readers import read
from kg.resources import bundled


def main(path: str, count: str = "500") -> None:
    """Parse some recipes, then find their numbers again with empty caches."""
    recipes = list(islice((each for each in read([path]) if isinstance(each, Recipe)), int(count)))
    parser = FlowParser(Knowledge(load_lexicon()))
    list(parser.parse(recipes[:1]))  # Loads spaCy.
    start = time.process_time()
    flows = list(parser.parse(recipes))
    whole = time.process_time() - start
    fresh = Knowledge(
        Lexicon(sorted(each for each in bundled("ontology").rglob("*.ttl") if "shapes" not in each.parts))
    )
    finished(flows[0], fresh)
    start = time.process_time()
    for flow in flows:
        finished(flow, fresh)
    spent = time.process_time() - start
    print(f"numbers and jobs: {spent / whole:.1%} of parsing, {1000 * spent / len(flows):.1f} ms a recipe")
    bakes = [action for flow in flows for action in flow.actions if action.action in ("bake", "roast")]
    print(f"{sum(action.celsius is not None for action in bakes)} of {len(bakes)} bakes and roasts have degrees")


if __name__ == "__main__":
    main(*sys.argv[1:])
