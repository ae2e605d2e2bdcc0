"""Degrees of belief that change smoothly, so that one more cell never turns a reading round."""

import numpy as np

from ..arrays import Array


def ramp(values: Array | float, low: float, high: float) -> Array:
    """0 up to `low`, 1 from `high`, and straight in between."""
    return np.asarray(np.clip((np.asarray(values) - low) / (high - low), 0, 1))


def belief(log_odds: Array | float) -> Array:
    """A probability, except that it is exactly 0 or 1 beyond odds of 19 to 1. A clear case then takes no detour."""
    return ramp((1 + np.tanh(np.asarray(log_odds) / 2)) / 2, 0.05, 0.95)
