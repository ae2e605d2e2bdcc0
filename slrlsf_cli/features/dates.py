"""The transform for columns of dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, SparseCells
from ..data.cycles import CYCLES
from ..data.dates import ORDERS, readings
from ..data.schema import Column
from ..data.table import Table
from ..errors import InputError, listed, quoted
from ..monitor import Monitor
from ..records import Arrays, Fields, UnknownPart


@dataclass(frozen=True, eq=False)
class Dates:
    """Each cycle of a column is one-hot. A cell that is blank or no date has none of its features."""

    columns: Sequence[Column]

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Dates:
        return cls(columns)

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Dates:
        for _, _, (order, *cycles) in columns:
            if unknown := ({order} - {"", *ORDERS}) | (set(cycles) - CYCLES.keys()):
                raise UnknownPart(listed(unknown))
        return cls(columns)

    def save(self, arrays: Arrays) -> None:
        """The schema holds it all."""

    @cached_property
    def outputs(self) -> list[list[str]]:
        return [
            [f"{name}: {part}" for own in values[1:] for part in CYCLES[own].names] for name, _, values in self.columns
        ]

    @property
    def means(self) -> Array:
        return np.zeros(sum(map(len, self.outputs)))

    @property
    def may_be_word(self) -> Array:
        return np.zeros(len(self.means), bool)

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        rows, places, first = [], [], 0
        for j, column in enumerate(self.columns):
            texts = table.strings(column.name)
            offsets = {text: self._offsets(column, text, table.source) for text in dict.fromkeys(texts)}
            if unread := next((text for text, own in offsets.items() if text.strip() and not own), None):
                monitor.note(
                    f"{table.source}: {quoted(column.name)} holds {quoted(unread)}; what is no date counts as unknown"
                )
            rows.append(np.repeat(np.arange(len(texts)), [len(offsets[text]) for text in texts]))
            places.append(first + np.array([offset for text in texts for offset in offsets[text]], int))
            first += len(self.outputs[j])
        entries = np.concatenate(rows), np.concatenate(places)
        return SparseCells.from_unordered(*entries, np.ones(len(entries[0])), (table.n_rows, first))

    def entries(self, j: int, value: float | str | None) -> dict[int, float]:
        return dict.fromkeys(self._offsets(self.columns[j], str(value or ""), "the row"), 1.0)

    @staticmethod
    def _offsets(column: Column, text: str, source: str) -> list[int]:
        order, *names = column.values
        cycles, found = [CYCLES[name] for name in names], set()
        for moment in filter(None, readings(text, order)):
            firsts = accumulate((len(cycle.names) for cycle in cycles), initial=0)
            found.add(tuple(first + cycle.place(moment) for first, cycle in zip(firsts, cycles, strict=False)))
        if len(found) > 1:
            raise InputError(
                f"{source}: cannot tell days from months in {quoted(column.name)}, as in {quoted(text)}, and training "
                "did not show it; write dates like 2024-03-31"
            )
        if not found and order and any(readings(text, "")):
            raise InputError(
                f"{source}: {quoted(column.name)} holds {quoted(text)}, but its dates were in the order {order} in "
                "training; write them so, or like 2024-03-31"
            )
        return list(found.pop()) if found else []
