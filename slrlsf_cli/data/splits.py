"""Seeded division of rows into folds that share each label evenly."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .dataset import Dataset


def stratify(Y: Array, shares: Sequence[float], seed: int = 0) -> Array:
    """The fold of each row, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).

    The label with the fewest unplaced positive rows goes first, and each of its rows joins the fold that still wants
    the most of that label; ties go to the fold that wants the most rows. A label's rows are dealt in one step, and a
    full fold takes no more, so fold sizes are exact. Unknown entries count as not present.
    """
    rng = np.random.default_rng(seed)
    share = np.asarray(shares) / sum(shares)
    order = rng.permutation(len(Y))
    positive = (Y > 0)[order]
    by_label = np.ascontiguousarray(positive.T)
    remaining = by_label.sum(axis=1)
    wanted = np.outer(share, remaining)
    room = np.diff(np.round(np.concatenate([[0], np.cumsum(share)]) * len(Y))).astype(int)
    fold = np.full(len(Y), -1)
    while remaining.any():
        label = np.where(remaining > 0, remaining, len(Y) + 1).argmin()
        rows = np.flatnonzero(by_label[label] & (fold < 0))
        # A fold's k-th further row is worth its want less k; the rows go to the best of these offers.
        offers = np.minimum(room, len(rows))
        bidder = np.repeat(np.arange(len(share)), offers)
        taken = np.concatenate([np.arange(count) for count in offers])
        best = np.lexsort((rng.random(len(bidder)), taken - room[bidder], taken - wanted[bidder, label]))
        fold[rows] = bidder[best[: len(rows)]]
        for k in range(len(share)):
            joined = positive[rows[fold[rows] == k]]
            counts = joined.sum(axis=0)
            wanted[k] -= counts
            remaining -= counts
            room[k] -= len(joined)
    fold[fold < 0] = np.repeat(np.arange(len(share)), room)
    return fold[np.argsort(order)]


def split(data: Dataset, test_share: float = 0.25, *, seed: int = 0) -> tuple[Dataset, Dataset]:
    """A training part and a test part. Rows keep their order."""
    if not (0 < test_share < 1 and 0 < round((1 - test_share) * data.n_rows) < data.n_rows):
        raise InputError(
            f"{data.source}: a test share of {test_share:g} leaves one side of its {data.n_rows} rows empty; "
            "give a share such as 0.25"
        )
    return divide(data, stratify(data.Y, [1 - test_share, test_share], seed) == 1)


def fold_numbers(data: Dataset, folds: int, seed: int = 0) -> Array:
    """The test fold of each row, from 1."""
    if not 2 <= folds <= data.n_rows:
        raise InputError(f"{data.source}: --folds must be between 2 and its {data.n_rows} rows, not {folds}")
    return stratify(data.Y, [1] * folds, seed) + 1


def divide(data: Dataset, in_test: Array) -> tuple[Dataset, Dataset]:
    return data.take_rows(np.flatnonzero(~in_test)), data.take_rows(np.flatnonzero(in_test))
