"""Array types and the division of rows into blocks."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or a SciPy CSR array. SciPy is slow to import, so its types are not named."""

BLOCK_CELLS = 2**18


def row_blocks(n_rows: int, width: float, *, cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Consecutive ranges of rows, each with about `cells` entries at `width` entries a row."""
    step = max(1, int(cells / max(width, 1)))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
