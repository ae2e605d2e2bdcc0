"""The one term of an objective that ties the labels together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class Coupling:
    """½·tr(W M Wᵀ) for a symmetric M between labels, where W is Θ without its intercepts.

    `weights`, a number or a column, scales each feature's share of it.
    """

    M: Array
    weights: Array | float = 1.0
    held: Array | None = None
    """The pull of the columns that `take` left out."""

    def value(self, W: Array) -> float:
        return float((W * self.gradient(W)).sum(dtype=float)) / 2

    def gradient(self, W: Array) -> Array:
        gradient: Array = W @ self.M
        if self.held is not None:
            gradient += self.held
        gradient *= self.weights
        return gradient

    def bound(self) -> Array:
        """A curvature for each weight that is enough on its own (Gershgorin)."""
        return np.asarray(self.weights * np.abs(self.M).sum(axis=0))

    def take(self, columns: Array, W: Array) -> Coupling:
        """The term in some columns, with the others held as in W."""
        across = self.M.take(columns, axis=1)
        within = across[columns]
        across[columns] = 0
        held = W @ across
        return Coupling(within, self.weights, held if self.held is None else held + self.held[:, columns])
