"""A beam search for the best reading of a whole recipe."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kg.parse.resolve import consequences
from kg.parse.resolve.choices import OpenChoice, Referent, ResolverWeights
from kg.parse.resolve.kitchen import Kitchen
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.transitions import ClausePerformer, Transition

Answers = tuple[int, ...]
"""The candidate that is picked at each choice of a clause."""


@dataclass(eq=False, slots=True)
class Hypothesis:
    """A reading of a recipe up to some clause."""

    score: float
    transition: Transition
    earlier: "Hypothesis | None"
    choices: Sequence[tuple[OpenChoice, int]]
    """The choices of the last clause, each with its answer."""
    log_probability: float
    """Of those answers, given the earlier clauses."""
    support: float = 1.0
    """The share of the beam that read the last clause alike."""

    def history(self) -> list["Hypothesis"]:
        """Return the reading after each clause, from the first."""
        steps: list[Hypothesis] = []
        step: Hypothesis | None = self
        while step:
            steps.append(step)
            step = step.earlier
        return steps[::-1]


class BeamSearch:
    """Keeps the `width` best readings after each clause, but none whose score is `margin` below the best.

    Most choices have one candidate far ahead of the others, so most clauses are read once.
    """

    def __init__(self, weights: ResolverWeights, width: int = 3, margin: float = 1.8) -> None:
        self.weights = weights
        self._width = width
        self._margin = margin

    def readings(self, outline: RecipeOutline) -> list[Hypothesis]:
        """Return the finished readings, the best first. There are none for a recipe without clauses."""
        performer = self.performer(outline)
        beam: Sequence[Hypothesis | None] = [None]
        found: list[Hypothesis] = []
        for number in range(len(outline.clauses)):
            beam = found = self._advance(performer, number, beam)
        for hypothesis in found:
            counts = consequences.of_ending(outline, hypothesis.transition.kitchen)
            hypothesis.score += sum(self.weights.consequences.get(name, 0) * count for name, count in counts.items())
        return sorted(found, key=lambda hypothesis: -hypothesis.score)

    def best(self, outline: RecipeOutline) -> list[Hypothesis]:
        """Return the best reading, after each clause."""
        return next((reading.history() for reading in self.readings(outline)), [])

    def performer(self, outline: RecipeOutline) -> ClausePerformer:
        """Return what carries out the clauses."""
        return ClausePerformer(outline)

    def bounds(self, step: int) -> tuple[int, float]:
        """Return the width and the margin of the beam within a step."""
        return self._width, self._margin

    def oddities(self, outline: RecipeOutline, transition: Transition) -> Iterator[str]:
        """Yield the name of each consequence of one clause."""
        return consequences.of_clause(outline, transition)

    def candidate_scores(self, choice: OpenChoice) -> list[float]:
        """Return what each candidate adds to the score of a reading."""
        return self.weights.log_probabilities(choice)

    def clause_score(self, outline: RecipeOutline, hypothesis: Hypothesis) -> float:
        """Return what the consequences of the last clause add to the score."""
        names = self.oddities(outline, hypothesis.transition)
        return sum(self.weights.consequences.get(name, 0) for name in names)

    def merge_key(self, hypothesis: Hypothesis) -> object:
        """Return a key that is equal for readings after which the rest of the recipe would be read alike."""
        kitchen = hypothesis.transition.kitchen
        return kitchen.used, *(mixture.node for mixture in kitchen.mixtures)

    def _advance(self, performer: ClausePerformer, number: int, beam: Sequence[Hypothesis | None]) -> list[Hypothesis]:
        """Read one more clause. Readings are tried best first, each with one answer changed from an earlier one."""
        queue: list[tuple[float, int, Answers]] = [(-(h.score if h else 0), rank, ()) for rank, h in enumerate(beam)]
        known: list[dict[Answers, tuple[OpenChoice, list[float]]]] = [{} for _ in beam]
        found: list[Hypothesis] = []
        best, (width, margin) = -math.inf, self.bounds(performer.outline.clauses[number].step)
        while queue and len(found) < 2 * width:
            cost, rank, forced = heapq.heappop(queue)
            if -cost < best - margin:
                break
            earlier = beam[rank]
            start = earlier.score if earlier else 0.0
            replay = _AnswerReplay(self.candidate_scores, known[rank], forced)
            transition = performer.perform(number, earlier.transition.kitchen if earlier else Kitchen(), replay.choose)
            hypothesis = Hypothesis(start + replay.score, transition, earlier, replay.choices, replay.score)
            hypothesis.score += self.clause_score(performer.outline, hypothesis)
            found.append(hypothesis)
            best = max(best, hypothesis.score)
            for answers, score in replay.alternatives():
                if start + score >= best - margin:
                    heapq.heappush(queue, (-start - score, rank, answers))
        return self._prune(found, best, width, margin) if len(found) > 1 else found

    def _prune(self, found: list[Hypothesis], best: float, width: int, margin: float) -> list[Hypothesis]:
        """Keep the best of the readings that leave the same kitchen, and then the best few of those."""
        found.sort(key=lambda hypothesis: -hypothesis.score)
        mass: dict[frozenset[str], float] = {}
        kept: dict[object, Hypothesis] = {}
        for hypothesis in found:
            inputs = frozenset(hypothesis.transition.inputs)
            mass[inputs] = mass.get(inputs, 0) + math.exp(hypothesis.score - best)
            if hypothesis.score >= best - margin and len(kept) < width:
                kept.setdefault(self.merge_key(hypothesis), hypothesis)
        total = sum(mass.values())
        for hypothesis in kept.values():
            hypothesis.support = mass[frozenset(hypothesis.transition.inputs)] / total
        return list(kept.values())


class _AnswerReplay:
    """Answers the choices of one clause: as `forced` says for the first ones, and then with the best candidate."""

    def __init__(
        self,
        scores: Callable[[OpenChoice], list[float]],
        known: dict[Answers, tuple[OpenChoice, list[float]]],
        forced: Answers,
    ) -> None:
        self.score = 0.0
        self.choices: list[tuple[OpenChoice, int]] = []
        self._scores = scores
        self._known = known
        self._forced = forced
        self._answers: Answers = ()
        self._open: list[tuple[Answers, float, list[float], int]] = []

    def choose(self, build: Callable[[], OpenChoice]) -> Referent:
        if self._answers not in self._known:
            choice = build()
            self._known[self._answers] = choice, self._scores(choice) if len(choice.candidates) > 1 else [0.0]
        choice, scores = self._known[self._answers]
        if len(self._answers) < len(self._forced):
            answer = self._forced[len(self._answers)]
        else:
            answer = scores.index(max(scores))
            self._open.append((self._answers, self.score, scores, answer))
        self._answers += (answer,)
        self.score += scores[answer]
        if len(scores) > 1:
            self.choices.append((choice, answer))
        return choice.candidates[answer]

    def alternatives(self) -> Iterator[tuple[Answers, float]]:
        """Yield the answers that differ at one choice that was not forced, each with its score up to there."""
        for answers, before, scores, chosen in self._open:
            for answer, score in enumerate(scores):
                if answer != chosen:
                    yield (*answers, answer), before + score
