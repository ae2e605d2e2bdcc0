"""Where each row's present labels stand when its known labels are sorted by score."""

from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Array, row_blocks

Ties = Literal["worst", "later first", "best"]


class Ranks(NamedTuple):
    """An entry for each present label, row by row and from the lowest score up. Ranks count from 1 at the top."""

    n_rows: int
    row: Array
    rank: Array
    among_present: Array
    """How many present labels rank as high or higher."""
    place: Array
    """Its rank if tied labels each had a place of their own, with the present ones last."""

    def sums(self, values: Array | None = None) -> Array:
        return np.bincount(self.row, values, self.n_rows)

    def precisions(self) -> Array:
        """The average precision of each row; 1 without a present label."""
        counts = self.sums()
        return np.where(counts > 0, self.sums(self.among_present / self.rank) / np.maximum(counts, 1), 1)

    def inversions(self) -> Array:
        """How many absent labels stand before each."""
        return np.asarray(self.rank - self.among_present)


def ranks(scores: Array, Y: Array, ties: Ties = "worst") -> Ranks:
    """Y has +1, −1, and 0 for an entry that is left out."""
    blocks = [_of_block(scores[rows], Y[rows], ties, rows.start) for rows in row_blocks(*Y.shape, cells=2**16)]
    return Ranks(len(Y), *map(np.concatenate, zip(*blocks, strict=True)))


def _of_block(scores: Array, Y: Array, ties: Ties, first_row: int) -> tuple[Array, Array, Array, Array]:
    n_rows, n_labels = Y.shape
    # Sorted upwards, unknown entries come first and a label's rank is its distance from the end.
    keys = np.where(Y == 0, -np.inf, scores)
    order = np.argsort(keys, axis=1, kind="stable" if ties == "later first" else None)
    order += np.arange(n_rows)[:, None] * n_labels
    positions = counted_at = np.flatnonzero((Y > 0).ravel().take(order))
    if ties != "later first":
        ordered = keys.ravel().take(order.ravel())
        opens_run = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        opens_run[::n_labels] = True
        runs = np.flatnonzero(opens_run)
        following = np.searchsorted(runs, positions, "right")
        counted_at = runs[following - 1] if ties == "worst" else runs[following] - 1
    row = positions // n_labels
    rank, ends = (row + 1) * n_labels - counted_at, np.cumsum(np.bincount(row, minlength=n_rows))[row]
    among_present = ends - np.searchsorted(positions, counted_at)
    return row + first_row, rank, among_present, rank - among_present + ends - np.arange(len(row))
