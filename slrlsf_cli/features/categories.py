"""The transform for columns of categories."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, SparseCells, ranges
from ..data.schema import Column
from ..data.table import Table
from ..errors import listed
from ..monitor import Monitor
from ..records import Arrays, Fields

_NOTHING, _UNKNOWN = -1, -2


@dataclass(frozen=True, eq=False)
class Categories:
    """A column with two values is one feature, which marks the second. Others are one-hot. Values match by text.

    An unknown or unseen value takes each feature's mean, or 0 where the only known value is a tick among blanks.
    """

    columns: Sequence[Column]
    means: Array

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Categories:
        widths, counts = _widths(columns), table.slot_counts()
        targets = _targets(columns, table)
        n_known = np.add.reduceat(counts, table.first_slot[:-1])
        totals = np.bincount(targets[targets >= 0], counts[targets >= 0], widths.sum())
        n_known = np.repeat(np.maximum(n_known, 1), widths)
        ticked = (totals == n_known) & (n_known < table.n_rows)
        return cls(columns, np.where(ticked, 0, totals / n_known))

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Categories:
        return cls(columns, fields("category_means", int(_widths(columns).sum())))

    def save(self, arrays: Arrays) -> None:
        arrays["category_means"] = self.means

    @cached_property
    def outputs(self) -> list[list[str]]:
        return [
            [name] if values == ("0", "1") else [f"{name}={value}" for value in _marked(values)]
            for name, _, values in self.columns
        ]

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        pairs = zip(self.columns, table.attributes, strict=True)
        as_stored = all(len(own.values) == 2 and own.values == found.values for own, found in pairs)
        if as_stored and not np.isnan(table.cells.values).any():
            return table.cells
        targets, widths = _targets(self.columns, table), _widths(self.columns)
        if (targets == _UNKNOWN).any():
            _report_unseen(table, np.flatnonzero((targets == _UNKNOWN) & (table.slot_counts() > 0)), monitor)
        firsts = np.cumsum(widths) - widths
        zero_counts = np.flatnonzero(targets[table.first_slot[:-1]] != _NOTHING)
        parts = []
        for _, block in table.cells.blocks(len(zero_counts)):
            rows, columns, codes = block.entries_with_zeros(zero_counts)
            own = np.where(np.isnan(codes), _UNKNOWN, targets[table.slots(columns, codes)])
            marked, unknown = own >= 0, own == _UNKNOWN
            filled = ranges(firsts[columns[unknown]], widths[columns[unknown]])
            entries = (
                np.concatenate([rows[marked], np.repeat(rows[unknown], widths[columns[unknown]])]),
                np.concatenate([own[marked], filled]),
                np.concatenate([np.ones(marked.sum()), self.means[filled]]),
            )
            parts.append(SparseCells.from_unordered(*entries, (block.n_rows, len(self.means))))
        return SparseCells.stacked(parts)


def _marked(values: tuple[str, ...]) -> tuple[str, ...]:
    return values[1:] if len(values) == 2 else values


def _widths(columns: Sequence[Column]) -> Array:
    return np.array([len(_marked(column.values)) for column in columns], int)


def _targets(columns: Sequence[Column], table: Table) -> Array:
    """The feature that each slot of the table marks, if any."""
    targets: list[int] = []
    first = 0
    for column, found in zip(columns, table.attributes, strict=True):
        targets += [first + k if k >= 0 else k for k in _offsets(column.values, found.values)]
        first += len(_marked(column.values))
    return np.array(targets, int)


@lru_cache(maxsize=64)
def _offsets(wanted: tuple[str, ...], found: tuple[str, ...]) -> list[int]:
    offset = dict.fromkeys(wanted, _NOTHING) | {value: k for k, value in enumerate(_marked(wanted))}
    return [offset.get(value, _UNKNOWN) for value in found]


def _report_unseen(table: Table, slots: Array, monitor: Monitor) -> None:
    examples = dict(zip((np.searchsorted(table.first_slot, slots, "right") - 1).tolist(), slots, strict=True))
    pairs = [f"{table.names[j]}={table.attributes[j].values[s - table.first_slot[j]]}" for j, s in examples.items()]
    if pairs:
        monitor.note(f"{table.source}: values not seen in training count as unknown, such as {listed(pairs)}")
