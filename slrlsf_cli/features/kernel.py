"""Nyström features of an RBF kernel (Williams and Seeger, 2001)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..numerics.graph import Distances

_LANDMARKS = 1000
_MOST_ENTRIES = 2**27
_SHARPNESS = 1.5
_GAIN = 2.0
"""Of these features over the linear ones, which makes the penalty lighter on them."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Maps a row x to exp(−γ‖x − landmark‖²) for each landmark, times `projection`."""

    landmarks: Matrix
    gamma: float
    projection: Array

    @classmethod
    def fit(cls, X: Matrix, seed: int) -> Kernel:
        n_rows = X.shape[0]
        count = min(n_rows, _LANDMARKS, max(50, _MOST_ENTRIES // n_rows))
        landmarks = X[np.sort(np.random.default_rng(seed).choice(n_rows, count, replace=False))].astype(np.float64)
        distances = Distances(landmarks)(landmarks)
        gamma = _SHARPNESS / (float(distances.mean()) or 1)
        strengths, directions = np.linalg.eigh(np.exp(-gamma * distances))
        kept = strengths > 1e-6 * strengths[-1]
        size = _GAIN * np.sqrt(distances.mean() / 2)
        return cls(landmarks, gamma, directions[:, kept] * (size / np.sqrt(strengths[kept])))

    @cached_property
    def _distances(self) -> Distances:
        return Distances(self.landmarks)

    def transform(self, X: Matrix) -> Array:
        features = np.empty((X.shape[0], self.projection.shape[1]), X.dtype)
        projection = self.projection.astype(X.dtype)
        for rows in row_blocks(len(features), len(projection), cells=2**21):
            features[rows] = np.exp(-self.gamma * self._distances(X[rows])).astype(X.dtype) @ projection
        return features

    def weighted(self, W: Array) -> Kernel:
        """The map straight to scores, given the weights of these features."""
        return replace(self, projection=self.projection @ W)
