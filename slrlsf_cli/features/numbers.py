"""The transform for columns of numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.cells import Cells
from ..data.schema import Column
from ..data.table import Table
from ..monitor import Monitor
from ..records import Arrays, Fields

FEWEST_BLANKS = 5
"""With fewer blank cells in training, nothing can be learned from blankness."""


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each column is one feature, which stays NaN where it is blank. Some are followed by one that marks their blanks.

    A column with only one known value is ticked or left blank, so there a blank is 0.
    """

    columns: Sequence[Column]
    means: Array
    marked: Array
    """The columns whose blanks are a feature. Of those that are blank in the very same rows, just one."""

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Numbers:
        sums, n_unknown, patterns = np.zeros((3, len(columns)))
        rng = np.random.default_rng(0)
        for _, block in table.cells.blocks():
            unknown = np.isnan(block.values)
            sums += block.column_sums(np.where(unknown, 0, block.values))
            if unknown.any():
                n_unknown += block.column_sums(unknown)
                # Whole numbers, so that equal patterns have exactly equal sums.
                patterns += block.column_sums(unknown * rng.integers(2**28, size=block.n_rows)[block.rows()])
        low, high = table.cells.column_ranges()
        ticked = (low == high) & (n_unknown > 0)
        means = np.where(ticked & (high != 0), 0, sums / np.maximum(1, table.n_rows - n_unknown))
        telling = np.flatnonzero((n_unknown >= FEWEST_BLANKS) & (n_unknown < table.n_rows) & ~(ticked & (high != 0)))
        first_of = {patterns[j]: j for j in sorted(telling.tolist(), key=lambda j: columns[j].name, reverse=True)}
        marked = np.array(sorted(first_of.values()), int)
        return cls(columns, np.insert(means, marked + 1, 0), marked)

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Numbers:
        marked = fields.indices("number_blanks", "marked", len(columns))
        if (np.diff(marked) <= 0).any():
            raise ValueError("number_blanks is out of order")
        return cls(columns, fields("number_means", len(columns) + len(marked)), marked)

    def save(self, arrays: Arrays) -> None:
        arrays |= {"number_means": self.means, "number_blanks": self.marked}

    @cached_property
    def outputs(self) -> list[list[str]]:
        outputs = [[column.name] for column in self.columns]
        for j in self.marked.tolist():
            outputs[j].append(f"{self.columns[j].name} (blank)")
        return outputs

    @property
    def may_be_word(self) -> Array:
        return np.insert(np.ones(len(self.columns), bool), self.marked + 1, False)

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        if not len(self.marked):
            return table.cells
        own, width = table.cells.take_columns(self.marked), len(self.columns)
        blanks = own.with_values(np.isnan(own.values).astype(float))
        order = np.insert(np.arange(width), self.marked + 1, width + np.arange(len(self.marked)))
        return table.cells.beside(blanks.without_zeros()).take_columns(order)

    def entries(self, j: int, value: float | str | None) -> dict[int, float]:
        if value is not None:
            return {0: float(value)}
        return dict(enumerate([np.nan, 1.0][: len(self.outputs[j])]))
