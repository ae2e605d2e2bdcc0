"""Parquet, through pyarrow. Needs the `parquet` extra."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import limits
from ..data.dataset import Dataset
from ..data.sheet import Entries, Sheet
from ..errors import InputError, require_extra
from ..reading.nesting import flat_columns, is_tags, vector_columns
from ..reading.request import Request
from ..reading.sheets import read_sheet
from .streams import Source


def read(source: Source, request: Request) -> Iterator[Dataset]:
    require_extra("parquet", "pyarrow", "Parquet")
    done = 0
    for table, n_rows in _tables(source, request):
        named = zip(table.column_names, table.columns, strict=True)
        flat = (own for name, cells in named for own in _columns(name, cells, request).items())
        names, columns = zip(*flat, strict=True)
        lines = np.arange(done + 1, done + table.num_rows + 1)
        done += table.num_rows
        yield read_sheet(
            Sheet.headed(source.name, names, columns, lines, place="row", continues=done < n_rows), request
        )


def _tables(source: Source, request: Request) -> Iterator[tuple[Any, int]]:
    """Each with the number of rows in the file."""
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.seekable())
        n_rows, n_columns = file.metadata.num_rows, file.metadata.num_columns
        if not (n_rows and n_columns):
            raise InputError(f"{source.name}: has no data rows")
        if request.batch_rows is None:
            limits.check_cells(source.name, "a table", n_rows, n_columns)
            yield file.read(use_threads=False), n_rows
        else:
            size = math.ceil(n_rows / math.ceil(n_rows / request.batch_rows))
            yield from ((pyarrow.table(batch), n_rows) for batch in file.iter_batches(size, use_threads=False))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source.name}: is truncated, damaged or no Parquet file ({error})") from None


def _columns(name: str, cells: Any, request: Request) -> dict[str, Entries]:
    from pyarrow import types

    kind = cells.type
    if types.is_floating(kind) or (types.is_integer(kind) and not cells.null_count):
        return {name: Entries.from_values(cells.to_numpy())}
    if types.is_dictionary(kind):
        return {name: Entries.from_values(cells.to_pylist())._replace(categorical=True)}
    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    if is_list and types.is_floating(kind.value_type) and not cells.null_count and not is_tags(name, request):
        lists = cells.combine_chunks()
        if np.ptp(lists.value_lengths().to_numpy()) == 0 and len(numbers := lists.flatten()):
            return vector_columns(name, numbers.to_numpy(zero_copy_only=False).reshape(len(lists), -1).astype(float))
    return flat_columns(name, cells.to_pylist(), request)
