"""What a model has learned: the features of each label, and the relations between labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.dataset import label_order
from ..errors import InputError
from .model import Model


def explain(model: Model, *, top: int = 10, labels: Sequence[str] | str | None = None) -> dict[str, Any]:
    """Each label's `top` largest weights, on scaled features, and the `top` strongest relations; 0 means all.

    A relation's `similarity` is the cosine of two labels' weights: near 1 if the same features point to both, near −1
    if they tell the two apart. `C` is the entry of the method's own matrix.
    """
    if top < 0:
        raise InputError(f"`top` must be 0 or more, not {top}")
    chosen = label_order(model.labels, [labels] if isinstance(labels, str) else labels or model.labels, "the model")
    names, features = model.features, {}
    for j in chosen:
        weights = model.W[:, j]
        used = np.flatnonzero(weights)
        largest = used[np.argsort(-np.abs(weights[used]), kind="stable")[: top or None]]
        features[model.labels[j]] = {
            "n_features": len(used),
            "intercept": float(model.b[j]),
            "features": [{"name": names[i], "weight": float(weights[i])} for i in largest],
        }

    lengths = np.linalg.norm(model.W, axis=0)
    directions = model.W / np.where(lengths > 0, lengths, 1)
    cosines = directions.T @ directions
    involved = np.isin(np.arange(len(lengths)), chosen)
    first, second = np.nonzero(np.triu(involved[:, None] | involved, 1) & (cosines != 0))
    strongest = np.argsort(-np.abs(cosines[first, second]), kind="stable")[: top or None]
    relations = [
        {"labels": [model.labels[i], model.labels[j]], "similarity": float(cosines[i, j]), "C": float(model.C[i, j])}
        for i, j in zip(first[strongest], second[strongest], strict=True)
    ]
    return {"labels": features, "relations": relations}
