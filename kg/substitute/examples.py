"""From swaps that people made to lists that a network can learn from, none of which counts its own answer."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from embed.common.arrays import Floats, Ints
from embed.rank.lists import WIDTH, Lists, draw
from embed.rank.model import SwapTrainingData
from kg.core.flow import Flow, Ingredient
from kg.core.progress import Progress
from kg.substitute.scoring import IngredientSignals, Scorer, term_in

FOLDS = 10
"""Recipes fall into folds by their digest. Fold 0 is held out, in the starter and in every store."""
SHORTLIST = 200


@dataclass(frozen=True, slots=True)
class Example:
    """A person put the candidate in row `answer` in the place of an ingredient."""

    flow: Flow
    ingredient: Ingredient
    digest: int
    answer: int


def without_fold(data: SwapTrainingData, fold: int) -> SwapTrainingData:
    """The swaps of all recipes outside a fold."""
    kept = data.recipes % FOLDS != fold
    return replace(data, swaps=data.swaps.only(kept), recipes=data.recipes[kept])


def make_lists(
    examples: Sequence[Example],
    scorer_for: Callable[[int], Scorer],
    *,
    feedback: bool,
    seed: int,
    progress: Progress,
) -> Lists:
    """`scorer_for(fold)` must know no swap of that fold's recipes. `feedback` chooses the second network's signals."""
    generator, scorers = np.random.default_rng(seed), [scorer_for(fold) for fold in range(FOLDS)]
    names = scorers[0].feedback_names if feedback else scorers[0].names
    signals = np.empty((len(examples), WIDTH, len(names)), np.float16)
    stands_for, held_out = np.empty((len(examples), WIDTH), np.float32), np.empty(len(examples), bool)
    made = missed = 0
    for done, (scorer, example, question) in enumerate(_questions(examples, scorers)):
        progress("Weighing feedback" if feedback else "Weighing what authors offer", done, len(examples))
        (found,) = np.nonzero(question.shortlist.rows == example.answer)
        if not len(found):
            missed += example.digest % FOLDS == 0
            continue
        positions, stands_for[made] = draw(len(question.shortlist.rows), found[0], generator)
        signals[made], held_out[made] = _signals(scorer, question, positions, feedback), example.digest % FOLDS == 0
        made += 1
    return Lists(names, signals[:made], stands_for[:made], held_out[:made], missed)


def _questions(
    examples: Sequence[Example], scorers: Sequence[Scorer]
) -> Iterator[tuple[Scorer, Example, IngredientSignals]]:
    """Name by name, so that what all folds share is worked out once, and few shortlists are kept at a time."""
    foods = scorers[0].candidates.knowledge.foods
    by_term = defaultdict(list)
    for example in examples:
        by_term[term_in(example.flow, example.ingredient, foods)].append(example)
    for term in sorted(by_term, key=lambda term: (term.food, term.name)):
        for example in by_term[term]:
            scorer = scorers[example.digest % FOLDS]
            yield scorer, example, scorer.questions(example.flow, [example.ingredient])[0]
        for scorer in scorers:
            scorer.shortlist.cache_clear()


def _signals(scorer: Scorer, question: IngredientSignals, positions: Ints, feedback: bool) -> Floats:
    return scorer.with_feedback(question, positions) if feedback else question.signals[positions]
