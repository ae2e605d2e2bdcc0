"""The values of a table, held densely or with zeros left out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, Matrix, row_blocks

_DENSE = 0.3
"""From this share of non-zero values, the speed of a plain array is worth the room that its zeros take."""


class Cells(ABC):
    """A matrix with NaN for unknown. Dense data stays a plain array, unless it is mostly zeros.

    `columns` broadcasts against `values`, so one expression such as `weights[columns] * values` serves both forms.
    Neither needs SciPy, whose import takes longer than a small job.
    """

    values: Array
    columns: Array
    n_columns: int

    @staticmethod
    def from_matrix(matrix: Matrix) -> Cells:
        """An array of floats is used as it is, without a copy."""
        if isinstance(matrix, np.ndarray):
            cells = DenseCells(np.ascontiguousarray(matrix, np.float64))
            return cells if cells.density >= _DENSE else cells.sparse()
        matrix = matrix.tocsr().astype(np.float64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return SparseCells(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, matrix.shape[1]
        )

    @staticmethod
    def stack(parts: Sequence[Cells]) -> Cells:
        """One part below another."""
        if len(parts) == 1:
            return parts[0]
        if _dense_together(parts):
            return DenseCells(np.concatenate([part.dense() for part in parts]))
        return SparseCells.stacked([part.sparse() for part in parts])

    def beside(self, right: Cells) -> Cells:
        """These columns, then those of `right`."""
        if not (self.n_columns and right.n_columns):
            return self if self.n_columns else right
        if _dense_together([self, right]):
            return DenseCells(np.hstack([self.dense(), right.dense()]))
        return self.sparse().joined(right.sparse())

    @cached_property
    def n_nonzero(self) -> int:
        return int(np.count_nonzero(self.values != 0))

    @property
    def density(self) -> float:
        return self.n_nonzero / max(1, self.n_rows * self.n_columns)

    def blocks(self, extra_width: float = 0) -> Iterator[tuple[slice, Cells]]:
        """Ranges of rows that fit the processor's cache, when each row needs `extra_width` more entries."""
        for rows in row_blocks(self.n_rows, self.values.size / max(1, self.n_rows) + extra_width):
            yield rows, self.between(rows)

    def with_values(self, values: Array) -> Self:
        """The same entries with other values, which must be 0 wherever these are."""
        return replace(self, values=values)  # type: ignore[type-var]

    def without_zeros(self) -> Cells:
        """In the sparse form, without entries that have become 0."""
        return self

    def filled(self, fills: Array) -> Cells:
        """With each unknown value replaced by its column's."""
        if not (unknown := np.isnan(self.values)).any():
            return self
        return self.with_values(np.where(unknown, fills[self.columns], self.values)).without_zeros()

    def first(self, marked: Array) -> tuple[int, int, float] | None:
        """The row, column and value of the first marked entry."""
        if not marked.any():
            return None
        place = np.unravel_index(marked.argmax(), marked.shape)
        row, column = (np.broadcast_to(own, marked.shape)[place] for own in (self.rows(), self.columns))
        return int(row), int(column), float(self.values[place])

    def take_columns(self, columns: Sequence[int] | Array) -> Cells:
        """These distinct columns, in this order."""
        chosen = np.asarray(columns, dtype=int)
        return self if np.array_equal(chosen, np.arange(self.n_columns)) else self._take_columns(chosen)

    @property
    @abstractmethod
    def n_rows(self) -> int: ...

    @abstractmethod
    def rows(self) -> Array:
        """The row of each value, to be broadcast like `columns`."""

    @abstractmethod
    def between(self, rows: slice) -> Cells:
        """A range of rows, without a copy of their values."""

    @abstractmethod
    def take_rows(self, rows: Array) -> Cells: ...

    @abstractmethod
    def _take_columns(self, columns: Array) -> Cells: ...

    @abstractmethod
    def column_sums(self, amounts: Array) -> Array:
        """Of amounts that are laid out like `values`, and are 0 wherever those are."""

    @abstractmethod
    def row_sums(self, amounts: Array) -> Array: ...

    @abstractmethod
    def row_maxima(self, amounts: Array) -> Array:
        """Of amounts that are 0 or more."""

    @abstractmethod
    def column_ranges(self) -> tuple[Array, Array]:
        """Each column's least and greatest known value."""

    @abstractmethod
    def entries_with_zeros(self, columns: Array) -> tuple[Array, Array, Array]:
        """Flat rows, columns and values of the entries that are not 0, and of all in these columns."""

    @abstractmethod
    def dense(self) -> Array:
        """Not to be written to, since it may be the cells' own array."""

    @abstractmethod
    def sparse(self) -> SparseCells: ...


