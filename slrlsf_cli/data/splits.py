"""Division of a data set into a training part and a test part."""

import hashlib
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..errors import InputError, quoted
from ..monitor import SILENT, Monitor
from .dataset import Dataset
from .dates import likely_orders, moments
from .groups import as_compared, copies, row_groups
from .kinds import columns_named, decide_schema
from .schema import Schema
from .stratification import stratify
from .texts import id_key, numbered, text_number

_ANY_SIZE = 5_000_000
"""A stable split judges copies as if the file had this many rows, so that the verdict outlasts its growth."""
_ROUGHLY = 0.05
"""A test share that misses the wanted one by more is pointed out."""


def split(
    data: Dataset,
    test_share: float = 0.25,
    *,
    seed: int = 0,
    by: str | None = None,
    stable: bool = False,
    monitor: Monitor = SILENT,
) -> tuple[Dataset, Dataset]:
    """A training part and a test part, stratified by label. Repeated rows and groups stay whole, and rows in order.

    With `by`, the test part is the rows that are latest in that column. With `stable`, a row's id or group decides
    its side, which it then keeps as the file grows.
    """
    if by is not None and stable:
        raise InputError("`by` and `stable` are two ways to split; give one")
    if not (0 < test_share < 1 and 0 < round((1 - test_share) * data.n_rows) < data.n_rows):
        raise InputError(
            f"{data.source}: a test share of {test_share:g} leaves one side of its {data.n_rows} rows empty; "
            "give a share such as 0.25"
        )
    schema = decide_schema(data)
    if stable:
        in_test = _lots(data, schema, seed) < test_share
    elif by is not None:
        in_test = _latest(_times(data, by), test_share, row_groups(data, schema, monitor))
    else:
        in_test = stratify(data.Y, [1 - test_share, test_share], seed, row_groups(data, schema, monitor)) == 1
    if in_test.all() or not in_test.any():
        raise InputError(f"{data.source}: one side would be empty, since it has too few distinct rows, groups or times")
    if abs(in_test.mean() - test_share) > _ROUGHLY + 1 / data.n_rows:
        monitor.note(f"{data.source}: the test part has {in_test.mean():.0%} of the rows, not {test_share:.0%}")
    return divide(data, in_test)


def folded_pairs(data: Dataset, folds: int, seed: int, monitor: Monitor) -> Iterator[tuple[Dataset, Dataset]]:
    """The training part and the test part of each fold."""
    fold_of = fold_numbers(data, folds, seed, row_groups(data, decide_schema(data), monitor))
    return (divide(data, fold_of == fold) for fold in range(1, folds + 1))


def fold_numbers(data: Dataset, folds: int, seed: int, groups: Array | None) -> Array:
    """The test fold of each row, from 1."""
    most, what = (data.n_rows, "rows") if groups is None else (len(np.unique(groups)), "distinct rows or groups")
    if not 2 <= folds <= most:
        raise InputError(f"{data.source}: `folds` must be between 2 and its {most} {what}, not {folds}")
    return stratify(data.Y, [1] * folds, seed, groups) + 1


def divide(data: Dataset, in_test: Array) -> tuple[Dataset, Dataset]:
    return data.take_rows(np.flatnonzero(~in_test)), data.take_rows(np.flatnonzero(in_test))


def _lots(data: Dataset, schema: Schema, seed: int) -> Array:
    """A number from 0 to 1 for each row, which depends on its group, or on the id of the first row that it copies."""
    table, groups = data.features, schema.names("group")
    names = groups or [name for name, kind in data.kinds.items() if kind == "id"] or schema.names("id")
    if not names:
        raise InputError(f"{data.source}: `stable` needs an id for each row; name its column with `ids`")
    if len(names) > 1 and not data.kinds.get(names[0]):
        raise InputError(f"{data.source}: `stable` cannot tell which column is the id; name it with `ids`")
    cells = zip(*(map(id_key, table.texts(name)) for name in names), strict=True)
    keys, codes = numbered(["\0".join(row) for row in cells])
    if blank := [k for k, key in enumerate(keys) if not key.strip("\0")]:
        row = int(np.argmax(codes == blank[0]))
        raise InputError(f"{data.source}: row {row + 1} has no {quoted(names[0])}, which `stable` needs")
    digests = b"".join(hashlib.sha256(f"{seed}\0{key}".encode()).digest()[:8] for key in keys)
    lots = (np.frombuffer(digests, "<u8") / 2**64)[codes]
    return lots if groups else lots[copies(as_compared(table, schema), among=_ANY_SIZE)]


def _latest(times: Array, test_share: float, groups: Array | None) -> Array:
    """Equal times stay together. A group goes by its latest row, so that training never sees the future."""
    if groups is not None:
        times = times.copy()
        np.maximum.at(times, groups, times)
        times = times[groups]
    distinct, counts = np.unique(times, return_counts=True)
    n_later = len(times) - np.cumsum(counts)[:-1]
    cut = np.abs(n_later - test_share * len(times)).argmin() if len(n_later) else 0
    return np.asarray(times > distinct[cut])


def _times(data: Dataset, by: str) -> Array:
    """Numbers in the order of a column of numbers or dates."""
    table = data.features
    (name,) = columns_named(table, [by], "by")
    texts, codes = numbered(table.texts(name))
    readings = [moments(texts, order)[codes] for order in likely_orders(texts, table.attribute(name).date_format)]
    if all(np.isnan(times).any() for times in readings):
        is_numeric = table.attribute(name).kind == "numeric"
        readings.append(table.column(name) if is_numeric else np.array(list(map(text_number, texts)), float)[codes])
    whole = [times for times in readings if not np.isnan(times).any()]
    if not whole:
        row = int(np.isnan(min(readings, key=lambda times: np.isnan(times).sum())).argmax())
        raise InputError(
            f"{data.source}: `by` needs a number or a date in every row, but {quoted(name)} is "
            f"{quoted(table.texts(name)[row])} in row {row + 1}"
        )
    ranks = [np.unique(times, return_inverse=True)[1] for times in whole]
    if differ := [rank for rank in ranks if not np.array_equal(rank, ranks[0])]:
        example = table.texts(name)[int((differ[0] != ranks[0]).argmax())]
        raise InputError(
            f"{data.source}: cannot tell days from months in {quoted(name)}, as in {quoted(example)}; "
            "write dates like 2024-03-31"
        )
    return ranks[0].astype(float)
