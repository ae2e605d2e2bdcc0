"""A model from a data set, with or without soft labels that were made before."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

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
        return _on_soft_labels(prepared, soft) if soft else fit_model(prepared, select(prepared))


def _on_soft_labels(prepared: Prepared, soft: SoftLabels) -> Model:
    selection, data = _selection(prepared, soft), prepared.data
    R = prepared.order.inward(soft.R[:, label_order(soft.labels, data.labels, "`soft_labels`")])
    if (ranked_only := prepared.ranked_only) is not None:
        # These entries hold scores to rank by, not the targets that the method fits.
        R = np.where(ranked_only, recovered(prepared, selection), R)
    return fit_model(prepared, selection, R)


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
