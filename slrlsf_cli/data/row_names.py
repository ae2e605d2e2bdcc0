"""What people call the rows of a data set, in the lists that they work through."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import InputError, quoted
from .dataset import Dataset
from .fingerprints import row_hashes
from .kinds import decide_schema
from .texts import id_key, unprotect


class RowNames(NamedTuple):
    column: str | None
    """The id column, if one tells all rows apart."""
    texts: list[str]
    """Its cells, or else the rows' numbers from 1."""


def row_names(data: Dataset) -> RowNames:
    for name in decide_schema(data).names("id"):
        texts = data.features.texts(name)
        if len(set(map(id_key, texts)) - {""}) == data.n_rows:
            return RowNames(name, texts)
    return RowNames(None, [str(row + 1) for row in range(data.n_rows)])


def id_keys(ids: Sequence[str]) -> Callable[[str], str]:
    """What a cell of another file must share with one of these ids.

    Spreadsheets and pandas change letter case, add .0 and drop leading zeros. That is passed over, unless the
    ids differ by it.
    """
    n_distinct = len(set(map(_as_typed, ids)))
    keys = (lambda text: _without_zeros(id_key(_as_typed(text))), lambda text: id_key(_as_typed(text)))
    return next((key for key in keys if len(set(map(key, ids))) == n_distinct), _as_typed)


def _as_typed(text: str) -> str:
    return unprotect(text).strip()


def _without_zeros(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdigit() else key


def row_called(data: Dataset, name: str) -> int:
    """From 0, given its id, or its number from 1 if the rows have no id."""
    column, texts = row_names(data)
    key = id_keys(texts)
    if key(name) not in (keys := list(map(key, texts))):
        how = (
            f"by the id in {quoted(column)}"
            if column
            else f"by number, from 1 to {data.n_rows}, since no id tells them all apart"
        )
        raise InputError(f"{data.source}: has no `row` {quoted(name)}; its rows go {how}")
    return keys.index(key(name))


def row_checks(data: Dataset) -> list[str]:
    """A short digest of each row, which shows whether its number still holds. Its letter keeps it text."""
    return [f"c{own >> 40:06x}" for own in row_hashes(data.without_matrices().features).tolist()]
