"""Tables and rows as CSV. What came from a sheet goes out as it was typed."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import IO, NamedTuple

import numpy as np

from ...arrays import row_blocks
from ...data.dataset import Dataset
from ...data.sheet import Entries, Sheet
from ...data.table import Table
from ...data.texts import protect, require_distinct, unprotect
from ...errors import InputError, quoted
from ...reading.labels import LabelCells
from ..spelling import Speller, only_digits
from .tag_cells import retagged

_HARMLESS = re.compile(r"[-+][\d\s.,'’()%$€£¥/+-]*")
"""Such as a phone number or a negative amount. A spreadsheet can run nothing in it."""
_STARTS_A_FORMULA = re.compile(r"\0'*[=+\-@\t\r\n]")


class Part(NamedTuple):
    """Some columns of a file."""

    names: Sequence[str]
    headings: Sequence[str]
    lines: Callable[[slice], Iterable[str]]
    """For a range of rows, the cells of each, joined."""


def csv_bytes(rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    """Rows of numbers, None and text that is already protected."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def protected(row: Iterable[object]) -> list[object]:
    return [protect(cell) if isinstance(cell, str) else cell for cell in row]


def write_csv(data: Dataset, file: IO[bytes]) -> None:
    """With the delimiter that the data came with, since its numbers may depend on it."""
    spelling = data.spelling
    usual = ";" if spelling.decimal == "," else ","
    _write_dataset(data, file, usual if spelling.delimiter in (None, "\t") else str(spelling.delimiter))


def write_tsv(data: Dataset, file: IO[bytes]) -> None:
    _write_dataset(data, file, "\t")


def write_parts(parts: Sequence[Part], n_rows: int, file: IO[bytes], delimiter: str, header: bool = True) -> None:
    parts = [part for part in parts if part.names]
    require_distinct((name for part in parts for name in part.names), "the output")
    headings = [heading for part in parts for heading in part.headings]
    if header:
        file.write(csv_bytes([headings], delimiter))
    # A row of empty cells would be taken for no row.
    blank, marked = delimiter * (len(headings) - 1), delimiter.join("?" * len(headings))
    for rows in row_blocks(n_rows, len(headings)):
        lines = map(delimiter.join, zip(*(part.lines(rows) for part in parts), strict=True))
        file.write("".join(f"{marked if line == blank else line}\r\n" for line in lines).encode())


def spelled(table: Table, delimiter: str, unknown: str = "") -> Part:
    speller = Speller(table, lambda text: _quoted(protect(text), delimiter), unknown)
    headings = list(map(protect, table.names))
    return Part(table.names, headings, lambda rows: map(delimiter.join, speller.dense_rows(rows)))


def as_typed(table: Table, delimiter: str) -> list[Part]:
    """The attributes that a sheet has from there, and the others from their values."""
    sheet, parts = table.sheet, []
    for in_sheet, names in groupby(table.names, lambda name: bool(sheet and name in sheet.columns)):
        if sheet and in_sheet:
            parts += [_typed(sheet, name, sheet.entries(name), delimiter) for name in names]
        else:
            parts.append(spelled(table.select(names), delimiter))
    return parts


def _write_dataset(data: Dataset, file: IO[bytes], delimiter: str) -> None:
    features, sheet = data.features, data.features.sheet
    in_sheet = set(sheet.columns) if sheet else set()
    _refuse_lost_texts(features.without(in_sheet))
    parts = as_typed(features, delimiter)
    own_shape = _labels_as_typed(data, sheet, delimiter) if sheet else None
    if sheet and own_shape:
        place = {name: j for j, name in enumerate(sheet.columns)}
        parts = sorted(parts + own_shape, key=lambda part: place.get(part.names[0], len(place)))
    else:
        labels = spelled(data.label_table(), delimiter, "?" if data.spelling.empty == "absent" else "")
        parts = [labels, *parts] if data.labels_first else [*parts, labels]
    write_parts(parts, data.n_rows, file, delimiter, header=not (own_shape and data.spelling.no_header))


def _labels_as_typed(data: Dataset, sheet: Sheet, delimiter: str) -> list[Part] | None:
    """None if the sheet's own columns cannot hold the labels as they are now."""
    spelling = data.spelling
    if (tags := spelling.tags) is not None:
        entries = retagged(data, sheet, tags) if tags in sheet.columns else None
        return entries and [_typed(sheet, tags, entries, delimiter)]
    if not set(data.labels) <= sheet.columns.keys():
        return None
    columns = LabelCells(spelling.unknown, spelling.empty).retyped(sheet, data.labels, data.Y)
    return [_typed(sheet, name, own, delimiter) for name, own in zip(data.labels, columns, strict=True)]


def _typed(sheet: Sheet, name: str, entries: Entries, delimiter: str) -> Part:
    def lines(rows: slice) -> list[str]:
        texts = entries.take(rows).texts()
        if only_digits("".join(texts)):
            return texts
        joined = "\0" + "\0".join(texts)
        if _STARTS_A_FORMULA.search(joined):
            texts = [text if _HARMLESS.fullmatch(text) else protect(unprotect(text)) for text in texts]
        if any(mark in joined for mark in (delimiter, '"', "\n", "\r")):
            texts = [_quoted(text, delimiter) for text in texts]
        return texts

    return Part([name], [protect(unprotect(sheet.headers.get(name, name)))], lines)


def _quoted(text: str, delimiter: str) -> str:
    plain = delimiter not in text and '"' not in text and "\n" not in text and "\r" not in text
    return text if plain else '"' + text.replace('"', '""') + '"'


def _refuse_lost_texts(features: Table) -> None:
    for name, kind, values, _ in features.attributes:
        lost = [k for k, value in enumerate(values) if value in ("", "?")] if kind in ("nominal", "string") else []
        if lost and np.isin(features.column(name), lost).any():
            raise InputError(
                f"{features.source}: {quoted(name)} holds an empty text or the text ?, which CSV cannot tell from an "
                "unknown value; write ARFF, or leave it out with `ignore`"
            )
