"""The values of a table, with zeros left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Matrix, row_blocks


@dataclass(frozen=True, eq=False)
class Cells:
    """A matrix in compressed sparse rows, with ascending columns in each row and NaN for unknown.

    Dense and sparse files both become this, so nothing downstream depends on how a file was spelled.
    It does the few things that tables need without SciPy, whose import takes longer than a small job.
    """

    starts: Array
    columns: Array
    values: Array
    n_columns: int

    @classmethod
    def from_entries(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Cells:
        """From entries that are sorted by row, then column."""
        kept = np.flatnonzero(values != 0)
        if len(kept) < len(values):
            rows, columns, values = rows[kept], columns[kept], values[kept]
        starts = np.searchsorted(rows, np.arange(shape[0] + 1))
        return cls(starts, columns.astype(np.int32), values, shape[1])

    @classmethod
    def from_unordered(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Cells:
        position = rows * shape[1] + columns
        if (position[1:] < position[:-1]).any():
            order = np.argsort(position, kind="stable")
            rows, columns, values = rows[order], columns[order], values[order]
        return cls.from_entries(rows, columns, values, shape)

    @classmethod
    def from_matrix(cls, matrix: Matrix) -> Cells:
        if not isinstance(matrix, np.ndarray):
            matrix = matrix.tocsr().astype(np.float64)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, matrix.shape[1])
        parts, width = [], matrix.shape[1]
        for rows in row_blocks(len(matrix), width):
            flat = matrix[rows].ravel()
            stored = np.flatnonzero(flat != 0)
            firsts = np.arange(rows.stop - rows.start + 1) * width
            starts = np.searchsorted(stored, firsts)
            columns = (stored - np.repeat(firsts[:-1], np.diff(starts))).astype(np.int32)
            parts.append(cls(starts, columns, flat.take(stored).astype(np.float64, copy=False), width))
        return cls.stack(parts)

    @classmethod
    def stack(cls, parts: Sequence[Cells]) -> Cells:
        """One part below another."""
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
        columns = np.concatenate([part.columns for part in parts])
        return cls(starts, columns, np.concatenate([part.values for part in parts]), parts[0].n_columns)

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def density(self) -> float:
        return len(self.values) / max(1, self.n_rows * self.n_columns)

    def rows(self) -> Array:
        """The row of each stored value."""
        return np.repeat(np.arange(self.n_rows), np.diff(self.starts))

    def between(self, rows: slice) -> Cells:
        """A range of rows, without a copy of their values."""
        starts = self.starts[rows.start : rows.stop + 1]
        span = slice(starts[0], starts[-1])
        return Cells(starts - starts[0], self.columns[span], self.values[span], self.n_columns)

    def blocks(self, extra_width: float = 0) -> Iterator[tuple[slice, Cells]]:
        """Ranges of rows that fit the processor's cache, when each row needs `extra_width` more entries."""
        for rows in row_blocks(self.n_rows, len(self.values) / max(1, self.n_rows) + extra_width):
            yield rows, self.between(rows)

    def take_rows(self, rows: Array) -> Cells:
        lengths = np.diff(self.starts)[rows]
        entries = ranges(self.starts[rows], lengths)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return Cells(starts, self.columns[entries], self.values[entries], self.n_columns)

    def take_columns(self, columns: Sequence[int] | Array) -> Cells:
        """These distinct columns, in this order."""
        if np.array_equal(columns, np.arange(self.n_columns)):
            return self
        place = np.full(self.n_columns, -1, np.int32)
        place[np.asarray(columns, dtype=int)] = np.arange(len(columns))
        ascending = (np.diff(columns) > 0).all()
        parts = []
        for _, block in self.blocks():
            moved = place.take(block.columns)
            kept = np.flatnonzero(moved >= 0)
            part = Cells(np.searchsorted(kept, block.starts), moved.take(kept), block.values.take(kept), len(columns))
            shape = (part.n_rows, part.n_columns)
            parts.append(part if ascending else Cells.from_unordered(part.rows(), part.columns, part.values, shape))
        return Cells.stack(parts)

    def beside(self, right: Cells) -> Cells:
        """These columns, then those of `right`."""
        starts = self.starts + right.starts
        columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        for part, first, shift in (
            (self, starts[:-1], 0),
            (right, self.starts[1:] + right.starts[:-1], self.n_columns),
        ):
            entries = ranges(first, np.diff(part.starts))
            columns[entries], values[entries] = part.columns + shift, part.values
        return Cells(starts, columns, values, self.n_columns + right.n_columns)

    def entries_with_zeros(self, columns: Array) -> tuple[Array, Array, Array]:
        """Rows, columns and values of the stored entries, followed by the zeros of these columns."""
        if not len(columns):
            return self.rows(), self.columns, self.values
        rows, which = np.nonzero(self.take_columns(columns).dense() == 0)
        return (
            np.concatenate([self.rows(), rows]),
            np.concatenate([self.columns, columns[which]]),
            np.concatenate([self.values, np.zeros(len(rows))]),
        )

    def dense(self) -> Array:
        if len(self.values) == self.n_rows * self.n_columns:
            return self.values.reshape(self.n_rows, self.n_columns).copy()
        matrix = np.zeros((self.n_rows, self.n_columns), self.values.dtype)
        matrix[self.rows(), self.columns] = self.values
        return matrix

    def csr(self) -> Matrix:
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        return csr_array((self.values, self.columns, starts), shape=(self.n_rows, self.n_columns))


def ranges(starts: Array, lengths: Array) -> Array:
    """The integers of each range `start, ..., start + length - 1`, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
