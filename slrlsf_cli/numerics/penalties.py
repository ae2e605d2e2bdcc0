"""The part of an objective that the solver meets through its proximal step."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from ..arrays import Array, Matrix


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
    easing: Matrix | None = None
    """Sparse, and shaped like W. A weight's penalty is divided by 1 more than its entry."""

    @cached_property
    def _strengths(self) -> tuple[Array | float, Array | float]:
        if self.easing is None or not self.easing.nnz:
            return self.l1, self.ridge
        share = 1 / (1 + self.easing.toarray(order="C"))
        return self.l1 * share, self.ridge * share

    def value(self, theta: Array) -> float:
        W, (l1, ridge) = theta[1:], self._strengths
        return float((l1 * np.abs(W) + ridge / 2 * W * W).sum(dtype=float))

    def prox(self, pull: Array, curvature: Array) -> Array:
        W = pull[1:]
        W -= self._clipped(W)
        if self.support is not None:
            W *= self.support
        curvature[1:] += self._strengths[1]
        pull /= curvature
        return pull

    def residual(self, theta: Array, gradient: Array) -> Array:
        W, residual, (l1, ridge) = theta[1:], gradient.copy(), self._strengths
        slope = residual[1:]
        slope += ridge * W
        slope += l1 * np.sign(W) - self._clipped(slope) * (W == 0)
        if self.support is not None:
            slope *= self.support
        return np.abs(residual, out=residual)

    def take(self, columns: Array) -> ElasticNet:
        support = None if self.support is None else self.support.take(columns, axis=1)
        return replace(self, support=support, easing=None if self.easing is None else self.easing[:, columns])

    def _clipped(self, values: Array) -> Array:
        clipped: Array = np.minimum(values, self._strengths[0])
        return np.maximum(clipped, self._lower, out=clipped)

    @cached_property
    def _lower(self) -> Array | float:
        return -self._strengths[0]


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
