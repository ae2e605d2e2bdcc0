"""A model from a data set, with or without soft labels that were made before."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset, label_order
from ..data.kinds import settled
from ..model.model import Model
from ..monitor import SILENT
from ..options import takes
from ..reading.conforming import through
from ..settings import Settings
from .final_fit import fit_model
from .keywords import Keywords
from .preparation import Prepared, preparing
from .recovery import recovered
from .selection import Selection, resume, select
from .soft_labels import SoftLabels, checked

_AFTER_TUNING = ("max_features", "threshold", "tol", "max_iter")
"""The settings that an earlier tuning does not depend on."""


@dataclass(kw_only=True)
class _TrainKeywords(Keywords):
    soft_labels: SoftLabels | None = None
    trace: bool = False
    """Start the final fit cold, and keep its objective at every iteration in the model's `history`."""


@takes(_TrainKeywords)
def train(data: Dataset, **given: Any) -> Model:
    """Tune and fit a model. Soft labels bring their settings as the defaults, and their tuning if it still applies."""
    data = data.without_fills(given.get("monitor", SILENT))
    soft = given.get("soft_labels")
    recorded = soft and soft.settings
    keywords = _TrainKeywords(**(asdict(recorded) if recorded else {}) | given)
    settings = keywords.settings()
    if recorded:
        settings = replace(settings, ignore=tuple(dict.fromkeys((*recorded.ignore, *settings.ignore))))
    if soft:
        soft = checked(soft, data, settings)
    if soft and soft.schema:
        data = settled(through(data, soft.schema), soft.schema)
    with preparing(data, settings, keywords.jobs, keywords.monitor) as prepared:
        selection = _selection(prepared, soft) if soft else select(prepared)
        R = _targets(prepared, selection, soft) if soft else None
        return fit_model(prepared, _from_cold(selection) if keywords.trace else selection, R).model


def _from_cold(selection: Selection) -> Selection:
    task = replace(selection.task, accuracy=selection.task.accuracy._replace(every_step=True))
    return selection._replace(task=task, tuning=replace(selection.tuning, start=None))


def _targets(prepared: Prepared, selection: Selection, soft: SoftLabels) -> Array:
    R = prepared.order.inward(soft.R[:, label_order(soft.labels, prepared.data.labels, "`soft_labels`")])
    if (ranked_only := prepared.ranked_only) is not None:
        # These entries hold scores to rank by, not the targets that the method fits.
        R = np.where(ranked_only, recovered(prepared, selection), R)
    return R


def _selection(prepared: Prepared, soft: SoftLabels) -> Selection:
    settings, tuning = prepared.task.settings, soft.tuning
    if tuning and tuning.current and soft.settings and _same_but_for_later(soft.settings, settings):
        every_row_held = tuning.held_out is not None and len(tuning.held_out.rows) == prepared.data.n_rows
        needs_every_row = settings.threshold == "f1" or (prepared.task.ticks and prepared.method.probabilistic)
        whole = tuning.penalties.keys() == prepared.method.penalties.keys()
        whole &= settings.effort == "normal" or tuning.blend is not None
        if whole and (every_row_held or not needs_every_row):
            return resume(prepared, tuning)
    return select(prepared)


def _same_but_for_later(recorded: Settings, settings: Settings) -> bool:
    return replace(recorded, **{name: getattr(settings, name) for name in _AFTER_TUNING}) == settings
