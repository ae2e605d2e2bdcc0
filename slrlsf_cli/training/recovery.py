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
    require_soft_labels(keywords.settings())
    with preparing(data, keywords.settings(), keywords.jobs, keywords.monitor) as prepared:
        selection, R = soft_labels_of(prepared)
    return SoftLabels(
        labels=data.labels,
        R=prepared.order.outward(R),
        known=prepared.data.Y != 0,
        origin=prepared.origin,
        label_digest=label_digest(data.labels, prepared.data.Y),
        settings=prepared.task.settings,
        tuning=selection.tuning,
        cut=0.0 if prepared.method.probabilistic else None,
        schema=prepared.schema,
    )


def soft_labels_of(prepared: Prepared, need: Need = Need.PENALTIES) -> tuple[Selection, Array]:
    """In the task's order of labels."""
    ranked_only = prepared.ranked_only
    selection = select(prepared, need if ranked_only is None else Need.EVERY_ROW)
    R = recovered(prepared, selection)
    if ranked_only is not None and selection.tuning.best_held_out:
        scores = selection.task.scores_of_every_row(selection.tuning.best_held_out)
        R = np.where(ranked_only, np.tanh(scores / 2) if prepared.method.probabilistic else scores, R)
    return selection, R


def recovered(prepared: Prepared, selection: Selection) -> Array:
    """The method's own soft labels, in the task's order."""
    assert prepared.method.recover
    return prepared.method.recover(selection.task, selection.tuning)
