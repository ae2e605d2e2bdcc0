"""Labels that were not in use for a block of rows, as when a tag is added late."""

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid
from .weights import belief, ramp

_PRIOR = 0.02
"""That a column has such a block."""


def open_cells(Y: Array, scores: Array, nothing_else: Array) -> Array:
    """For each cell, the chance that its label was in use. `scores` are held-out logits of a tick.

    `nothing_else` marks the rows whose other columns are empty. A run of wholly empty rows is closed for every label.
    """
    q, is_open = sigmoid(scores.astype(np.float32)), np.ones(Y.shape, np.float32)
    if Y.shape[1] > 1:
        block, chance = _closed_block(Y.any(axis=1) | ~nothing_else, q.sum(axis=1), crowded_is_fine=True)
        is_open[block] = 1 - chance
    rows = np.flatnonzero(is_open[:, 0] > 0.5)
    for j in np.flatnonzero((Y > 0).any(axis=0)):
        block, chance = _closed_block(Y[rows, j] != 0, q[rows, j], crowded_is_fine=False)
        is_open[rows[block], j] *= 1 - chance
    return is_open


def _closed_block(recorded: Array, q: Array, crowded_is_fine: bool) -> tuple[slice, float]:
    """The longest run without a record, and the chance that it is no accident."""
    places = np.concatenate([[-1], np.flatnonzero(recorded), [len(recorded)]])
    longest, n_recorded = int(np.diff(places).argmax()), len(places) - 2
    block = slice(places[longest] + 1, places[longest + 1])
    length = block.stop - block.start
    if not 0 < length < len(recorded):
        return block, 0.0
    at_an_end = longest in (0, n_recorded)
    log_by_chance = n_recorded * np.log1p(-length / len(recorded)) + np.log(2 if at_an_end else 10 * n_recorded)
    # In a sheet that is sorted by topic, the label really is absent from the run, whose rows then look unlike it.
    inside, outside = q[block].mean(), (q.sum() - q[block].sum()) / (len(q) - length)
    alike = ramp(inside / outside, 0.45, 0.7)
    # One that is sorted by the label itself has ticks in all the other rows.
    sorted_by_it = 0 if crowded_is_fine else ramp(n_recorded / (len(recorded) - length), 0.85, 0.95)
    return block, float(belief(np.log(_PRIOR) - log_by_chance) * alike * (1 - sorted_by_it))
