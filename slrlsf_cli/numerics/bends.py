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
"""Below the first, logits stay as they are. Models store slopes for these, so they never change."""
_LEAST_SLOPE = 0.02
"""Keeps every ranking."""
_PRIOR_WIDTH = 0.3
"""Of the change of slope at a knot."""
_LEAST_GAIN = 8.0
"""In held-out log likelihood. Five free slopes gain so much by chance in under one case of a hundred."""
_NEWTON_STEPS, _LONGEST_STEP = 30, 0.25
_FAR = 1000.0
"""Beyond any logit."""

Slopes: TypeAlias = tuple[float, ...]
"""From each knot on. Empty for a straight line."""


def bent(logits: Array, slopes: Slopes) -> Array:
    if not slopes:
        return logits
    # Nearly all cells lie below the first knot.
    result, high = logits.copy(), logits > KNOTS[0]
    result[high] += _hinges(logits[high]) @ np.diff([1, *slopes])
    return result


def straightened(logits: Array, slopes: Slopes) -> Array:
    """The inverse of `bent`."""
    linear = np.array([-_FAR, *KNOTS, _FAR])
    return np.asarray(np.interp(logits, bent(linear, slopes), linear))


def checked_slopes(stored: Sequence[float]) -> Slopes:
    if len(stored) not in (0, len(KNOTS)) or not all(0 < slope < np.inf for slope in stored):
        raise ValueError("its calibration is no rising curve")
    return tuple(map(float, stored))


def fit_slopes(logits: Array, truth: Array, known: Array) -> Slopes:
    """To the known cells of held-out rows, with all labels pooled. Straight, unless a bend is clearly likelier.

    `truth` has the chance that each cell is present.
    """
    cells = (logits > KNOTS[0]) & known
    z, present = logits[cells].astype(float), truth[cells].astype(float)
    # The changes of slope at the knots are this matrix times how far each slope is from 1.
    differences = np.eye(len(KNOTS)) - np.eye(len(KNOTS), k=-1)
    stretches, prior = _hinges(z) @ differences, differences.T @ differences / _PRIOR_WIDTH**2
    excess, least = np.zeros(len(KNOTS)), _LEAST_SLOPE - 1
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(z + stretches @ excess)
        uphill, hessian = stretches.T @ (present - p) - prior @ excess, (stretches.T * (p - p * p)) @ stretches + prior
        free = np.flatnonzero((excess > least) | (uphill > 0))
        step = np.linalg.solve(hessian[free][:, free], uphill[free])
        longest = np.abs(step).max(initial=0)
        excess[free] = np.maximum(excess[free] + step / max(1, longest / _LONGEST_STEP), least)
        if longest < 1e-3:
            break
    slopes = tuple((1 + excess).round(4).tolist())
    return slopes if _log_loss(z, present) - _log_loss(bent(z, slopes), present) > _LEAST_GAIN else ()


def _hinges(logits: Array) -> Array:
    return np.asarray(np.maximum(logits[:, None] - np.array(KNOTS), 0))


def _log_loss(logits: Array, present: Array) -> float:
    return float((np.logaddexp(0, logits) - present * logits).sum())
