"""The nearest-neighbour graph of the rows, and distances between rows."""

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from .design import Design
from .parts import joined

NEIGHBOURS = 10
_COMMON = 0.03
"""A column that so many rows have is cheaper in a dense product."""
_ROUNDING = 1e-6
"""Of the mean squared length. Features may have been scaled in single precision."""
_SAMPLE_ROWS = 20_000
_SAMPLE_COST = 2**35
"""Multiplications that the search may take; it is quadratic in the rows sampled."""


def _squared_norms(X: Matrix) -> Array:
    return np.asarray(np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1)).ravel()


class Distances:
    """Squared Euclidean distances to a fixed set of rows."""

    def __init__(self, rows: Matrix) -> None:
        self._dense: Array | slice = slice(None)
        self._sparse: tuple[Array, Matrix] | None = None
        if not isinstance(rows, np.ndarray):
            is_common = np.bincount(rows.indices, minlength=rows.shape[1]) > _COMMON * rows.shape[0]
            self._dense, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common)
            self._sparse = rare, -2 * rows[:, rare].T.tocsr()
        # Dense columns are centred so that a large offset costs no precision.
        self._centre = self._dense_part(rows).mean(axis=0)
        centred = self._dense_part(rows) - self._centre
        self._transposed = -2 * centred.T
        self._norms = _squared_norms(centred) + (_squared_norms(rows[:, self._sparse[0]]) if self._sparse else 0)

    def _dense_part(self, X: Matrix) -> Array:
        return X if isinstance(X, np.ndarray) else X[:, self._dense].toarray()

    def __call__(self, X: Matrix) -> Array:
        centred = self._dense_part(X) - self._centre
        distances: Array = centred @ self._transposed
        norms = _squared_norms(centred)
        if self._sparse:
            rare = X[:, self._sparse[0]]
            distances += (rare @ self._sparse[1]).toarray()
            norms = norms + _squared_norms(rare)
        distances += self._norms
        distances += norms[:, None]
        return np.maximum(distances, 0, out=distances)

    def rounded(self, X: Matrix) -> Array:
        """Without the digits that depend on the order of the sums, so that equal distances come out equal."""
        step = _ROUNDING * (float(np.mean(self._norms)) or 1)
        return np.asarray(np.rint(self(X) / step) * step)


def roughness(design: Design, R: Array, seed: int) -> Array:
    """A = RᵀLR, where L is the Laplacian of the symmetrised nearest-neighbour graph with heat-kernel weights.

    The bandwidth is the mean squared distance to a neighbour. For many rows, A is scaled up from a seeded sample.
    """
    X, n_rows = joined(design.parts), design.n_rows
    size = min(n_rows, _SAMPLE_ROWS, max(5000, int(np.sqrt(_SAMPLE_COST * n_rows / max(1, design.cost)))))
    if size < n_rows:
        sample = np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))
        X, R = X[sample], R[sample]
    A = np.zeros((R.shape[1], R.shape[1]))
    if size < 2:
        return A
    k, distances = min(NEIGHBOURS, size - 1), Distances(X)

    def nearest(rows: slice) -> tuple[Array, Array]:
        block = distances(X[rows])
        block[np.arange(len(block)), np.arange(rows.start, rows.stop)] = np.inf
        found = np.argpartition(block, k - 1, axis=1)[:, :k]
        return found.ravel(), np.take_along_axis(block, found, axis=1).ravel()

    found = list(design.workers.map(nearest, list(row_blocks(size, size, cells=2**21))))
    heads, lengths = (np.concatenate(side) for side in zip(*found, strict=True))
    tails = np.repeat(np.arange(size), k)
    weights = np.exp(-lengths / (lengths.mean() or 1))
    edges = np.unique(np.minimum(heads, tails) * size + np.maximum(heads, tails), return_index=True)[1]
    for block in row_blocks(len(edges), R.shape[1], cells=2**21):
        some = edges[block]
        differences = (R[heads[some]] - R[tails[some]]) * np.sqrt(weights[some])[:, None]
        A += differences.T @ differences
    return A * (n_rows / size)
