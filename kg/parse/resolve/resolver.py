"""From the clauses of a recipe to the nodes of its flow, in obedience to its corrections."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg.foods.knowledge import Knowledge
from kg.parse.resolve.builder import DraftAction, FlowBuilder
from kg.parse.resolve.choices import bundled_weights
from kg.parse.resolve.corrections import CorrectedSearch, Guesses, lacking, wanted_by_step
from kg.parse.resolve.kitchen import Mixture, bit_set, members, union
from kg.parse.resolve.leftovers import Leftovers
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.reading import Reading
from kg.parse.resolve.search import BeamSearch, Hypothesis
from kg.parse.steps import Manner

_MOST_ROUNDS = 6
"""So many corrections get a search each. Earlier ones share a search, which keeps time linear."""
_SURE = 0.999


class FlowResolver:
    """Searches for the best reading of a recipe, and finds a place for what it leaves over."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge, self._search = knowledge, search or BeamSearch(bundled_weights())

    def resolve(self, outline: RecipeOutline) -> FlowBuilder:
        """Return the best reading, with what the names have meant.

        Corrections are applied in the order of their steps, each to the flow that the earlier ones gave.
        """
        wanted, weights = wanted_by_step(outline), self._search.weights.confidence
        built, refused = self.build(outline, self._search.best(outline)), 0
        for last in list(wanted)[-_MOST_ROUNDS:]:
            so_far, held = {step: lines for step, lines in wanted.items() if step <= last}, built.held_by_step()
            unwanted = union(held[step] & ~lines for step, lines in so_far.items())
            refused |= unwanted & bit_set(built.inferred)
            if unwanted or any(lacking(outline, lines, held[step]) for step, lines in so_far.items()):
                built = self._corrected(built, outline, so_far, unwanted, refused)
        for action in built.actions:
            if action.step not in wanted and (facts := evidence(action)):
                odds = sum(weights.get(name, 0) * value for name, value in facts.items())
                action.confidence = min(max(round(1 / (1 + math.exp(-odds)), 2), 0.01), 0.99)
        return built

    def build(
        self, outline: RecipeOutline, history: Sequence[Hypothesis], settled: int = -1, refused: int = 0
    ) -> FlowBuilder:
        """Write a reading down, and attach its leftovers.

        No food is added to the steps up to `settled`. A line whose guessed place was `refused` gets no second guess.
        """
        built = FlowBuilder(outline, history)
        unused = outline.everything & ~(history[-1].reading.after.used if history else 0)
        built.inferred.update(members(unused & refused))
        Leftovers(built, outline, self._knowledge, self._search.weights, settled).attach(unused & ~refused)
        return built

    def _corrected(
        self, shown: FlowBuilder, outline: RecipeOutline, wanted: dict[int, int], unwanted: int, refused: int
    ) -> FlowBuilder:
        """Search again. The guesses of the flow that was shown are kept up to the last corrected step."""
        last, guesses = max(wanted), defaultdict[int, list[Mixture]](list)
        for action, reading in shown.stated():
            if reading.clause.step <= last:
                guesses[reading.number] += (guess for guess in action.guesses if not guess.held & unwanted)
        accepted = [each.reading for each in shown.history if each.reading.clause.step < last]
        search = CorrectedSearch(self._search.weights, wanted, guesses, accepted)
        built = self.build(outline, search.best(outline), last, refused)
        moved = list(_better_places(built, wanted, guesses))
        for number, mixture in moved:
            guesses[number].append(mixture)
        return self.build(outline, search.best(outline), last, refused) if moved else built


def evidence(action: DraftAction) -> dict[str, float] | None:
    """Return what a logistic model judges an action's inputs by, or None if the parser had no choice to make."""
    found = action.hypothesis
    if found is None or not (found.choices or action.guessed_ingredient or action.guessed_branch):
        return None
    is_searched = not action.guessed_ingredient  # What the search was sure of says nothing of a guess.
    return {
        "always": 1.0,
        "odds of the answers": is_searched * _logit(math.exp(found.log_probability)),
        "odds in the beam": is_searched * _logit(found.support),
        "guessed ingredient": action.guessed_ingredient,
        "guessed branch": action.guessed_branch,
        "name not found": found.reading.vague or found.reading.unlisted_object,
        "mixtures at hand": math.log1p(len(found.reading.kitchen.made())),
    }


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1 - _SURE), _SURE)
    return math.log(bounded / (1 - bounded))


def _better_places(built: FlowBuilder, wanted: dict[int, int], guesses: Guesses) -> Iterator[tuple[int, Mixture]]:
    """Yield an earlier clause for what a step was only given at its end: the milk goes in before the baking."""
    steps = defaultdict[int, list[tuple[Reading, int]]](list)
    for _, reading in built.stated():
        if reading.result and not reading.lining and reading.clause.step in wanted:
            steps[reading.clause.step].append((reading, reading.result.sources))
    for readings in steps.values():
        end, whole = readings[-1]
        placed = {guess.node for guess in guesses[end.number]}
        for mixture in (mixture for mixture in end.supplied if mixture.node not in placed):
            rivals = [each for each, sources in readings if not sources & ~whole and each.number > mixture.clause]
            if (best := max(rivals, key=lambda each: _welcome(each, mixture))) is not end:
                yield best.number, mixture


def _welcome(reading: Reading, mixture: Mixture) -> tuple[bool, ...]:
    """Return the reasons for a clause to take a mixture that it does not name, the weightiest first."""
    manner, is_alone = reading.clause.manner, len(reading.mixtures) - len(reading.supplied) < 2
    return (
        bool(reading.vague or reading.unlisted_foods),
        not mixture.raw and manner is Manner.ADDS and is_alone,
        bool(reading.raw_lines & (mixture.foods >> 1 | mixture.foods << 1)),
        manner in (Manner.ADDS, Manner.MIXES, Manner.COOKS),
    )
