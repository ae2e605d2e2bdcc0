"""ML-kNN (Zhang and Zhou, 2007): Bayes' rule on how many of a row's k neighbours have a label.

It is meant for complete labels. Here a neighbour counts if it is known to have the label, and each label's
probabilities come from the rows where it is known.
"""

import numpy as np

from ... import limits
from ...arrays import Array, row_blocks
from ...model.instances import NeighbourScorer, neighbour_counts
from ...numerics.graph import Distances
from ...numerics.losses import Squared
from ..shared.task import Capacity, Search, Task
from .program import COUNT, POSITIVE, Learned, Rows, rival


def _own_counts(rows: Rows, k: int) -> Array:
    """Of each training row's neighbours, which it is not one of."""
    distances, blocks = Distances(rows.X), []
    for block in row_blocks(len(rows.Y), len(rows.Y), cells=2**20):
        own = distances.rounded(rows.X[block])
        np.fill_diagonal(own[:, block], np.inf)
        blocks.append(neighbour_counts(own, rows.Y > 0, k))
    return np.concatenate(blocks)


def program(rows: Rows, *, k: int, smoothing: float) -> Learned:
    k = max(1, min(k, len(rows.Y) - 1))
    counts, labels = _own_counts(rows, k), np.arange(rows.Y.shape[1])

    def joint(side: Array) -> Array:
        """In proportion to the chance of this class and each count."""
        table = np.full((k + 1, len(labels)), smoothing)
        np.add.at(table, (counts, labels), side)
        return np.asarray((smoothing + side.sum(axis=0)) * table / table.sum(axis=0))

    present, absent = joint(rows.P), joint(rows.N)
    return Learned(NeighbourScorer(rows.X, rows.Y > 0, present / (present + absent)))


def _brier_loss(task: Task) -> Squared:
    return Squared(task.floats(task.Y > 0), task.known)


METHOD = rival(
    program,
    {"k": Search(10, unitless=True), "smoothing": 1.0},
    {"k": COUNT, "smoothing": POSITIVE},
    loss=_brier_loss,
    cut=0.5,
    capacity=Capacity(rows=limits.ALL_PAIRS),
)
