"""From a fit's linear scores to probabilities that agree with the reading of a sheet of ticks."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...numerics.losses import logit
from ...numerics.rowwise import chances
from ...recording.findings import Ticks

_MOST_CELLS = 200_000
_LABEL_RIDGE = 2.0
"""On a label's own shift, so that a few cells cannot move it."""


class Calibration(NamedTuple):
    """For each label, the slope and shift of its scores."""

    slope: Array
    shift: Array
    at_least_one: float

    def linear(self, scores: Array) -> Array:
        return np.asarray(scores * self.slope.astype(scores.dtype) + self.shift.astype(scores.dtype))

    def logits(self, scores: Array) -> Array:
        """Of each label's probability."""
        linear = self.linear(scores)
        return logit(chances(linear, self.at_least_one)) if self.at_least_one else linear


def calibrate(scores: Array, ticks: Ticks, seed: int) -> Calibration:
    """On held-out scores of every row. A ridge shrinks a fit to ticks towards too few labels, and this undoes it."""
    from scipy.optimize import minimize

    weight, at_least_one = ticks.ticked, ticks.at_least_one
    rows = np.random.default_rng(seed).permutation(len(scores))[: max(500, _MOST_CELLS // scores.shape[1])]
    sample, truth = scores[rows].astype(float), ticks.posterior[rows]

    def at(x: Array) -> Calibration:
        return Calibration(1 + weight * (x[0] - 1), weight * x[1], at_least_one)

    def misfit(x: Array) -> float:
        p = chances(at(x).linear(sample), at_least_one).clip(1e-12, 1 - 1e-9)
        return float((x[0] - 1) ** 2 - (truth * np.log(p) + (1 - truth) * np.log1p(-p)).sum(axis=0) @ weight)

    shared = at(minimize(misfit, [1, 0], bounds=[(0.2, 4), (-8, 8)], method="L-BFGS-B", options={"ftol": 1e-6}).x)
    p = chances(shared.linear(scores), at_least_one)
    step = (ticks.posterior - p).sum(axis=0, dtype=float) / ((p - p * p).sum(axis=0, dtype=float) + _LABEL_RIDGE)
    return shared._replace(shift=shared.shift + weight * step.clip(-1, 1))
