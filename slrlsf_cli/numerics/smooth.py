"""The differentiable part of an objective, a sum over the columns of the coefficients Θ, one for each label."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Array, Matrix
from .design import Design
from .losses import Loss, Squared
from .metric import Metric


class Smooth(Protocol):
    @property
    def metric(self) -> Array:
        """The relative curvature of each entry of Θ, or as a column that of each row."""

    def value(self, theta: Array) -> float: ...

    def gradient(self, theta: Array) -> Array: ...

    def take(self, columns: Array) -> Smooth:
        """The function of just these columns."""


@dataclass(frozen=True, eq=False)
class DataFit:
    """loss([1, X]Θ)."""

    design: Design
    loss: Loss
    scaling: Metric

    @property
    def metric(self) -> Array:
        return self.scaling.diagonal

    def value(self, theta: Array) -> float:
        values = self.design.each_block(theta, lambda block, scores: self.loss.value(scores, block.rows))
        return float(sum(values) + np.sum(self.loss.intercept_prior(theta[0])[0]))

    def gradient(self, theta: Array) -> Array:
        gradient = self.design.round_trip(theta * self.loss.stretch, self.loss.slopes)
        gradient *= self.loss.stretch
        gradient[0] += self.loss.intercept_prior(theta[0])[1]
        return gradient

    def take(self, columns: Array) -> DataFit:
        return DataFit(self.design, self.loss.take(columns), self.scaling.take(columns))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """½·tr(ΘᵀGΘ) − tr(ΘᵀB) + constants, for a Gram matrix G and a linear term B."""

    gram: Matrix
    linear: Array
    metric: Array
    """A column."""
    constants: Array | None = None
    """For each column."""

    def value(self, theta: Array) -> float:
        constant = 0.0 if self.constants is None else self.constants.sum()
        return float((theta * (self.gram @ theta / 2 - self.linear)).sum(dtype=float) + constant)

    def gradient(self, theta: Array) -> Array:
        gradient: Array = self.gram @ theta
        gradient -= self.linear
        return gradient

    def take(self, columns: Array) -> Quadratic:
        constants = None if self.constants is None else self.constants[columns]
        return replace(self, linear=self.linear.take(columns, axis=1), constants=constants)


def data_fit(design: Design, loss: Loss, scaling: Metric | None = None) -> Smooth:
    """The cheaper form of a loss: the squared one can work on XᵀX, once there are labels enough to repay making it."""
    scaling = scaling or Metric(design, loss.null_model()[1])
    size, n_labels = design.width**2, loss.targets.shape[1]
    if type(loss) is not Squared or loss.weights is not None or size > min(design.cost, 2**26):
        return DataFit(design, loss, scaling)
    if design.n_features > 40 * n_labels:
        return DataFit(design, loss, scaling)
    constants = np.square(loss.targets).sum(axis=0, dtype=float) / 2
    metric = scaling.take(np.array([0])).diagonal
    return Quadratic(design.gram, design.backward(loss.targets.__getitem__), metric, constants)


@dataclass(frozen=True, eq=False)
class OffSubspace:
    """Adds (strength/2)·‖(I − VVᵀ)·diag(root)·W‖²: a ridge on all but the orthonormal directions V."""

    inner: Smooth
    V: Array
    root: Array | float
    strength: float

    @property
    def metric(self) -> Array:
        return self.inner.metric

    def _outside(self, theta: Array) -> Array:
        W: Array = self.root * theta[1:]
        W -= self.V @ (self.V.T @ W)
        return W

    def value(self, theta: Array) -> float:
        return self.inner.value(theta) + self.strength * float(np.square(self._outside(theta)).sum(dtype=float)) / 2

    def gradient(self, theta: Array) -> Array:
        gradient = self.inner.gradient(theta)
        pull = self._outside(theta)
        pull *= self.strength * self.root
        gradient[1:] += pull
        return gradient

    def take(self, columns: Array) -> OffSubspace:
        return replace(self, inner=self.inner.take(columns))
