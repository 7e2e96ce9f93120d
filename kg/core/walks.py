"""Walking a hierarchy."""

from collections.abc import Callable, Iterable


def steps_from(start: str, following: Callable[[str], Iterable[str]]) -> dict[str, int]:
    """`start` and all that can be reached from it, nearest first, each with the fewest steps to it."""
    steps, queue = {start: 0}, [start]
    for node in queue:
        for new in following(node):
            if new not in steps:
                steps[new] = steps[node] + 1
                queue.append(new)
    return steps
