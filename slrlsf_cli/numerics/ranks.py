"""Where each row's present labels stand when its known labels are sorted by score."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, row_blocks


class Ranks(NamedTuple):
    """An entry for each present label, row by row and from the lowest score up. Ranks count from 1 at the top."""

    n_rows: int
    row: Array
    rank: Array
    """The worst of those that it ties for."""
    best_rank: Array
    among_present: Array
    """How many present labels rank as high or higher."""
    place: Array
    """Its rank if tied labels each had a place of their own, with the present ones last."""

    def sums(self, values: Array | None = None) -> Array:
        """By row; without values, the counts."""
        return np.bincount(self.row, values, self.n_rows)

    def precisions(self) -> Array:
        """The average precision of each row; 1 without a present label."""
        counts = self.sums()
        return np.where(counts > 0, self.sums(self.among_present / self.rank) / np.maximum(counts, 1), 1)

    def inversions(self) -> Array:
        """Each row's pairs of a present label and an absent one that ranks as high or higher."""
        return self.sums(self.rank - self.among_present)

    def depths(self) -> Array:
        """The rank of each row's lowest present label; 0 without one."""
        depths = np.zeros(self.n_rows, int)
        np.maximum.at(depths, self.row, self.rank)
        return depths


def ranks(scores: Array, Y: Array, later_first: bool = False) -> Ranks:
    """Y has +1, −1, and 0 for an entry that is left out. With `later_first`, that breaks every tie."""
    blocks = [_of_block(scores[rows], Y[rows], later_first, rows.start) for rows in row_blocks(*Y.shape, cells=2**16)]
    return Ranks(len(Y), *map(np.concatenate, zip(*blocks, strict=True)))


def _of_block(scores: Array, Y: Array, later_first: bool, first_row: int) -> tuple[Array, ...]:
    n_rows, n_labels = Y.shape
    # Sorted upwards, unknown entries come first and a label's rank is its distance from the end.
    keys = np.where(Y == 0, -np.inf, scores)
    order = np.argsort(keys, axis=1, kind="stable" if later_first else None)
    order += np.arange(n_rows)[:, None] * n_labels
    positions = lowest = highest = np.flatnonzero((Y > 0).ravel().take(order))
    if not later_first:
        ordered = keys.ravel().take(order.ravel())
        opens_run = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        opens_run[::n_labels] = True
        runs = np.flatnonzero(opens_run)
        following = np.searchsorted(runs, positions, "right")
        lowest, highest = runs[following - 1], runs[following] - 1
    row = positions // n_labels
    row_end, n_up_to_end = (row + 1) * n_labels, np.cumsum(np.bincount(row, minlength=n_rows))[row]
    rank, among_present = row_end - lowest, n_up_to_end - np.searchsorted(positions, lowest)
    place = rank - among_present + n_up_to_end - np.arange(len(row))
    return row + first_row, rank, row_end - highest, among_present, place
