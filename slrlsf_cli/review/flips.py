"""The chance that a stored label is wrong, where ticks may be forgotten far more often than they are invented."""

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid

_BINS = 200
_WIDEST = 16.0


def mistake_odds(scores: Array, stored: Array) -> tuple[Array, Array]:
    """For each cell, the log odds that it is wrong, and the logit of its label by the score alone.

    A label is present with probability p = σ(αz + β), for a held-out score z. It is then stored as 0 at one rate, and
    an absent one is stored as 1 at another. All four numbers are fitted by maximum likelihood.
    """
    from scipy.optimize import minimize

    clipped = scores.clip(-_WIDEST, _WIDEST)
    counts, edges = np.histogram(clipped, _BINS)
    ones, centres = np.histogram(clipped[stored], edges)[0], (edges[1:] + edges[:-1]) / 2

    def misfit(x: Array) -> float:
        p, (forgotten, invented) = sigmoid(x[0] * centres + x[1]), sigmoid(x[2:])
        q = p * (1 - forgotten) + (1 - p) * invented
        # One mistake of each kind is assumed, which keeps both rates above 0.
        return -float(ones @ np.log(q) + (counts - ones) @ np.log1p(-q) + np.log(forgotten * invented))

    bounds = [(0.3, 5), (-8, 8), (-12, 2), (-16, -1)]
    fits = [minimize(misfit, start, bounds=bounds, method="L-BFGS-B") for start in ([1, 0, -3, -7], [1.5, 2, 0, -5])]
    slope, shift, *rates = min(fits, key=lambda fit: fit.fun).x
    forgotten, invented = sigmoid(np.array(rates))
    logits = slope * scores.astype(float) + shift
    wrong_one, wrong_zero = np.log(invented / (1 - forgotten)) - logits, np.log(forgotten / (1 - invented)) + logits
    return np.where(stored, wrong_one, wrong_zero), logits
