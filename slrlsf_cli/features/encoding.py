"""Attributes to numeric columns, matched between files by name and by text."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, ranges
from ..data.table import Attribute, Table, is_identifier, text_number
from ..errors import InputError, listed, quoted
from ..monitor import SILENT, Monitor

_TELLING_ROWS = 20
_NOTHING, _UNKNOWN = -1, -2


@dataclass(frozen=True, eq=False)
class Encoder:
    """A numeric attribute is one column, a two-valued nominal one that marks its second value; others are one-hot."""

    attributes: tuple[Attribute, ...]
    means: Array
    """Of each column in training; unknown values take them."""

    @classmethod
    def fit(cls, table: Table, ignore: Collection[str], monitor: Monitor) -> Encoder:
        if lacking := [name for name in ignore if name not in table.position]:
            raise InputError(f"{table.source}: --ignore names {listed(lacking)}, which is a label or no attribute")
        totals, n_known = _totals(table)
        attributes, sums, counts, left_out = [], [], [], []
        first = table.first_slot.tolist()
        for j, attribute in enumerate(table.attributes):
            own = totals[first[j] : first[j + 1]]
            if attribute.kind == "nominal":
                attribute, own = _nominal(attribute, own)
            if (
                attribute.name in ignore
                or attribute.kind in ("string", "date")
                or is_identifier(len(attribute.values), n_known[j])
            ):
                left_out.append(attribute.name)
            else:
                attributes.append(attribute)
                sums += own
                counts += [max(1, n_known[j])] * len(own)
        if left_out:
            monitor.note(f"{table.source}: not used as features (text, dates, ids or --ignore): {listed(left_out)}")
        if running := [name for name in _running_numbers(table) if name not in ignore]:
            monitor.note(f"{table.source}: rises like a row number, yet is a feature; see --ignore: {listed(running)}")
        return cls(tuple(attributes), np.divide(sums, counts))

    @cached_property
    def names(self) -> list[str]:
        """Of the attributes that it reads."""
        return [attribute.name for attribute in self.attributes]

    @cached_property
    def column_names(self) -> list[str]:
        names = []
        for name, kind, values, _ in self.attributes:
            plain = kind == "numeric" or values == ("0", "1")
            names += [name] if plain else [f"{name}={value}" for value in _marked(values)]
        return names

    def encode(self, table: Table, monitor: Monitor) -> Cells:
        table = table.select(self.names, "features")
        # A CSV file cannot declare that a column of digits is nominal.
        table = table.as_nominal([a for a in self.attributes if a.kind == "nominal"])
        binding = _Binding(self, table, monitor)
        if binding.is_identity and not np.isnan(table.cells.values).any():
            return table.cells
        return Cells.stack([binding(block) for _, block in table.cells.blocks(binding.n_added)])


def _running_numbers(table: Table) -> list[str]:
    """The numeric attributes that are ever larger whole numbers over the first rows."""
    if table.n_rows < _TELLING_ROWS:
        return []
    first = table.cells.between(slice(0, _TELLING_ROWS))
    candidates = [j for j in first.columns[first.starts[-2] :].tolist() if table.numeric[j]]
    values = first.take_columns(candidates).dense()
    rising = (np.diff(values, axis=0) > 0).all(axis=0) & (values == np.floor(values)).all(axis=0)
    return [table.names[candidates[k]] for k in np.flatnonzero(rising)]


def _marked(values: tuple[str, ...]) -> tuple[str, ...]:
    return values[1:] if len(values) == 2 else values


def _totals(table: Table) -> tuple[list[float], list[int]]:
    """The count of each text or the sum of each number, by slot, and each attribute's count of known values."""
    width, first = len(table.attributes), table.first_slot[:-1]
    totals, n_stored, n_unknown = np.zeros(table.first_slot[-1]), np.zeros(width, int), np.zeros(width, int)
    for _, block in table.cells.blocks():
        unknown = np.isnan(block.values)
        amounts = np.where(unknown, 0, np.where(table.numeric[block.columns], block.values, 1))
        totals += np.bincount(table.slots(block.columns, block.values), amounts, len(totals))
        n_stored += np.bincount(block.columns, minlength=width)
        n_unknown += np.bincount(block.columns[unknown], minlength=width)
    totals[first] += ~table.numeric * (table.n_rows - n_stored)
    return totals.tolist(), (table.n_rows - n_unknown).tolist()


