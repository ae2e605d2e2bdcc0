"""Lists of cells and rows for people to work through, as CSV."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.kinds import decide_schema
from ..data.row_names import row_checks, row_names
from ..data.sheet import Entries
from ..data.strings import text_column
from ..data.table import Table
from ..data.texts import protect, unprotect
from ..formats.csv.writer import Part, as_typed, csv_bytes, spelled, write_parts
from ..reading.answers import ANSWER, CHECK, LABEL, ROW
from ..review.suggestions import Suggestions
from ..review.suspects import Suspect
from ..training.soft_labels import SoftLabels

_DIGITS = 4
"""Of a probability."""


def write_suspects(suspects: Sequence[Suspect], data: Dataset, file: IO[bytes]) -> None:
    """Rows count from 1. The id is from the column that best tells the rows apart, of text and what is no feature."""
    columns = [data.features.texts(name) for name in decide_schema(data).descriptive]
    ids = max(columns, key=lambda texts: len(set(texts)), default=[""] * data.n_rows)
    rows = ((row + 1, protect(unprotect(ids[row])), protect(label), *rest) for row, label, *rest in suspects)
    file.write(csv_bytes([("row", "id", "label", "given", "score"), *rows]))


def write_long(soft: SoftLabels, data: Dataset, file: IO[bytes], delimiter: str) -> None:
    """A line for each cell that was unknown. Methods without probabilities give their scores."""
    rows, labels = np.nonzero(np.ones(soft.R.shape, bool) if soft.known is None else ~soft.known)
    values, is_probability = soft.R[rows, labels].astype(float), soft.cut is not None
    heading, values = ("probability", (values + 1) / 2) if is_probability else ("score", values)
    parts = [_texts("id", row_names(data).texts, rows, delimiter), _texts(LABEL, soft.labels, labels, delimiter)]
    write_parts([*parts, _numbers(heading, values, delimiter)], len(rows), file, delimiter)


def write_suggestions(found: Suggestions, data: Dataset, file: IO[bytes], delimiter: str) -> None:
    """What names a row, the cells to fill in, and then the row's own columns to judge it by."""
    data, rows, names = data.without_fills().without_matrices(), found.rows, row_names(data)
    parts = [_texts(names.column or ROW, names.texts, rows, delimiter)]
    if found.labels is None or found.probabilities is None:
        parts.append(spelled(data.take_rows(rows).label_table(), delimiter))
    else:
        parts += [
            _texts(LABEL, found.labels, np.arange(len(rows)), delimiter),
            _numbers("probability", found.probabilities, delimiter),
            _texts(ANSWER, [""], np.zeros(len(rows), int), delimiter),
        ]
    checks = [] if names.column else [_texts(CHECK, row_checks(data), rows, delimiter)]
    taken = {name for part in parts + checks for name in part.names} | {ANSWER}
    shown = data.features.names if data.features.sheet else decide_schema(data).descriptive
    context = data.features.select(name for name in shown if name not in taken).take_rows(rows)
    write_parts([*parts, *as_typed(context, delimiter), *checks], len(rows), file, delimiter)


def _texts(name: str, texts: Sequence[str], codes: Array, delimiter: str) -> Part:
    column = text_column(name, Entries.from_values(list(texts)))
    return spelled(Table.from_columns([(column[0], column[1][codes])], len(codes), name), delimiter)


def _numbers(name: str, values: Array, delimiter: str) -> Part:
    return Part([name], [name], lambda rows: map(str, values[rows].round(_DIGITS).tolist()))
