"""Labels that may be mistaken, and ticks that may have been forgotten."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..methods.shared.cooccurrence import informed_logits
from ..methods.shared.task import Need
from ..numerics.losses import sigmoid
from ..options import takes
from ..training.keywords import Keywords
from ..training.preparation import preparing
from ..training.selection import select
from .flips import doubts


class Suspect(NamedTuple):
    row: int
    """Counted from 0."""
    label: str
    given: int | None
    """None for an empty cell among ticks."""
    score: float
    """What a model that did not see the row makes of it: a probability, under the default method."""


@dataclass
class _Count:
    count: int


@dataclass
class _SuspectsKeywords(Keywords, _Count):
    pass


@takes(_SuspectsKeywords)
def suspects(data: Dataset, **given: Any) -> list[Suspect]:
    """The `count` entries that are likeliest to be wrong, worst first. An empty cell among ticks counts as a 0."""
    keywords = _SuspectsKeywords(**given)
    if keywords.count < 1:
        raise InputError(f"`count` must be at least 1, not {keywords.count}")
    if keywords.max_features or keywords.threshold != "auto":
        raise InputError("suspects are ranked by held-out scores, which have no use for `max_features` or `threshold`")
    with preparing(data, keywords.settings(), keywords.jobs, keywords.monitor) as prepared:
        task, tuning, *_ = select(prepared, Need.EVERY_ROW)
        if (held_out := tuning.best_held_out) is None:
            raise InputError(f"{data.source}: has too few rows to hold any out")
        probabilistic = prepared.method.probabilistic
        linear = prepared.order.outward(informed_logits(task, held_out) if probabilistic else held_out.scores)
    typed = prepared.data.Y[held_out.rows]
    Y = prepared.order.outward(task.Y)[held_out.rows] * prepared.data.Y.any(axis=0)
    rows, labels = np.nonzero(Y)
    scores, stored = linear[rows, labels], Y[rows, labels] > 0
    if probabilistic:
        doubt, scores = doubts(scores, stored), sigmoid(scores.astype(float))
    else:
        doubt = np.where(stored, -1, 1) * (scores - _middle(scores, stored))
    worst = np.argsort(-doubt, kind="stable")[: keywords.count]
    return [
        Suspect(int(held_out.rows[i]), data.labels[j], int(typed[i, j] > 0) if typed[i, j] else None, float(score))
        for i, j, score in zip(rows[worst], labels[worst], scores[worst], strict=True)
    ]


def _middle(scores: Array, stored: Array) -> float:
    return float(scores[stored].mean() + scores[~stored].mean()) / 2 if 0 < stored.sum() < len(stored) else 0.0
