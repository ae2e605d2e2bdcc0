"""Nyström features of an RBF kernel (Williams and Seeger, 2001), and kernel ridge regression."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..numerics.graph import Distances
from ..numerics.parts import column_variances
from ..numerics.workers import Workers

_LANDMARKS = 2000
_MOST_ENTRIES = 2**27

SHAPES = ((1.5, 1.5), (3.0, 8.0))
"""Validation picks one: a gentle correction to the linear model, or a sharp kernel that leads it.

Each is γ times the mean squared distance, and the size of these features against the linear ones.
"""
_RIDGE_SHARPNESS, _RIDGE_POWER, _RIDGE = 2.0, 0.75, 0.1
"""A kernel between the Gaussian and the exponential. Choosing these for each data set gained nothing in a blend."""
_RIDGE_ROWS = 8000
"""Its time grows with the cube of the rows, so of more it takes a sample."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Maps a row x to exp(−‖stretch·x − landmark‖^(2·power)) for each landmark, times `projection`."""

    landmarks: Matrix
    stretch: Array
    """For each feature."""
    projection: Array
    power: float = 1.0

    @classmethod
    def fit(cls, X: Matrix, relevance: Array, shape: tuple[float, float], seed: int) -> Kernel:
        """Features count in the distance by their `relevance`."""
        sharpness, gain = shape
        n_rows = X.shape[0]
        count = min(n_rows, _LANDMARKS, max(50, _MOST_ENTRIES // n_rows))
        chosen = X[np.sort(np.random.default_rng(seed).choice(n_rows, count, replace=False))]
        landmarks = _stretched(chosen, relevance.astype(np.float64))
        distances = Distances(landmarks)(landmarks)
        gamma = sharpness / (float(distances.mean()) or 1)
        strengths, directions = np.linalg.eigh(np.exp(-gamma * distances))
        kept = strengths > 1e-6 * strengths[-1]
        size = gain * np.sqrt(distances.mean() / 2)
        stretch = np.sqrt(gamma) * relevance.astype(np.float64)
        return cls(_stretched(chosen, stretch), stretch, directions[:, kept] * (size / np.sqrt(strengths[kept])))

    @cached_property
    def _distances(self) -> Distances:
        return Distances(self.landmarks)

    def transform(self, X: Matrix) -> Array:
        features = np.empty((X.shape[0], self.projection.shape[1]), X.dtype)
        projection = self.projection.astype(X.dtype)
        for rows in row_blocks(len(features), len(projection), cells=2**21):
            features[rows] = self.similarities(X[rows]).astype(X.dtype, copy=False) @ projection
        return features

    def similarities(self, X: Matrix) -> Array:
        distances = self._distances(_stretched(X, self.stretch))
        if self.power != 1:
            np.power(distances, self.power, out=distances)
        return np.asarray(np.exp(np.negative(distances, out=distances), out=distances))

    def weighted(self, W: Array) -> Kernel:
        """The map straight to scores, given the weights of these features."""
        return replace(self, projection=self.projection @ W)


def ridge_regression(X: Matrix, targets: Array, relevance: Array, seed: int, workers: Workers) -> Kernel:
    """The map from a row to its estimate of the centred targets. Features count by their `relevance`."""
    from scipy.linalg import cho_factor, cho_solve

    rows = np.sort(np.random.default_rng(seed).permutation(len(targets))[:_RIDGE_ROWS])
    X = X[rows]
    mean_squared_distance = 2 * float(column_variances(X) @ relevance**2) or 1.0
    stretch = (relevance * np.sqrt(_RIDGE_SHARPNESS ** (1 / _RIDGE_POWER) / mean_squared_distance)).astype(X.dtype)
    kernel = Kernel(_stretched(X, stretch), stretch, np.empty((0, 0)), _RIDGE_POWER)
    K = np.empty((len(rows), len(rows)), X.dtype)
    blocks = list(row_blocks(*K.shape, cells=2**21))
    for block, own in zip(blocks, workers.map(lambda block: kernel.similarities(X[block]), blocks), strict=True):
        K[block] = own
    np.fill_diagonal(K, 1 + _RIDGE)
    factor = cho_factor(K.T, overwrite_a=True, check_finite=False)
    return replace(kernel, projection=cho_solve(factor, targets[rows], check_finite=False))


def _stretched(X: Matrix, factors: Array) -> Matrix:
    return X * factors if isinstance(X, np.ndarray) else X.multiply(factors[None, :]).tocsr()
