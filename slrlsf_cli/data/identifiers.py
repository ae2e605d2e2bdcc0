"""Which columns only tell the rows apart. A model that learned from one would score well on noise."""

import math
import re
from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from .fingerprints import row_hashes
from .table import Table

_ROW_NUMBER_NAME = re.compile(
    r"|#|unnamed: ?\d+(?:\.\d+)?|\.\.\.1|index|idx|level_0|__index_level_\d+__|row(?:[ _.]?(?:n[a-z]*|id|index))?", re.I
)
_ID_NAME = re.compile(r"(?:(?:^|[\W_])(?i:id|uid|no|nr|number|key|pk)|[a-z](?:Id|ID|No|Nr|Number|Key))\.?$")
_CHANCE = 1e-3
"""How rarely a measurement may be taken for a running id."""
_SHORTEST_RUN = 10
"""From this many rows, evenly spaced whole numbers are a count of the rows rather than a coincidence."""
_FIRST_ROWS = 64


def is_identifier(n_distinct: int, n_known: int) -> bool:
    """Whether values differ in nearly every row."""
    return n_distinct > max(2, 0.9 * n_known)


def is_text_id(name: str, n_distinct: int, n_known: int) -> bool:
    """Under the name of an id, texts may repeat more."""
    by_name = named_like_an_id(name) and n_distinct > _SHORTEST_RUN and 2 * n_distinct >= n_known
    return by_name or is_identifier(n_distinct, n_known)


def named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_row_number_name(heading: str) -> bool:
    """Whether this is what pandas, R or a spreadsheet's owner calls the number of a row."""
    return bool(_ROW_NUMBER_NAME.fullmatch(heading.strip()))


def running_ids(table: Table, names: Iterable[str]) -> list[str]:
    """Those of these numeric attributes that number the rows, in any order and with any gaps."""
    candidates = table.select(_varied_whole_numbers(table, names))
    if not candidates.names:
        return []
    # A row that is in the file twice repeats its id too.
    distinct_rows = np.unique(row_hashes(table), return_index=True)[1]
    headings = table.sheet.headers if table.sheet else {}
    return [
        name
        for name, values in zip(candidates.names, candidates.cells.dense().T, strict=True)
        if numbers_rows(values[distinct_rows], headings.get(name, name))
    ]


def _varied_whole_numbers(table: Table, names: Iterable[str]) -> list[str]:
    """A quick look at some rows, which spares most columns the full test."""
    sample = table.cells.take_rows(np.random.default_rng(0).permutation(table.n_rows)[:_FIRST_ROWS])
    known = ~np.isnan(sample.values)
    fractional = sample.column_sums(known & (sample.values != np.floor(sample.values))) > 0
    mostly_filled = 2 * sample.column_sums(known & (sample.values != 0)) >= sample.n_rows - 1
    low, high = sample.column_ranges()
    possible = ~fractional & mostly_filled & (high - low >= 2)
    return [name for name in names if possible[table.position[name]]]


def numbers_rows(values: Array, heading: str) -> bool:
    """Whether whole numbers are ids, by their heading or because they avoid each other.

    Among measurements, a pair of rows is half as likely to tie as to differ by one step. Ids do not tie.
    """
    values = values[~np.isnan(values)]
    if len(values) < 3 or (values != np.floor(values)).any():
        return False
    distinct, counts = np.unique(values, return_counts=True)
    mostly_distinct = 2 * len(distinct) > len(values)
    if is_row_number_name(heading):
        # Frames that were stacked without a new index count from 0 again and again.
        return mostly_distinct or (distinct[0] <= 1 and len(distinct) > counts.max() + _SHORTEST_RUN)
    if named_like_an_id(heading) and mostly_distinct:
        return True
    if not is_identifier(len(distinct), len(values)):
        return False
    gaps = np.diff(distinct)
    step = np.gcd.reduce(gaps.astype(np.int64)) if gaps.max() < 2**62 else 1
    ties = int((counts * (counts - 1)).sum()) // 2
    neighbours = int((counts[1:] * counts[:-1])[gaps == step].sum())
    if not ties and neighbours == len(gaps):
        return len(values) >= _SHORTEST_RUN
    return _log_chance_of_so_few(ties, ties + neighbours, 1 / 3) < math.log(_CHANCE)


def _log_chance_of_so_few(count: int, trials: int, chance: float) -> float:
    """Chernoff's bound on the lower tail of a binomial."""
    if count >= chance * trials:
        return 0.0
    share = count / trials
    rest = (1 - share) * math.log((1 - share) / (1 - chance))
    return -trials * (rest + (share * math.log(share / chance) if count else 0))
