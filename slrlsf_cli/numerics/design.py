"""The feature matrix as a linear operator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from .parts import Factored, Part, column_means, column_variances, squared_reaches
from .workers import SERIAL, Workers

Result = TypeVar("Result")

LABEL_BLOCK = 64
"""Labels that are fitted at once. Their weights then stay in the cache, and sparse products run at full speed."""
_NARROWEST_BLOCK = 8
"""With fewer labels, a sparse product spends more time on its indices than on its sums."""
_CACHED_SCORES = 2**17
_WORTH_THREADS = 2**23
_WORTH_BLOCKS = 2**26
"""Multiplications in one product. Below these, Python's own share of the time outweighs the gain."""
SPARSE_COST = 10
"""Of a sparse product for each stored entry, in dense multiplications."""
_ENTRY_COST = 40
"""Of the element-wise work on one score, likewise."""
_WEIGHT_COST = 200
"""Of a solver's step in one weight, likewise."""


class Block:
    """Some rows of [1, X], with dense parts centred and a product standing as its left side."""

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


class _Basis:
    """The sparse matrix B such that [1, X − mean] is the blocks' rows times B.

    It centres the sparse parts, so that they stay sparse, and holds the right side of each product.
    """

    def __init__(self, parts: Sequence[Part], means: Sequence[Array]) -> None:
        from scipy import sparse

        dtype = parts[0].dtype
        shifts = [-mean * (not isinstance(part, np.ndarray)) for part, mean in zip(parts, means, strict=True)]
        first_row = np.concatenate([np.ones(1, dtype), *shifts])
        data, columns, lengths, start = [first_row], [np.arange(len(first_row))], [[0, len(first_row)]], 1
        for part in parts:
            own = part.right if isinstance(part, Factored) else sparse.eye_array(part.shape[1], format="csr")
            data.append(own.data)
            columns.append(own.indices + start)
            lengths.append(np.diff(own.indptr))
            start += part.shape[1]
        starts = np.cumsum(np.concatenate(lengths)).astype(np.int32)
        stored = np.concatenate(data).astype(dtype), np.concatenate(columns).astype(np.int32), starts
        self.B = sparse.csr_array(stored, shape=(len(starts) - 1, start))
        self.transposed = self.B.T


class Design:
    """[1, X − mean], where X is parts side by side.

    Coefficients Θ have a row for the intercept, then one for each feature. Products go through blocks of rows whose
    scores fit the processor's cache.
    """

    def __init__(self, parts: Sequence[Part], n_labels: int, workers: Workers = SERIAL, like: Design | None = None):
        """With `like`, these are some of its rows, under the same centring."""
        self.parts, self.workers, self._n_labels = list(parts), workers, n_labels
        self._like = like
        self.n_rows: int = parts[0].shape[0]
        self.dtype = parts[0].dtype
        self._stored = [part.left if isinstance(part, Factored) else part for part in parts]
        self._means: list[Array] = like._means if like else [column_means(part).astype(self.dtype) for part in parts]
        self.mean = np.concatenate(self._means)
        self.n_features = len(self.mean)
        self.width = 1 + max(self.n_features, sum(part.shape[1] for part in self._stored))
        """The most rows that coefficients have on their way through a product."""
        all_dense = all(isinstance(part, np.ndarray) for part in parts)
        self._basis: _Basis | None = like._basis if like else None if all_dense else _Basis(parts, self._means)
        self.cost = sum(p.size if isinstance(p, np.ndarray) else SPARSE_COST * p.nnz for p in self._stored)
        """Of a product with one vector, in dense multiplications."""

    def take_rows(self, rows: Array) -> Design:
        """Coefficients carry over to it."""
        return Design([part[rows] for part in self.parts], self._n_labels, self.workers, self)

    def label_blocks(self, n_labels: int) -> int:
        """Into how many blocks to divide labels that do not depend on each other.

        Threads share the rows of a single block. That leaves its steps to one of them, which suits only a tall matrix.
        """
        steps = _WEIGHT_COST * self.n_features
        if (self.cost + steps + _ENTRY_COST * self.n_rows) * n_labels < _WORTH_BLOCKS:
            return 1
        if n_labels <= LABEL_BLOCK and (n_labels < 2 * _NARROWEST_BLOCK or 10 * steps < self.cost):
            return 1
        return 2 * -(-n_labels // (2 * LABEL_BLOCK))

    @cached_property
    def _blocks(self) -> list[Block]:
        n_labels = min(self._n_labels, LABEL_BLOCK)
        count = max(self.n_rows * n_labels / _CACHED_SCORES, min(16, self.cost * n_labels / 2**30))
        # Every block makes a whole gradient, which must stay cheap beside its products.
        count = min(count, self.cost / (_ENTRY_COST * self.width))
        worth_threads = (self.cost + _ENTRY_COST * self.n_rows) * self._n_labels > _WORTH_THREADS
        count = max(2, 2 * round(count / 2)) if worth_threads else 1
        size = -(-self.n_rows // count)
        return [Block(rows, self._stored, self._means) for rows in row_blocks(self.n_rows, 1, cells=size)]

    def each_block(self, theta: Array, function: Callable[[Block, Array], Result]) -> Iterator[Result]:
        """Apply a function to each block and its scores, which it may overwrite."""
        theta = self._basis.B @ theta if self._basis else theta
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
        return self._basis.transposed @ total if self._basis else total

    def uncentred(self, theta: Array) -> tuple[Array, Array]:
        """W and b such that the scores are XW + b."""
        W = theta[1:]
        return W, theta[0] - np.einsum("i,ij->j", self.mean, W, dtype=float)

    @cached_property
    def gram(self) -> Array:
        """The operator's transpose times itself."""
        half = self._gathered(self.workers.map(Block.gram, self._blocks))
        return np.asarray(self._basis.transposed @ half.T) if self._basis else half

    @cached_property
    def variances(self) -> Array:
        return np.concatenate([column_variances(part) for part in self.parts])

    @cached_property
    def squared_reaches(self) -> Array:
        if self._like:
            return self._like.squared_reaches
        return np.concatenate([squared_reaches(part) for part in self.parts])
