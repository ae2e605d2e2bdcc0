"""How many of the likeliest unknown cells can be called present at a promised precision."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid

_SAFETY = 1.4
"""In standard errors: a little over the 1.28 of nine cases in ten, since the lowest cut that passes is taken."""
_SAFETY_AMONG_TICKS = 2.0
"""More, since the reading of the sheet may be off too."""
_LEAST_LOGIT = -3.0
"""Cells below it say nothing about those that may be filled."""
_KNOTS = (0.0, 1.5, 3.0)
_PRIOR_WIDTHS = np.array([0.5, 0.1, 0.2, 0.2, 0.2])
"""Of the calibration curve's shift, slope and bends. A few known cells then leave it near the model's own word."""
_NEWTON_STEPS = 20
_RATE_WIDTH = 0.15
"""Of the prior on the share that is ticked."""
_SURE_YET_WRONG = 0.035
"""The share of a model's surest cells that is taken to be absent. Ticks alone cannot tell them from forgotten ones."""


class Checks(NamedTuple):
    """Cells that show how far held-out logits can be trusted."""

    logits: Array
    present: Array
    weights: Array
    among_ticks: Array
    """Whether a present label may have been passed over."""


def count_among_gaps(checks: Checks, unknown: Array, precision: float) -> int:
    """How many cells to fill, given the held-out logits of the unknown ones."""
    curve, covariance = _calibration(checks, 1.0)
    logits = -np.sort(-unknown[unknown > _LEAST_LOGIT].astype(float))
    basis = _basis(logits)
    p = sigmoid(logits + basis @ curve[:-1])
    return _most_that_are_safe(p, basis * (p * (1 - p))[:, None], covariance[:-1, :-1], precision, _SAFETY)


def count_among_ticks(
    checks: Checks, ticked_share: float, logits: Array, evidence: Array, passed_over: Array, precision: float
) -> int:
    """For empty cells in the order of filling. The share that is ticked is fitted again, so that its doubt counts."""
    curve, covariance = _calibration(checks, ticked_share)
    basis, missed = _basis(logits), 1 - curve[-1]
    before = sigmoid(logits + basis @ curve[:-1])
    odds = before * (1 - _SURE_YET_WRONG) / (1 - before * (1 - _SURE_YET_WRONG))
    p = 1 - 1 / (1 + odds * np.minimum(np.exp(evidence), np.where(passed_over, missed, 1)))
    by_curve = basis * ((1 - before) * (1 + odds))[:, None]
    slopes = np.column_stack([by_curve, passed_over / -missed]) * (p * (1 - p))[:, None]
    return _most_that_are_safe(p, slopes, covariance, precision, _SAFETY_AMONG_TICKS)


def _basis(logits: Array) -> Array:
    bends = (np.maximum(logits - knot, 0) for knot in _KNOTS)
    return np.column_stack([np.ones(len(logits)), logits - _KNOTS[1], *bends])


def _calibration(checks: Checks, ticked_share: float) -> tuple[Array, Array]:
    """A piecewise linear correction of the logits followed by the share that is ticked, and their covariance."""
    logits, present, weights, among_ticks = (own[checks.logits > _LEAST_LOGIT] for own in checks)
    # Unequal weights are worth fewer cells.
    weights = weights * weights.sum() / (weights @ weights + 1e-30)
    basis, prior = _basis(logits.astype(float)), np.diag(np.append(_PRIOR_WIDTHS, _RATE_WIDTH) ** -2)
    start = np.append(np.zeros(len(_PRIOR_WIDTHS)), min(ticked_share, 0.999))
    curve = start.copy()
    for _ in range(_NEWTON_STEPS):
        p, rate = sigmoid(logits + basis @ curve[:-1]).clip(1e-9, 1 - 1e-9), np.where(among_ticks, curve[-1], 1)
        slopes = np.column_stack([basis * (rate * p * (1 - p))[:, None], p * among_ticks])
        weighted = slopes * (weights / (rate * p * (1 - rate * p)))[:, None]
        covariance = np.linalg.inv(slopes.T @ weighted + prior)
        step = covariance @ (weighted.T @ (present - rate * p) - prior @ (curve - start))
        curve += step / max(1, 4 * np.abs(step).max())
        curve[-1] = np.clip(curve[-1], 0.02, 0.999)
    return curve, covariance


def _most_that_are_safe(p: Array, slopes: Array, covariance: Array, precision: float, safety: float) -> int:
    """Of cells with these probabilities: the most, from the first on, whose mistakes stay within what is allowed.

    `slopes` has the derivatives of each probability by the numbers whose `covariance` is given.
    """
    counts, totals = np.arange(1, len(p) + 1), np.cumsum(slopes, axis=0)
    variance = np.cumsum(p * (1 - p)) + (totals @ covariance * totals).sum(axis=1)
    # Mistakes are whole numbers, and the half is the usual correction for that.
    allowed = np.floor(counts * (1 - precision) + 1e-9) + 0.5
    return int(counts[np.cumsum(1 - p) + safety * np.sqrt(variance) <= allowed].max(initial=0))
