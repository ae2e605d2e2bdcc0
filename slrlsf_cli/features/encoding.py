"""The features of a schema as numeric columns, by a transform for each kind of column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Protocol, Self

import numpy as np

from ..arrays import Array
from ..data.cells import Cells, SparseCells, ranges
from ..data.schema import Column, Schema
from ..data.table import Table
from ..monitor import SILENT, Monitor
from ..records import Arrays, Fields
from .categories import Categories
from .dates import Dates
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
        """What each feature takes for an unknown value, unless scaling knows better."""

    @property
    def may_be_word(self) -> Array:
        """For each feature, whether it could count a word, in a bag of words that was made elsewhere."""

    def apply(self, table: Table, monitor: Monitor) -> Cells:
        """An unknown value may stay NaN."""

    def entries(self, j: int, value: float | str | None) -> dict[int, float]:
        """The same for one cell of its column j, by offset among that column's features. None is a blank."""


TRANSFORMS: dict[str, type[Transform]] = {"number": Numbers, "category": Categories, "date": Dates}


@dataclass(frozen=True, eq=False)
class Encoder:
    """Encoded features follow the order of the schema's columns."""

    schema: Schema
    transforms: dict[str, Transform]
    """By kind of column, for the kinds that the schema has."""
    fills: Array | None = None
    """What each feature takes for NaN, if not its transform's mean."""

    @classmethod
    def fit(cls, schema: Schema, table: Table) -> Encoder:
        transforms = {
            kind: TRANSFORMS[kind].fit(columns, table.select(column.name for column in columns))
            for kind, columns in _by_kind(schema).items()
        }
        return cls(schema, transforms)

    @classmethod
    def load(cls, schema: Schema, fields: Fields) -> Encoder:
        encoder = cls(schema, {kind: TRANSFORMS[kind].load(own, fields) for kind, own in _by_kind(schema).items()})
        return replace(encoder, fills=fields("means", len(encoder.names)))

    def save(self, arrays: Arrays) -> None:
        for transform in self.transforms.values():
            transform.save(arrays)
        arrays["means"] = self.means

    @cached_property
    def means(self) -> Array:
        """What each feature takes for an unknown value."""
        return self._gathered(own.means for own in self.transforms.values()) if self.fills is None else self.fills

    @property
    def may_be_word(self) -> Array:
        return self._gathered(own.may_be_word for own in self.transforms.values()).astype(bool)

    def _gathered(self, by_transform: Iterable[Array]) -> Array:
        return np.concatenate([np.empty(0), *by_transform])[self._order]

    def entries(self, name: str, value: float | str | None) -> Iterator[tuple[int, float]]:
        """The features of a single cell."""
        transform, j, first = self._places[name]
        for offset, entry in transform.entries(j, value).items():
            yield first + offset, entry if entry == entry else self.means[first + offset]

    @cached_property
    def _places(self) -> dict[str, tuple[Transform, int, int]]:
        """For each column its transform, its place among that one's columns, and its first feature."""
        found = {name: (self.transforms[kind], j) for kind, own in self._inputs.items() for j, name in enumerate(own)}
        places, first = {}, 0
        for name in filter(found.__contains__, self.schema.feature_names):
            transform, j = found[name]
            places[name] = transform, j, first
            first += len(transform.outputs[j])
        return places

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
        return self.with_blanks(table, monitor).filled(self.means)

    def with_blanks(self, table: Table, monitor: Monitor) -> Cells:
        parts = [t.apply(table.select(self._inputs[kind]), monitor) for kind, t in self.transforms.items()]
        nothing: Cells = SparseCells.zeros(table.n_rows, 0)
        return reduce(Cells.beside, parts, nothing).take_columns(self._order)


def _by_kind(schema: Schema) -> dict[str, list[Column]]:
    groups = {kind: [column for column in schema.features if column.kind == kind] for kind in TRANSFORMS}
    return {kind: columns for kind, columns in groups.items() if columns}
