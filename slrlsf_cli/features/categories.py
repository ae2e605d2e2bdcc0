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
from .numbers import FEWEST_BLANKS

_NOTHING, _UNSEEN, _BLANK = -1, -2, -3
_COMMON = 0.01
"""The share of rows from which a value has a say in what a blank stands for."""


@dataclass(frozen=True, eq=False)
class Categories:
    """A column with two values is one feature, which marks the second. Others are one-hot. Values match by text.

    A blank or unseen value takes each feature's entry of `means`. That is 0 for the rare values of a one-hot column,
    so that such a row stays sparse, and where the only known value is a tick among blanks.
    """

    columns: Sequence[Column]
    means: Array
    marked: Array
    """The columns that have a last feature for their blanks."""

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Categories:
        counts = table.slot_counts()
        n_known, n_used = (np.add.reduceat(own, table.first_slot[:-1]) for own in (counts, np.sign(counts)))
        marked = np.flatnonzero((table.n_rows - n_known >= FEWEST_BLANKS) & (n_used > 1))
        plain = cls(columns, np.empty(0), marked)
        targets = plain._targets(table)
        totals = np.bincount(targets[targets >= 0], counts[targets >= 0], plain._widths.sum())
        shares = totals * np.repeat((n_used > 1) / np.maximum(n_known, 1), plain._widths)
        two_valued = np.repeat([len(column.values) == 2 for column in columns], plain._widths)
        return cls(columns, shares * (two_valued | (shares >= _COMMON)), marked)

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Categories:
        marked = fields.indices("category_blanks", "marked categories", len(columns))
        width = int(cls(columns, np.empty(0), marked)._widths.sum())
        return cls(columns, fields("category_means", width), marked)

    def save(self, arrays: Arrays) -> None:
        arrays |= {"category_means": self.means, "category_blanks": self.marked}

    @cached_property
    def outputs(self) -> list[list[str]]:
        outputs = [
            [name] if values == ("0", "1") else [f"{name}={value}" for value in _with_features(values)]
            for name, _, values in self.columns
        ]
        for j in self.marked.tolist():
            outputs[j].append(f"{self.columns[j].name} (blank)")
        return outputs

    @property
    def may_be_word(self) -> Array:
        may_be = np.repeat([len(column.values) == 2 for column in self.columns], self._widths)
        may_be[self._blank_places[self.marked]] = False
        return may_be

    @cached_property
    def _widths(self) -> Array:
        return np.fromiter(map(len, self.outputs), int)

    @cached_property
    def _blank_places(self) -> Array:
        places = np.full(len(self.columns), _NOTHING)
        places[self.marked] = np.cumsum(self._widths)[self.marked] - 1
        return places

    def _targets(self, table: Table) -> Array:
        """The feature that each slot of the table marks, if any."""
        targets: list[int] = []
        firsts = (np.cumsum(self._widths) - self._widths).tolist()
        for first, column, found in zip(firsts, self.columns, table.attributes, strict=True):
            offsets = _offsets(column.values)
            targets += [first + k if (k := offsets.get(value, _UNSEEN)) >= 0 else k for value in found.values]
        return np.array(targets, int)

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        pairs = zip(self.columns, table.attributes, strict=True)
        as_stored = all(len(own.values) == 2 and own.values == found.values for own, found in pairs)
        if as_stored and not len(self.marked) and not np.isnan(table.cells.values).any():
            return table.cells
        targets = self._targets(table)
        if (targets == _UNSEEN).any():
            _report_unseen(table, np.flatnonzero((targets == _UNSEEN) & (table.slot_counts() > 0)), monitor)
        with_mean = np.flatnonzero(self.means)
        bounds = np.searchsorted(with_mean, np.concatenate([[0], np.cumsum(self._widths)]))
        zero_counts = np.flatnonzero(targets[table.first_slot[:-1]] != _NOTHING)
        parts = []
        for _, block in table.cells.blocks(len(zero_counts)):
            rows, columns, codes = block.entries_with_zeros(zero_counts)
            own = np.where(np.isnan(codes), _BLANK, targets[table.slots(columns, codes)])
            unknown, n_means = own <= _UNSEEN, np.diff(bounds)[columns[own <= _UNSEEN]]
            filled = with_mean[ranges(bounds[columns[unknown]], n_means)]
            own = np.where(own == _BLANK, self._blank_places[columns], own)
            entries = (
                np.concatenate([rows[own >= 0], np.repeat(rows[unknown], n_means)]),
                np.concatenate([own[own >= 0], filled]),
                np.concatenate([np.ones((own >= 0).sum()), self.means[filled]]),
            )
            parts.append(SparseCells.from_unordered(*entries, (block.n_rows, len(self.means))))
        return SparseCells.stacked(parts)

    def entries(self, j: int, value: float | str | None) -> dict[int, float]:
        offset = _BLANK if value is None else self._all_offsets[j].get(str(value), _UNSEEN)
        if offset > _UNSEEN:
            return {} if offset == _NOTHING else {offset: 1.0}
        marks = offset == _BLANK and self._blank_places[j] != _NOTHING
        return self._for_unknown[j] | ({len(self.outputs[j]) - 1: 1.0} if marks else {})

    @cached_property
    def _all_offsets(self) -> list[dict[str, int]]:
        return [_offsets(column.values) for column in self.columns]

    @cached_property
    def _for_unknown(self) -> list[dict[int, float]]:
        means = np.split(self.means, np.cumsum(self._widths)[:-1])
        return [{k: float(own[k]) for k in np.flatnonzero(own).tolist()} for own in means]


def _with_features(values: tuple[str, ...]) -> tuple[str, ...]:
    return values[1:] if len(values) == 2 else values


@lru_cache(maxsize=64)
def _offsets(values: tuple[str, ...]) -> dict[str, int]:
    return dict.fromkeys(values, _NOTHING) | {value: k for k, value in enumerate(_with_features(values))}


def _report_unseen(table: Table, slots: Array, monitor: Monitor) -> None:
    examples = dict(zip((np.searchsorted(table.first_slot, slots, "right") - 1).tolist(), slots, strict=True))
    pairs = [f"{table.names[j]}={table.attributes[j].values[s - table.first_slot[j]]}" for j, s in examples.items()]
    if pairs:
        monitor.note(f"{table.source}: values not seen in training count as unknown, such as {listed(pairs)}")
