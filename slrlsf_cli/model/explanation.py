"""What a model has learned: the features of each label, the relations between labels, and why a row got its tags."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array, row_blocks
from ..data.dataset import Dataset, label_order
from ..errors import InputError
from ..features.rows import Row
from ..reading.conforming import conform
from .model import Model
from .serving import Tagger


def explain(model: Model, *, top: int = 10, labels: Sequence[str] | str | None = None) -> dict[str, Any]:
    """Each label's `top` largest weights, on scaled features, and the `top` strongest relations; 0 means all.

    A relation's `similarity` is the cosine of two labels' weights: near 1 if the same features point to both, near −1
    if they tell the two apart. `C` is the entry of the method's own matrix. `share_explained` is the linear
    model's share of the variance of the scores, or None beside kernel features.
    """
    chosen = _chosen(model, top, labels or model.labels)
    names, weights = model.featuriser.terms(model.W[:, chosen])
    features = {
        model.labels[j]: {
            "n_features": int(np.count_nonzero(model.W[:, j])),
            "intercept": float(model.b[j]),
            "features": [{"name": names[i], "weight": float(own[i])} for i in _largest(own, top)],
        }
        for j, own in zip(chosen, weights.T, strict=True)
    }
    return {"labels": features, "relations": _relations(model, chosen, top), "share_explained": _linear_share(model)}


def _linear_share(model: Model) -> float | None:
    if model.summary.blend:
        return model.summary.blend["linear"]
    if len(model.scorers) == 1:
        return 1.0
    return None if model.W.any() else 0.0


def explain_row(
    model: Model, row: Mapping[str, Any] | str, *, top: int = 10, labels: Sequence[str] | str | None = None
) -> dict[str, Any]:
    """For the row's tags, or else its best label: the `top` words and features that add most to the linear score.

    The `effect` of all of them and the `intercept` make up that score.
    """
    tagger = Tagger(model)
    parts = tagger.features(row)
    scores = tagger.scores_of(parts)
    predicted = tagger.predicted(scores)
    chosen = _chosen(model, top, labels or [model.labels[j] for j in predicted or [int(scores.argmax())]])
    names, effects = _effects(model, tagger, parts, chosen)
    explained = {
        model.labels[j]: {
            "score": float(scores[j]),
            "predicted": j in predicted,
            "intercept": float(model.b[j]),
            "features": [{"name": names[i], "effect": float(own[i])} for i in _largest(own, top)],
        }
        for j, own in zip(chosen, effects.T, strict=True)
    }
    return {"labels": explained}


def row_of(data: Dataset, model: Model, row: int) -> dict[str, Any]:
    """The model's features of one row, counted from 0."""
    table = conform(data, model.schema).between(slice(row, row + 1))
    return dict(zip(table.names, table.decoded()[0], strict=True))


def _chosen(model: Model, top: int, labels: Sequence[str] | str) -> list[int]:
    if top < 0:
        raise InputError(f"`top` must be 0 or more, not {top}")
    return label_order(model.labels, [labels] if isinstance(labels, str) else labels, "the model")


def _largest(weights: Array, top: int) -> Array:
    used = np.flatnonzero(weights)
    return np.asarray(used[np.argsort(-np.abs(weights[used]), kind="stable")[: top or None]])


def _effects(model: Model, tagger: Tagger, parts: list[Row], chosen: list[int]) -> tuple[list[str], Array]:
    effects: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(chosen)))
    for part in parts:
        own, start = part.values[:, None] * model.W[part.places][:, chosen], 0
        for term, end in part.terms:
            for k in range(start, end):
                effects[model.features[part.places[k]] if term is None else f"{part.column}: {term}"] += own[k]
            start = end
    for scorer, own in zip(model.scorers[1:], tagger.other_scores(parts), strict=True):
        effects[f"({scorer.title})"] = own[chosen]
    return list(effects), np.reshape(list(effects.values()), (len(effects), len(chosen)))


def _relations(model: Model, chosen: list[int], top: int) -> list[dict[str, Any]]:
    lengths = np.linalg.norm(model.W, axis=0)
    directions = model.W / np.where(lengths > 0, lengths, 1)
    labels, found = np.arange(len(lengths)), []
    is_chosen = np.isin(labels, chosen)
    for block in row_blocks(is_chosen.sum(), len(labels), cells=2**22):
        own = labels[is_chosen][block]
        # A pair of chosen labels is met twice, and counts the first time.
        cosines = directions[:, own].T @ directions * (~is_chosen | (labels > own[:, None]))
        rows, others = np.unravel_index(_largest(cosines.ravel(), top), cosines.shape)
        found += [(min(own[k], j), max(own[k], j), float(cosines[k, j])) for k, j in zip(rows, others, strict=True)]
    found.sort(key=lambda pair: -abs(pair[2]))
    return [
        {
            "labels": [model.labels[i], model.labels[j]],
            "similarity": cosine,
            "C": None if model.C is None else float(model.C[i, j]),
        }
        for i, j, cosine in found[: top or None]
    ]
