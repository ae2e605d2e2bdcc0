"""Columns that were ticked more or less carefully than the rest."""

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid

_RATES = np.linspace(0.1, 1, 10)
_BINS = np.linspace(-12, 12, 49)
_ODD_PRIOR = 0.01
_TEMPER = 0.5
"""A linear score fits no label exactly, so its likelihood is trusted only so far."""
_NEWTON_STEPS = 12


def own_rates(logits: Array, ticks: Array, weights: Array, shared: float) -> tuple[Array, Array]:
    """Each column's a, and the shift of its logits that goes with it. It stays `shared` without strong evidence.

    `weights` says how far each cell could have been ticked.
    """
    n_labels = logits.shape[1]
    bins = np.clip(np.rint((logits - _BINS[0]) / (_BINS[1] - _BINS[0])), 0, len(_BINS) - 1).astype(int)
    places = (bins + len(_BINS) * np.arange(n_labels)).ravel()
    ticked, passed = (
        np.bincount(places, (weights * own).ravel(), n_labels * len(_BINS)).reshape(n_labels, -1)
        for own in (ticks, ~ticks)
    )
    rates = np.concatenate([[shared], _RATES])[:, None, None]
    shifts = np.zeros((len(rates), n_labels, 1))
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(_BINS + shifts).clip(1e-12, 1 - 1e-9)
        missed = (1 - rates) * p / (1 - rates * p)
        slope = (ticked * (1 - p) + passed * (missed - p)).sum(axis=2, keepdims=True)
        information = ((ticked + passed) * rates * p * (1 - p) ** 2 / (1 - rates * p)).sum(axis=2, keepdims=True)
        # A slight pull towards 0 keeps the shift of a column without ticks finite.
        shifts += np.clip((slope - 0.1 * shifts) / (information + 0.1), -1, 1)
    q = rates * sigmoid(_BINS + shifts).clip(1e-12, 1 - 1e-9)
    fit = _TEMPER * (ticked * np.log(q) + passed * np.log1p(-q)).sum(axis=2)
    fit[1:] += np.log(_ODD_PRIOR / len(_RATES))
    posterior = np.exp(fit - fit.max(axis=0))
    posterior /= posterior.sum(axis=0)
    # Below even odds, a column keeps exactly the shared rate.
    own = np.clip(2 * (1 - posterior[0]) - 1, 0, 1) * posterior[1:] / (posterior[1:].sum(axis=0) + 1e-300)
    return shared + (_RATES - shared) @ own, ((shifts[1:] - shifts[0])[:, :, 0] * own).sum(axis=0)
