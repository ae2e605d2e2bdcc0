"""MNECM (Cheng, Qian, Wang and Zhao, 2020): labels completed by their entropies, then kernel ridge regression.

As in the program and not the paper, the margins go by row, K is smoothed and normalised, and R = TKᵀ.
"""

import numpy as np

from ... import limits
from ...arrays import Array
from ...numerics.losses import Squared
from ..shared.task import Capacity, Search, Task
from .program import POSITIVE, Learned, Rows, rival


def confidence(Y: Array) -> Array:
    """K, which is not that of SLR-LSF."""
    P, N, Z = ((Y > 0).astype(float), (Y < 0).astype(float), (Y == 0).astype(float))

    def inverse_entropy(A: Array, B: Array, counted: Array) -> Array:
        together = A.T @ B + 1
        entropy = -together / (len(Y) + 2) * np.log2(together / (counted.sum(axis=0)[:, None] + 2))
        # The program gives infinite entries, and so NaN scores, where few labels are unknown.
        inverse = np.divide(1, entropy, out=np.zeros_like(entropy), where=entropy != 0)
        np.fill_diagonal(inverse, 0)
        sums = inverse.sum(axis=1, keepdims=True)
        return np.asarray(np.divide(inverse, sums, out=np.zeros_like(inverse), where=sums != 0))

    p = (P.sum() + 1) / (P.sum() + N.sum() + 2)
    K: Array = p * (inverse_entropy(N, P, N) + inverse_entropy(N, Z, Z))
    K -= (1 - p) * (inverse_entropy(P, N, P) + inverse_entropy(P, Z, Z))
    np.fill_diagonal(K, 1)
    return K


def completed(Y: Array) -> Array:
    present, absent = (side * (1 + side.sum(axis=1, keepdims=True) / max(side.sum(), 1)) for side in (Y > 0, Y < 0))
    return np.asarray((present - absent) @ confidence(Y).T)


def _targets(rows: Rows) -> Array:
    return completed(rows.Y)


def program(rows: Rows, *, s: float, C: float) -> Learned:
    R = rows.once(_targets)
    one_group, none_doubled = np.zeros(R.shape[1], int), np.zeros((1, rows.X.shape[1]), bool)
    return Learned(rows.kernel_ridge(R, C, s, one_group, none_doubled), completed=R)


def _loss(task: Task) -> Squared:
    return Squared(completed(task.Y))


METHOD = rival(
    program,
    {"s": Search(1.0), "C": Search(1.0, unitless=True)},
    {"s": POSITIVE, "C": POSITIVE},
    loss=_loss,
    cut=None,
    capacity=Capacity(rows=limits.SQUARE, labels=limits.SQUARE),
    completes=True,
)
