"""One row at a time, for a service."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.cells import Cells
from ..features.rows import Row
from ..features.single import RowFeaturiser
from .model import Model


class Tagger:
    """Scores a dict of column names and values, or a string if the model's only feature is a text.

    A call takes time in proportion to the row, however large the model is, and threads may share a tagger. With
    `sparse`, a dict may leave out the columns that are 0.
    """

    def __init__(self, model: Model, *, sparse: bool = False) -> None:
        self.labels = model.labels
        self._model, self.features = model, RowFeaturiser(model.schema, model.featuriser, sparse)
        self._others = model.scorings[1][1:]
        # Tables are built, and an encoder is loaded, now rather than in the first request.
        self.scores(dict.fromkeys(model.schema.feature_names))

    def scores(self, row: Mapping[str, Any] | str) -> Array:
        """In the order of `labels`, as `predict` would give them."""
        return self.scores_of(self.features(row))

    def tags(self, row: Mapping[str, Any] | str) -> list[str]:
        """The labels above their thresholds, best first."""
        return [self.labels[j] for j in self.predicted(self.scores(row))]

    def scores_of(self, parts: list[Row]) -> Array:
        model = self._model
        linear = sum((part.values @ model.W.take(part.places, axis=0) for part in parts), model.b)
        return np.asarray(model.link.apply(sum(self.other_scores(parts), linear)[None])[0])

    def predicted(self, scores: Array) -> list[int]:
        chosen = np.flatnonzero(scores > self._model.threshold)
        return list(chosen[np.argsort(-scores[chosen], kind="stable")].tolist())

    def other_scores(self, parts: list[Row]) -> list[Array]:
        """Of the scorers that are not linear, whose work does grow with the model."""
        if not self._others:
            return []
        featuriser = self._model.featuriser
        values = sum(np.bincount(part.places, part.values, featuriser.width) for part in parts)
        cells = Cells.from_matrix(np.asarray(values)[None, featuriser.used])
        matrix = cells.sparse().csr() if featuriser.sparse else cells.dense()
        return [other([matrix])[0] for other in self._others]
