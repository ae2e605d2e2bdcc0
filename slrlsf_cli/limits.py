"""Bounds on input, far above real use, so that a damaged file is refused before it exhausts the machine."""

from .errors import InputError

LINE_CHARACTERS = 2**25
ATTRIBUTES = 2_000_000
TEXT_BYTES = 2**35
EXPANSION = 500
"""A compressed file may unpack to this many times its size, or to `ALWAYS_UNPACKED` bytes if that is more."""
ALWAYS_UNPACKED = 2**26
XML_BYTES = 2**26
CELLS = 2**31
"""Entries in a matrix that is held densely: labels, scores or weights."""
CORRELATED_LABELS = 23_170
"""Four matrices of labels by labels then have `CELLS` entries."""
SQUARE = 10_000
"""Rows or features for a rival that holds a few square matrices of them, each of 800 MB."""
ALL_PAIRS = 50_000
"""Rows for a rival that measures every pair of them, a block at a time."""
WORKBOOK_CELLS = 2**27
"""Of the rectangle around a sheet's cells, which is held whole."""
ARTIFACT_BYTES = 2**35
MAGNITUDE = 1e100
"""Of a feature value; sums of squares stay finite below it."""


def unpacked_limit(packed_bytes: int) -> int:
    return min(TEXT_BYTES, max(ALWAYS_UNPACKED, EXPANSION * packed_bytes))


def check_cells(source: str, what: str, n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > CELLS:
        raise InputError(
            f"{source}: {what} of {n_rows:,} by {n_columns:,} would pass the limit of {CELLS:,} entries; "
            "split the file or use fewer labels"
        )
