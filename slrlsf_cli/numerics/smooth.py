"""The differentiable part of an objective, as a function of the coefficients Θ, with a column for each label."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Array
from .design import Design
from .losses import Loss, Squared


class Smooth(Protocol):
    @property
    def metric(self) -> Array:
        """The relative curvature of each row of Θ, as a column."""

    def value(self, theta: Array) -> float: ...

    def gradient(self, theta: Array) -> Array: ...

    def take(self, columns: Array, theta: Array) -> Smooth:
        """The function of some columns, with the others held at `theta`. Only its gradient is used."""


@dataclass(frozen=True, eq=False)
class DataFit:
    """loss([1, X]Θ)."""

    design: Design
    loss: Loss

    @property
    def metric(self) -> Array:
        return self.design.metric

    def value(self, theta: Array) -> float:
        values = self.design.each_block(theta, lambda block, scores: self.loss.value(scores, block.rows))
        return float(sum(values) + np.sum(self.loss.intercept_prior(theta[0])[0]))

    def gradient(self, theta: Array) -> Array:
        gradient = self.design.round_trip(theta * self.loss.stretch, self.loss.slopes)
        gradient *= self.loss.stretch
        gradient[0] += self.loss.intercept_prior(theta[0])[1]
        return gradient

    def take(self, columns: Array, theta: Array) -> DataFit:
        return DataFit(self.design, self.loss.take(columns))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """½·tr(ΘᵀGΘ) − tr(ΘᵀB) + constant, for a Gram matrix G and a linear term B."""

    gram: Array
    linear: Array
    metric: Array
    constant: float = 0.0

    def value(self, theta: Array) -> float:
        return float((theta * (self.gram @ theta / 2 - self.linear)).sum(dtype=float)) + self.constant

    def gradient(self, theta: Array) -> Array:
        gradient: Array = self.gram @ theta
        gradient -= self.linear
        return gradient

    def take(self, columns: Array, theta: Array) -> Quadratic:
        return replace(self, linear=self.linear.take(columns, axis=1))


def data_fit(design: Design, loss: Loss) -> Smooth:
    """The cheaper form of a loss: the squared one can work on XᵀX, once there are labels enough to repay making it."""
    size, n_labels = (design.n_features + 1) ** 2, loss.targets.shape[1]
    if type(loss) is not Squared or loss.weights is not None or size > min(design.cost, 2**26):
        return DataFit(design, loss)
    if design.n_features > 40 * n_labels:
        return DataFit(design, loss)
    constant = float(np.square(loss.targets).sum(dtype=float)) / 2
    return Quadratic(design.gram, design.backward(loss.targets.__getitem__), design.metric, constant)


@dataclass(frozen=True, eq=False)
class Coupled:
    """Adds ½·tr(W M Wᵀ), for a symmetric M between labels. W is Θ without its intercepts.

    If given, `weights` scales each feature's share of the term.
    """

    inner: Smooth
    M: Array
    weights: Array | float = 1.0
    held: Array | float = 0.0
    """The pull of the columns that `take` left out."""

    @property
    def metric(self) -> Array:
        return self.inner.metric

    def value(self, theta: Array) -> float:
        W = theta[1:]
        return self.inner.value(theta) + float((self.weights * W * (W @ self.M)).sum(dtype=float)) / 2

    def gradient(self, theta: Array) -> Array:
        gradient = self.inner.gradient(theta)
        gradient[1:] += self.weights * (theta[1:] @ self.M + self.held)
        return gradient

    def take(self, columns: Array, theta: Array) -> Coupled:
        across = self.M[:, columns]
        within = across[columns]
        across[columns] = 0
        held = theta[1:] @ across + (self.held[:, columns] if isinstance(self.held, np.ndarray) else 0)
        return Coupled(self.inner.take(columns, theta), within, self.weights, held)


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
        gradient[1:] += self.strength * self.root * self._outside(theta)
        return gradient

    def take(self, columns: Array, theta: Array) -> OffSubspace:
        return replace(self, inner=self.inner.take(columns, theta))
