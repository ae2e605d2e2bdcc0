"""Probabilities of labels, where rows without any label are rarer than chance would make them."""

import numpy as np

from ..arrays import Array
from .losses import sigmoid


def log_chance_of_none(logits: Array) -> Array:
    """For each row, if its labels were independent. As a column."""
    return np.asarray(-np.logaddexp(0, logits).sum(axis=1, keepdims=True))


def kept_share(log_none: Array, at_least_one: float) -> Array:
    """The probability that is left when that share of the outcome "no label" is ruled out."""
    return np.asarray(1 - at_least_one - at_least_one * np.expm1(log_none))


def chances(logits: Array, at_least_one: float) -> Array:
    if not at_least_one:
        return sigmoid(logits)
    return np.asarray(np.minimum(sigmoid(logits) / kept_share(log_chance_of_none(logits), at_least_one), 1))
