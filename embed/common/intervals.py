"""Bootstrap intervals for questions that come in groups, such as the questions about one recipe."""

from dataclasses import dataclass

import numpy as np

from embed.common.arrays import Floats, Ints


@dataclass(frozen=True)
class Interval:
    """A mean with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, resampled: Floats) -> "Interval":
        """Make the interval from the values that a mean takes in many resamples."""
        low, high = np.quantile(resampled, [0.025, 0.975])
        return cls(float(value), float(low), float(high))


def resampled_means(
    values: Floats, groups: Ints, counted: Floats | None = None, *, seed: int, resamples: int
) -> Floats:
    """Return the mean of `values` in each resample of whole groups.

    `counted` is 1 for the questions that enter the mean and 0 for the rest. The same groups and seed give the same
    resamples, so the results of several calls are paired.
    """
    counted = np.ones(len(values)) if counted is None else counted
    names, group = np.unique(groups, return_inverse=True)
    totals = np.stack([np.bincount(group, values * counted), np.bincount(group, counted)])
    random, size = np.random.default_rng(seed), len(names)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(resamples))
    sums, sizes = np.array([totals @ draw for draw in draws]).T
    means: Floats = np.where(sizes > 0, sums / np.maximum(sizes, 1), totals[0].sum() / totals[1].sum())
    return means
