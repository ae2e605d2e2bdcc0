"""The transform for columns of numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, SparseCells
from ..data.schema import Column
from ..data.table import Table
from ..monitor import Monitor
from ..records import Arrays, Fields


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each column is one feature. An unknown value takes the column's mean.

    A column with only one known value is ticked or left blank, so there an unknown value is 0.
    """

    columns: Sequence[Column]
    means: Array

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Numbers:
        sums, n_unknown = np.zeros((2, len(columns)))
        for _, block in table.cells.blocks():
            unknown = np.isnan(block.values)
            sums += block.column_sums(np.where(unknown, 0, block.values))
            n_unknown += block.column_sums(unknown)
        low, high = table.cells.column_ranges()
        ticked = (low == high) & (n_unknown > 0)
        return cls(columns, np.where(ticked, 0, sums / np.maximum(1, table.n_rows - n_unknown)))

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Numbers:
        return cls(columns, fields("number_means", len(columns)))

    def save(self, arrays: Arrays) -> None:
        arrays["number_means"] = self.means

    @property
    def outputs(self) -> list[list[str]]:
        return [[column.name] for column in self.columns]

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        cells = table.cells
        if not (unknown := np.isnan(cells.values)).any():
            return cells
        filled = np.where(unknown, self.means[cells.columns], cells.values)
        if isinstance(cells, SparseCells):
            return SparseCells.from_entries(cells.rows(), cells.columns, filled, (cells.n_rows, cells.n_columns))
        return cells.with_values(filled)
