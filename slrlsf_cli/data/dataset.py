"""A table of features with a matrix of labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array, row_blocks
from ..errors import InputError, listed, quoted
from ..monitor import SILENT, Monitor
from .cells import Cells
from .schema import Kind, Schema, Spelling
from .table import Attribute, Table, column_names
from .texts import number_text

LABEL_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"))


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Table
    labels: tuple[str, ...]
    Y: Array
    """Rows by labels, int8: +1 present, −1 absent, 0 unknown."""
    labels_from: str = "the caller"
    """How the labels were told from the features."""
    labels_first: bool = False
    spelling: Spelling = field(default_factory=Spelling)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Of the columns whose kind is settled, by the user or by a schema. The others' is still to be guessed."""
    read_through: Schema | None = None
    filled: Array | None = None
    """Marks the entries of Y that are guesses, if there are any."""

    @classmethod
    def from_arrays(
        cls, X: Any, Y: Any = None, features: Sequence[str] | None = None, labels: Sequence[str] | None = None
    ) -> Dataset:
        """From a dense or sparse feature matrix and a label matrix of 1, 0 and NaN for unknown."""
        table = Table.from_matrix(X if hasattr(X, "tocsr") else np.array(X), features)
        if Y is None:
            return cls.from_table(table, [])
        Y = np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y, dtype=float)
        if Y.ndim != 2 or len(Y) != table.n_rows:
            raise InputError(f"Y: has shape {Y.shape}; it needs the {table.n_rows} rows of X and a column a label")
        if not ((Y == 0) | (Y == 1) | np.isnan(Y)).all():
            raise InputError("Y: labels must be 1 for present, 0 for absent or NaN for unknown")
        return cls(table, tuple(column_names(labels, Y.shape[1], "label", "Y")), signs(Y))

    @classmethod
    def from_table(cls, table: Table, labels: Sequence[str], labels_from: str = "the caller") -> Dataset:
        """Take the named attributes out of a table as its labels, in the table's order."""
        chosen = table.select(sorted(labels, key=table.position.__getitem__))
        first = bool(labels) and chosen.names == table.names[: len(labels)]
        return cls(table.without(labels), tuple(chosen.names), _label_matrix(chosen), labels_from, first)

    @property
    def n_rows(self) -> int:
        return len(self.Y)

    @property
    def source(self) -> str:
        return self.features.source

    def take_rows(self, rows: Array) -> Dataset:
        filled = None if self.filled is None else self.filled[rows]
        return replace(self, features=self.features.take_rows(rows), Y=self.Y[rows], filled=filled)

    def without_fills(self, monitor: Monitor = SILENT) -> Dataset:
        """With guesses unknown again, since they are neither truth to score nor labels to learn from."""
        if self.filled is None:
            return self
        if count := np.count_nonzero(self.Y[self.filled]):
            monitor.note(f"{self.source}: {count:,} cells were filled by softlabel, and count as empty")
        return replace(self, Y=self.Y * ~self.filled, filled=None)

    def without_matrices(self) -> Dataset:
        """With the file's own columns, and none of the matrices that were read beside it."""
        if not self.spelling.matrices:
            return self
        features = self.features.without(self.spelling.added_names)
        features = replace(features, sparse=features.sparse and not features.sheet)
        return replace(self, features=features, spelling=replace(self.spelling, matrices=()))

    def label_columns(self, labels: Sequence[str]) -> Array:
        """The columns of Y for these labels, in their order."""
        return self.Y[:, label_order(self.labels, labels, self.source)]

    def label_table(self) -> Table:
        """The labels as `{0,1}` attributes."""
        parts = [Cells.from_matrix(zero_one(self.Y[rows])) for rows in row_blocks(*self.Y.shape)]
        attributes = tuple(Attribute(name, "nominal", ("0", "1")) for name in self.labels)
        return replace(self.features, attributes=attributes, cells=Cells.stack(parts), verbatim=None, sheet=None)


def label_order(available: Sequence[str], wanted: Sequence[str], source: str) -> list[int]:
    """Where each wanted label stands among those available."""
    position = {name: j for j, name in enumerate(available)}
    if lacking := [name for name in wanted if name not in position]:
        raise InputError(f"{source}: lacks the labels {listed(lacking)}")
    return [position[name] for name in wanted]


def signs(values: Array) -> Array:
    """From 1, 0 and NaN to +1, −1 and 0."""
    return (values == 1).astype(np.int8) - (values == 0)


def zero_one(Y: Array) -> Array:
    """From +1, −1 and 0 to 1, 0 and NaN."""
    return np.array([np.nan, 1, 0], np.float32).take(Y)


def _label_matrix(table: Table) -> Array:
    limits.check_cells(table.source, "a label matrix", table.n_rows, len(table.attributes))
    sign_of_code = np.array([_signs_of_codes(attribute, table.source) for attribute in table.attributes], np.int8)
    sign_of_code = sign_of_code.reshape(-1, 2)
    Y = np.tile(sign_of_code[:, 0], (table.n_rows, 1))
    for rows, block in table.cells.blocks():
        known = ~np.isnan(block.values)
        if wrong := block.first(known & (block.values != 1) & (block.values != 0)):
            row, column, value = wrong
            raise InputError(
                f"{table.source}: label {quoted(table.names[column])} is {number_text(value)} in row "
                f"{rows.start + row + 1}; a numeric label holds only 0, 1 and ? (if this is a feature, check `labels`)"
            )
        codes = (block.values == 1).view(np.int8)
        Y[rows][block.rows(), block.columns] = sign_of_code[block.columns, codes] * known
    return Y


def _signs_of_codes(attribute: Attribute, source: str) -> tuple[int, int]:
    spelled = tuple(value.lower() for value in attribute.values)
    if attribute.kind == "numeric" or (attribute.kind == "nominal" and spelled in LABEL_PAIRS):
        return -1, 1
    if attribute.kind == "nominal" and spelled[::-1] in LABEL_PAIRS:
        return 1, -1
    found = f"has the values {listed(attribute.values)}" if attribute.kind == "nominal" else f"is a {attribute.kind}"
    raise InputError(
        f"{source}: label {quoted(attribute.name)} {found}; declare it as {{0,1}} with ? for unknown "
        "(if this is a feature, check `labels`)"
    )
