"""Simulation of missing labels."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError, require_choice
from .dataset import Dataset

SCHEMES = ("uniform", "stratified", "positives", "single", "late")


def mask(data: Dataset, rate: float | None = None, *, scheme: str = "uniform", seed: int = 0) -> Dataset:
    """A copy of the data with a share of the known labels made unknown.

    `uniform` hides that share of all known entries. `stratified` does so within each label and class, and keeps one
    positive. `positives` hides that share of the present entries and all absent ones. At one seed, a higher rate
    hides all that a lower one does. `single` keeps one present entry of each row, whatever the rate. `late` hides some
    labels in the first rows, so that `rate` of all entries are in that block.
    """
    check_masking(rate, scheme)
    data, rng = data.without_fills(), np.random.default_rng(seed)
    Y = data.Y.copy()
    flat = Y.reshape(-1)

    def hide(entries: Array, candidates: Array, keep: int = 0) -> None:
        """Each entry draws a lot, and the candidates with the highest are hidden."""
        lots = rng.integers(1, 2**32, len(entries), np.uint32) * candidates
        available = int(np.count_nonzero(candidates))
        if (count := min(round((rate or 0) * available), available - keep)) > 0:
            cut = np.partition(lots, -count)[-count]
            entries *= lots <= cut
            entries[np.flatnonzero(lots == cut)[: count - np.count_nonzero(lots > cut)]] = 0

    if scheme == "uniform":
        hide(flat, flat != 0)
    elif scheme == "positives":
        Y[Y < 0] = 0
        hide(flat, flat > 0)
    elif scheme == "single":
        kept = (rng.integers(1, 2**32, Y.shape, np.uint32) * (Y > 0)).argmax(axis=1)
        Y *= (Y > 0) & (kept[:, None] == np.arange(Y.shape[1]))
    elif scheme == "late":
        # The block takes about the same share of the labels as of the rows.
        late = rng.permutation(Y.shape[1])[: max(1, math.ceil(math.sqrt(rate or 0) * Y.shape[1]))]
        Y[: round((rate or 0) * Y.size / max(len(late), 1)), late] = 0
    else:
        for column in Y.T:
            hide(column, column > 0, keep=1)
            hide(column, column < 0)
    return replace(data, Y=Y)


def check_masking(rate: float | None, scheme: str) -> None:
    require_choice("`scheme`", scheme, SCHEMES)
    if rate is None and scheme != "single":
        raise InputError("give `rate`, the share of labels to hide, such as 0.4")
    if rate is not None and not 0 <= rate <= 1:
        raise InputError(f"`rate` is a share between 0 and 1, not {rate:g}; for 40% write 0.4")
