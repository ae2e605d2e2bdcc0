"""A sheet of answers: a line for each cell, or for each row."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.row_names import id_keys, row_checks, row_names
from ..data.sheet import Sheet
from ..data.texts import matched, unprotect
from ..errors import InputError, listed, quoted
from .labels import LabelCells
from .tags import read_tags

ROW, CHECK, LABEL, ANSWER = "row", "check", "label", "answer"


class Answers(NamedTuple):
    """One entry for each answered cell."""

    rows: Array
    labels: Array
    signs: Array
    lines: Array
    """The row of the sheet of answers that gave it."""


def read_answers(sheet: Sheet, data: Dataset, reviewed: bool) -> Answers:
    """With `reviewed`, what a row leaves empty is absent, unless the data has it."""
    rows, cells = _rows(sheet, data), LabelCells(data.spelling.unknown)
    own = matched([LABEL, ANSWER], sheet.names)
    if len(own) == 2 and ANSWER not in data.labels:
        if reviewed:
            raise InputError(f"{sheet.source}: lists single cells, but `reviewed` is for whole rows")
        signs = cells.matrix(sheet, [own[ANSWER]])[:, 0]
        lines = np.flatnonzero(signs)
        return Answers(rows[lines], _labels(sheet, own[LABEL], lines, data), signs[lines], lines)
    Y = _whole_rows(sheet, data, reviewed=False)
    if reviewed:
        Y = np.where(data.Y[rows] == 0, _whole_rows(sheet, data, reviewed=True), Y)
    lines, labels = np.nonzero(Y)
    return Answers(rows[lines], labels, Y[lines, labels], lines)


def _whole_rows(sheet: Sheet, data: Dataset, reviewed: bool) -> Array:
    """The answers in the data's order of labels."""
    spelling, empty = data.spelling, "absent" if reviewed else None
    if columns := matched(data.labels, sheet.names):
        cells = LabelCells(spelling.unknown, empty)
        _refuse_other_labels(sheet, data, cells)
        has_column = np.array([label in columns for label in data.labels])
        Y = np.zeros((sheet.n_rows, len(data.labels)), np.int8)
        Y[:, has_column] = cells.matrix(sheet, [columns[label] for label in data.labels if label in columns])
        return Y
    if not (name := next(iter(matched([spelling.tags or "tags"], sheet.names).values()), None)):
        raise InputError(
            f"{sheet.source}: needs the columns {LABEL!r} and {ANSWER!r}, as suggest writes them, or some of the "
            f"labels {listed(data.labels)}; it has {listed(sheet.names, 12)}"
        )
    how = {"earlier_separator": spelling.tag_separator, "empty": empty, "unknown": spelling.unknown}
    found = read_tags(sheet, name, data.labels, untagged=None if reviewed else spelling.untagged, **how)  # type: ignore[arg-type]
    if found.others:
        raise InputError(f"{sheet.source}: {data.source} has no label {listed(found.others)}")
    return found.Y


def _refuse_other_labels(sheet: Sheet, data: Dataset, cells: LabelCells) -> None:
    """A misspelled heading would lose its answers."""
    expected = set(matched([*data.labels, *data.features.names, "id", ROW, CHECK], sheet.names).values())
    for name in (name for name in sheet.names if name not in expected):
        texts = [text for text in sheet.entries(name).distinct()[0] if text.strip()]
        if all(map(cells.meaning, texts)) and any(map(cells.sign, texts)):
            raise InputError(f"{sheet.source}: {data.source} has no label {quoted(name)}; rename or delete that column")


def _labels(sheet: Sheet, name: str, lines: Array, data: Dataset) -> Array:
    texts = [unprotect(text.strip()) for text in sheet.texts(name)]
    found = {text: label for text in set(texts) for label in matched([text], data.labels).values()}
    position = {label: j for j, label in enumerate(data.labels)}
    for line in lines.tolist():
        if texts[line] not in found:
            raise sheet.fault(name, line, f"{data.source} has no such label")
    return np.array([position[found[texts[line]]] for line in lines.tolist()], int)


def _rows(sheet: Sheet, data: Dataset) -> Array:
    """The row of the data that each line is about."""
    names = row_names(data)
    wanted = [names.column, "id"] if names.column else [ROW]
    if not (key := next(iter(matched(wanted, sheet.names).values()), None)):
        cause = "" if names.column else f", since no column of {data.source} has an id for every row (see `ids`)"
        raise InputError(f"{sheet.source}: needs the column {quoted(wanted[0])} to find its rows by{cause}")
    key_of = id_keys(names.texts)
    place = {key_of(text): row for row, text in enumerate(names.texts)}
    rows = [place.get(key_of(text), -1) for text in sheet.texts(key)]
    if -1 in rows:
        raise sheet.fault(key, rows.index(-1), f"{data.source} has no such row")
    if not names.column and CHECK in sheet.columns:
        checks = row_checks(data)
        for line, (row, check) in enumerate(zip(rows, sheet.texts(CHECK), strict=True)):
            if check.strip() and check.strip() != checks[row]:
                raise sheet.error(line, f"row {row + 1} of {data.source} has changed or moved since it was suggested")
    return np.array(rows, int)
