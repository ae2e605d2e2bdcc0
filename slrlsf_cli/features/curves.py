"""A rising, piecewise linear function for each column of measurements, which tames its skew and its tails."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..arrays import Array

_SCORES = np.linspace(-3.6, 3.6, 37)
"""Knots lie at the quantiles of these normal scores, so the tails have as many as the middle."""
_SHARES = np.array([0, *map(NormalDist().cdf, _SCORES[1:-1]), 1])
_RANK_SHARE = 0.6
"""Of a bent column. The rest is normal scores, which keep the tails apart. Either alone did worse in validation."""
_WELL_SHAPED = (0.98, 0.995)
"""The correlation of a column with its normal scores or ranks, from where it is bent to where it stays straight."""
_OUTER_KNOTS = 8
"""The slope beyond the training range is that across so many of the last knots."""
_FARTHEST = (1.0, 30.0)
"""How far past the training range a bent column and a straight one go on, in standard deviations. A heavy tail gives
new extremes all the time, and they must not outweigh the rest of their row."""


class Curves(NamedTuple):
    """Columns by knots. Beyond the first and the last knot a function is flat."""

    knots: Array
    levels: Array

    def apply(self, values: Array) -> Array:
        """In place. Each column is a row of `values`."""
        for column, knots, levels in zip(values, self.knots, self.levels, strict=True):
            column[:] = np.interp(column, knots, levels)
        return values

    def inverse(self, levels: Array) -> Array:
        """For each column, the value that has this level."""
        return np.array([np.interp(*own) for own in zip(levels, self.levels, self.knots, strict=True)])


def fit_curves(values: Array) -> Curves:
    """Levels have a mean of about 0 and a variance of about 1. Each column is a row of `values`, which gets sorted."""
    values.sort(axis=1)
    n_known = values.shape[1] - np.isnan(values).sum(axis=1, keepdims=True)
    knots = np.take_along_axis(values, (_SHARES * (n_known - 1)).round().astype(int), axis=1)
    below, upto = (
        np.array([column.searchsorted(own, side) for column, own in zip(values, knots, strict=True)]).reshape(
            knots.shape
        )
        for side in ("left", "right")
    )
    ranks = (below + upto) / (2 * n_known)
    # A knot stands for the rows that tie with it, unless the knot before has those, and half of the rows on each side.
    ties = upto - np.maximum(below, np.pad(upto[:, :-1], ((0, 0), (1, 0))))
    between = np.pad(np.maximum(below[:, 1:] - upto[:, :-1], 0), ((0, 0), (1, 1)))
    weights = (ties + (between[:, :-1] + between[:, 1:]) / 2) / n_known
    straight, even, bell = (_standardised(own, weights) for own in (knots, ranks, np.interp(ranks, _SHARES, _SCORES)))
    correlation = np.maximum(*((straight * own * weights).sum(axis=1) for own in (even, bell)))
    straightness = np.interp(correlation, _WELL_SHAPED, (0, 1))
    bent = _standardised(_RANK_SHARE * even + (1 - _RANK_SHARE) * bell, weights)
    levels = bent + straightness[:, None] * (straight - bent)
    return _extended(knots, levels, np.interp(straightness, (0, 1), _FARTHEST))


def _standardised(values: Array, weights: Array) -> Array:
    centred = values - (values * weights).sum(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred**2 * weights).sum(axis=1, keepdims=True) + 1e-300))


def _extended(knots: Array, levels: Array, reach: Array) -> Curves:
    """With a further knot at each end, so that values beyond the training range keep their order and distance."""
    ends = []
    for end, inner, farthest in ((0, _OUTER_KNOTS, -reach), (-1, -1 - _OUTER_KNOTS, reach)):
        # Where the last knots tie, the slope is that across the whole range.
        tied = knots[:, end] == knots[:, inner]
        run, rise = (own[:, end] - np.where(tied, own[:, -1 - end], own[:, inner]) for own in (knots, levels))
        added = farthest + levels[:, end]
        ends.append((knots[:, end] + farthest * run / np.where(rise == 0, 1, rise), added))
    (first_knot, first_level), (last_knot, last_level) = ends
    return Curves(np.column_stack([first_knot, knots, last_knot]), np.column_stack([first_level, levels, last_level]))
