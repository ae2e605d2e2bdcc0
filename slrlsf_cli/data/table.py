"""Named attributes and their values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array, Matrix
from ..errors import InputError, listed, quoted
from .cells import Cells

Kind = Literal["numeric", "nominal", "string", "date"]

TRUTH = {"false": 0.0, "true": 1.0}
"""The numbers that a spreadsheet means by these words."""


class Attribute(NamedTuple):
    """A column. Unless it is numeric, a cell holds the index of its text in `values`."""

    name: str
    kind: Kind = "numeric"
    values: tuple[str, ...] = ()
    date_format: str | None = None


@dataclass(frozen=True, eq=False)
class Table:
    attributes: tuple[Attribute, ...]
    cells: Cells
    source: str = "data"
    """What messages call the table: usually a file's name."""
    relation: str = "data"
    sparse: bool = False
    """Whether to spell the rows sparsely in a file."""
    verbatim: Mapping[str, Array] = field(default_factory=dict)
    """By numeric attribute, the text of cells that a float would alter (007, a 19-digit id); None elsewhere."""

    @classmethod
    def from_matrix(cls, matrix: Matrix, names: Sequence[str] | None = None, source: str = "X") -> Table:
        """A numeric table. Without names the columns are x1, x2 and so on."""
        if matrix.ndim != 2 or matrix.dtype.kind not in "buif" or not matrix.shape[0]:
            raise InputError(f"{source}: features must be a matrix of real numbers with a row for each example")
        if matrix.shape[1] > limits.ATTRIBUTES:
            raise InputError(f"{source}: {matrix.shape[1]:,} features pass the limit of {limits.ATTRIBUTES:,}")
        names = column_names(names, matrix.shape[1], "x", source)
        cells = Cells.from_matrix(matrix)
        if (huge := np.flatnonzero(np.abs(cells.values) > limits.MAGNITUDE)).size:
            raise InputError(
                f"{source}: row {cells.rows()[huge[0]] + 1} of {quoted(names[cells.columns[huge[0]]])} is infinite or "
                f"beyond {limits.MAGNITUDE:g}; use NaN for an unknown value"
            )
        return cls(tuple(map(Attribute, names)), cells, source, sparse=cells.density < 0.3)

    @property
    def n_rows(self) -> int:
        return self.cells.n_rows

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    @cached_property
    def numeric(self) -> Array:
        return np.array([attribute.kind == "numeric" for attribute in self.attributes], dtype=bool)

    @cached_property
    def first_slot(self) -> Array:
        """Slots number every text of every attribute, with one slot for each numeric attribute; the last is the end."""
        return np.cumsum([0] + [max(1, len(attribute.values)) for attribute in self.attributes])

    def slots(self, columns: Array, values: Array) -> Array:
        """The slot of each of these cells; an unknown cell gets its attribute's first."""
        return self.first_slot[columns] + np.where(self.numeric[columns] | np.isnan(values), 0, values).astype(int)

    def select(self, names: Iterable[str], role: str = "attributes") -> Table:
        """These attributes, in this order."""
        names = list(names)
        if lacking := [name for name in names if name not in self.position]:
            raise InputError(f"{self.source}: lacks the {role} {listed(lacking)}; names must match exactly")
        columns = [self.position[name] for name in names]
        return replace(
            self,
            attributes=tuple(self.attributes[j] for j in columns),
            cells=self.cells.take_columns(columns),
            verbatim={name: self.verbatim[name] for name in names if name in self.verbatim},
        )

    def without(self, names: Iterable[str]) -> Table:
        dropped = set(names)
        return self.select(name for name in self.names if name not in dropped)

    def take_rows(self, rows: Array) -> Table:
        verbatim = {name: texts[rows] for name, texts in self.verbatim.items()}
        return replace(self, cells=self.cells.take_rows(rows), verbatim=verbatim)

    def between(self, rows: slice) -> Table:
        verbatim = {name: texts[rows] for name, texts in self.verbatim.items()}
        return replace(self, cells=self.cells.between(rows), verbatim=verbatim)

    def beside(self, right: Table) -> Table:
        require_distinct(self.names + right.names, self.source)
        return replace(
            self,
            attributes=self.attributes + right.attributes,
            cells=self.cells.beside(right.cells),
            verbatim={**self.verbatim, **right.verbatim},
        )

    def as_nominal(self, declared: Sequence[Attribute]) -> Table:
        """With these attributes made nominal where they are numeric, and numbers spelled as the declared values."""
        wanted = {self.position[a.name]: a for a in declared if self.numeric[self.position[a.name]]}
        if not wanted:
            return self
        attributes, values = list(self.attributes), self.cells.values.copy()
        order = np.argsort(self.cells.columns, kind="stable")
        bounds = np.searchsorted(self.cells.columns[order], np.arange(len(attributes) + 1))
        for j, attribute in wanted.items():
            entries = order[bounds[j] : bounds[j + 1]]
            entries = entries[~np.isnan(values[entries])]
            numbers, codes = np.unique(values[entries], return_inverse=True)
            spelling = {TRUTH.get(text.lower(), text_number(text)): text for text in attribute.values}
            texts = tuple(spelling.get(number, number_text(number)) for number in [0.0, *numbers.tolist()])
            attributes[j], values[entries] = Attribute(attribute.name, "nominal", texts), codes + 1
        return replace(self, attributes=tuple(attributes), cells=replace(self.cells, values=values))

    def decoded(self) -> list[list[float | str | None]]:
        """The rows as numbers and texts, with None for unknown."""
        return [
            [
                None if math.isnan(cell) else cell if attribute.kind == "numeric" else attribute.values[int(cell)]
                for cell, attribute in zip(row, self.attributes, strict=True)
            ]
            for row in self.cells.dense().tolist()
        ]


def column_names(names: Sequence[str] | None, count: int, prefix: str, source: str) -> list[str]:
    """The given names, checked, or numbered ones."""
    if names is None:
        return [f"{prefix}{j + 1}" for j in range(count)]
    if len(names) != count:
        raise InputError(f"{source}: {len(names)} names for {count} columns; give one name to each")
    require_distinct(names, source)
    return list(map(str, names))


def require_distinct(names: Iterable[str], source: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{source}: two columns are named {quoted(name)}; rename one")
        seen.add(name)


def is_identifier(n_distinct: int, n_known: int) -> bool:
    """Whether texts differ in nearly every row."""
    return n_distinct > max(2, 0.9 * n_known)


def number_text(value: float) -> str:
    """A text with the fewest digits that reads back as exactly this number."""
    return repr(value).removesuffix(".0")


def text_number(text: str) -> float | None:
    """The finite number that a text spells, if any."""
    try:
        value = float(text)
    except ValueError:
        return None
    return value if abs(value) <= limits.MAGNITUDE and "_" not in text else None