def _dense_together(parts: Sequence[Cells]) -> bool:
    size = sum(part.n_rows * part.n_columns for part in parts)
    return any(isinstance(part, DenseCells) for part in parts) and sum(p.n_nonzero for p in parts) >= _DENSE * size


@dataclass(frozen=True, eq=False)
class DenseCells(Cells):
    values: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_columns", self.values.shape[1])
        object.__setattr__(self, "columns", np.arange(self.values.shape[1]))

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def rows(self) -> Array:
        return np.arange(self.n_rows)[:, None]

    def between(self, rows: slice) -> Cells:
        return DenseCells(self.values[rows])

    def take_rows(self, rows: Array) -> Cells:
        return DenseCells(self.values[rows])

    def _take_columns(self, columns: Array) -> Cells:
        return DenseCells(self.values.take(columns, axis=1))

    def column_sums(self, amounts: Array) -> Array:
        return np.asarray(amounts.sum(axis=0, dtype=float))

    def row_sums(self, amounts: Array) -> Array:
        return np.asarray(amounts.sum(axis=1))

    def row_maxima(self, amounts: Array) -> Array:
        return np.asarray(amounts.max(axis=1, initial=0))

    def column_ranges(self) -> tuple[Array, Array]:
        return np.fmin.reduce(self.values, initial=np.inf), np.fmax.reduce(self.values, initial=-np.inf)

    def entries_with_zeros(self, columns: Array) -> tuple[Array, Array, Array]:
        wanted = self.values != 0
        wanted[:, columns] = True
        rows, own = np.nonzero(wanted)
        return rows, own, self.values[wanted]

    def dense(self) -> Array:
        return self.values

    def sparse(self) -> SparseCells:
        parts, width = [], self.n_columns
        for rows in row_blocks(self.n_rows, width):
            flat = self.values[rows].ravel()
            stored = np.flatnonzero(flat != 0)
            firsts = np.arange(rows.stop - rows.start + 1) * width
            starts = np.searchsorted(stored, firsts)
            columns = (stored - np.repeat(firsts[:-1], np.diff(starts))).astype(np.int32)
            parts.append(SparseCells(starts, columns, flat.take(stored), width))
        return SparseCells.stacked(parts) if parts else SparseCells.zeros(0, width)


