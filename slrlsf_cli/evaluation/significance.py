"""Tests of several methods on several data sets (Demšar, 2006): Friedman's, and those that follow it."""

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
    significant: bool = False
    """Unless it is, no pair of methods counts as different."""


def _tied(left: Array, right: Array) -> Array:
    """Means of the same numbers in another order can differ in their last digit."""
    return np.asarray(np.isclose(left, right, rtol=1e-12, atol=0))


def shared_ranks(losses: Array) -> Array:
    """Along the last axis, from 1 for the least. Ties share their mean rank."""
    tied = _tied(losses[..., None], losses[..., None, :])
    behind = (losses[..., None] > losses[..., None, :]) & ~tied
    return np.asarray(behind.sum(axis=-1) + (tied.sum(axis=-1) + 1) / 2)


def rank_test(losses: Array, alpha: float = 0.05) -> RankTest:
    """`losses` has a row for each block, usually a data set, and a column for each method."""
    from scipy.special import fdtrc

    (n, k), mean_ranks = losses.shape, shared_ranks(losses).mean(axis=0)
    if n < 2 or k < 2:
        return RankTest(mean_ranks, n)
    chi_square = 12 * n / (k * (k + 1)) * float(np.square(mean_ranks - (k + 1) / 2).sum())
    if (spread := n * (k - 1) - chi_square) < 1e-9:
        f, p = None, math.exp((1 - n) * math.lgamma(k + 1))
    else:
        f = (n - 1) * chi_square / spread
        p = float(fdtrc(k - 1, (k - 1) * (n - 1), f))
    return RankTest(mean_ranks, n, chi_square, f, p, _nemenyi_quantile(k, alpha) * _rank_error(n, k), p < alpha)


def _rank_error(n: int, k: int) -> float:
    """The standard error of a difference in mean rank."""
    return math.sqrt(k * (k + 1) / (6 * n))


@cache
def _nemenyi_quantile(k: int, alpha: float) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - alpha, k, np.inf)) / math.sqrt(2)


class AgainstControl(NamedTuple):
    """Of one method. Wins and losses are the control's."""

    wins: int
    ties: int
    losses: int
    wilcoxon_p: float
    holm_p: float
    """The same, corrected for all methods that the control is tested against."""
    rank_difference: float
    """Positive where the control ranks better."""
    bonferroni_dunn: bool
    """Whether that difference is significant, which it never is unless the Friedman test is."""


class ControlTests(NamedTuple):
    critical_difference: float
    """Bonferroni-Dunn's."""
    others: dict[int, AgainstControl]
    """By column."""


def control_tests(losses: Array, control: int, test: RankTest, alpha: float) -> ControlTests:
    """Of one column of `losses` against each other."""
    from scipy.special import ndtri

    n, k = losses.shape
    others = [j for j in range(k) if j != control]
    leads = np.where(_tied(losses[:, others], losses[:, [control]]), 0, losses[:, others] - losses[:, [control]])
    p_values = np.array([_wilcoxon(own) for own in leads.T])
    difference = float(ndtri(1 - alpha / (2 * (k - 1)))) * _rank_error(n, k)
    found = {}
    for j, own, p, corrected in zip(others, leads.T, p_values.tolist(), holm(p_values).tolist(), strict=True):
        wins, ties, lost = (int(np.count_nonzero(np.sign(own) == sign)) for sign in (1, 0, -1))
        behind = float(test.mean_ranks[j] - test.mean_ranks[control])
        found[j] = AgainstControl(
            wins, ties, lost, p, corrected, behind, test.significant and abs(behind) >= difference
        )
    return ControlTests(difference, found)


def _wilcoxon(leads: Array) -> float:
    """Two-sided, without the ties."""
    from scipy.stats import wilcoxon

    # Equal leads must share a rank, whatever their last digits.
    leads = np.array([float(f"{lead:.10g}") for lead in leads if lead])
    return float(wilcoxon(leads).pvalue) if len(leads) > 1 else 1.0


def holm(p_values: Array) -> Array:
    order, corrected = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(corrected, 1))
