"""Measures how the time to adapt a recipe grows with its length.

python benchmarks/adaptation_speed.py
"""

import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice

from kg import CookGraph
from kg.core.recipe import Recipe

FOODS = ("butter", "milk", "sugar", "heavy cream", "all-purpose flour", "yogurt", "honey", "cheddar", "chicken stock")
SIZES = (50, 100, 200, 400)


def long_recipe(lines: int) -> Recipe:
    """Return a recipe in which each line has its own step, and most lines are not vegan."""
    foods = list(islice(cycle(FOODS), lines))
    return Recipe(
        title="Long",
        ingredients=tuple(f"{number + 1} g {food}" for number, food in enumerate(foods)),
        steps=tuple(f"Stir in {number + 1} g {food}." for number, food in enumerate(foods)),
    )


def seconds(work: Callable[[], object]) -> float:
    """Return the least CPU time of two runs."""
    times = []
    for _ in range(2):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    """Print the CPU time for each length, with the part of it that is the parser's reading of the new text."""
    with tempfile.TemporaryDirectory() as folder, CookGraph(folder + "/store") as graph:
        graph.adapt(long_recipe(len(FOODS)), "vegan")
        print("lines  seconds  ms a line  of which parsing")
        for size in SIZES:
            flow = graph.flow(long_recipe(size))
            adapted = graph.adapt(flow, "vegan").flow.recipe
            whole = seconds(lambda flow=flow: graph.adapt(flow, "vegan"))
            parsing = seconds(lambda adapted=adapted: graph.flow(adapted))
            print(f"{size:5}  {whole:7.2f}  {1000 * whole / size:9.1f}  {1000 * parsing / size:16.1f}")


if __name__ == "__main__":
    main()
