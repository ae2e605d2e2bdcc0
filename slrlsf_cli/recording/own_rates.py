"""Columns that were ticked more or less carefully than the rest."""

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid

_RATES = np.linspace(0.3, 1, 8)
"""A lower one is more often a label that the features predict badly."""
_SLOPES = np.array([1, 1.4, 2, 2.8])
"""A fit to a column with many missed ticks has flatter logits than the label."""
_BINS = np.linspace(-12, 12, 49)
_ODD_PRIOR = 0.01
_TEMPER = 0.7
"""A linear score fits no label exactly, so its likelihood is trusted only so far."""
_NEWTON_STEPS = 12


def own_rates(logits: Array, ticks: Array, weights: Array, shared: float) -> tuple[Array, Array]:
    """Each column's a, and the change of the logits that goes with it. It stays `shared` without strong evidence.

    `weights` says how far each cell could have been ticked.
    """
    n_labels = logits.shape[1]
    bins = np.clip(np.rint((logits - _BINS[0]) / (_BINS[1] - _BINS[0])), 0, len(_BINS) - 1).astype(int)
    places = (bins + len(_BINS) * np.arange(n_labels)).ravel()
    ticked, passed = (
        np.bincount(places, (weights * own).ravel(), n_labels * len(_BINS)).reshape(n_labels, -1)
        for own in (ticks, ~ticks)
    )
    rates = np.repeat(np.concatenate([[shared], _RATES]), len(_SLOPES))[:, None, None]
    slopes, n_shared = np.tile(_SLOPES, len(_RATES) + 1)[:, None, None], len(_SLOPES)
    shifts = np.zeros((len(rates), n_labels, 1))
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(slopes * _BINS + shifts).clip(1e-12, 1 - 1e-9)
        missed = (1 - rates) * p / (1 - rates * p)
        gradient = (ticked * (1 - p) + passed * (missed - p)).sum(axis=2, keepdims=True)
        information = ((ticked + passed) * rates * p * (1 - p) ** 2 / (1 - rates * p)).sum(axis=2, keepdims=True)
        # A slight pull towards 0 keeps the shift of a column without ticks finite.
        shifts += np.clip((gradient - 0.1 * shifts) / (information + 0.1), -1, 1)
    q = rates * sigmoid(slopes * _BINS + shifts).clip(1e-12, 1 - 1e-9)
    fit = _TEMPER * (ticked * np.log(q) + passed * np.log1p(-q)).sum(axis=2)
    fit[n_shared:] += np.log(_ODD_PRIOR / len(_RATES))
    posterior = np.exp(fit - fit.max(axis=0))
    posterior /= posterior.sum(axis=0)
    # Below even odds, a column keeps exactly the shared rate.
    odd, usual = posterior[n_shared:], posterior[:n_shared].sum(axis=0)
    own = np.clip(1 - 2 * usual, 0, 1) * odd / (odd.sum(axis=0) + 1e-300)
    steeper, shift = (slopes[n_shared:, 0, 0] - 1) @ own, (shifts[n_shared:, :, 0] * own).sum(axis=0)
    return np.minimum(shared + (rates[n_shared:, 0, 0] - shared) @ own, 1), steeper * logits + shift
