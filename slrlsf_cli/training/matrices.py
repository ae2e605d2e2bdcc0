"""A data set as the matrices that a method learns from, for code outside this package."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Matrix
from ..data.dataset import Dataset, zero_one
from ..data.kinds import decide_schema, with_choices
from ..data.schema import Schema
from ..features.featuriser import Featuriser
from ..methods.shared.task import Method
from ..model.model import Model
from ..monitor import SILENT, Monitor
from ..numerics.parts import joined
from ..reading.conforming import conform
from ..settings import Settings
from .preparation import LabelOrder, fit_featuriser


class Matrices(NamedTuple):
    X: Matrix
    """A NumPy array, or a SciPy CSR array for sparse data and text."""
    Y: Array
    """1, 0, and NaN for unknown."""
    features: list[str]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class FeatureMap:
    """Learned from training rows, for those and any others. Columns stand in the file's order."""

    schema: Schema
    featuriser: Featuriser

    @classmethod
    def fit(cls, data: Dataset, settings: Settings, monitor: Monitor = SILENT) -> "FeatureMap":
        data = with_choices(data.without_fills(monitor), settings)
        schema, Y = decide_schema(data, monitor), LabelOrder(data.labels).inward(data.Y)
        featuriser = fit_featuriser(data, schema, Y, settings, Method.tol, monitor)[0]
        if settings.scale == "none":
            # Someone who prepares their own features means every column, even one of ones.
            width = featuriser.n_encoded
            featuriser = replace(
                featuriser, scaler=replace(featuriser.scaler, columns=np.arange(width), weights=np.ones(width))
            )
        return cls(schema, featuriser)

    @property
    def names(self) -> list[str]:
        return [self.featuriser.names[j] for j in np.sort(self.featuriser.used)]

    def __call__(self, data: Dataset) -> Matrix:
        X = joined(self.featuriser.parts(conform(data, self.schema)))[:, np.argsort(self.featuriser.used)]
        return np.ascontiguousarray(X) if isinstance(X, np.ndarray) else X.sorted_indices()


def matrices(data: Dataset, *, like: Dataset | Model | None = None, scale: str = "auto", **options: Any) -> Matrices:
    """The encoded and scaled features, and the labels. `options` are `ignore`, `keep`, `text` and `embed`.

    For test rows, pass the training rows or a model as `like`, so that both get the same columns and scaling.
    """
    if isinstance(like, Model):
        features = FeatureMap(like.schema, like.featuriser)
    else:
        features = FeatureMap.fit(like or data, Settings(scale=scale, **options))
    labels = like.labels if like and data.labels else data.labels
    return Matrices(
        features(data), zero_one(data.without_fills().label_columns(labels)).astype(float), features.names, labels
    )
