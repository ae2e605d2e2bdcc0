"""Which rows must stay on one side of a split: copies of one another, and the members of a group."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError, listed, quoted
from ..monitor import SILENT, Monitor
from .dataset import Dataset
from .fingerprints import CellHashes, row_hashes
from .schema import Schema
from .table import Table
from .texts import folded, id_key, numbered

_BY_CHANCE = 5
"""Rows that are alike are no copies if chance alone would make this many of them, as with a few categories."""
_COMMON_SHARE = 0.05
_COMMON_ROWS = 10
"""More rows alike than this, and than that share of the file, may be a common case rather than copies."""
_FEWEST_GROUPS = 5
"""With fewer values, a column in runs is more likely one that the file was sorted by."""
_BUCKETS = 2**20
"""For counting the values of cells by their hashes. A collision only makes a value seem slightly more common."""


def row_groups(data: Dataset, schema: Schema, monitor: Monitor = SILENT, hashes: Array | None = None) -> Array | None:
    """For each row, the first row that it must stay with. None if every row is on its own.

    `hashes` are those of the features, where they are at hand.
    """
    leaders = copies(as_compared(data.features, schema), None if schema.names("text") else hashes)
    if possible := possible_groups(data, schema):
        monitor.note(
            f"{data.source}: rows come in runs of {listed(possible)}. If new rows will have other values there, name "
            "it with `group`, or validation will look too good"
        )
    for name in schema.names("group"):
        members = group_leaders(data.features, name)
        leaders = _joined(members, leaders)
        if 2 * np.bincount(leaders).max() > data.n_rows + np.bincount(members).max():
            monitor.note(f"{data.source}: repeated rows link most groups, so only {quoted(name)} keeps rows together")
            leaders = members
    return None if (leaders == np.arange(data.n_rows)).all() else leaders


def possible_groups(data: Dataset, schema: Schema) -> list[str]:
    """The categories whose rows stand together, value by value, as those of a person or a site do."""
    if schema.names("group"):
        return []
    names = [own.name for own in schema.features if own.kind == "category" and len(own.values) >= _FEWEST_GROUPS]
    n_runs = (1 + np.count_nonzero(np.diff(data.features.column(name))) for name in names)
    return [name for name, count in zip(names, n_runs, strict=True) if count == len(schema.by_name[name].values)]


def as_compared(table: Table, schema: Schema) -> Table:
    """What copies of a row share. Texts have the same features whatever their letter case and spacing."""
    table, texts = table.select(schema.identifying), set(schema.names("text"))
    attributes = (
        own._replace(values=tuple(" ".join(folded(text).split()) for text in own.values)) if own.name in texts else own
        for own in table.attributes
    )
    return replace(table, attributes=tuple(attributes)) if texts else table


def group_leaders(table: Table, name: str) -> Array:
    """The first row with each row's value. A row without a value is on its own."""
    texts = table.texts(name)
    keys, codes = numbered(list(map(id_key, texts)) if table.sheet else texts)
    blank = np.array([key in ("", "?") for key in keys])
    if 2 * blank[codes].sum() > len(codes):
        raise InputError(f"{table.source}: most rows have no {quoted(name)}; write the group in every row")
    return np.where(blank[codes], np.arange(len(codes)), _firsts(codes))


def copies(features: Table, hashes: Array | None = None, among: int | None = None) -> Array:
    """The first row of which each row is a copy. Chance is reckoned `among` so many rows, by default the table's."""
    own = np.arange(features.n_rows)
    leaders = _firsts(row_hashes(features) if hashes is None else hashes)
    if (leaders == own).all():
        return own
    chance = _log_chances(features) + np.log(among or features.n_rows) >= np.log(_BY_CHANCE)
    common = np.bincount(leaders)[leaders] > max(_COMMON_ROWS, _COMMON_SHARE * features.n_rows)
    few_cases = 2 * common.sum() > features.n_rows
    return np.where(chance[leaders] | (common & few_cases), own, leaders)


def _firsts(keys: Array) -> Array:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])


def _log_chances(table: Table) -> Array:
    """Of each row, if its cells were drawn from their columns independently."""
    cells, n_rows = CellHashes(table), table.n_rows
    n_buckets = min(_BUCKETS, 2 ** int(16 * table.cells.values.size + 1).bit_length())
    counts, n_stored, blocks = np.zeros(n_buckets, np.int32), np.zeros(len(table.names)), []
    for rows, block, hashes in cells.blocks():
        buckets = (hashes & np.uint64(n_buckets - 1)).astype(np.int32)
        np.add.at(counts, buckets[block.values != 0], np.int32(1))
        n_stored += block.column_sums(block.values != 0)
        blocks.append((rows, block, buckets))
    of_zero = np.log(np.maximum(n_rows - n_stored, 1) / n_rows)
    chances = np.empty(n_rows)
    for rows, block, buckets in blocks:
        of_value = np.log(np.clip(counts[buckets], 1, n_rows) / n_rows)
        chances[rows] = block.row_sums((of_value - of_zero[block.columns]) * (block.values != 0)) + of_zero.sum()
    return chances


def _joined(first: Array, second: Array) -> Array:
    """The leaders of the groups that two groupings make together."""
    leaders = first
    while True:
        lowest = leaders.copy()
        for grouping in (second, first):
            np.minimum.at(lowest, grouping, lowest)
            lowest = lowest[grouping]
        lowest = lowest[lowest]
        if np.array_equal(lowest, leaders):
            return leaders
        leaders = lowest
