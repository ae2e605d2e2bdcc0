"""Named attributes and their values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array, Matrix
from ..errors import InputError, listed, quoted
from .cells import Cells, SparseCells
from .sheet import Sheet
from .texts import TEXT, number_text, require_distinct

Kind = Literal["numeric", "nominal", "string", "date"]


class Attribute(NamedTuple):
    """A column. Unless it is numeric, a cell holds the index of its text in `values`."""

    name: str
    kind: Kind = "numeric"
    values: tuple[str, ...] = ()
    date_format: str | None = None


class Verbatim(NamedTuple):
    """The numbers that a float would not give back as they were typed, such as 007, 1.10 or an id of 19 digits."""

    places: Cells
    """Shaped like the table: 1 more than the index in `texts`, and 0 for any other cell."""
    texts: Array


@dataclass(frozen=True, eq=False)
class Table:
    attributes: tuple[Attribute, ...]
    cells: Cells
    source: str = "data"
    """What messages call the table: usually a file's name."""
    relation: str = "data"
    sparse: bool = False
    """Whether to spell the rows sparsely in a file."""
    verbatim: Verbatim | None = None
    sheet: Sheet | None = None
    """The same rows as they were typed, if they come from a sheet. Its columns go by the attributes' names."""

    @classmethod
    def from_matrix(cls, matrix: Matrix, names: Sequence[str] | None = None, source: str = "X") -> Table:
        """A numeric table. Without names the columns are x1, x2 and so on."""
        if matrix.ndim != 2 or matrix.dtype.kind not in "buif" or not matrix.shape[0]:
            raise InputError(f"{source}: features must be a matrix of real numbers with a row for each example")
        if matrix.shape[1] > limits.ATTRIBUTES:
            raise InputError(f"{source}: {matrix.shape[1]:,} features pass the limit of {limits.ATTRIBUTES:,}")
        names = column_names(names, matrix.shape[1], "x", source)
        cells = Cells.from_matrix(matrix)
        if huge := cells.first((cells.values > limits.MAGNITUDE) | (cells.values < -limits.MAGNITUDE)):
            raise InputError(
                f"{source}: row {huge[0] + 1} of {quoted(names[huge[1]])} is infinite or beyond "
                f"{limits.MAGNITUDE:g}; use NaN for an unknown value"
            )
        return cls(tuple(map(Attribute, names)), cells, source, sparse=cells.density < 0.3)

    @classmethod
    def from_columns(cls, columns: Sequence[tuple[Attribute, Array]], n_rows: int, source: str) -> Table:
        matrix = np.array([values for _, values in columns], float).reshape(len(columns), n_rows)
        return cls(tuple(attribute for attribute, _ in columns), Cells.from_matrix(matrix.T), source)

    @property
    def n_rows(self) -> int:
        return self.cells.n_rows

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def attribute(self, name: str) -> Attribute:
        return self.attributes[self.position[name]]

    @cached_property
    def numeric(self) -> Array:
        return np.array([attribute.kind == "numeric" for attribute in self.attributes], dtype=bool)

    @cached_property
    def first_slot(self) -> Array:
        """Slots number every text of every attribute, with one slot for each numeric attribute; the last is the end."""
        return np.cumsum([0] + [len(attribute.values) or 1 for attribute in self.attributes])

    def slots(self, columns: Array, values: Array) -> Array:
        """The slot of each of these cells; an unknown cell gets its attribute's first."""
        return self.first_slot[columns] + np.where(self.numeric[columns] | np.isnan(values), 0, values).astype(int)

    def slot_counts(self) -> Array:
        """How many known cells are in each slot."""
        counts, n_stored = np.zeros(self.first_slot[-1]), np.zeros(len(self.attributes))
        for _, block in self.cells.blocks():
            stored = block.values != 0
            known = stored & ~np.isnan(block.values)
            counts += np.bincount(self.slots(block.columns, block.values).ravel(), known.ravel(), len(counts))
            n_stored += block.column_sums(stored)
        counts[self.first_slot[:-1]] += self.n_rows - n_stored
        return counts.astype(int)

    def recoded(self, of_slot: Array) -> SparseCells:
        """The cells, with each text replaced by the number for its slot."""
        parts, zero_counts = [], np.flatnonzero(of_slot[self.first_slot[:-1]])
        for _, block in self.cells.blocks(len(zero_counts)):
            rows, columns, values = block.entries_with_zeros(zero_counts)
            values = np.where(self.numeric[columns] | np.isnan(values), values, of_slot[self.slots(columns, values)])
            parts.append(SparseCells.from_unordered(rows, columns, values, (block.n_rows, block.n_columns)))
        return SparseCells.stacked(parts)

    def select(self, names: Iterable[str], role: str = "attributes") -> Table:
        """These attributes, in this order."""
        if (names := list(names)) == self.names:
            return self
        if lacking := [name for name in names if name not in self.position]:
            raise InputError(f"{self.source}: lacks the {role} {listed(lacking)}")
        columns = [self.position[name] for name in names]
        return replace(
            self,
            attributes=tuple(self.attributes[j] for j in columns),
            cells=self.cells.take_columns(columns),
            verbatim=self.verbatim and self.verbatim._replace(places=self.verbatim.places.take_columns(columns)),
        )

    def without(self, names: Iterable[str]) -> Table:
        dropped = set(names)
        return self.select(name for name in self.names if name not in dropped)

    def take_rows(self, rows: Array) -> Table:
        verbatim = self.verbatim and self.verbatim._replace(places=self.verbatim.places.take_rows(rows))
        sheet = self.sheet and self.sheet.take_rows(rows)
        return replace(self, cells=self.cells.take_rows(rows), verbatim=verbatim, sheet=sheet)

    def beside(self, right: Table) -> Table:
        require_distinct(self.names + right.names, self.source)
        return replace(
            self,
            attributes=self.attributes + right.attributes,
            cells=self.cells.beside(right.cells),
            verbatim=_verbatim_beside(self, right),
            sheet=self.sheet or right.sheet,
        )

    def column(self, name: str) -> Array:
        return self.cells.take_columns([self.position[name]]).dense()[:, 0]

    def strings(self, name: str) -> list[str]:
        """The values of an attribute that is not numeric, empty for unknown."""
        values, codes = (*self.attribute(name).values, ""), np.nan_to_num(self.column(name), nan=-1).astype(int)
        return list(map(values.__getitem__, codes.tolist()))

    def between(self, rows: slice) -> Table:
        """The values of a range of rows, without their spelling."""
        return self if rows == slice(0, self.n_rows) else Table(self.attributes, self.cells.between(rows), self.source)

    def texts(self, name: str) -> list[str]:
        """The cells of an attribute as text: as they were typed where that is known, and empty for unknown."""
        if self.sheet and name in self.sheet.columns:
            return self.sheet.texts(name)
        own = self.select([name])
        texts = [
            "" if cell is None else cell if isinstance(cell, str) else number_text(cell) for (cell,) in own.decoded()
        ]
        if own.verbatim:
            places = own.verbatim.places.sparse()
            for row, place in zip(places.rows().tolist(), places.values.astype(int).tolist(), strict=True):
                texts[row] = own.verbatim.texts[place - 1]
        return texts

    def decoded(self) -> list[list[float | str | None]]:
        """The rows as numbers and texts, with None for unknown."""
        return [
            [
                None if math.isnan(cell) else cell if attribute.kind == "numeric" else attribute.values[int(cell)]
                for cell, attribute in zip(row, self.attributes, strict=True)
            ]
            for row in self.cells.dense().tolist()
        ]


def _verbatim_beside(left: Table, right: Table) -> Verbatim | None:
    if not (left.verbatim or right.verbatim):
        return None
    first, second = (
        side.verbatim or Verbatim(SparseCells.zeros(side.n_rows, len(side.names)), np.empty(0, TEXT))
        for side in (left, right)
    )
    shifted = second.places.with_values(second.places.values + len(first.texts) * (second.places.values > 0))
    return Verbatim(first.places.beside(shifted), np.concatenate([first.texts, second.texts]))


def column_names(names: Sequence[str] | None, count: int, prefix: str, source: str) -> list[str]:
    """The given names, checked, or numbered ones."""
    if names is None:
        return [f"{prefix}{j + 1}" for j in range(count)]
    if len(names) != count:
        raise InputError(f"{source}: {len(names)} names for {count} columns; give one name to each")
    require_distinct(names, source)
    return list(map(str, names))
