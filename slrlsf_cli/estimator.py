"""A scikit-learn classifier. Needs the `sklearn` extra."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .arrays import Array
from .data.dataset import Dataset
from .errors import require_choice
from .evaluation.metrics import HIGHER_IS_BETTER, METRICS, measure
from .fitting import train
from .formats.inputs import load_model
from .formats.outputs import save
from .formats.streams import PathLike
from .methods import method_named
from .prediction import decide, linear_scores, link
from .results import Model
from .settings import DEFAULT_METHOD, Settings

_FEATURE_CHECKS = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


class SLRLSFClassifier(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """Multi-label classifier for a label matrix of 1, 0 and NaN for unknown.

    The parameters are the options of `slrlsf train`; `random_state` is its seed and `n_jobs` its number of threads.
    After `fit`, `model_` is the command line's model. Columns of a DataFrame name its features and labels.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        lambda1: float | None = None,
        lambda2: float | None = None,
        lambda3: float | None = None,
        lambda4: float | None = None,
        ridge: float | None = None,
        scale: str = "auto",
        kernel: str = "linear",
        prior: str = "auto",
        max_features: int | None = None,
        unknown_as: str = "auto",
        threshold: str = "auto",
        tol: float = Settings.tol,
        max_iter: int = Settings.max_iter,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.lambda4 = lambda4
        self.ridge = ridge
        self.scale = scale
        self.kernel = kernel
        self.prior = prior
        self.max_features = max_features
        self.unknown_as = unknown_as
        self.threshold = threshold
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> SLRLSFClassifier:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = validate_data(self, X, **_FEATURE_CHECKS)
        labels = list(map(str, y.columns)) if hasattr(y, "columns") else None
        Y = check_array(y, accept_sparse=True, ensure_all_finite="allow-nan", ensure_2d=False, input_name="y")
        if not (np.isin(values := Y.data if hasattr(Y, "tocsr") else Y, (0, 1)) | np.isnan(values)).all():
            raise ValueError("Unknown label type: y takes 1 for present, 0 for absent and NaN for unknown")
        features = list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        options = {name: value for name, value in self.get_params().items() if name not in ("random_state", "n_jobs")}
        data = Dataset.from_arrays(X, Y, features, labels)
        return self._holding(train(data, jobs=self.n_jobs, seed=self.random_state or 0, **options))

    def _holding(self, model: Model) -> SLRLSFClassifier:
        self.model_ = model
        self.classes_ = np.arange(len(model.labels))
        self.n_features_in_ = len(model.encoder.names)
        self.n_iter_ = max(1, model.summary.iterations)
        return self

    def _linear(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_FEATURE_CHECKS)
        return linear_scores(self.model_, Dataset.from_arrays(X, features=self.model_.encoder.names).features)

    def decision_function(self, X: Any) -> Array:
        """Linear scores, positive where a label is predicted."""
        linear = self._linear(X)
        threshold = self.model_.threshold
        return np.asarray(linear - (np.log(threshold / (1 - threshold)) if self.model_.probabilistic else threshold))

    @available_if(lambda self: method_named(self.method).probabilistic)
    def predict_proba(self, X: Any) -> Array:
        """Rows by labels. Only the default method gives probabilities."""
        linear = self._linear(X)
        return link(self.model_, linear)

    def predict(self, X: Any) -> Array:
        linear = self._linear(X)
        return decide(link(self.model_, linear), self.model_.threshold).astype(int)

    def score(self, X: Any, y: Any) -> float:
        """Average precision on the known entries."""
        return KnownScorer()(self, X, y)

    def save(self, path: PathLike) -> None:
        """Write the model as `slrlsf train` does."""
        check_is_fitted(self)
        save(self.model_, path)

    @classmethod
    def load(cls, path: PathLike) -> SLRLSFClassifier:
        """A fitted classifier from a saved model. X takes the model's features, in their order."""
        model = load_model(path)
        names = {field.name for field in fields(Settings)} - {"ignore", "seed"}
        options = {name: getattr(model.settings, name) for name in names}
        return cls(**options, random_state=model.settings.seed)._holding(model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.single_output = tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


class KnownScorer:
    """A scorer for model selection that skips unknown entries. A loss is negated, so that higher is better."""

    def __init__(self, metric: str = "average_precision") -> None:
        require_choice("metric", metric, METRICS)
        self.metric = metric

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        scores = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else estimator.decision_function(X)
        Y = Dataset.from_arrays(scores, y).Y
        value = measure(scores, estimator.predict(X), Y, "paper")[0][self.metric]
        return np.nan if value is None else value if HIGHER_IS_BETTER[self.metric] else -value
