"""Sheets with one tick a row, chosen from the labels that apply.

The more labels a row has, the more alike are the chances of its best ones to get the tick. That is all that tells how
many there are, so the estimate is rough.
"""

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid
from ..numerics.rowwise import chances
from .weights import ramp

_COUNTS = (1.02, 1.12, 1.25, 1.45, 1.7, 2.0, 2.5, 3.2)
_MOST_CELLS = 60_000
_TEMPER = 0.5
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(3)


def one_tick_weight(Y: Array, ordinary: Array) -> float:
    """1 if rows have one tick where chance would often give more, falling to 0 as 4% of them have several."""
    ticks = np.count_nonzero(Y > 0, axis=1)
    n_ticked, n_several = ordinary @ (ticks > 0), ordinary @ (ticks > 1)
    shares = ordinary @ (Y > 0) / max(ordinary.sum(), 1)
    by_chance = ordinary.sum() * (shares.sum() ** 2 - shares @ shares) / 2
    several_labels = ramp(int(np.count_nonzero(shares)), 2, 3)
    # With half of the ticks lost, a sheet that rarely has two labels a row looks much the same, but has empty rows.
    return float(several_labels * ramp(by_chance, 5, 20) * (1 - ramp(n_several / max(n_ticked, 1), 0.002, 0.02)))


def fit_single(scores: Array, Y: Array, caution: float, count: float | None, seed: int) -> tuple[float, float]:
    """The slope and shift of the logits, under which rows with a tick have the likeliest `count` of labels."""
    from scipy.optimize import minimize_scalar

    rows = np.random.default_rng(seed).permutation(np.flatnonzero((Y > 0).any(axis=1)))
    rows = rows[: max(300, _MOST_CELLS // Y.shape[1])]
    scores, ticks = scores[rows].astype(float), Y[rows] > 0

    def best_slope(count: float) -> tuple[float, float]:
        def misfit(slope: float) -> float:
            return _misfit(slope * scores + _shift_for(slope * scores, count), ticks) + (slope - 1) ** 2

        found = minimize_scalar(misfit, bounds=(0.4, 4), method="bounded", options={"xatol": 0.05})
        return found.x, found.fun

    if count is None:
        counts = np.array([own for own in _COUNTS if own < 0.6 * Y.shape[1]])
        fit = -_TEMPER * np.array([best_slope(own)[1] for own in counts]) - caution * (1 - 1 / counts)
        posterior = np.exp(fit - fit.max())
        count = float(counts @ posterior / posterior.sum())
    count = float(np.clip(count, _COUNTS[0], 0.95 * Y.shape[1]))
    slope = best_slope(count)[0]
    return slope, _shift_for(slope * scores, count)


def _shift_for(logits: Array, count: float) -> float:
    from scipy.optimize import brentq

    return float(brentq(lambda shift: chances(logits + shift, 1).sum(axis=1).mean() - count, -60, 60, xtol=0.01))


def _misfit(logits: Array, ticks: Array) -> float:
    """A present label gets the tick with probability 1/(1 + K) for K others, whose mean is an integral over 0 to 1."""
    p, chosen = sigmoid(logits), np.zeros(logits.shape)
    for node, weight in zip((_NODES + 1) / 2, _NODE_WEIGHTS, strict=True):
        factors = 1 - p + p * node
        chosen += weight * p / factors * factors.prod(axis=1, keepdims=True)
    return -float(np.log((chosen / chosen.sum(axis=1, keepdims=True))[ticks] + 1e-12).sum())


def single_posterior(logits: Array, Y: Array) -> Array:
    """Of the empty cells in the rows that have a tick. Each further label would have had its chance of that tick."""
    p = sigmoid(logits) * (Y == 0)
    with_it, total = np.zeros(p.shape), np.zeros((len(p), 1))
    for node, weight in zip((_NODES + 1) / 2, _NODE_WEIGHTS, strict=True):
        factors = 1 - p + p * node
        term = weight * factors.prod(axis=1, keepdims=True)
        with_it += term * p * node / factors
        total += term
    return np.asarray(with_it / total)
