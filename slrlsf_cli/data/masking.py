"""Simulation of missing labels."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError, require_choice
from .dataset import Dataset

SCHEMES = ("uniform", "stratified", "positives")


def mask(data: Dataset, rate: float, *, scheme: str = "uniform", seed: int = 0) -> Dataset:
    """A copy of the data with a share of the known labels made unknown.

    `uniform` hides that share of all known entries. `stratified` does so within each label and class, and keeps one
    positive. `positives` hides that share of the present entries and all absent ones. At one seed, a higher rate
    hides all that a lower one does.
    """
    check_masking(rate, scheme)
    rng = np.random.default_rng(seed)
    Y = data.Y.copy()
    flat = Y.reshape(-1)

    def hide(entries: Array, candidates: Array, keep: int = 0) -> None:
        """Each entry draws a lot, and the candidates with the highest are hidden."""
        lots = rng.integers(1, 2**32, len(entries), np.uint32) * candidates
        available = int(np.count_nonzero(candidates))
        if (count := min(round(rate * available), available - keep)) > 0:
            cut = np.partition(lots, -count)[-count]
            entries *= lots <= cut
            entries[np.flatnonzero(lots == cut)[: count - np.count_nonzero(lots > cut)]] = 0

    if scheme == "uniform":
        hide(flat, flat != 0)
    elif scheme == "positives":
        Y[Y < 0] = 0
        hide(flat, flat > 0)
    else:
        for column in Y.T:
            hide(column, column > 0, keep=1)
            hide(column, column < 0)
    return replace(data, Y=Y)


def check_masking(rate: float, scheme: str) -> None:
    require_choice("`scheme`", scheme, SCHEMES)
    if not 0 <= rate <= 1:
        raise InputError(f"`rate` is a share between 0 and 1, not {rate:g}; for 40% write 0.4")
