"""Seeded division of rows into folds that share each label evenly. `split`, `cv` and tuning all use it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array


def stratify(Y: Array, shares: Sequence[float], seed: int = 0, groups: Array | None = None) -> Array:
    """The fold of each row, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).

    Rows with the same number in `groups` share a fold. Groups are dealt one size at a time, roughly from the largest
    down, so that the small ones can even out the folds. Unknown entries count as not present.
    """
    rng = np.random.default_rng(seed)
    share = np.asarray(shares) / sum(shares)
    group_of, sizes, positives = _gathered(Y > 0, groups)
    distinct = np.unique(sizes)
    # Without this jitter, groups that all differ in size would be dealt alike at every seed.
    jitter = rng.uniform(0.5, 1, len(distinct)) if len(distinct) > 1 else 1
    fold = np.empty(len(sizes), int)
    placed, wanted = np.zeros(len(share), int), np.zeros((len(share), Y.shape[1]))
    n_left = len(sizes)
    for size in distinct[np.argsort(-distinct * jitter)].tolist():
        members = np.flatnonzero(sizes == size)
        members = members[rng.permutation(len(members))]
        n_left -= len(members)
        room = _room(share, placed, size, len(members), n_left)
        placed += room * size
        own = positives[members]
        wanted += np.outer(share, own.sum(axis=0))
        fold[members] = _deal(own, wanted, room, rng)
    return fold[group_of]


def _gathered(present: Array, groups: Array | None) -> tuple[Array, Array, Array]:
    """Each row's group, and each group's count of rows and of each label."""
    if groups is None:
        return np.arange(len(present)), np.ones(len(present), int), present
    _, first, group_of, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    positives = present[first].astype(np.min_scalar_type(-sizes.max() - 1))
    later = np.flatnonzero(first[group_of] != np.arange(len(present)))
    rows, labels = np.nonzero(present[later])
    np.add.at(positives, (group_of[later[rows]], labels), 1)
    return group_of, sizes, positives


def _room(share: Array, placed: Array, size: int, count: int, n_left: int) -> Array:
    """How many of `count` groups of one size each fold takes, so that its rows come nearest to its share."""
    targets = np.diff(np.round(np.concatenate([[0], np.cumsum(share)]) * (placed.sum() + size * count)))
    room = np.maximum((targets - placed) // size, 0).astype(int)
    while surplus := room.sum() - count:
        shortfall = targets - placed - size * room
        if surplus > 0:
            room[np.where(room > 0, shortfall, np.inf).argmin()] -= 1
        else:
            room[shortfall.argmax()] += 1
    # A fold that the groups still to come could not fill takes one from the fold that can best spare it.
    while len(empty := np.flatnonzero(placed + room == 0)) > n_left:
        spare = np.where((room > 1) | ((room > 0) & (placed > 0)), room, 0)
        if not spare.any():
            break
        room[spare.argmax()] -= 1
        room[empty[0]] += 1
    return room


def _deal(positives: Array, wanted: Array, room: Array, rng: np.random.Generator) -> Array:
    """The fold of each unit. Uses up `room`, and takes what each fold gets from `wanted`, which is folds by labels.

    The label with the fewest unplaced positives goes first, and each of its units joins the fold that still wants the
    most of that label; ties go to the fold with the most room. A label's units are dealt in one step.
    """
    by_label = np.ascontiguousarray(positives.T) > 0
    remaining = positives.sum(axis=0)
    fold, folds = np.full(len(positives), -1), np.arange(len(room))
    while remaining.any():
        label = np.where(remaining > 0, remaining, np.inf).argmin()
        units = np.flatnonzero(by_label[label] & (fold < 0))
        # A fold's k-th further unit is worth its want less that of k units; the units go to the best of these offers.
        offers = np.minimum(room, len(units))
        bidder = np.repeat(folds, offers)
        taken = np.concatenate([np.arange(count) for count in offers])
        worth = wanted[bidder, label] - taken * (remaining[label] / len(units))
        best = np.lexsort((rng.random(len(bidder)), taken - room[bidder], -worth))
        fold[units] = chosen = bidder[best[: len(units)]]
        for k in folds[offers > 0]:
            joined = positives[units[chosen == k]]
            counts = joined.sum(axis=0)
            wanted[k] -= counts
            remaining -= counts
            room[k] -= len(joined)
    fold[fold < 0] = np.repeat(folds, room)
    return fold
