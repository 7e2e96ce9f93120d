"""A beam search for the best reading of a whole recipe, in which a later clause can overturn an earlier choice."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kg.parse.resolve.choices import BuildChoice, Choose, OpenChoice, Referent, ResolverWeights
from kg.parse.resolve.kitchen import Kitchen, Mixture
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.reading import Reading
from kg.parse.steps import Kind, LineFit, Manner, Role

_LAST_CLAUSES = 60

Answers = tuple[int, ...]
"""The candidate that is picked at each choice of a clause."""
ScoredChoices = dict[Answers, tuple[OpenChoice, list[float]]]
"""The choice that comes after some answers, with the scores of its candidates."""


@dataclass(eq=False, slots=True)
class Hypothesis:
    """A reading of a recipe up to some clause."""

    score: float
    reading: Reading
    earlier: "Hypothesis | None"
    choices: Sequence[tuple[OpenChoice, int]]
    """The choices of the last clause, each with its answer."""
    log_probability: float
    """Of those answers, given the earlier clauses."""
    support: float = 1.0
    """The share of the beam that read the last clause alike."""


class BeamSearch:
    """Keeps the `width` best readings after each clause, but none whose score is `margin` below the best.

    Most choices have one candidate far ahead of the others, so most clauses are read once.
    """

    def __init__(self, weights: ResolverWeights, width: int = 3, margin: float = 1.8) -> None:
        self.weights, self._bounds = weights, (width, margin)

    def best(self, outline: Outline) -> list[Hypothesis]:
        """Return the best reading, after each clause."""
        beam: Sequence[Hypothesis | None] = [None]
        for number in range(len(outline.clauses)):
            beam = self._advance(outline, number, beam)
        history, step = [], max(filter(None, beam), key=self._final_score, default=None)
        while step:
            history.append(step)
            step = step.earlier
        return history[::-1]

    def read(self, outline: Outline, number: int, kitchen: Kitchen, choose: Choose) -> Reading:
        """Carry out one clause."""
        reading = Reading.begin(outline, number, kitchen)
        reading.perform(choose)
        return reading

    def bounds(self, outline: Outline, number: int) -> tuple[int, float]:
        """Return the width and the margin of the beam after a clause.

        Rivals that differ for good would fill it, so far from the end of a long recipe it is often narrowed to one.
        """
        return (1, 0) if number % 4 == 0 and number + _LAST_CLAUSES < len(outline.clauses) else self._bounds

    def candidate_scores(self, choice: OpenChoice) -> list[float]:
        """Return what each candidate adds to the score of a reading."""
        return self.weights.of[choice.question].log_probabilities(choice)

    def clause_score(self, hypothesis: Hypothesis) -> float:
        """Return what the consequences of the last clause add to the score."""
        return sum(self.weights.consequences.get(name, 0) for name in self.oddities(hypothesis.reading))

    def oddities(self, reading: Reading) -> Iterator[str]:
        """Yield the name of each consequence that speaks against the reading of one clause."""
        outline = reading.outline
        seen: dict[Mixture, Role] = {}
        for argument, found in reading.referents.items():
            term, role = argument.term, argument.role
            if not found and term.fit >= LineFit.SHORT and term.kind is Kind.FOOD:
                yield "listed food not found"
            for mixture in found if role is not Role.SOURCE and not argument.alternative else ():
                is_more = mixture.raw and mixture.foods & reading.kitchen.used
                if mixture in seen and not is_more and (seen[mixture] is not role or term.kind is Kind.MIXTURE):
                    yield "one mixture named twice"
                seen[mixture] = role
        is_alone = len(reading.inputs) == 1 and not reading.unlisted_foods and not reading.utensils
        if is_alone and (reading.clause.manner is Manner.ADDS or any(a.role is Role.TARGET for a in reading.referents)):
            yield "added to nothing"
        if reading.number == outline.last_group:
            left_out = outline.everything & ~outline.named & ~reading.used
            yield from ["line left out of the last group"] * left_out.bit_count()

    def merge_key(self, kitchen: Kitchen) -> object:
        """Return a key that is equal for kitchens in which the rest of the recipe would be read alike."""
        return kitchen.used, *(mixture.node for mixture in kitchen.mixtures)

    def _final_score(self, hypothesis: Hypothesis) -> float:
        """Return the score of a finished reading, less a cost for what it leaves undone."""
        outline, kitchen = hypothesis.reading.outline, hypothesis.reading.after
        unused, dish = outline.everything & ~kitchen.used, kitchen.last.sources if kitchen.last else 0
        loose = [bool(m.sources & ~dish) for m in kitchen.mixtures[:-1] if m.sources and m.is_whole]
        counts = {
            "named line unused": (unused & outline.named).bit_count(),
            "unnamed line unused": (unused & ~outline.named).bit_count(),
            "part goes nowhere": loose.count(True),
            "rest goes nowhere": loose.count(False),
            "line partly used": sum(share is not None and share < 0.9 for share, _ in kitchen.portions.values()),
        }
        return hypothesis.score + sum(self.weights.consequences.get(name, 0) * count for name, count in counts.items())

    def _advance(self, outline: Outline, number: int, beam: Sequence[Hypothesis | None]) -> list[Hypothesis]:
        """Read one more clause. Readings are tried best first, each with one answer changed from an earlier one."""
        queue: list[tuple[float, int, Answers]] = [(-(h.score if h else 0), rank, ()) for rank, h in enumerate(beam)]
        scored: list[ScoredChoices] = [{} for _ in beam]
        found: list[Hypothesis] = []
        best, (width, margin) = -math.inf, self.bounds(outline, number)
        while queue and len(found) < 2 * width and -queue[0][0] >= best - margin:
            _, rank, forced = heapq.heappop(queue)
            hypothesis, alternatives = self._extend(outline, number, beam[rank], scored[rank], forced)
            found.append(hypothesis)
            best = max(best, hypothesis.score)
            for score, answers in alternatives:
                if score >= best - margin:
                    heapq.heappush(queue, (-score, rank, answers))
        return self._prune(found, best, width, margin) if len(found) > 1 else found

    def _extend(
        self, outline: Outline, number: int, earlier: Hypothesis | None, scored: ScoredChoices, forced: Answers
    ) -> tuple[Hypothesis, list[tuple[float, Answers]]]:
        """Read a clause with its first answers `forced`, and then with the best candidates.

        Also return the answers that differ at one choice that was not forced, each with its score up to there.
        """
        start, kitchen = (earlier.score, earlier.reading.after) if earlier else (0.0, Kitchen())
        answers: Answers = ()
        alternatives: list[tuple[float, Answers]] = []
        total, choices = 0.0, []

        def choose(build: BuildChoice) -> Referent:
            nonlocal answers, total
            if answers not in scored:
                choice = build()
                scored[answers] = choice, self.candidate_scores(choice) if len(choice.candidates) > 1 else [0.0]
            (choice, scores), is_forced = scored[answers], len(answers) < len(forced)
            answer = forced[len(answers)] if is_forced else scores.index(max(scores))
            if not is_forced:
                alternatives.extend([(start + (total + s), (*answers, n)) for n, s in enumerate(scores) if n != answer])
            if len(scores) > 1:
                choices.append((choice, answer))
            answers, total = (*answers, answer), total + scores[answer]
            return choice.candidates[answer]

        reading = self.read(outline, number, kitchen, choose)
        hypothesis = Hypothesis(start + total, reading, earlier, choices, total)
        hypothesis.score += self.clause_score(hypothesis)
        return hypothesis, alternatives

    def _prune(self, found: list[Hypothesis], best: float, width: int, margin: float) -> list[Hypothesis]:
        """Keep the best of the readings that leave the same kitchen, and then the best few of those."""
        mass: dict[frozenset[str], float] = defaultdict(float)
        kept: dict[object, Hypothesis] = {}
        for hypothesis in sorted(found, key=lambda hypothesis: -hypothesis.score):
            mass[frozenset(hypothesis.reading.inputs)] += math.exp(hypothesis.score - best)
            if hypothesis.score >= best - margin and len(kept) < width:
                kept.setdefault(self.merge_key(hypothesis.reading.after), hypothesis)
        for hypothesis in kept.values():
            hypothesis.support = mass[frozenset(hypothesis.reading.inputs)] / sum(mass.values())
        return list(kept.values())
