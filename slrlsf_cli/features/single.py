"""The features of one row of Python values, with no work in proportion to the model."""

import math
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from .. import limits
from ..data.schema import Column, Schema
from ..data.sheet import Entries, Sheet
from ..data.texts import by_folded, folded, unprotect
from ..errors import InputError, listed
from ..reading.conforming import columns_through
from .featuriser import Featuriser
from .rows import Row

_SOURCE = "the row"
_PLAIN = (float, int, np.float64, np.int64)


class RowFeaturiser:
    """Plain numbers, known categories and texts take a short way. Any other value is read as a cell of a sheet is."""

    def __init__(self, schema: Schema, featuriser: Featuriser, sparse: bool) -> None:
        self._schema, self._featuriser = schema, featuriser
        self._columns = {column.name: column for column in schema.features}
        self._folded = by_folded(self._columns)
        self._categories = {name: set(values) for name, kind, values in schema.features if kind == "category"}
        self._needed = [name for name, own in self._columns.items() if not (sparse and _may_be_left_out(own))]
        self._text_starts = list(accumulate([featuriser.n_encoded, *(own.width for own in featuriser.texts)]))

    def __call__(self, given: Mapping[str, Any] | str) -> list[Row]:
        """A part for the numbers and categories, if the model has any, and one for each of text."""
        cells, featuriser = self._cells(given), self._featuriser
        parts = [self._scaled(cells)] if len(featuriser.scaler.columns) else []
        for own, start in zip(featuriser.texts, self._text_starts, strict=False):
            cell = cells[own.column]
            row = own.row(unprotect(cell if isinstance(cell, str) else Entries.from_values([cell]).texts()[0]))
            parts.append(row._replace(places=row.places + start, column=own.column))
        return parts

    def _cells(self, given: Mapping[str, Any] | str) -> Mapping[str, Any]:
        if isinstance(given, str):
            if [column.kind for column in self._schema.features[:2]] != ["text"]:
                raise InputError(f"{_SOURCE}: the model needs {listed(self._columns)}; give a dict with those keys")
            return {self._schema.features[0].name: given}
        if not hasattr(given, "items"):
            raise InputError(f"{_SOURCE}: must be a dict or a string, not {type(given).__name__}")
        cells, spare = {}, {}
        for name, cell in given.items():
            if name in self._columns:
                cells[name] = cell
            elif (known := self._folded.get(folded(str(name)))) is not None:
                spare[known] = cell
        cells = spare | cells if spare else cells
        if lacking := [name for name in self._needed if name not in cells]:
            raise InputError(f"{_SOURCE}: lacks the features {listed(lacking)}; None means unknown")
        return cells

    def _scaled(self, cells: Mapping[str, Any]) -> Row:
        encoder, encoded = self._featuriser.encoder, dict[int, float]()
        for name, cell in cells.items():
            if (column := self._columns[name]).kind != "text":
                encoded.update(encoder.entries(name, self._value(column, cell)))
        count = len(encoded)
        places, values = self._featuriser.scaler.row(
            np.fromiter(encoded, int, count), np.fromiter(encoded.values(), float, count)
        )
        return Row(places, values, [(None, len(places))])

    def _value(self, column: Column, cell: Any) -> float | str | None:
        """A number, the text of a category or a date, or None for a blank."""
        if cell is None:
            return None
        if column.kind == "number":
            if type(cell) in _PLAIN and abs(cell) <= limits.MAGNITUDE and not self._schema.spelling.missing:
                return float(cell)
        elif type(cell) in (str, int) and str(cell) in self._categories.get(column.name, ()):
            return str(cell)
        return self._as_in_a_sheet(column, cell)

    def _as_in_a_sheet(self, column: Column, cell: Any) -> float | str | None:
        columns = {column.name: Entries.from_values([cell])}
        sheet = Sheet(_SOURCE, columns, {}, np.ones(1, int), place="row", missing=self._schema.spelling.missing)
        ((attribute, (value,)),) = columns_through(sheet, [column.name], self._schema)
        if math.isnan(value):
            return None
        return float(value) if column.kind == "number" else attribute.values[int(value)]


def _may_be_left_out(column: Column) -> bool:
    """Whether a value of 0 gives no feature."""
    return column.kind == "number" or column.values == ("0", "1")
