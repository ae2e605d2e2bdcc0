"""The chance that a stored label is wrong, where ticks may be forgotten far more often than they are invented."""

import numpy as np

from ..arrays import Array
from ..numerics.losses import logit, shifted_to

_SUREST = 0.1
"""The share of each class's cells, from its end of the scores, among which any exception is taken for a mistake."""
_LEAST_CELLS = 20
_MODELS_OWN = 3.0
"""The log odds ratio between the two rates that is put down to the model, which is less sure of the rarer class."""


def doubts(scores: Array, stored: Array) -> Array:
    """For each cell, the log odds against its being stored as it is, by held-out logits.

    Where one kind of mistake is far more common than the other, cells that may be of that kind come first.
    """
    in_order = stored[np.argsort(scores)]
    n_ones, n_zeros = (max(_LEAST_CELLS, round(_SUREST * own.sum())) for own in (stored, ~stored))
    forgotten, invented = ((own.sum() + 0.5) / (len(own) + 1) for own in (~in_order[-n_ones:], in_order[:n_zeros]))
    lean = float(logit(forgotten) - logit(invented))
    lean -= np.clip(lean, -_MODELS_OWN, _MODELS_OWN)
    # Among ticks, scores are of the true label, which is more common than its tick.
    logits = shifted_to(scores.astype(float), logit(np.array((stored.sum() + 0.5) / (len(stored) + 1))))
    return np.where(stored, -logits - lean, logits + lean)
