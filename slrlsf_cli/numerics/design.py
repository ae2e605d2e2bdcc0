"""The feature matrix as a linear operator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from .workers import SERIAL, Workers

Result = TypeVar("Result")

_CACHED_SCORES = 2**17
_WORTH_A_THREAD = 2**21
_SPARSE_COST = 10
"""Of a sparse product for each stored entry, in dense multiplications."""


class Block:
    """Some rows of the matrix [1, X], with dense parts centred."""

    def __init__(self, rows: slice, parts: Sequence[Matrix], means: Sequence[Array]) -> None:
        self.rows = rows
        pieces = [
            p[rows] - mean if isinstance(p, np.ndarray) else p[rows] for p, mean in zip(parts, means, strict=True)
        ]
        pieces[0] = _with_ones(pieces[0])
        ends = np.cumsum([piece.shape[1] for piece in pieces])
        self._pieces = [(slice(end - p.shape[1], end), p, p.T) for end, p in zip(ends, pieces, strict=True)]

    def forward(self, theta: Array) -> Array:
        products = (piece @ theta[columns] for columns, piece, _ in self._pieces)
        scores: Array = next(products)
        for product in products:
            scores += product
        return scores

    def backward(self, residual: Array) -> Array:
        products: list[Array] = [transposed @ residual for _, _, transposed in self._pieces]
        return products[0] if len(products) == 1 else np.concatenate(products)

    def gram(self) -> Array:
        products = [[left @ right for _, right, _ in self._pieces] for _, _, left in self._pieces]
        return np.block([[p if isinstance(p, np.ndarray) else p.toarray() for p in row] for row in products])


def _with_ones(piece: Matrix) -> Matrix:
    if isinstance(piece, np.ndarray):
        return np.hstack([np.ones((len(piece), 1), piece.dtype), piece])
    firsts = piece.indptr[:-1]
    starts = piece.indptr + np.arange(len(piece.indptr), dtype=piece.indptr.dtype)
    stored = np.insert(piece.data, firsts, 1), np.insert(piece.indices + 1, firsts, 0), starts
    return type(piece)(stored, shape=(piece.shape[0], piece.shape[1] + 1))


class Design:
    """[1, X − mean], where X is dense or sparse parts side by side.

    Coefficients Θ have a row for the intercept, then one for each feature. Sparse parts are centred implicitly, so
    they stay sparse. Products go through blocks of rows whose scores fit the processor's cache.
    """

    def __init__(
        self, parts: Sequence[Matrix], n_labels: int, workers: Workers = SERIAL, means: Sequence[Array] | None = None
    ) -> None:
        self.parts, self.workers, self._n_labels = list(parts), workers, n_labels
        self.n_rows: int = parts[0].shape[0]
        self.dtype = parts[0].dtype
        self._means = means or [_column_means(part).astype(self.dtype) for part in parts]
        self.mean = np.concatenate(self._means)
        self.n_features = len(self.mean)
        dense = [isinstance(part, np.ndarray) for part in parts]
        self._implicit = np.concatenate([mean * (not d) for mean, d in zip(self._means, dense, strict=True)])
        self._centred = not self._implicit.any()
        self.cost = sum(p.size if d else _SPARSE_COST * p.nnz for p, d in zip(parts, dense, strict=True))
        """Of a product with one vector, in dense multiplications."""

    def take_rows(self, rows: Array) -> Design:
        """Some rows under the same centring, so that coefficients carry over."""
        return Design([part[rows] for part in self.parts], self._n_labels, self.workers, self._means)

    @cached_property
    def _blocks(self) -> list[Block]:
        count = self.n_rows * self._n_labels / _CACHED_SCORES
        count = max(count, min(16, self.cost * self._n_labels / 2**30))
        # Every block makes a whole gradient, which must stay cheap beside its products.
        count = min(count, self.cost / (40 * (self.n_features + 1)))
        worth_threads = (self.cost + 40 * self.n_rows) * self._n_labels > 4 * _WORTH_A_THREAD
        count = max(2, 2 * round(count / 2)) if worth_threads else 1
        size = -(-self.n_rows // count)
        return [Block(rows, self.parts, self._means) for rows in row_blocks(self.n_rows, 1, cells=size)]

    def each_block(self, theta: Array, function: Callable[[Block, Array], Result]) -> Iterator[Result]:
        """Apply a function to each block and its scores, which it may overwrite."""
        if not self._centred:
            theta = theta.copy()
            theta[0] -= self._implicit @ theta[1:]
        return self.workers.map(lambda block: function(block, block.forward(theta)), self._blocks)

    def forward(self, theta: Array) -> Array:
        scores = np.empty((self.n_rows, theta.shape[1]), self.dtype)
        for rows, part in self.each_block(theta, lambda block, part: (block.rows, part)):
            scores[rows] = part
        return scores

    def backward(self, residual: Callable[[slice], Array]) -> Array:
        """The transposed product with a matrix that is made block by block."""
        return self._gathered(self.workers.map(lambda block: block.backward(residual(block.rows)), self._blocks))

    def round_trip(self, theta: Array, residual: Callable[[Array, slice], Array]) -> Array:
        """The transposed product with a function of the scores, which never exist whole."""
        return self._gathered(
            self.each_block(theta, lambda block, scores: block.backward(residual(scores, block.rows)))
        )

    def _gathered(self, products: Iterator[Array]) -> Array:
        total = next(products)
        for product in products:
            total += product
        if not self._centred:
            total[1:] -= self._implicit[:, None] * total[0]
        return total

    def uncentred(self, theta: Array) -> tuple[Array, Array]:
        """W and b such that the scores are XW + b."""
        W = theta[1:].astype(np.float64)
        return W, theta[0] - self.mean.astype(np.float64) @ W

    @cached_property
    def gram(self) -> Array:
        """The operator's transpose times itself."""
        gram: Array = sum(self.workers.map(Block.gram, self._blocks), np.zeros((1, 1), self.dtype))
        gram[:, 1:] -= gram[:, :1] * self._implicit
        gram[1:] -= self._implicit[:, None] * gram[0]
        return gram

    @cached_property
    def variances(self) -> Array:
        return np.concatenate([_column_variances(part) for part in self.parts])

    @cached_property
    def metric(self) -> Array:
        """The relative curvature of each coefficient, as a column.

        Only the intercept and features of large variance stand out. Giving rare words longer steps as well doubles
        the iterations on text.
        """
        floor = min(0.05, self.variances.max(initial=0) or 1)
        return (np.concatenate([[1], np.maximum(self.variances, floor)]) / floor).astype(self.dtype)[:, None]

    @cached_property
    def top_curvature(self) -> float:
        """An estimate, by power iteration, of the largest eigenvalue of the Gram matrix in the metric."""
        root = np.sqrt(self.metric)
        vector = np.cos(np.arange(len(root), dtype=self.dtype))[:, None]
        for _ in range(4):
            vector /= np.linalg.norm(vector)
            vector = self.round_trip(vector / root, lambda scores, _: scores) / root
        return max(float(np.linalg.norm(vector)), self.n_rows / float(self.metric[0, 0]))


def _column_means(part: Matrix) -> Array:
    return np.asarray(part.sum(axis=0, dtype=np.float64)).ravel() / part.shape[0]


def _column_variances(part: Matrix) -> Array:
    if isinstance(part, np.ndarray):
        mean = _column_means(part)
        blocks = (np.square(part[rows] - mean).sum(axis=0) for rows in row_blocks(*part.shape))
        return sum(blocks, np.zeros(part.shape[1])) / len(part)
    return np.maximum(_column_means(part.power(2)) - _column_means(part) ** 2, 0)
