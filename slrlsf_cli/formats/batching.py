"""A file's rows in batches, so that memory need not grow with the file."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..reading.request import Request
from .streams import Source

Item = TypeVar("Item")

_CHARACTERS = 2**24
"""Of a batch of long rows. Each batch has a cost for every column, which so much text outweighs."""
_SHORT_REST = 0.25
"""Of a batch. A shorter rest joins the one before, since a few rows show too little of how numbers are spelled."""


def batched(
    items: Iterable[Item], source: Source, request: Request, n_rows: Callable[[Item], int] = lambda item: 1
) -> Iterator[tuple[Iterable[Item], bool]]:
    """Each batch, and whether more follow. There is always one, and only one unless the request has a `batch_rows`."""
    if request.batch_rows is None:
        yield items, False
        return
    full: list[Item] = []
    batch: list[Item] = []
    rows, start = 0, 0
    for item in items:
        batch.append(item)
        rows += n_rows(item)
        share = max(rows / request.batch_rows, (source.n_characters - start) / _CHARACTERS)
        if full and share >= _SHORT_REST:
            yield full, True
            full = []
        if share >= 1:
            full, batch, rows, start = batch, [], 0, source.n_characters
    yield full + batch, False
