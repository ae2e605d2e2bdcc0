"""What an unknown label is taken to mean."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError, listed
from ..monitor import Monitor

_POSITIVE_ONLY_SHARE = 0.9


class Blanks(NamedTuple):
    assumed_absent: Array
    """For each label, whether its unknown entries are fitted as absent."""
    positive_only: tuple[str, ...]

    def entries(self, Y: Array) -> Array:
        """Those that are unknown, yet fitted as absent."""
        return np.asarray((Y == 0) & self.assumed_absent)


def read_blanks(data: Dataset, unknown_as: str, monitor: Monitor) -> Blanks:
    if not data.Y.any():
        raise InputError(f"{data.source}: has no known label to learn from; label some rows, or check `labels`")
    never_known = np.count_nonzero(data.Y, axis=0) == 0
    ticked_only = _positive_only(data.Y, unknown_as) & ~never_known
    names = tuple(compress(data.labels, ticked_only))
    if names and unknown_as == "auto":
        monitor.note(
            f"{data.source}: positive-only labels, whose unknown entries are fitted as absent "
            f"(`unknown_as='unknown'` overrides this): {listed(names)}"
        )
    if never_known.any():
        monitor.note(
            f"{data.source}: known in no row, so never predicted: {listed(compress(data.labels, never_known))}"
        )
    return Blanks(ticked_only | never_known, names)


def _positive_only(Y: Array, unknown_as: str) -> Array:
    """Which labels were only ever ticked, so that an unknown entry most likely means absent."""
    n_present, n_absent = (Y > 0).sum(axis=0), (Y < 0).sum(axis=0)
    has_unknown: Array = n_present + n_absent < len(Y)
    if unknown_as != "auto":
        return has_unknown & (unknown_as == "absent")
    if n_present.sum() > _POSITIVE_ONLY_SHARE * (n_present + n_absent).sum():
        return has_unknown
    return np.asarray(has_unknown & (n_present > 0) & (n_absent == 0))
