"""GLSFL-LDCM (Wang, Pei and Cheng, 2020): for each group of labels, a lasso picks features for a kernel ridge.

As in the program and not the paper, the picked features count twice in the distance and the others once, the width
divides that distance, and the margins go by the group's totals. Unknown labels are absent in the lasso, and 0 after it.
"""

import numpy as np

from ... import limits
from ...arrays import Array
from ...numerics.clustering import spectral_clusters, unit_length
from ..shared.known import signed_squared
from ..shared.task import Capacity, Search
from .program import POSITIVE, Learned, Rows, rival, shifted_solve
from .steps import soft

# The program's own constants.
_LASSO_STEPS, _CLUSTERING_STEPS, _LABELS_A_GROUP = 100, 20, 3


def pattern_ranks(P: Array) -> Array:
    """Of each row among the distinct ones, read as a binary number from its lowest bit, and from 0 to 1."""
    if P.shape[1] == 1:
        return P[:, 0]
    ranks = np.unique(P[:, ::-1], axis=0, return_inverse=True)[1]
    return np.asarray(ranks / max(ranks.max(), 1))


def lasso(rows: Rows, targets: Array, alpha: float, mu: float) -> Array:
    """Approaches the least ½‖XV − targets‖² + α‖V‖₁ by ADMM."""
    inverse = shifted_solve(rows.XtX.copy(), mu, np.eye(len(rows.XtX)))
    ridge = inverse @ (rows.X.T @ targets)
    V, M = np.zeros((2, *ridge.shape))
    for _ in range(_LASSO_STEPS):
        W = ridge + mu * (inverse @ (V - M))
        V = soft(W + M, alpha / mu)
        M = M + W - V
    return np.asarray(V)


def margins(rows: Rows, group_of: Array) -> Array:
    """T: each label stands further out, the more of its group's present or absent entries it has."""

    def weighed(side: Array) -> Array:
        counts = side.sum(axis=0)
        return np.asarray(side * (1 + counts / np.maximum(np.bincount(group_of, counts), 1)[group_of]))

    return np.asarray(weighed(rows.P) - weighed(rows.N))


def _groups_and_features(rows: Rows, K: int, epsilon: float, alpha: float, mu: float) -> tuple[Array, Array]:
    directions = unit_length(rows.Y.T)
    affinity = np.abs(directions @ directions.T)
    affinity[affinity < epsilon] = 0
    np.fill_diagonal(affinity, 0)
    group_of = spectral_clusters(affinity, K or -(-len(affinity) // _LABELS_A_GROUP), rows.rng(), _CLUSTERING_STEPS)
    targets = np.column_stack([pattern_ranks(rows.P[:, group_of == b]) for b in range(group_of.max() + 1)])
    return group_of, lasso(rows, targets, alpha, mu).T != 0


def program(rows: Rows, *, s: float, C: float, K: int, epsilon: float, alpha: float, mu: float) -> Learned:
    """A K of 0 stands for a third of the labels."""
    group_of, picked = rows.once(_groups_and_features, K, epsilon, alpha, mu)
    return Learned(rows.kernel_ridge(margins(rows, group_of), C, s, group_of, picked))


METHOD = rival(
    program,
    {"s": Search(5.0), "C": Search(2.0, unitless=True), "K": 0, "epsilon": 0.01, "alpha": 1.0, "mu": 1.0},
    {"s": POSITIVE, "C": POSITIVE, "K": (0, 1000), "mu": POSITIVE},
    loss=signed_squared,
    cut=0.0,
    capacity=Capacity(limits.SQUARE, limits.SQUARE, labels=1000),
)
