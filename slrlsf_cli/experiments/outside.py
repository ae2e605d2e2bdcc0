"""A method of the user's own: any object with scikit-learn's `fit`, and `predict_proba` or `decision_function`."""

from __future__ import annotations

import copy
import inspect
import sys
import time
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array, Matrix
from ..data.dataset import zero_one
from ..errors import InputError, quoted
from ..methods import refuse_changed
from ..model.prediction import Predictions, decide, require_finite
from ..monitor import Monitor
from ..numerics.workers import working
from ..settings import Settings
from ..training.matrices import FeatureMap
from .entrants import Effort
from .params import Params
from .protocol import Sides

_CUTS = {"predict_proba": 0.5, "decision_function": 0.0}
"""Where scikit-learn's classifiers decide."""
_NOT_FOR_OUTSIDE = ("effort", "kernel", "max_features", "threshold", "tol", "max_iter", "labels_per_row")
_DENSE_CELLS = 2**28
"""Two gigabytes, in each worker."""


@dataclass(frozen=True)
class Outside:
    name: str
    source: Any
    """A class or a function that makes the estimator from its settings, or an estimator to copy."""
    code_digest: str

    @property
    def _is_maker(self) -> bool:
        return inspect.isclass(self.source) or not hasattr(self.source, "fit")

    def _named(self) -> Mapping[str, Any]:
        return inspect.signature(self.source).parameters if self._is_maker else _params(self.source)

    def accepts(self, name: str) -> bool:
        named = self._named()
        return name in named or (self._is_maker and any(own.kind == own.VAR_KEYWORD for own in named.values()))

    def _made(self, values: Mapping[str, Any], seed: int) -> Any:
        values, seed = copy.deepcopy(dict(values)), seed % 2**32
        if self._is_maker:
            named = self._named()
            unset = "random_state" in named and named["random_state"].default in (None, inspect.Parameter.empty)
            estimator = self.source(**({"random_state": seed} if unset else {}) | values)
        else:
            estimator = copy.deepcopy(self.source)
            _set(estimator, values)
        # A pipeline's steps have their own, under longer names.
        seeds = (name for name, own in _params(estimator).items() if name.endswith("random_state") and own is None)
        _set(estimator, dict.fromkeys(seeds, seed))
        return estimator

    def checked(self, settings: Settings, values: Mapping[str, Any]) -> Params:
        refuse_changed(replace(settings, method=self.name), _NOT_FOR_OUTSIDE)
        try:
            with redirect_stdout(sys.stderr):
                estimator = self._made(values, settings.seed)
        except Exception as error:  # The user's code may raise anything.
            raise InputError(f"{quoted(self.name)} cannot be made: {error!r}") from error
        if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in _CUTS):
            raise InputError(f"{quoted(self.name)} needs the methods fit, and predict_proba or decision_function")
        return Params.of(values)

    def run(self, sides: Sides, settings: Settings, values: Mapping[str, Any], monitor: Monitor) -> Effort:
        training, Y = sides.training, zero_one(sides.training.Y).astype(float)
        if settings.unknown_as == "absent":
            Y = np.nan_to_num(Y)
        # What the estimator prints must not end up among results on standard output.
        with working(1), redirect_stdout(sys.stderr):
            estimator, start = self._made(values, settings.seed), time.perf_counter()
            features = FeatureMap.fit(training, settings, monitor)
            estimator.fit(_as_it_takes(estimator, features(training)), Y)
            seconds = time.perf_counter() - start
            how = next(name for name in _CUTS if hasattr(estimator, name))

            def scores_of(X: Matrix) -> Array:
                found = getattr(estimator, how)(_as_it_takes(estimator, X))
                return _as_matrix(found, getattr(estimator, "classes_", None), (X.shape[0], Y.shape[1]), how)

            scores = scores_of(features(sides.test))
            recovered = scores_of(features(training)) if sides.hidden.any() else None
        return Effort(Predictions(training.labels, scores, decide(scores, _CUTS[how])), recovered, seconds, {})


def _params(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params() if hasattr(estimator, "get_params") else getattr(estimator, "__dict__", {}))


def _set(estimator: Any, values: Mapping[str, Any]) -> None:
    if values and hasattr(estimator, "set_params"):
        estimator.set_params(**values)
    elif values:
        vars(estimator).update(values)


def _as_it_takes(estimator: Any, X: Matrix) -> Matrix:
    """Dense, unless the estimator says that it takes sparse rows."""
    if isinstance(X, np.ndarray) or _takes_sparse(estimator):
        return X
    if X.shape[0] * X.shape[1] > _DENSE_CELLS:
        raise InputError(
            f"{X.shape[0]:,} rows of {X.shape[1]:,} features are too many for a dense array; if the class takes a "
            "SciPy CSR array, give it the attribute accepts_sparse = True"
        )
    return X.toarray()


def _takes_sparse(estimator: Any) -> bool:
    if hasattr(estimator, "accepts_sparse"):
        return bool(estimator.accepts_sparse)
    return hasattr(estimator, "_get_param_names") and bool(estimator.__sklearn_tags__().input_tags.sparse)


def _as_matrix(found: Any, classes: Any, shape: tuple[int, int], how: str) -> Array:
    """Rows by labels, from any of the forms that scikit-learn's classifiers give."""
    n_rows, n_labels = shape
    if isinstance(found, list) and len(found) == n_labels and all(np.ndim(own) == 2 for own in found):
        of_each = classes if isinstance(classes, list) else [None] * n_labels
        found = np.column_stack([_of_present(own, known) for own, known in zip(found, of_each, strict=True)])
    scores = np.array(found.toarray() if hasattr(found, "toarray") else found, float)
    if n_labels == 1 and scores.shape in ((n_rows,), (n_rows, 2)):
        scores = scores.reshape(n_rows, -1)[:, -1:]
    if scores.shape != shape:
        raise InputError(f"its {how} gave the shape {scores.shape}, not {shape}, which is rows by labels")
    require_finite(scores, f"what its {how} gives")
    return scores


def _of_present(probabilities: Any, classes: Any) -> Array:
    """A label that was of one class in training has one column."""
    probabilities = np.asarray(probabilities)
    return np.asarray(probabilities[:, -1] if classes is None else probabilities @ (np.asarray(classes) == 1))
