"""A scikit-learn classifier. Needs the `sklearn` extra."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted

from .arrays import Array
from .data.dataset import Dataset, label_order, signs
from .data.sheet import Entries, Sheet
from .data.strings import text_column
from .data.table import Table, column_names
from .errors import InputError, listed, reworded
from .evaluation.metrics import checked_cutoffs, higher_is_better, measure, require_metric
from .files.inputs import load_model
from .files.outputs import save
from .formats.streams import PathLike
from .methods import method_named
from .model.model import Model
from .model.prediction import decide, linear_scores, linked, require_finite
from .reading.conforming import conform
from .reading.frames import frame_names, frame_numbers, frame_sheet, is_frame
from .reading.request import Request
from .reading.sheets import read_sheet
from .settings import InputOptions, ModelOptions, Settings
from .training.train import train
from .training.truth import read_truth

_OWN_NAMES = {"seed": "`random_state`", "jobs": "`n_jobs`"}
_GROUPS = "(groups)"
"""The name under which the `groups` of `fit` join the columns."""


@dataclass(eq=False, repr=False)
class SLRLSFClassifier(ModelOptions, MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """Multi-label classifier for a label matrix of 1, 0 and NaN for unknown.

    The parameters are the options of `slrlsf train`; `random_state` is its seed and `n_jobs` its number of threads.
    After `fit`, `model_` is the command line's model. A DataFrame is read like a sheet, and goes by its columns' names.
    """

    _: KW_ONLY
    random_state: int | None = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> SLRLSFClassifier:
        """Rows with the same value in `groups` are held out together while the penalties are tuned."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        options = {own.name: getattr(self, own.name) for own in fields(ModelOptions)}
        with _in_own_words():
            data = _labelled(_training_rows(X, InputOptions(ignore=self.ignore, keep=self.keep, text=self.text)), y)
            data = data if groups is None else _grouped(data, groups)
            model = train(data, jobs=self.n_jobs, seed=self.random_state or 0, **options)
        if unused := [name for name in model.schema.left_out if name not in data.kinds]:
            warnings.warn(
                f"not used as features (ids, empty, or dates without a cycle): {listed(unused)}", stacklevel=2
            )
        return self._holding(model)

    def _holding(self, model: Model) -> SLRLSFClassifier:
        self.model_, self.n_iter_ = model, max(1, model.summary.iterations)
        self.classes_ = _classes(model.labels)
        names = _input_names(model)
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if names != column_names(None, len(names), "x", "X"):
            self.feature_names_in_ = np.array(names, object)
        return self

    def _linear(self, X: Any) -> Array:
        check_is_fitted(self)
        schema = self.model_.schema
        if is_frame(X):
            names = frame_names(X)
            by_name = names and (hasattr(self, "feature_names_in_") or set(schema.feature_names) <= set(names))
            data = self._read(frame_sheet(X, names if by_name else self._names_by_position(X.shape[1]), "X"))
        elif isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OU" and hasattr(self, "feature_names_in_"):
            columns = [Entries.from_values(column.tolist()) for column in X.T]
            names = self._names_by_position(X.shape[1])
            data = self._read(Sheet.headed("X", names, columns, np.arange(len(X)), place="row"))
        else:
            X = _checked(X)
            data = Dataset.from_arrays(X, features=self._names_by_position(X.shape[1]))
        return linear_scores(self.model_, conform(data, schema))

    def _read(self, sheet: Sheet) -> Dataset:
        schema = self.model_.schema
        data = read_sheet(sheet, Request(schema=schema, labels=self.model_.labels, labelling="skipped"))
        return replace(data, read_through=schema)

    def _names_by_position(self, width: int) -> list[str]:
        """The columns of training, or just those that are features."""
        for names in (_input_names(self.model_), self.model_.schema.feature_names):
            if len(names) == width:
                return names
        raise ValueError(
            f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_} features as input."
        )

    def decision_function(self, X: Any) -> Array:
        """Linear scores, positive where a label is predicted."""
        linear = self._linear(X)
        return self.model_.link.margins(linear, self.model_.threshold)

    @available_if(lambda self: method_named(self.method).probabilistic)
    def predict_proba(self, X: Any) -> Array:
        """Rows by labels. Only the default method and br give probabilities."""
        linear = self._linear(X)
        return linked(self.model_, linear)

    def predict(self, X: Any) -> Array:
        linear = self._linear(X)
        return decide(linked(self.model_, linear), self.model_.threshold).astype(int)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Average precision on the known entries. Pipelines pass `sample_weight`, which must be None."""
        if sample_weight is not None:
            raise ValueError(f"{type(self).__name__} does not weigh rows; leave out sample_weight")
        return KnownScorer()(self, X, y)

    def save(self, path: PathLike) -> None:
        """Write the model as `slrlsf train` does."""
        check_is_fitted(self)
        save(self.model_, path)

    @classmethod
    def load(cls, path: PathLike) -> SLRLSFClassifier:
        """A fitted classifier from a saved model."""
        model = load_model(path)
        options = {own.name: getattr(model.settings, own.name) for own in fields(ModelOptions)}
        return cls(**options, random_state=model.settings.seed)._holding(model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.single_output = tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


class KnownScorer:
    """A scorer for model selection that reads unknown entries as `evaluate` does. A loss is negated."""

    def __init__(self, metric: str = "average_precision", unknown_as: str = "auto") -> None:
        require_metric("`metric`", metric)
        self.metric, self.unknown_as = metric, Settings(unknown_as=unknown_as).unknown_as

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        scores = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else estimator.decision_function(X)
        scores, Y = np.asarray(scores), _signs(_in_order_of(estimator, y))
        require_finite(scores, "scores")
        if scores.shape != Y.shape:
            raise InputError(f"y has shape {Y.shape}, but the scores have {scores.shape}")
        Y = Y if Y.all() else read_truth(_beside(X, Y), self.unknown_as).Y
        cutoffs = checked_cutoffs((), [self.metric])
        value = measure(scores, np.asarray(estimator.predict(X)), Y, "paper", cutoffs)[0][self.metric]
        return np.nan if value is None else value if higher_is_better(self.metric) else -value

    def get_metadata_routing(self) -> Any:
        """It asks for nothing."""
        return MetadataRequest(owner=type(self).__name__)

    def _accept_sample_weight(self) -> bool:
        return False


@contextmanager
def _in_own_words() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(reworded(str(error), lambda name, _: _OWN_NAMES.get(name))) from None


def _checked(X: Any) -> Any:
    return check_array(X, accept_sparse="csr", ensure_all_finite="allow-nan", input_name="X")


def _training_rows(X: Any, options: InputOptions) -> Dataset:
    if not is_frame(X):
        return Dataset.from_arrays(_checked(X))
    return read_sheet(frame_sheet(X, frame_names(X), "X"), Request(options, labelling="optional"))


def _beside(X: Any, Y: Array) -> Dataset:
    """In a pipeline, X may be something that we cannot read, such as raw texts. The labels then stand alone."""
    try:
        rows = _training_rows(X, InputOptions())
    except (TypeError, ValueError):
        rows = Dataset.from_arrays(np.zeros((len(Y), 1)))
    return replace(rows, labels=tuple(f"(label {j})" for j in range(Y.shape[1])), Y=Y)


def _in_order_of(estimator: Any, y: Any) -> Any:
    """A frame of labels goes by name, if the estimator has names."""
    classes = list(np.ravel(getattr(estimator, "classes_", ())))
    if not (is_frame(y) and frame_names(y) and y.shape[1] > 1 and classes and isinstance(classes[0], str)):
        return y
    return y.iloc[:, label_order(list(y.columns), classes, "y")]


def _signs(y: Any) -> Array:
    if is_frame(y):
        y = frame_numbers(y)
    Y = check_array(y, accept_sparse=True, ensure_all_finite="allow-nan", ensure_2d=False, input_name="y")
    Y = np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y, float)
    if not (np.isin(Y, (0, 1)) | np.isnan(Y)).all():
        raise ValueError("Unknown label type: y takes 1 for present, 0 for absent and NaN for unknown")
    return signs(Y)


def _labelled(data: Dataset, y: Any) -> Dataset:
    Y = _signs(y)
    if Y.ndim != 2 or len(Y) != data.n_rows:
        raise InputError(f"y: has shape {Y.shape}; it needs the {data.n_rows} rows of X and a column a label")
    labels = column_names(frame_names(y) if is_frame(y) else None, Y.shape[1], "label", "y")
    if both := [name for name in labels if name in data.features.position]:
        raise InputError(f"X: has the label {both[0]!r} among its columns, which would give it away; drop it")
    return replace(data, labels=tuple(labels), Y=Y, labels_from="the caller")


def _grouped(data: Dataset, groups: Any) -> Dataset:
    if len(groups) != data.n_rows:
        raise InputError(f"groups: has {len(groups)} values for {data.n_rows} rows")
    column = Table.from_columns([text_column(_GROUPS, Entries.from_values(list(groups)))], data.n_rows, "groups")
    return replace(data, features=data.features.beside(column), kinds={**data.kinds, _GROUPS: "group"})


def _input_names(model: Model) -> list[str]:
    outside = {*model.schema.names("label", "tags"), _GROUPS}
    return [name for name in model.schema.by_name if name not in outside]


class _Names(np.ndarray):
    """Scorers such as "average_precision" first look for their positive class, 1, in the list of the classes."""

    class _List(list[Any]):
        def __contains__(self, item: object) -> bool:
            return item == 1 or super().__contains__(item)

    def tolist(self) -> Any:
        return self._List(super().tolist())


def _classes(labels: tuple[str, ...]) -> Array:
    """The labels' names, or their positions if they have none.

    scikit-learn would take a single entry for the negative class and turn the scores round, so one label has its two
    classes in a row, as an output of its own multi-output classifiers does.
    """
    if list(labels) == column_names(None, len(labels), "label", "y"):
        return np.array([[0, 1]]) if len(labels) == 1 else np.arange(len(labels))
    return np.array([[f"not {labels[0]}", labels[0]]] if len(labels) == 1 else labels, object).view(_Names)
