"""Time searches on a store, against counting its recipes by food in SPARQL.

    python benchmarks/search.py STORE

Times are CPU-milliseconds. "First" is a search on a store that has just been opened or written to, as in `cookgraph
list`. "Next" follows a search for something else, as on a running server. It only reads the store.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from kg import CookGraph

BASELINE = "SELECT ?food (COUNT(?recipe) AS ?n) { ?recipe cg:hasIngredient/cg:food ?food } GROUP BY ?food"
WARM_UP: dict[str, Any] = {"words": "stewed plums", "avoid": "nut", "max_minutes": 600}
SEARCHES: dict[str, dict[str, Any]] = {
    "everything": {},
    "leeks": {"words": "leeks"},
    "cheese (many kinds)": {"words": "cheese"},
    "braised beef": {"words": "braised beef"},
    "leeks, clear of gluten": {"words": "leeks", "avoid": "gluten"},
    "vegan, 30 minutes, 400 kcal": {"avoid": "vegan", "max_minutes": 30, "at_most": {"kcal": 400}},
    "clear of mushroom": {"avoid": "mushroom"},
}


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def main(store: str) -> None:
    with CookGraph(store) as warm:
        print(f"{warm.search(limit=0).total:,} recipes")
        warm.search(limit=60, **WARM_UP)
        baseline = milliseconds(lambda: list(warm.query(BASELINE)))
        print(f"Counting recipes by food: {baseline:,.0f} ms\n")
        print("| search | found | first, ms | ratio | next, ms | ratio |\n| --- | ---: | ---: | ---: | ---: | ---: |")
        for name, search in SEARCHES.items():
            with CookGraph(store) as cold:
                cold.avoid_names("leek")  # Every command loads the lexicon.
                first = milliseconds(partial(cold.search, limit=60, **search))
            later = milliseconds(partial(warm.search, limit=60, **search))
            found = warm.search(limit=60, **search).total
            times = " | ".join(f"{each:,.0f} | {each / baseline:.2f}" for each in (first, later))
            print(f"| {name} | {found:,} | {times} |")


if __name__ == "__main__":
    main(sys.argv[1])
