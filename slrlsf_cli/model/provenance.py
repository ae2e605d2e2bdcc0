"""Which rows a result belongs to, and the check that it is used with those."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import digest, portable_bytes, row_hashes
from ..data.identifiers import is_row_number_name
from ..data.row_names import id_keys
from ..data.schema import Schema
from ..data.table import Table
from ..data.texts import matched, number_text, text_number, unprotect
from ..errors import InputError, listed, quoted
from ..reading.categories import known_category_column
from ..reading.conforming import conform

Ids = Mapping[str, Sequence[str]]
"""Columns that name the rows of a sheet of scores, with their cells."""


class Origin(NamedTuple):
    """A digest of the rows' values of the named features."""

    features: tuple[str, ...]
    digest: str

    @classmethod
    def of(cls, table: Table, hashes: Array | None = None) -> Origin:
        return cls(tuple(table.names), digest(row_hashes(table) if hashes is None else hashes))

    @classmethod
    def load(cls, facts: Any) -> Origin | None:
        return None if facts is None else cls(tuple(map(str, facts[0])), str(facts[1]))


class SeenRows:
    """Keeps what is to be said of all rows, in no more memory than the sorted hashes of the training rows take."""

    def __init__(self, training: Array) -> None:
        self._training, self._sha256 = training, hashlib.sha256()
        self._first: list[Array] = []
        self._n_rows = 0
        self.n_seen = 0
        """Rows that occur in training."""

    def add(self, hashes: Array) -> None:
        self._sha256.update(portable_bytes(hashes))
        self.n_seen += int(np.count_nonzero(self._training[np.searchsorted(self._training[:-1], hashes)] == hashes))
        self._n_rows += len(hashes)
        if self._n_rows <= len(self._training):
            self._first.append(hashes)

    @property
    def digest(self) -> str:
        """As `Origin.of` would give it."""
        return self._sha256.hexdigest()

    @property
    def are_training(self) -> bool:
        """With few distinct rows every new one occurs in training, so then only the very same rows count."""
        training = self._training
        if self.n_seen < self._n_rows:
            return False
        mostly_distinct = bool(2 * np.count_nonzero(np.diff(training)) >= len(training))
        return mostly_distinct or (
            self._n_rows == len(training) and np.array_equal(np.sort(np.concatenate(self._first)), training)
        )


def require_same_rows(origin: Origin | None, schema: Schema | None, n_rows: int, data: Dataset, what: str) -> None:
    remedy = "use the file that they were made from"
    if n_rows != data.n_rows:
        raise InputError(f"{data.source}: has {data.n_rows} rows, but the {what} have {n_rows}; {remedy}")
    if origin is None:
        return
    table = conform(data, schema) if schema else data.features
    table = table.select(origin.features, "features")
    if origin != Origin.of(table) and (schema or origin != Origin.of(_with_letter_case(table))):
        raise InputError(f"{data.source}: the {what} were made from other rows, or rows in another order; {remedy}")


def _with_letter_case(table: Table) -> Table:
    """As results of format 1 saw a sheet: with categories that differ in letter case kept apart."""
    if not (sheet := table.sheet):
        return table
    names = [own.name for own in table.attributes if own.kind == "nominal" and own.name in sheet.columns]
    spellings = {name: tuple({unprotect(text.strip()) for text in sheet.texts(name)}) for name in names}
    columns = [known_category_column(name, sheet.entries(name), own) for name, own in spellings.items()]
    return table.without(names).beside(Table.from_columns(columns, table.n_rows, table.source)).select(table.names)


def rows_by_id(ids: Ids, data: Dataset, what: str) -> Array:
    """For each row of the data, the row of a sheet of scores that has its id."""
    table = data.features
    shared = matched(ids, table.names)
    theirs, ours = [], []
    for name, own_name in shared.items():
        key = id_keys(texts := table.texts(own_name))
        theirs.append(list(map(key, ids[name])))
        ours.append(list(map(key, texts)))
    if counter := next((name for name in ids if name not in shared and is_row_number_name(name)), None):
        numbers = [text_number(text) for text in ids[counter]]
        first = int(0 not in numbers)
        if set(numbers) == set(range(first, first + data.n_rows)) and len(numbers) == data.n_rows:
            theirs.append([number_text(number or 0.0) for number in numbers])
            ours.append([str(first + row) for row in range(data.n_rows)])
    if not theirs:
        raise InputError(
            f"{data.source}: cannot match its rows to the {what}, which go by {listed(ids)}; give both files the same "
            "id column, or remove it from the scores to match by position"
        )
    # Other columns than a true id may have been edited, or respelled by a spreadsheet.
    best = max(range(len(theirs)), key=lambda k: (len(set(theirs[k])), -k))
    if len(set(theirs[best])) == len(theirs[best]) and best < len(shared):
        theirs, ours = [theirs[best]], [ours[best]]
    rows, wanted = list(zip(*theirs, strict=True)), list(zip(*ours, strict=True))
    if rows == wanted:
        return np.arange(data.n_rows)
    return _places(rows, wanted, f"{data.source}: the {what}")


def _places(rows: Sequence[tuple[str, ...]], wanted: Sequence[tuple[str, ...]], whose: str) -> Array:
    place: dict[tuple[str, ...], int | None] = {}
    for row, key in enumerate(rows):
        place[key] = None if key in place else row
    seen = set()
    for key in wanted:
        if key not in place:
            raise InputError(
                f"{whose} have no row with the id {quoted(', '.join(key))}; they were made from other rows"
            )
        if place[key] is None or key in seen:
            raise InputError(
                f"{whose} are in another order, and the id {quoted(', '.join(key))} is repeated, so rows cannot be "
                "matched; give each row an id of its own, or keep the order"
            )
        seen.add(key)
    return np.array([place[key] for key in wanted])
