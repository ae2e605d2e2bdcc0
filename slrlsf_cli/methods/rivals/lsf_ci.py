"""LSF-CI (Han, Huang, Zhang, Yang and Feng, 2019), after a third party's reproduction: LLSF, smooth over neighbours.

½‖XW − P‖² + (λ₁/2)·tr(D(P) WᵀW) + (λ₂/2)·tr(WᵀBW) + λ₃‖W‖₁,    B = XᵀΛX

As in that program, the graph has weights of 0 and 1 and is not symmetrised, and BW stands for the gradient of its term.
"""

import numpy as np
from scipy import sparse

from ... import limits
from ...arrays import Array, row_blocks
from ...numerics.graph import Distances
from ..shared.least_squares import presence_loss
from ..shared.task import Capacity, Search
from .program import COUNT, ONES, POSITIVE, Learned, Rows, rival
from .steps import LeastSquares, accelerated, dissimilarity, soft, squared_norm

# The program's own constants.
_STEPS, _TOL = 100, 1e-4


def roughness(rows: Rows, k: int) -> tuple[Array, float]:
    """B and ‖B‖₂². A row's neighbours are all that differ from it and are no farther than its k-th nearest."""
    X, distances, (n_rows, n_features) = rows.X, Distances(rows.X), rows.X.shape
    B, place = np.zeros((n_features, n_features)), min(k, n_rows - 1)
    for block in row_blocks(n_rows, n_rows, cells=2**22):
        own = distances.rounded(X[block])
        S = sparse.csr_array((own > 0) & (own <= np.partition(own, place, axis=1)[:, place, None]), dtype=float)
        product = X[block].T @ (sparse.diags_array(S.sum(axis=1)) @ X[block] - S @ X)
        B += product if isinstance(product, np.ndarray) else product.toarray()
    return B, squared_norm(B)


def program(rows: Rows, *, gamma: float, lambda3: float, lambda1: float, lambda2: float, k: int) -> Learned:
    (B, B_squared), D = rows.once(roughness, k), dissimilarity(rows.P)
    L = np.sqrt(3 * (rows.lipschitz**2 + lambda1**2 * squared_norm(D) + lambda2**2 * B_squared))
    H = rows.XtX + lambda2 * B
    smooth = LeastSquares(lambda W: H @ W + W @ (lambda1 * D), rows.X.T @ rows.P, rows.P.sum(), L)
    W, history = accelerated(
        smooth,
        rows.ridge(rows.P, gamma),
        lambda W: soft(W, lambda3 / L),
        lambda fit, W: fit / 2 + lambda3 * np.abs(W).sum(),
        _STEPS,
        _TOL,
    )
    return Learned(W, history)


METHOD = rival(
    program,
    {
        "gamma": Search(1.0),
        "lambda3": Search(0.5, sparsifies=True),
        "lambda1": 2.0**-9,
        "lambda2": 2.0**-6,
        "k": 10,
        **ONES,
    },
    {"gamma": POSITIVE, "k": COUNT},
    loss=presence_loss,
    cut=0.5,
    capacity=Capacity(limits.ALL_PAIRS, limits.SQUARE, limits.SQUARE),
)
