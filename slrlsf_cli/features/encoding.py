"""The features of a schema as numeric columns, by a transform for each kind of column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, chain
from typing import Protocol, Self

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, SparseCells, ranges
from ..data.schema import Column, Schema
from ..data.table import Table
from ..monitor import SILENT, Monitor
from ..records import Arrays, Fields
from .categories import Categories
from .numbers import Numbers


class Transform(Protocol):
    """Turns the columns of one kind into numbers. It gets a table of just those, in their order."""

    @classmethod
    def fit(cls, columns: Sequence[Column], table: Table) -> Self: ...

    @classmethod
    def load(cls, columns: Sequence[Column], fields: Fields) -> Self: ...

    def save(self, arrays: Arrays) -> None: ...

    @property
    def outputs(self) -> list[list[str]]:
        """For each of its columns, the names of the features that it becomes."""

    @property
    def means(self) -> Array:
        """What each feature takes for an unknown value."""

    def apply(self, table: Table, monitor: Monitor) -> Cells: ...


TRANSFORMS: dict[str, type[Transform]] = {"number": Numbers, "category": Categories}


@dataclass(frozen=True, eq=False)
class Encoder:
    """Encoded features follow the order of the schema's columns."""

    schema: Schema
    transforms: dict[str, Transform]
    """By kind of column, for the kinds that the schema has."""

    @classmethod
    def fit(cls, schema: Schema, table: Table) -> Encoder:
        transforms = {
            kind: TRANSFORMS[kind].fit(columns, table.select(column.name for column in columns))
            for kind, columns in _by_kind(schema).items()
        }
        return cls(schema, transforms)

    @classmethod
    def load(cls, schema: Schema, fields: Fields) -> Encoder:
        return cls(schema, {kind: TRANSFORMS[kind].load(own, fields) for kind, own in _by_kind(schema).items()})

    def save(self, arrays: Arrays) -> None:
        for transform in self.transforms.values():
            transform.save(arrays)
        arrays |= {"features": np.array(self.names, str), "means": self.means}

    @cached_property
    def means(self) -> Array:
        """What each feature takes for an unknown value."""
        return np.concatenate([np.empty(0), *(transform.means for transform in self.transforms.values())])[self._order]

    @cached_property
    def places(self) -> dict[str, range]:
        """The features of each column."""
        outputs = (own for transform in self.transforms.values() for own in transform.outputs)
        widths = dict(zip(chain.from_iterable(self._inputs.values()), map(len, outputs), strict=True))
        names = [name for name in self.schema.feature_names if name in widths]
        return {
            name: range(end - widths[name], end)
            for name, end in zip(names, accumulate(map(widths.__getitem__, names)), strict=True)
        }

    @cached_property
    def _inputs(self) -> dict[str, list[str]]:
        return {kind: [column.name for column in columns] for kind, columns in _by_kind(self.schema).items()}

    @cached_property
    def _order(self) -> Array:
        """Where each feature stands among the transforms' outputs, side by side."""
        place = {name: j for j, name in enumerate(self.schema.feature_names)}
        widths = np.array([len(own) for t in self.transforms.values() for own in t.outputs], int)
        order = np.argsort([place[name] for names in self._inputs.values() for name in names]).astype(int)
        return ranges((np.cumsum(widths) - widths)[order], widths[order])

    @cached_property
    def names(self) -> list[str]:
        """Of the encoded features."""
        names = [name for transform in self.transforms.values() for own in transform.outputs for name in own]
        return [names[j] for j in self._order.tolist()]

    def encode(self, table: Table, monitor: Monitor = SILENT) -> Cells:
        """From a table that conforms to the schema."""
        parts = [t.apply(table.select(self._inputs[kind]), monitor) for kind, t in self.transforms.items()]
        nothing: Cells = SparseCells.zeros(table.n_rows, 0)
        return reduce(Cells.beside, parts, nothing).take_columns(self._order)


def _by_kind(schema: Schema) -> dict[str, list[Column]]:
    groups = {kind: [column for column in schema.features if column.kind == kind] for kind in TRANSFORMS}
    return {kind: columns for kind, columns in groups.items() if columns}
