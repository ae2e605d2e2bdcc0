"""Soft labels for every entry of a data set."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import label_digest
from ..methods.shared.task import Need
from ..options import takes
from .keywords import Keywords
from .preparation import Prepared, preparing
from .selection import Selection, select
from .soft_labels import SoftLabels, require_soft_labels


@takes(Keywords)
def recover(data: Dataset, **given: Any) -> SoftLabels:
    """Soft labels for every entry. Among unknown entries, a higher value means more likely present."""
    keywords = Keywords(**given)
    settings = keywords.settings()
    require_soft_labels(settings)
    with preparing(data, settings, keywords.jobs, keywords.monitor) as prepared:
        probabilistic, assumes = prepared.method.probabilistic, prepared.blanks.assumed_absent.any()
        selection = select(prepared, Need.EVERY_ROW if assumes else Need.PENALTIES)
        R = recovered(prepared, selection)
        if assumes and (held_out := selection.tuning.held_out):
            scores = np.empty_like(R)
            scores[held_out.rows] = held_out.scores
            assumed = prepared.order.inward(prepared.blanks.entries(data.Y))
            R = np.where(assumed, np.tanh(scores / 2) if probabilistic else scores, R)
    return SoftLabels(
        labels=data.labels,
        R=prepared.order.outward(R),
        known=data.Y != 0,
        origin=prepared.origin,
        label_digest=label_digest(data.labels, data.Y),
        settings=settings,
        tuning=selection.tuning,
        cut=0.0 if probabilistic else None,
        schema=prepared.schema,
    )


def recovered(prepared: Prepared, selection: Selection) -> Array:
    """The method's own soft labels, in the task's order."""
    assert prepared.method.recover
    return prepared.method.recover(selection.task, selection.tuning)
