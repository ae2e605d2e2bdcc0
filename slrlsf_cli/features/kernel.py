"""Nyström features of an RBF kernel (Williams and Seeger, 2001)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..numerics.graph import Distances

_LANDMARKS = 2000
_MOST_ENTRIES = 2**27

SHAPES = ((1.5, 1.5), (3.0, 8.0))
"""Validation picks one: a gentle correction to the linear model, or a sharp kernel that leads it.

Each is γ times the mean squared distance, and the size of these features against the linear ones.
"""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Maps a row x to exp(−‖stretch·x − landmark‖²) for each landmark, times `projection`."""

    landmarks: Matrix
    stretch: Array
    """For each feature."""
    projection: Array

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
            features[rows] = np.exp(-self._distances(_stretched(X[rows], self.stretch))).astype(X.dtype) @ projection
        return features

    def weighted(self, W: Array) -> Kernel:
        """The map straight to scores, given the weights of these features."""
        return replace(self, projection=self.projection @ W)


def _stretched(X: Matrix, factors: Array) -> Matrix:
    return X * factors if isinstance(X, np.ndarray) else X.multiply(factors[None, :]).tocsr()