@dataclass(frozen=True, eq=False)
class SparseCells(Cells):
    """Compressed sparse rows, with ascending columns in each row."""

    starts: Array
    columns: Array
    values: Array
    n_columns: int

    @classmethod
    def zeros(cls, n_rows: int, n_columns: int) -> SparseCells:
        return cls(np.zeros(n_rows + 1, int), np.empty(0, np.int32), np.empty(0), n_columns)

    @classmethod
    def from_entries(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> SparseCells:
        """From entries that are sorted by row, then column."""
        kept = np.flatnonzero(values != 0)
        if len(kept) < len(values):
            rows, columns, values = rows[kept], columns[kept], values[kept]
        starts = np.searchsorted(rows, np.arange(shape[0] + 1))
        return cls(starts, columns.astype(np.int32), values, shape[1])

    @classmethod
    def from_unordered(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> SparseCells:
        position = rows * shape[1] + columns
        if (position[1:] < position[:-1]).any():
            order = np.argsort(position, kind="stable")
            rows, columns, values = rows[order], columns[order], values[order]
        return cls.from_entries(rows, columns, values, shape)

    @classmethod
    def stacked(cls, parts: Sequence[SparseCells]) -> SparseCells:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
        columns = np.concatenate([part.columns for part in parts])
        return cls(starts, columns, np.concatenate([part.values for part in parts]), parts[0].n_columns)

    def joined(self, right: SparseCells) -> SparseCells:
        starts = self.starts + right.starts
        columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        for part, first, shift in (
            (self, starts[:-1], 0),
            (right, self.starts[1:] + right.starts[:-1], self.n_columns),
        ):
            entries = ranges(first, np.diff(part.starts))
            columns[entries], values[entries] = part.columns + shift, part.values
        return SparseCells(starts, columns, values, self.n_columns + right.n_columns)

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def rows(self) -> Array:
        return np.repeat(np.arange(self.n_rows), np.diff(self.starts))

    def between(self, rows: slice) -> SparseCells:
        starts = self.starts[rows.start : rows.stop + 1]
        span = slice(starts[0], starts[-1])
        return SparseCells(starts - starts[0], self.columns[span], self.values[span], self.n_columns)

    def take_rows(self, rows: Array) -> SparseCells:
        lengths = np.diff(self.starts)[rows]
        entries = ranges(self.starts[rows], lengths)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return SparseCells(starts, self.columns[entries], self.values[entries], self.n_columns)

    def _take_columns(self, columns: Array) -> SparseCells:
        if not (len(columns) and self.n_rows):
            return SparseCells.zeros(self.n_rows, len(columns))
        place = np.full(self.n_columns, -1, np.int32)
        place[columns] = np.arange(len(columns))
        ascending = (np.diff(columns) > 0).all()
        parts = []
        for rows in row_blocks(self.n_rows, len(self.values) / self.n_rows):
            block = self.between(rows)
            moved = place.take(block.columns)
            kept = np.flatnonzero(moved >= 0)
            starts = np.searchsorted(kept, block.starts)
            part = SparseCells(starts, moved.take(kept), block.values.take(kept), len(columns))
            shape = (part.n_rows, part.n_columns)
            parts.append(part if ascending else self.from_unordered(part.rows(), part.columns, part.values, shape))
        return SparseCells.stacked(parts)

    def column_sums(self, amounts: Array) -> Array:
        return np.bincount(self.columns, amounts, self.n_columns).astype(float, copy=False)

    def row_sums(self, amounts: Array) -> Array:
        return self._by_row(np.add, amounts)

    def row_maxima(self, amounts: Array) -> Array:
        return self._by_row(np.maximum, amounts)

    def _by_row(self, operation: np.ufunc, amounts: Array) -> Array:
        results, filled = np.zeros(self.n_rows, amounts.dtype), np.flatnonzero(self.starts[1:] > self.starts[:-1])
        results[filled] = operation.reduceat(amounts, self.starts[filled])
        return results

    def without_zeros(self) -> SparseCells:
        return self.from_entries(self.rows(), self.columns, self.values, (self.n_rows, self.n_columns))

    def column_ranges(self) -> tuple[Array, Array]:
        has_zero = np.bincount(self.columns, minlength=self.n_columns) < self.n_rows
        low, high = np.where(has_zero, 0.0, np.inf), np.where(has_zero, 0.0, -np.inf)
        np.fmin.at(low, self.columns, self.values)
        np.fmax.at(high, self.columns, self.values)
        return low, high

    def entries_with_zeros(self, columns: Array) -> tuple[Array, Array, Array]:
        if not len(columns):
            return self.rows(), self.columns, self.values
        rows, which = np.nonzero(self.take_columns(columns).dense() == 0)
        return (
            np.concatenate([self.rows(), rows]),
            np.concatenate([self.columns, columns[which]]),
            np.concatenate([self.values, np.zeros(len(rows))]),
        )

    def dense(self) -> Array:
        matrix = np.zeros((self.n_rows, self.n_columns), self.values.dtype)
        matrix[self.rows(), self.columns] = self.values
        return matrix

    def sparse(self) -> SparseCells:
        return self

    def csr(self) -> Matrix:
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        return csr_array((self.values, self.columns, starts), shape=(self.n_rows, self.n_columns))


def ranges(starts: Array, lengths: Array) -> Array:
    """The integers of each range `start, ..., start + length - 1`, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
