"""Labels that were not in use for a block of rows, as when a tag is added late."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid
from .weights import belief, ramp

_PRIOR = 0.005
"""That a column has such a block."""
_STRAY = 0.01
"""How much rarer records are inside a block than outside. A few, such as later answers, do not break it."""
_IN_THE_MIDDLE = 0.1
"""The prior of a block that touches neither end of the sheet."""


def open_cells(
    Y: Array, scores: Array, reviewed: Array, nothing_else: Array, rescored: Callable[[Array], Array]
) -> Array:
    """For each cell, the chance that its label was in use. `scores` are held-out logits of a tick.

    `nothing_else` marks the rows whose other columns are empty. A run of wholly empty rows is closed for every label.
    `rescored` gives scores that were fitted without some rows.
    """
    q, is_open = sigmoid(scores.astype(np.float32)), np.ones(Y.shape, np.float32)
    rows = np.flatnonzero(reviewed < 0.5)
    has_record = (Y.any(axis=1) | ~nothing_else)[rows]
    block, chance = _closed_block(has_record)
    if chance and Y.shape[1] > 1:
        empty = rows[block][~has_record[block]]
        # A feature that follows the order of the rows, such as the month, would explain the run away.
        apart = q if _sorted_by_ticks(np.delete(Y[rows], block, axis=0)) else sigmoid(rescored(empty))
        chance *= _alike(apart.sum(axis=1)[rows], block)
        is_open[empty], q = 1 - chance, apart if chance > 0.5 else q
    rows = rows[is_open[rows, 0] > 0.5]
    for j in np.flatnonzero((Y > 0).any(axis=0)):
        recorded = Y[rows, j] != 0
        block, chance = _closed_block(recorded)
        if chance:
            # A sheet that is sorted by the label itself has ticks in all the other rows.
            crowded = ramp(np.delete(recorded, block).mean(), 0.85, 0.95)
            is_open[rows[block], j] *= 1 - chance * _alike(q[rows, j], block) * (1 - crowded)
    return is_open


def _alike(q: Array, block: slice) -> float:
    """In a sheet that is sorted by topic, labels really are absent from the run, whose rows then look unlike them."""
    return float(ramp(q[block].mean() / np.delete(q, block).mean(), 0.45, 0.7))


def _sorted_by_ticks(Y: Array) -> bool:
    """Whether nearly every row has a tick, and some column's stand together."""
    columns = (np.flatnonzero(column > 0) for column in Y.T)
    clumped = any(len(own) >= 10 and _evenness(own, len(Y)) < 0.2 for own in columns)
    return clumped and bool(Y.any(axis=1).mean() > 0.95)


def _closed_block(recorded: Array) -> tuple[slice, float]:
    """The run of rows that lacks records most plainly, and the chance that it is no accident."""
    places, n_rows = np.flatnonzero(recorded), len(recorded)
    if not 2 < len(places) < n_rows:
        return slice(0), 0.0
    block, rate = slice(0), len(places) / n_rows
    for _ in range(2):
        block = _emptiest(places, n_rows, rate)
        outside = np.flatnonzero(np.delete(recorded, block))
        n_outside = n_rows - (block.stop - block.start)
        rate = len(outside) / max(n_outside, 1)
    if len(outside) < 3:
        return slice(0), 0.0
    log_ratio = len(outside) * np.log(n_rows / n_outside) + (len(places) - len(outside)) * np.log(_STRAY)
    # Each free end of the block could have been at any record.
    at_an_end = block.start == 0 or block.stop == n_rows
    log_prior = np.log(_PRIOR / len(places) * (1 if at_an_end else _IN_THE_MIDDLE / len(places)))
    return block, float(belief(log_prior + log_ratio * _evenness(outside, n_outside)))


def _emptiest(places: Array, n_rows: int, rate: float) -> slice:
    """The run between two records that gains most likelihood by being closed, if records come at this rate."""
    edges = np.concatenate([[-1], places, [n_rows]])
    gains = edges * -np.log1p(-min(rate, 0.9)) + np.arange(len(edges)) * np.log(_STRAY * (1 - min(rate, 0.9)))
    last = 1 + int((gains[1:] - np.minimum.accumulate(gains[:-1])).argmax())
    return slice(int(edges[gains[:last].argmin()]) + 1, int(edges[last]))


def _evenness(places: Array, n_rows: int) -> float:
    """1 for records that are spread at random. Where they come in clumps, each clump counts as about one."""
    gaps = np.diff(places, prepend=-1, append=n_rows)
    return float(min(1, 2 * gaps.mean() ** 2 / np.square(gaps, dtype=float).mean()))
