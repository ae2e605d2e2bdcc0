"""A rising curve from a linear model's logits to calibrated ones.

A linear score grows with every word that points to a label, long after the label's chance has levelled off. With
hundreds of labels, the top of the scale then holds many cells that are far less sure than they look.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..arrays import Array
from .losses import sigmoid

KNOTS = (-4.0, -2.0, 0.0, 2.0, 5.0)
"""Models store slopes for these, so they never change."""
_LEAST_SLOPE = 0.02
"""Keeps every ranking."""
_PRIOR_WIDTH = 0.3
"""Of the change of slope at a knot."""
_SHIFT_WIDTH = 2.0
"""Hardly a constraint, so that the probabilities still add up to the number of present cells."""
_LEAST_GAIN = 4.0
"""In held-out log likelihood: about twice what these numbers gain by chance. A stricter bar did worse in validation."""
_NEWTON_STEPS, _LONGEST_STEP = 30, 0.25
_LOW_BINS = 24
"""Nearly all cells lie below the first knot. They are fitted in bins, each a third of a logit wide."""
_FAR = 1000.0
"""Beyond any logit."""

Bends: TypeAlias = tuple[float, ...]
"""The shift below the first knot, and then the slope from each knot on. Empty for no change."""


def bent(logits: Array, bends: Bends) -> Array:
    if not bends:
        return logits
    shift, *slopes = bends
    result, high = logits + shift, logits > KNOTS[0]
    own = logits[high]
    result[high] += sum(
        change * np.maximum(own - knot, 0) for knot, change in zip(KNOTS, np.diff([1, *slopes]).tolist(), strict=True)
    )
    return result


def straightened(logits: Array, bends: Bends) -> Array:
    """The inverse of `bent`."""
    linear = np.array([-_FAR, *KNOTS, _FAR])
    result, high = logits - bends[0], logits > KNOTS[0] + bends[0]
    result[high] = np.interp(logits[high], bent(linear, bends), linear)
    return result


def checked_bends(stored: Sequence[float]) -> Bends:
    if len(stored) not in (0, 1 + len(KNOTS)) or not (np.isfinite(stored).all() and min(stored[1:], default=1) > 0):
        raise ValueError("its calibration is no rising curve")
    return tuple(map(float, stored))


def fit_bends(logits: Array, truth: Array, known: Array) -> Bends:
    """To the known cells of held-out rows, with all labels pooled. None, unless they are clearly likelier.

    `truth` has the chance that each cell is present.
    """
    z, present, count = _pooled(logits[known], truth[known])
    # This matrix takes the shift and each slope's excess over 1 to the shift and each change of slope.
    differences = np.eye(1 + len(KNOTS)) - np.diag([0, *[1] * (len(KNOTS) - 1)], -1)
    basis = np.column_stack([np.ones(len(z)), _hinges(z)]) @ differences
    prior = differences.T @ differences / _PRIOR_WIDTH**2
    prior[0, 0] = 1 / _SHIFT_WIDTH**2
    excess, least = np.zeros(len(prior)), np.array([-np.inf, *[_LEAST_SLOPE - 1] * len(KNOTS)])
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(z + basis @ excess)
        uphill, hessian = (
            basis.T @ (present - count * p) - prior @ excess,
            (basis.T * (count * p * (1 - p))) @ basis + prior,
        )
        free = np.flatnonzero((excess > least) | (uphill > 0))
        step = np.linalg.solve(hessian[free][:, free], uphill[free])
        longest = np.abs(step).max()
        excess[free] = np.maximum(excess[free] + step / max(1, longest / _LONGEST_STEP), least[free])
        if longest < 1e-3:
            break
    bends = (round(float(excess[0]), 4), *(1 + excess[1:]).round(4).tolist())
    before, after = (count @ np.logaddexp(0, own) - present @ own for own in (z, bent(z, bends)))
    return bends if before - after > _LEAST_GAIN else ()


def _pooled(logits: Array, truth: Array) -> tuple[Array, Array, Array]:
    """Logits, how many present cells each stands for, and how many cells."""
    high = logits > KNOTS[0]
    low = logits[~high]
    bins = np.minimum(3 * (KNOTS[0] - low), _LOW_BINS - 1).astype(np.intp)
    odds, present, count = (np.bincount(bins, own, _LOW_BINS) for own in (np.exp(low), truth[~high], None))
    binned = np.log((odds + 1e-30) / np.maximum(count, 1))
    return np.append(binned, logits[high]), np.append(present, truth[high]), np.append(count, np.ones(high.sum()))


def _hinges(logits: Array) -> Array:
    return np.asarray(np.maximum(logits[:, None] - np.array(KNOTS), 0))
