"""The forms that a part of the feature matrix can have: dense, sparse, or a product that is never multiplied out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Array, Matrix, row_blocks


@dataclass(frozen=True, eq=False)
class Factored:
    """The product of two sparse matrices, such as the words of each row and the features of each word."""

    left: Matrix
    right: Matrix

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[1]

    @property
    def dtype(self) -> Any:
        return self.left.dtype

    def astype(self, dtype: type, copy: bool) -> Factored:
        return Factored(self.left.astype(dtype, copy=copy), self.right.astype(dtype, copy=copy))

    def __getitem__(self, rows: Array | slice) -> Factored:
        return Factored(self.left[rows], self.right)

    def __matmul__(self, W: Array) -> Array:
        return np.asarray(self.left @ (self.right @ W))


Part: TypeAlias = Matrix
"""A matrix or a `Factored`."""


def joined(parts: Sequence[Part]) -> Matrix:
    """The parts side by side as one matrix, which is dense only if they all are."""
    matrices = [part.left @ part.right if isinstance(part, Factored) else part for part in parts]
    if len(matrices) == 1:
        return matrices[0]
    if all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.hstack(matrices)
    from scipy import sparse

    return sparse.hstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")


def column_means(part: Part) -> Array:
    if isinstance(part, Factored):
        return np.asarray(column_means(part.left) @ part.right)
    if isinstance(part, np.ndarray):
        return np.asarray(part.mean(axis=0, dtype=np.float64))
    return np.bincount(part.indices, part.data, part.shape[1]) / int(part.shape[0])


def column_variances(part: Part) -> Array:
    """Those of a product take the columns of its left side for uncorrelated, which is near enough for step sizes."""
    mean = column_means(part)
    if isinstance(part, np.ndarray):
        blocks = (np.square(part[rows] - mean).sum(axis=0) for rows in row_blocks(*part.shape))
        return sum(blocks, np.zeros(part.shape[1])) / len(part)
    if isinstance(part, Factored):
        return np.asarray(column_variances(part.left) @ part.right.power(2))
    mean_square = np.bincount(part.indices, np.square(part.data), part.shape[1]) / part.shape[0]
    return np.asarray(np.maximum(mean_square - mean**2, 0))


def squared_reaches(part: Part) -> Array:
    """For each column, the squared length of a row whose entries were all as large as that column's. 0 if unknown."""
    if isinstance(part, Factored):
        return np.zeros(part.shape[1])
    if isinstance(part, np.ndarray):
        return np.asarray(part.shape[1] * column_variances(part))
    squares, counts = (np.bincount(part.indices, own, part.shape[1]) for own in (np.square(part.data), None))
    return np.asarray(squares / np.maximum(counts, 1) * max(1, part.nnz / part.shape[0]))
