"""Tables and rows as CSV."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence
from typing import IO

import numpy as np

from ...data.dataset import Dataset
from ...data.table import Table
from ...errors import InputError, quoted
from ...features.encoding import identifier
from ...results import Predictions, Suspect
from ..numbers import Speller
from .sheet import protect

PREDICTED = "_predicted"


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Rows of numbers, None and text that is already protected."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def protected(row: Iterable[object]) -> list[object]:
    return [protect(cell) if isinstance(cell, str) else cell for cell in row]


def write_table(table: Table, file: IO[bytes]) -> None:
    file.write(csv_bytes([protected(table.names)]))
    # A row of empty cells would be taken for no row.
    blank, marked = "," * (len(table.attributes) - 1), ",".join("?" * len(table.attributes))
    for rows in Speller(table, _cell, "").dense_blocks():
        file.write("".join(f"{marked if line == blank else line}\r\n" for line in map(",".join, rows)).encode())


def _cell(text: str) -> str:
    return csv_bytes([[protect(text)]]).decode().removesuffix("\r\n")


def write_dataset(data: Dataset, file: IO[bytes]) -> None:
    features = data.features
    texts = [a.name for a in features.attributes if a.kind in ("nominal", "string") and {"", "?"} & set(a.values)]
    for name, column in zip(texts, features.select(texts).cells.dense().T, strict=True):
        attribute = features.attributes[features.position[name]]
        if np.isin(column, [k for k, value in enumerate(attribute.values) if value in ("", "?")]).any():
            raise InputError(
                f"{data.source}: {quoted(name)} holds an empty text or the text ?, which CSV cannot tell from an "
                "unknown value; write ARFF, or leave it out with --ignore"
            )
    labels = data.label_table()
    write_table(labels.beside(features) if data.labels_first else features.beside(labels), file)


def write_predictions(result: Predictions, carried: Table, file: IO[bytes]) -> None:
    """The carried columns, then each label's score, then each label's decision."""
    assert result.labels and result.predictions is not None
    decisions = Table.from_matrix(result.predictions, [name + PREDICTED for name in result.labels])
    write_table(carried.beside(Table.from_matrix(result.scores, result.labels)).beside(decisions), file)


def write_suspects(suspects: Sequence[Suspect], data: Dataset, ignored: Collection[str], file: IO[bytes]) -> None:
    """Rows count from 1. The id is empty if the data has none."""
    ids = [""] * len(suspects)
    if (name := identifier(data.features, ignored)) is not None:
        column = data.features.select([name]).take_rows(np.array([suspect.row for suspect in suspects]))
        ids = [text for rows in Speller(column, protect, "").dense_blocks() for (text,) in rows]
    rows = (
        (row + 1, own, protect(label), given, score)
        for (row, label, given, score), own in zip(suspects, ids, strict=True)
    )
    file.write(csv_bytes([("row", "id", "label", "given", "score"), *rows]))
