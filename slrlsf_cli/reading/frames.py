"""A data frame as a sheet, without importing pandas."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..data.sheet import Entries, Sheet
from ..data.table import column_names
from ..errors import InputError


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def frame_names(frame: Any) -> list[str] | None:
    """None unless every column has a text for a name."""
    return list(frame.columns) if all(isinstance(name, str) for name in frame.columns) else None


def frame_numbers(frame: Any) -> Array:
    """With NaN for each of pandas' empty values."""
    return np.asarray(frame.astype("Float64").to_numpy(float, na_value=np.nan))


def frame_sheet(frame: Any, names: list[str] | None, source: str) -> Sheet:
    if not len(frame):
        raise InputError(f"{source}: has no rows")
    headers = column_names(names, frame.shape[1], "x", source)
    columns = [_entries(column) for _, column in frame.items()]
    return Sheet(
        source,
        dict(zip(headers, columns, strict=True)),
        dict(zip(headers, headers, strict=True)),
        np.arange(len(frame)),
        place="row",
    )


def _entries(column: Any) -> Entries:
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    entries = Entries.from_values(column.to_numpy() if plain else column.tolist())
    return entries._replace(categorical=str(column.dtype) == "category")
