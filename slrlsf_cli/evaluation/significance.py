"""The Friedman test and Nemenyi's critical difference (Demšar, 2006; Eq. 31–32)."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array


class RankTest(NamedTuple):
    """The statistics are None with fewer than two methods or two blocks."""

    mean_ranks: Array
    n: int
    chi_square: float | None = None
    friedman_f: float | None = None
    """Also None if every block ranks the methods alike, which makes it infinite."""
    p_value: float | None = None
    critical_difference: float | None = None


def rank_test(losses: Array, alpha: float = 0.05) -> RankTest:
    """`losses` has a row for each block, usually a data set, and a column for each method. Ties share their ranks."""
    from scipy.special import fdtrc

    n, k = losses.shape
    # Means of the same numbers in another order can differ in their last digit.
    tied = np.isclose(losses[:, :, None], losses[:, None, :], rtol=1e-12, atol=0)
    behind = (losses[:, :, None] > losses[:, None, :]) & ~tied
    mean_ranks = (behind.sum(axis=2) + (tied.sum(axis=2) + 1) / 2).mean(axis=0)
    if n < 2 or k < 2:
        return RankTest(mean_ranks, n)
    chi_square = 12 * n / (k * (k + 1)) * float(np.square(mean_ranks - (k + 1) / 2).sum())
    difference = _nemenyi_quantile(k, alpha) * math.sqrt(k * (k + 1) / (6 * n))
    if (spread := n * (k - 1) - chi_square) < 1e-9:
        return RankTest(mean_ranks, n, chi_square, None, math.exp((1 - n) * math.lgamma(k + 1)), difference)
    f = (n - 1) * chi_square / spread
    return RankTest(mean_ranks, n, chi_square, f, float(fdtrc(k - 1, (k - 1) * (n - 1), f)), difference)


@cache
def _nemenyi_quantile(k: int, alpha: float) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - alpha, k, np.inf)) / math.sqrt(2)
