"""From scores to decisions. A label is predicted where its score exceeds its threshold."""

import numpy as np

from ..arrays import Array, row_blocks

_LEAST_PROBABILITY = 0.05
"""Below this, a rare label gains next to no F1 for a flood of false alarms."""


def _cuts(scores: Array, present: Array) -> tuple[Array, Array, Array]:
    """A threshold just below each present score, with the true and false positives that it gives."""
    positives, negatives = np.sort(scores[present]), np.sort(scores[~present])
    n_lower = positives.searchsorted(positives), negatives.searchsorted(positives)
    next_lower = np.maximum(
        *(np.concatenate([[-np.inf], side])[n] for side, n in zip((positives, negatives), n_lower, strict=True))
    )
    thresholds = np.where(np.isfinite(next_lower), (positives + next_lower) / 2, positives - 1)
    return thresholds, len(positives) - n_lower[0], len(negatives) - n_lower[1]


def least_hamming(scores: Array, Y: Array) -> float:
    """The one threshold that makes the fewest mistakes on known entries."""
    known = Y != 0
    thresholds, hits, false_alarms = _cuts(scores[known], Y[known] > 0)
    gain = hits - false_alarms
    return float(thresholds[gain.argmax()] if gain.max(initial=0) > 0 else scores.max() + 1e-3)


def best_f1(scores: Array, Y: Array, common: float, probabilistic: bool) -> Array:
    """For each label, a threshold that favours F1 on known entries; `common` if it is never present.

    For probabilities the best threshold is half the best F1 (Lipton, Elkan and Naryanaswamy, 2014), which a few
    positives estimate far better than they do the cut itself.
    """
    chosen = np.full(Y.shape[1], common)
    for label in np.flatnonzero((Y > 0).any(axis=0)):
        known = Y[:, label] != 0
        thresholds, hits, false_alarms = _cuts(scores[known, label], Y[known, label] > 0)
        f1 = 2 * hits / (len(hits) + hits + false_alarms)
        if probabilistic:
            chosen[label] = max(f1.max() / 2, _LEAST_PROBABILITY)
        elif f1.max() > 2 * _LEAST_PROBABILITY:
            chosen[label] = thresholds[f1.argmax()]
    return chosen


def half_range(scores: Array) -> float:
    """The paper's rule (Eq. 25), which depends on every row scored."""
    return float(scores.max() - scores.min()) / 2


def top_k(scores: Array, k: int) -> Array:
    """Marks each row's k highest scores; of equal ones, the earlier label."""
    chosen = np.zeros(scores.shape, bool)
    for rows in row_blocks(*scores.shape):
        own, last = scores[rows], max(0, scores.shape[1] - k)
        least = np.partition(own, last, axis=1)[:, last, None]
        above, level = own > least, own == least
        chosen[rows] = above | (level & (np.cumsum(level, axis=1) <= k - above.sum(axis=1, keepdims=True)))
    return chosen
