"""Prints 40 random adaptations of recipes that have a conflict, to be read as a cook would.

python benchmarks/adaptation_sample.py STORE RECIPES SEED
"""

import random
import sys

from kg import CookGraph
from kg.core.recipe import Recipe
from kg.readers import read

AVOIDED = ("vegan", "gluten", "milk", "egg")
EACH = 10


def main(store: str, recipes: str, seed: str) -> None:
    """Print each adapted recipe whole, with a star on what was changed."""
    pool = [each for each in read([recipes]) if isinstance(each, Recipe) and each.steps]
    random.Random(int(seed)).shuffle(pool)
    with CookGraph(store) as graph:
        for avoid in AVOIDED:
            for _ in range(EACH):
                while graph.check(flow := graph.flow(pool.pop()), avoid).verdict != "conflict":
                    pass
                adapted = graph.adapt(flow, avoid)
                recipe, changed = adapted.flow.recipe, {(each.part, each.index) for each in adapted.changes}
                print(f"\n# {recipe.title} [{avoid}]")
                for left in adapted.unsolved:
                    print(f"! {left.verdict}: {left.text}: {left.why}")
                for part, texts in (("line", recipe.ingredients), ("step", recipe.steps)):
                    print("\n".join(f"{'*' if (part, n) in changed else '-'} {text}" for n, text in enumerate(texts)))


if __name__ == "__main__":
    main(*sys.argv[1:])