def _nominal(attribute: Attribute, counts: list[float]) -> tuple[Attribute, list[float]]:
    """The values that the model will know, and the count of each that gets a column."""
    known = sorted(pair for pair in zip(attribute.values, counts, strict=True) if pair[1] or len(counts) == 2)
    if len(known) == 2 and known[0][1] < known[1][1]:
        known.reverse()
    marked = known[1:] if len(known) == 2 else known
    return Attribute(attribute.name, "nominal", tuple(value for value, _ in known)), [count for _, count in marked]


class _Binding:
    """Sends each slot of a table to a column and a value."""

    def __init__(self, encoder: Encoder, table: Table, monitor: Monitor) -> None:
        self._encoder, self._table, self._monitor = encoder, table, monitor
        self._widths = np.array([a.kind == "numeric" or len(_marked(a.values)) for a in encoder.attributes], int)
        self._firsts = np.cumsum(self._widths) - self._widths
        targets: list[int] = []
        amounts: list[float] = []
        for wanted, found, first in zip(encoder.attributes, self._table.attributes, self._firsts.tolist(), strict=True):
            if wanted.kind == "numeric":
                own = [_number(found, text, table.source) for text in found.values] or [1.0]
                targets += [first] * len(own)
                amounts += own
            else:
                targets += [first + k if k >= 0 else k for k in _offsets(wanted.values, found.values)]
                amounts += [1.0] * len(found.values)
        self._targets, self._amounts = np.array(targets, int), np.array(amounts)
        omitted = self._table.first_slot[:-1]
        self._zero_counts = np.flatnonzero(~self._table.numeric & (self._targets[omitted] != _NOTHING))
        self._reported: set[int] = set()
        self.n_added = len(self._zero_counts)
        self.is_identity = all(
            found.kind == wanted.kind and (found.kind == "numeric" or (found == wanted and len(found.values) == 2))
            for wanted, found in zip(encoder.attributes, table.attributes, strict=True)
        )

    def __call__(self, block: Cells) -> Cells:
        table = self._table
        rows, columns, values = block.entries_with_zeros(self._zero_counts)
        slots = table.slots(columns, values)
        targets, unknown = self._targets[slots], np.isnan(values)
        amounts = np.where(table.numeric[columns], values, self._amounts[slots])
        self._report(slots[(targets == _UNKNOWN) & ~unknown])
        unknown |= targets == _UNKNOWN
        if (skipped := unknown | (targets == _NOTHING)).any():
            widths = self._widths[columns[unknown]]
            filled = ranges(self._firsts[columns[unknown]], widths)
            rows = np.concatenate([rows[~skipped], np.repeat(rows[unknown], widths)])
            targets = np.concatenate([targets[~skipped], filled])
            amounts = np.concatenate([amounts[~skipped], self._encoder.means[filled]])
        return Cells.from_unordered(rows, targets, amounts, (block.n_rows, len(self._encoder.means)))

    def _report(self, unseen_slots: Array) -> None:
        table = self._table
        columns = np.searchsorted(table.first_slot, unseen_slots, "right") - 1
        fresh = {j: slot for j, slot in zip(columns.tolist(), unseen_slots, strict=True) if j not in self._reported}
        if fresh:
            self._reported.update(fresh)
            pairs = (
                f"{table.names[j]}={table.attributes[j].values[s - table.first_slot[j]]}" for j, s in fresh.items()
            )
            self._monitor.note(f"{table.source}: values not seen in training count as unknown, such as {listed(pairs)}")


@lru_cache(maxsize=64)
def _offsets(wanted: tuple[str, ...], found: tuple[str, ...]) -> list[int]:
    """The column of each found value within its attribute."""
    offset = dict.fromkeys(wanted, _NOTHING) | {value: k for k, value in enumerate(_marked(wanted))}
    return [offset.get(value, _UNKNOWN) for value in found]


def _number(attribute: Attribute, text: str, source: str) -> float:
    if (number := text_number(text or "0")) is None:
        raise InputError(
            f"{source}: feature {quoted(attribute.name)} was numeric in training but has the value {quoted(text)} here"
        )
    return number


def encoded(encoder: Encoder, table: Table) -> Table:
    """The table as numeric attributes, one for each encoded column."""
    attributes = tuple(map(Attribute, encoder.column_names))
    return replace(table, attributes=attributes, cells=encoder.encode(table, SILENT), verbatim={})


def identifier(table: Table, ignored: Collection[str]) -> str | None:
    """The attribute that best tells the rows apart, among those that are no features; of equals, the first."""
    used = set(Encoder.fit(table, ignored, SILENT).names)
    others = table.select(name for name in table.names if name not in used)
    counts = [len(np.unique(column)) for column in others.cells.dense().T]
    return others.names[counts.index(max(counts))] if counts else None
