"""The probability that an action joins the right inputs: a logistic model over what the search saw."""

import math
from collections.abc import Mapping

from kg.parse.resolve.draft import DraftAction

_SURE = 0.999


def evidence(action: DraftAction) -> dict[str, float] | None:
    """Return what bears on an action's inputs, or None if the parser had no choice to make."""
    reading = action.reading
    if reading is None or not (reading.choices or action.guessed_ingredient or action.guessed_branch):
        return None
    args = reading.transition.arguments
    is_searched = not action.guessed_ingredient  # What the search was sure of says nothing of a guess.
    return {
        "always": 1.0,
        "odds of the answers": is_searched * _logit(math.exp(reading.log_probability)),
        "odds in the beam": is_searched * _logit(reading.support),
        "guessed ingredient": action.guessed_ingredient,
        "guessed branch": action.guessed_branch,
        "name not found": args.vague or args.unlisted_object,
        "mixtures at hand": math.log1p(len(args.kitchen.made())),
    }


def confidence(action: DraftAction, weights: Mapping[str, float]) -> float | None:
    """Return the calibrated probability, to two places, or None if the parser had no choice to make."""
    if (found := evidence(action)) is None:
        return None
    odds = sum(weights.get(name, 0) * value for name, value in found.items())
    return min(max(round(1 / (1 + math.exp(-odds)), 2), 0.01), 0.99)


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1 - _SURE), _SURE)
    return math.log(bounded / (1 - bounded))
