"""Keeps "the first 6 ingredients" true when a swap adds or drops a line."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from kg.core.flow import Flow, Ingredient
from kg.core.spans import Span
from kg.parse.grammar import NUMBERS

_COUNT = re.compile(rf"\b((?:first|next|last|remaining) )(\d+|{'|'.join(NUMBERS)})( ingredients)\b", re.IGNORECASE)


class LineCounts:
    """`origins` has, for each new line, the ingredient that it comes from."""

    def __init__(self, flow: Flow, origins: Sequence[Ingredient | None]) -> None:
        self._steps = flow.recipe.steps
        self._line_of = {each.id: each.line for each in flow.ingredients}
        self._new_lines = Counter(each.line for each in origins if each)
        self._mentions = defaultdict[int, list[Span]](list)
        for mention in flow.mentions:
            self._mentions[mention.step].append(mention)

    def renumbered(self, step: int, text: str) -> str:
        """Return the new text of a step, in which each count is that of the new lines."""
        changes = [self._change(step, found) for found in _COUNT.finditer(self._steps[step])]
        if not any(changes) or len(changes) != len(_COUNT.findall(text)):
            return text

        def recount(found: re.Match[str]) -> str:
            change, written = changes.pop(0), found[2].lower()
            count = int(written) if written.isdigit() else NUMBERS[written]
            return f"{found[1]}{count + change}{found[3]}" if change else found[0]

        return _COUNT.sub(recount, text)

    def _change(self, step: int, found: re.Match[str]) -> int:
        """Return by how many lines the counted ones have grown."""
        named = (each for each in self._mentions[step] if each.start < found.end() <= each.end)
        lines = {self._line_of[node] for each in named for node in each.nodes if node in self._line_of}
        return sum(self._new_lines[line] - 1 for line in lines)
