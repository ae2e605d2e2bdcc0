"""GroPLE (Kumar, Pujari, Padmanabhan and Kagita, 2019): labels embedded group by group, and a sparse map to that.

‖UV − Y‖² + λ₁‖U‖² + λ₂Σ_b‖V_b‖₂,₁,    then    ½‖XW − U‖² + (α/2)·tr(D(U) WᵀW) + β‖W‖₁

As in the program, the step in V halves the loss, so it applies 2λ₂. Unknown labels are fitted as 0.
"""

import numpy as np

from ... import limits
from ...arrays import Array
from ...numerics.clustering import spectral_clusters, unit_length
from ...numerics.graph import Distances
from ..shared.known import signed_squared
from ..shared.task import Capacity, Search
from .program import ONES, POSITIVE, Learned, Rows, rival, shifted_solve
from .steps import TINY, LeastSquares, accelerated, dissimilarity, largest_eigenvalue, soft, squared_norm

# The program's own constants.
_GROUPS, _NEIGHBOUR, _LEAST_WIDTH = 10, 7, 0.004
_ROUNDS, _SETTLED = 500, 0.5
_V_STEPS, _V_TOL, _W_STEPS, _W_TOL = 100, 1e-3, 500, 1e-4
_ROUGH_STEPS = 150
"""Enough to tell good values of β from bad ones, at a third of the cost."""


def label_groups(Y: Array, rng: np.random.Generator) -> Array:
    """By spectral clustering, with each label's own scale of distance."""
    n_labels = Y.shape[1]
    distances = np.sqrt(Distances(Y.T).rounded(Y.T))
    neighbour = _NEIGHBOUR if n_labels >= _NEIGHBOUR else 2
    scales = np.sort(distances, axis=1)[:, min(neighbour, n_labels - 1)]
    affinity = np.exp(-distances / np.maximum(np.sqrt(np.outer(scales, scales)), _LEAST_WIDTH))
    return spectral_clusters(affinity, _GROUPS if n_labels >= _GROUPS else 2, rng)


def _row_lengths(V: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", V, V)))


def group_basis(smooth: LeastSquares, start: Array, lambda2: float) -> Array:
    def shrink(V: Array) -> Array:
        return np.asarray(V * np.maximum(0, 1 - lambda2 / (smooth.lipschitz * _row_lengths(V) + TINY))[:, None])

    return accelerated(smooth, start, shrink, lambda fit, V: fit + lambda2 * _row_lengths(V).sum(), _V_STEPS, _V_TOL)[0]


def embedding(rows: Rows, k: int, lambda1: float, lambda2: float, gamma: float) -> tuple[Array, Array]:
    """U and V."""
    Y, rng = rows.Y, rows.rng()
    group_of = label_groups(Y, rng)
    groups = [np.flatnonzero(group_of == b) for b in range(group_of.max() + 1)]
    U, last = unit_length(rng.random((len(Y), k))), np.inf
    for _ in range(_ROUNDS):
        UtU, UtY = U.T @ U, U.T @ Y
        V, L = shifted_solve(UtU.copy(), gamma, UtY), np.sqrt(2) * largest_eigenvalue(UtU) + TINY
        for own in groups:
            smooth = LeastSquares(UtU.__matmul__, UtY[:, own], float(np.abs(Y[:, own]).sum()), L)
            V[:, own] = group_basis(smooth, V[:, own], lambda2)
        U = Y @ shifted_solve(V @ V.T, lambda1, V).T
        sparsity = sum(_row_lengths(V[:, own]).sum() for own in groups)
        value = np.square(U @ V - Y).sum() + lambda1 * np.vdot(U, U) + lambda2 * sparsity
        if not abs(value - last) > _SETTLED:
            break
        last = value
    return U, V


def program(rows: Rows, *, beta: float, alpha: float, gamma: float, k: int, lambda1: float, lambda2: float) -> Learned:
    U, V = rows.once(embedding, k, lambda1, lambda2, gamma)
    if rows.rough and (used := V.any(axis=1)).any():
        U, V = U[:, used], V[used]
    D = dissimilarity(U)
    L = np.sqrt(2 * rows.lipschitz**2 + 2 * alpha**2 * squared_norm(D))
    smooth = LeastSquares(lambda W: rows.gram_times(W) + W @ (alpha * D), rows.X.T @ U, float(np.vdot(U, U)), L)
    W, history = accelerated(
        smooth,
        rows.ridge(U, gamma),
        lambda W: soft(W, beta / L),
        lambda fit, W: fit + beta * np.count_nonzero(W),
        _ROUGH_STEPS if rows.rough else _W_STEPS,
        _W_TOL,
    )
    return Learned(W @ V, history)


METHOD = rival(
    program,
    {
        "beta": Search(1.0, sparsifies=True),
        "alpha": 1e-4,
        "gamma": 0.01,
        "k": 100,
        "lambda1": 1e-3,
        "lambda2": 1.0,
        **ONES,
    },
    {"gamma": POSITIVE, "lambda1": POSITIVE, "k": (1, 1000)},
    loss=signed_squared,
    cut=0.0,
    capacity=Capacity(features=limits.SQUARE, labels=limits.SQUARE),
)
