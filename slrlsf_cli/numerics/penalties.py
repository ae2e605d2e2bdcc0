"""The part of an objective that the solver meets through its proximal step."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Array


class Penalty(Protocol):
    def value(self, theta: Array) -> float: ...

    def prox(self, pull: Array, curvature: Array) -> Array:
        """The Θ that minimises Σ(½·curvature·Θ² − pull·Θ) plus the penalty. May overwrite its arguments."""

    def residual(self, theta: Array, gradient: Array) -> Array:
        """How far each entry is from 0 ∈ gradient + ∂penalty; all zero at a minimiser."""

    def take(self, columns: Array) -> Penalty: ...


@dataclass(frozen=True, eq=False)
class ElasticNet:
    """Σ(l1·|w| + ½·ridge·w²) over all of Θ but the intercepts. Each strength is a number or a column by feature.

    Weights outside `support` are held at zero.
    """

    l1: Array | float
    ridge: Array | float
    support: Array | None = None

    def value(self, theta: Array) -> float:
        W = theta[1:]
        return float((self.l1 * np.abs(W) + self.ridge / 2 * W * W).sum(dtype=float))

    def prox(self, pull: Array, curvature: Array) -> Array:
        W = pull[1:]
        W -= self._clipped(W)
        if self.support is not None:
            W *= self.support
        curvature[1:] += self.ridge
        pull /= curvature
        return pull

    def residual(self, theta: Array, gradient: Array) -> Array:
        W, residual = theta[1:], gradient.copy()
        slope = residual[1:]
        slope += self.ridge * W
        slope += self.l1 * np.sign(W) - self._clipped(slope) * (W == 0)
        if self.support is not None:
            slope *= self.support
        return np.abs(residual, out=residual)

    def take(self, columns: Array) -> ElasticNet:
        return self if self.support is None else replace(self, support=self.support.take(columns, axis=1))

    def _clipped(self, values: Array) -> Array:
        clipped: Array = np.minimum(values, self.l1)
        return np.maximum(clipped, -self.l1, out=clipped)


@dataclass(frozen=True, eq=False)
class Box:
    """Keeps each entry between its bounds, which are numbers or columns."""

    lower: Array | float
    upper: Array | float

    def value(self, theta: Array) -> float:
        return 0.0

    def prox(self, pull: Array, curvature: Array) -> Array:
        return np.asarray(np.clip(pull / curvature, self.lower, self.upper))

    def residual(self, theta: Array, gradient: Array) -> Array:
        return np.asarray(np.maximum(gradient * (theta > self.lower), -gradient * (theta < self.upper)))

    def take(self, columns: Array) -> Box:
        return self
