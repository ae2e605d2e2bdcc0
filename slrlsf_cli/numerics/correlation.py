"""The label correlation C of Eq. 10, for fixed weights."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, row_blocks
from .penalties import Box
from .solver import Objective, Solution, Stopping, size, solve
from .workers import SERIAL, Workers


@dataclass(frozen=True, eq=False)
class _CorrelationCost:
    """½·tr(C·overlap) + ½·tr(CAC), with the symmetric C as one column."""

    overlap: Array
    A: Array
    workers: Workers

    @cached_property
    def metric(self) -> Array:
        diagonal = np.maximum(np.diag(self.A), 1e-6 * self.A.max())
        return np.add.outer(diagonal, diagonal).reshape(-1, 1) / 2

    def value(self, theta: Array) -> float:
        C = theta.reshape(self.A.shape)
        return float((C * (self.overlap + self.A @ C)).sum()) / 2

    def gradient(self, theta: Array) -> Array:
        C, blocks = theta.reshape(self.A.shape), list(row_blocks(*self.A.shape, cells=2**20))
        product = self.overlap / 2 + np.concatenate(list(self.workers.map(lambda rows: self.A[rows] @ C, blocks)))
        return np.asarray((product + product.T) / 2).reshape(-1, 1)

    def take(self, columns: Array) -> _CorrelationCost:
        return self


def best_correlation(
    overlap: Array, A: Array | None, start: Array, tol: float, max_iter: int, workers: Workers = SERIAL
) -> Array:
    """Minimise ½·tr(C·overlap) + ½·tr(CAC) over C with a unit diagonal and other entries in [0, 1/l].

    In Eq. 10, `overlap` is λ₁WᵀW and A is λ₂RᵀLR. Without A the cost is linear, and a corner is best.
    """
    identity = np.eye(len(overlap), dtype=overlap.dtype)
    upper = np.maximum(identity, 1 / len(overlap))
    if A is None or not A.any():
        # An entry whose gradient is within tolerance stays put; moving it would only start another round.
        settled = np.abs(overlap) <= tol * np.abs(overlap).max()
        return np.where(settled, start, np.where(overlap < 0, upper, identity))
    cost = _CorrelationCost(overlap, A, workers)
    objective = Objective(cost, Box(identity.reshape(-1, 1), upper.reshape(-1, 1)))
    scale = float(size(cost.gradient(identity), cost.metric)[0])
    first = Solution(start.reshape(-1, 1), np.array([float(len(A))]))
    return solve(objective, first, Stopping(tol, max_iter, scale, certify=False)).theta.reshape(A.shape)
