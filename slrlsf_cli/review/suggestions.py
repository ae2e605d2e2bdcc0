"""The empty cells, or the rows, that are most worth labelling next."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..methods import method_for
from ..model.prediction import predict
from ..options import takes
from ..recording.findings import Ticks
from ..training.final_fit import fit_model
from ..training.keywords import Keywords
from ..training.preparation import preparing
from ..training.recovery import soft_labels_of

_EXPLORATION = 0.5
"""The weight of chance against the logarithm of a cell's doubt. Without any, rare labels are never asked about."""


class Suggestions(NamedTuple):
    """Best first. Rows count from 0."""

    rows: Array
    labels: tuple[str, ...] | None
    """Of each cell, or None if whole rows are suggested."""
    probabilities: Array | None
    """Of each cell's label."""


@dataclass(kw_only=True)
class _SuggestKeywords(Keywords):
    cells: int | None = None
    rows: int | None = None


@takes(_SuggestKeywords)
def suggest(data: Dataset, **given: Any) -> Suggestions:
    """So many `cells`, or so many `rows`, whose answers should teach the model most."""
    keywords = _SuggestKeywords(**given)
    if (keywords.cells is None) == (keywords.rows is None):
        raise InputError("say how much to suggest with either `cells` or `rows`")
    if (count := keywords.cells or keywords.rows or 0) < 1:
        raise InputError(f"`cells` and `rows` must be at least 1, not {count}")
    if not method_for(keywords.settings()).recovers_probabilities:
        raise InputError("suggestions need the probabilities of unknown labels, which only the default `method` gives")
    data, rng = data.without_fills(keywords.monitor), np.random.default_rng(keywords.seed)
    if data.Y.all():
        raise InputError(f"{data.source}: has no empty label cell to ask about; softlabel --suspects finds wrong ones")
    (p, ticks), empty = _probabilities(data, keywords), data.Y == 0
    doubt = (p * (1 - p) + 1e-9) * empty
    if ticks:
        # One answer would make an untouched row look ticked, so its cells are asked about together.
        untouched = ticks.untouched > 0.5
        doubt[untouched] = doubt[untouched].mean(axis=1, keepdims=True)
    else:
        # Halfway between asking about the most doubtful cells and asking equally about every label.
        doubt /= np.sqrt(doubt.sum(axis=0) / np.maximum(empty.sum(axis=0), 1)) + 1e-12
    # Ticks have found examples of every label already, and zeros strewn among them would make them look like gaps.
    exploration = 0.0 if ticks and keywords.cells else _EXPLORATION
    if keywords.rows:
        return Suggestions(_drawn(doubt.sum(axis=1), count, exploration, rng), None, None)
    rows, labels = np.divmod(_drawn(doubt.ravel(), count, exploration, rng), len(data.labels))
    return Suggestions(rows, tuple(data.labels[j] for j in labels), p[rows, labels])


def _probabilities(data: Dataset, keywords: Keywords) -> tuple[Array, Ticks | None]:
    """Those of every cell, and the ticks, if the sheet holds any.

    Gaps go by the features alone. If a row's other labels decided what is asked, the answers would bias the next fit.
    """
    if not data.Y.any():
        return np.full(data.Y.shape, 0.5), None
    with preparing(data, keywords.settings(), keywords.jobs, keywords.monitor) as prepared:
        (selection, R), ticks = soft_labels_of(prepared), prepared.task.ticks
        ticks = ticks if ticks and ticks.columns[prepared.task.Y.any(axis=0)].any() else None
        if ticks:
            p = (prepared.order.outward(R).astype(float) + 1) / 2
        else:
            p = predict(fit_model(prepared, selection, R).model, data).scores.astype(float)
    # A label that nobody ticked is rare. One that nobody looked at may be as common as any.
    return np.where(data.Y.any(axis=0) | bool(ticks), p, p.mean()), ticks


def _drawn(doubt: Array, count: int, exploration: float, rng: np.random.Generator) -> Array:
    """Places drawn without replacement, each in proportion to a power of its doubt."""
    places = np.flatnonzero(doubt)
    lots = np.log(doubt[places]) + exploration * rng.gumbel(size=len(places))
    return places[np.argsort(-lots, kind="stable")[:count]]
