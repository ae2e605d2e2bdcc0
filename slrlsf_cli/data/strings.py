"""Columns whose cells are kept as text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from .sheet import Entries
from .table import Attribute, Table
from .texts import numbered, unprotect


def text_column(name: str, entries: Entries) -> tuple[Attribute, Array]:
    """Each cell as it is. The empty text comes first, for the cells that a sparse row leaves out."""
    values, codes = numbered(["", *(unprotect(text) if text[:1] == "'" else text for text in entries.texts())])
    return Attribute(name, "string", tuple(values)), np.where(codes[1:] > 0, codes[1:], np.nan)


def as_strings(table: Table, names: Sequence[str]) -> Table:
    """With these attributes as the texts that were typed."""
    names = [name for name in names if table.attribute(name).kind not in ("string", "date")]
    return with_columns(table, [text_column(name, Entries.from_values(table.texts(name))) for name in names])


def with_columns(table: Table, columns: Sequence[tuple[Attribute, Array]]) -> Table:
    """With these in place of the attributes of their names."""
    if not columns:
        return table
    retyped = Table.from_columns(columns, table.n_rows, table.source)
    return replace(table.without(retyped.names).beside(retyped).select(table.names), sheet=table.sheet)
