"""The labels that results are scored against, read from the data alone."""

from contextlib import suppress
from typing import NamedTuple

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..monitor import SILENT
from ..settings import Settings
from .blanks import Blanks, read_blanks
from .preparation import LabelOrder, preparing


class Truth(NamedTuple):
    Y: Array
    """+1, −1, and 0 for an entry that is skipped."""
    blanks: str
    """What the empty cells were taken for, in words."""


def read_truth(data: Dataset, unknown_as: str = "auto") -> Truth:
    """An empty cell that was passed over among ticks is absent. Other empty cells and all fills are skipped."""
    own, order = data.without_fills(), LabelOrder(data.labels)
    blanks = _blanks(own, Settings(unknown_as=unknown_as), order)
    if blanks.absent is None:
        return Truth(own.Y, blanks.words)
    return Truth(own.Y - order.outward(blanks.absent), blanks.words)


def _blanks(data: Dataset, settings: Settings, order: LabelOrder) -> Blanks:
    if settings.unknown_as == "auto" and data.Y.any() and not data.Y.all():
        # A file of true labels need not have features that could be learned from.
        with suppress(InputError), preparing(data, settings, None, SILENT) as prepared:
            return prepared.blanks
    return read_blanks(order.inward(data.Y), sorted(data.labels), settings, None)
