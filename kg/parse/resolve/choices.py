"""The points at which a clause can be read in more than one way, and the weights that score the candidates.

A choice has cues, which describe the text, and each candidate has traits, which describe what it would mean. A
candidate's score is the sum of a weight for every pair of a cue and a trait.
"""

import json
import math
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from kg.parse.resolve.kitchen import Mixture
from kg.resources import bundled

Question = Literal["reference", "object", "receiver", "place", "branch"]
"""What a name means, what a verb with no object acts on, what the object joins, where an unused line goes, and
where a result goes that no clause has taken."""


class Referent(NamedTuple):
    """One candidate of a choice: the lines or mixtures that are meant, which may be none."""

    mixtures: tuple[Mixture, ...]
    traits: list[str]


NOTHING = Referent((), ["nothing"])


class OpenChoice(NamedTuple):
    """A question about one clause, with its candidates."""

    question: Question
    clause: int
    cues: Sequence[str]
    candidates: Sequence[Referent]


BuildChoice = Callable[[], OpenChoice]
Choose = Callable[[BuildChoice], Referent]
"""Answers a choice. The choice is passed unbuilt, because a search that tries another answer has it already."""


def those_true(flags: Mapping[str, object]) -> list[str]:
    """Return the names of the cues or traits that hold."""
    return [name for name, holds in flags.items() if holds]


class WeightTable:
    """The weights of one question, which are given by trait and then by cue, as a matrix."""

    def __init__(self, weights: Mapping[str, Mapping[str, float]]) -> None:
        self._traits = {trait: column for column, trait in enumerate(weights, 1)}
        self._cues = {cue: row for row, cue in enumerate(sorted({cue for row in weights.values() for cue in row}))}
        # Column 0 stays zero, for the traits that have no weight.
        self._matrix = np.zeros((len(self._cues), len(self._traits) + 1))
        for trait, by_cue in weights.items():
            self._matrix[[self._cues[cue] for cue in by_cue], self._traits[trait]] = list(by_cue.values())
        self._summed = lru_cache(1 << 11)(self._sum)

    def scores(self, choice: OpenChoice) -> list[float]:
        """Return the score of each candidate."""
        weight, column = self._summed(*choice.cues).__getitem__, self._traits.get
        return [sum(map(weight, map(column, candidate.traits, repeat(0)))) for candidate in choice.candidates]

    def log_probabilities(self, choice: OpenChoice) -> list[float]:
        """Return the log probability of each candidate, by a softmax of their scores."""
        scores = self.scores(choice)
        best = max(scores)
        total = best + math.log(sum([math.exp(score - best) for score in scores]))
        return [score - total for score in scores]

    def _sum(self, *cues: str) -> Sequence[float]:
        """Return the weight of each trait under these cues."""
        rows = [self._cues[cue] for cue in cues if cue in self._cues]
        return array("d", np.add.reduce(self._matrix.take(rows, 0)).tobytes())


class ResolverWeights:
    """All that is learned. `benchmarks/fit_parser.py` writes the bundled ones."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.of = {question: WeightTable(weights) for question, weights in data["choices"].items()}
        self.consequences: Mapping[str, float] = data["consequences"]
        self.confidence: Mapping[str, float] = data["confidence"]


@cache
def bundled_weights() -> ResolverWeights:
    """Load the weights that ship with cookgraph."""
    return ResolverWeights(json.loads((bundled("parser") / "weights.json").read_bytes()))
