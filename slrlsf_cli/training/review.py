"""Help with a sheet's labels: filling the unknown ones, and finding mistaken ones."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..methods import method_for
from ..methods.shared.cooccurrence import informed_logits
from ..methods.shared.task import Need
from ..model.prediction import predict
from ..numerics.losses import sigmoid
from ..options import takes
from .keywords import Keywords
from .preparation import preparing
from .recovery import recover
from .selection import select
from .train import train


class Suspect(NamedTuple):
    """A known label that may be mistaken."""

    row: int
    """Counted from 0."""
    label: str
    given: int
    score: float
    """What a model that did not see the row makes of it: a probability, under the default method."""


@dataclass
class _Count:
    count: int


@dataclass
class _SuspectsKeywords(Keywords, _Count):
    pass


@takes(Keywords)
def fill(data: Dataset, **given: Any) -> Dataset:
    """The data with each unknown label decided, and known ones untouched.

    Soft labels that are probabilities decide at one half. Those of other methods have no such point, so the method's
    model decides, as it does under `threshold="f1"`.
    """
    settings = Keywords(**given).settings()
    if method_for(settings).probabilistic and settings.threshold == "auto" and not settings.max_features:
        present = recover(data, **given).R > 0
    else:
        present = np.asarray(predict(train(data, **given), data).predictions == 1)
    return replace(data, Y=np.where(data.Y == 0, 2 * present.astype(np.int8) - 1, data.Y))


@takes(_SuspectsKeywords)
def suspects(data: Dataset, **given: Any) -> list[Suspect]:
    """The `count` known entries that held-out scores contradict most, worst first."""
    keywords = _SuspectsKeywords(**given)
    if keywords.count < 1:
        raise InputError(f"`count` must be at least 1, not {keywords.count}")
    if keywords.max_features or keywords.threshold != "auto":
        raise InputError("suspects are ranked by held-out scores, which have no use for `max_features` or `threshold`")
    with preparing(data, keywords.settings(), keywords.jobs, keywords.monitor) as prepared:
        task, tuning, _ = select(prepared, Need.EVERY_ROW)
        if (held_out := tuning.held_out) is None:
            raise InputError(f"{data.source}: has too few rows to hold any out")
        probabilistic = prepared.method.probabilistic
        linear = prepared.order.outward(informed_logits(task, held_out) if probabilistic else held_out.scores)
        scores = sigmoid(linear.astype(float)) if probabilistic else linear
    Y = data.Y[held_out.rows]
    known = np.flatnonzero(Y)
    middle = 0.0 if probabilistic or not (Y > 0).any() or not (Y < 0).any() else _middle(linear, Y)
    agreement = ((linear - middle) * Y).ravel()[known]
    worst = np.argpartition(agreement, min(keywords.count, len(known)) - 1)[: keywords.count]
    rows, labels = np.divmod(known[worst[np.argsort(agreement[worst], kind="stable")]], Y.shape[1])
    return [
        Suspect(int(held_out.rows[i]), data.labels[j], int(Y[i, j] > 0), float(scores[i, j]))
        for i, j in zip(rows, labels, strict=True)
    ]


def _middle(scores: Array, Y: Array) -> float:
    return float(scores[Y > 0].mean() + scores[Y < 0].mean()) / 2
