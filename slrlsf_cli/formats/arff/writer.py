"""A table as an ARFF file."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

import numpy as np

from ...data.table import Attribute, Table
from ..numbers import Speller
from .syntax import quote


def write_arff(table: Table, file: IO[bytes], comments: Iterable[str] = ()) -> None:
    lines = [f"%{comment}" for comment in comments]
    lines += [f"@relation {quote(table.relation)}", ""]
    lines += [f"@attribute {quote(attribute.name)} {_type(attribute)}" for attribute in table.attributes]
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    speller = Speller(table, quote, "?")
    dense = (map(",".join, rows) for rows in speller.dense_blocks())
    for block in _sparse_blocks(table, speller) if table.sparse else dense:
        file.write("\n".join([*block, ""]).encode())


def _type(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        return "{" + ",".join(map(quote, attribute.values)) + "}"
    return f"date {quote(attribute.date_format)}" if attribute.date_format else attribute.kind


def _sparse_blocks(table: Table, speller: Speller) -> Iterator[Iterable[str]]:
    prefixes = np.array([f",{j} " for j in range(len(table.attributes))], object)
    for span, block in table.cells.blocks():
        rows, columns, values = speller.spelled_entries(block)
        if len(values) > len(block.values):
            order = np.lexsort((columns, rows))
            rows, columns, values = rows[order], columns[order], values[order]
        pieces = np.stack([prefixes[columns], speller.entries(span.start, rows, columns, values)], 1).ravel().tolist()
        bounds = 2 * np.searchsorted(rows, np.arange(block.n_rows + 1))
        yield ["{" + "".join(pieces[start:stop])[1:] + "}" for start, stop in pairwise(bounds.tolist())]
