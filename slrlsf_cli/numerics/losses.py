"""Losses, summed over the entries of a matrix of scores S."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, row_blocks


def sigmoid(scores: Array) -> Array:
    """1/(1 + e⁻ˢ), accurate in both tails."""
    tail: Array = np.exp(np.minimum(-scores, 80 if scores.dtype == np.float32 else 700))
    tail += 1
    return np.reciprocal(tail, out=tail)


def logit(chances: Array) -> Array:
    """Finite even at 0 and 1."""
    chances = np.clip(chances, 1e-12, 1 - np.finfo(chances.dtype).eps)
    return np.asarray(np.log(chances) - np.log1p(-chances))


@dataclass(frozen=True, eq=False)
class Loss:
    """A weighted sum of one function of each score and its target. Weights of None are all 1."""

    targets: Array
    weights: Array | None = None

    stretch: ClassVar[float] = 1.0
    """`_slope` takes the scores times this, and its result is multiplied by it, both on the smaller side."""

    def _entries(self, scores: Array, targets: Array) -> Array:
        raise NotImplementedError

    def _slope(self, scores: Array, targets: Array) -> Array:
        raise NotImplementedError

    def _totals(self) -> tuple[Array, Array]:
        """For each label, the sum of the weights and the weighted sum of the targets."""
        weight, total = np.zeros((2, self.targets.shape[1]))
        for rows in row_blocks(*self.targets.shape):
            targets, ones = self.targets[rows], np.ones(rows.stop - rows.start, self.targets.dtype)
            weight += len(ones) if self.weights is None else ones @ self.weights[rows]
            total += ones @ (targets if self.weights is None else self.weights[rows] * targets)
        return weight, total

    def null_model(self) -> tuple[Array, Array]:
        """Each label's best intercept at W = 0, and its mean curvature there."""
        weight, total = self._totals()
        return total / np.maximum(weight, 1), (weight + 1) / len(self.targets)

    def value(self, scores: Array, rows: slice) -> float:
        """The loss on these rows."""
        entries = self._entries(scores, self.targets[rows])
        if self.weights is not None:
            entries *= self.weights[rows]
        return float(entries.sum(dtype=float))

    def total(self, scores: Array) -> float:
        return sum(self.value(scores[rows], rows) for rows in row_blocks(*scores.shape, cells=2**16))

    def slopes(self, stretched_scores: Array, rows: slice) -> Array:
        """The derivative by each score, over `stretch`. Overwrites its argument."""
        slopes = self._slope(stretched_scores, self.targets[rows])
        if self.weights is not None:
            slopes *= self.weights[rows]
        return slopes

    def intercept_prior(self, intercepts: Array) -> tuple[Array | float, Array | float]:
        """The value and derivative of a further term in the intercepts alone."""
        return 0.0, 0.0

    def take(self, labels: Array) -> Self:
        matrices = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **{name: matrix.take(labels, axis=1) for name, matrix in matrices.items()})


class Squared(Loss):
    """½(s − t)²."""

    def _entries(self, scores: Array, targets: Array) -> Array:
        return np.asarray(np.square(scores - targets) / 2)

    def _slope(self, scores: Array, targets: Array) -> Array:
        scores -= targets
        return scores


class SquaredHinge(Loss):
    """½·max(0, 1 − t·s)² for targets of ±1. A target of 0 costs nothing."""

    def _entries(self, scores: Array, targets: Array) -> Array:
        return np.asarray(np.square(self._slope(scores.copy(), targets)) / 2)

    def _slope(self, scores: Array, targets: Array) -> Array:
        scores *= targets
        scores -= 1
        np.minimum(scores, 0, out=scores)
        scores *= targets
        return scores


@dataclass(frozen=True, eq=False)
class Logistic(Loss):
    """log(1 + eˢ) − t·s, with targets 2t − 1 in [−1, 1].

    `pseudo_rows` of each class, at the mean of the features, keep the intercept of a one-class label finite.
    """

    pseudo_rows: float = 0.5
    offsets: Array | None = None
    """Added to the scores. They already stand for the intercepts."""

    stretch = 0.5

    def _entries(self, scores: Array, targets: Array) -> Array:
        size = np.abs(scores)
        return np.asarray(np.log(1 + np.exp(-size)) + (size - targets * scores) / 2)

    def _slope(self, scores: Array, targets: Array) -> Array:
        # σ(s) − t = (tanh(s/2) − (2t − 1))/2, and tanh is the faster function.
        np.tanh(scores, out=scores)
        scores -= targets
        return scores

    def null_model(self) -> tuple[Array, Array]:
        weight, total = self._totals()
        weight = weight + 2 * self.pseudo_rows
        share = (1 + total / weight) / 2
        return np.log(share / (1 - share)) * (self.offsets is None), share * (1 - share) * weight / len(self.targets)

    def value(self, scores: Array, rows: slice) -> float:
        return super().value(scores if self.offsets is None else scores + self.offsets[rows], rows)

    def slopes(self, stretched_scores: Array, rows: slice) -> Array:
        if self.offsets is not None:
            stretched_scores += self.stretch * self.offsets[rows]
        return super().slopes(stretched_scores, rows)

    def intercept_prior(self, intercepts: Array) -> tuple[Array, Array]:
        size = np.abs(intercepts)
        return self.pseudo_rows * (size + 2 * np.log1p(np.exp(-size))), self.pseudo_rows * np.tanh(intercepts / 2)


SURE = 30.0
"""Log odds that stand for certainty. They leave under 10⁻⁷ of doubt at any score that a fit reaches."""


@dataclass(frozen=True, eq=False)
class Censored(Logistic):
    """The logistic loss of labels that are seen only through evidence: the log of P(cell | present)/P(cell | absent).

    `targets` holds that evidence: ±`SURE` for a known label, 0 for a gap at random, and between 0 and −`SURE` for an
    empty cell among ticks. The loss is log(1 + eˢ) − log(1 + eˢ⁺ᵗ), made positive by a constant. Its slope is the
    probability less the posterior, so it is not convex where the evidence is partial.
    """

    def _entries(self, scores: Array, targets: Array) -> Array:
        return np.asarray(_softplus(scores) - _softplus(scores + targets) + np.maximum(targets, 0))

    def _slope(self, scores: Array, targets: Array) -> Array:
        posterior = targets * self.stretch
        posterior += scores
        np.tanh(scores, out=scores)
        scores -= np.tanh(posterior, out=posterior)
        return scores

    def _totals(self) -> tuple[Array, Array]:
        """To first order, a rare label's empty cell is 1 − eᵗ of an absent one."""
        present = (self.targets >= SURE).sum(axis=0)
        absent = -np.expm1(np.minimum(self.targets, 0)).sum(axis=0, dtype=float)
        return present + absent, present - absent


def _softplus(scores: Array) -> Array:
    return np.asarray(np.maximum(scores, 0) + np.log(1 + np.exp(-np.abs(scores))))


def shifted_to(logits: Array, target: Array) -> Array:
    """With each column moved, in place, until the logit of its mean probability is about its `target`."""
    for _ in range(8):
        logits += target - logit(sigmoid(logits).mean(axis=0))
    return logits
