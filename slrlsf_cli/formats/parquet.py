"""Parquet, through pyarrow. Needs the `parquet` extra."""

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


def read(source: Source, request: Request) -> Dataset:
    require_extra("parquet", "pyarrow", "Parquet")
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.seekable())
        limits.check_cells(source.name, "a table", file.metadata.num_rows, file.metadata.num_columns)
        table = file.read(use_threads=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source.name}: is truncated, damaged or no Parquet file ({error})") from None
    if not (table.num_rows and table.num_columns):
        raise InputError(f"{source.name}: has no data rows")
    named = zip(table.column_names, table.columns, strict=True)
    names, columns = zip(*(own for name, cells in named for own in _columns(name, cells, request).items()), strict=True)
    lines = np.arange(1, table.num_rows + 1)
    return read_sheet(Sheet.headed(source.name, names, columns, lines, place="row"), request)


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
