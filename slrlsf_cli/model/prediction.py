"""Scores and decisions from a model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array, row_blocks
from ..data.dataset import Dataset
from ..data.fingerprints import row_hashes
from ..data.schema import Schema
from ..data.table import Table
from ..data.texts import matched
from ..errors import InputError, listed
from ..monitor import SILENT, Monitor
from ..reading.conforming import conform
from ..records import Arrays, Facts, Fields
from . import thresholds
from .model import Model
from .provenance import Ids, Origin, SeenRows

Layout = Literal["all", "tags", "top"]
"""What is written of each row: every score and decision, its tags, or its predicted labels with their scores."""
_TEXT_WIDTH = 100
"""About how many entries a text adds to its row."""


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: tuple[str, ...] | None
    """None for a bare matrix of scores, whose columns are matched by position."""
    scores: Array
    predictions: Array | None = None
    """0 or 1. None for bare scores."""
    origin: Origin | None = None
    rows_seen: int | None = None
    """How many rows have the features of some training row. This and the next two are None where nothing says."""
    on_training_rows: bool | None = None
    schema: Schema | None = None
    """The model's, through which the true labels are read."""
    ids: Ids | None = None

    def top(self) -> tuple[Array, Array]:
        """The places and scores of each row's predicted labels, best first. Every row must have as many."""
        assert self.predictions is not None
        places = np.nonzero(self.predictions)[1].reshape(len(self.scores), -1)
        order = np.argsort(-np.take_along_axis(self.scores, places, axis=1), axis=1, kind="stable")
        places = np.take_along_axis(places, order, axis=1).astype(np.int32)
        return places, np.take_along_axis(self.scores, places, axis=1)

    def save(self, arrays: Arrays) -> Facts:
        arrays |= {"scores": self.scores, "predictions": self.predictions}
        return {
            "origin": self.origin,
            "rows_seen": self.rows_seen,
            "on_training": self.on_training_rows,
            "schema": self.schema and self.schema.save(),
            "ids": self.ids,
        }

    @classmethod
    def load(cls, facts: Facts, fields: Fields) -> Predictions:
        return cls(
            fields.labels() if "labels" in fields else None,
            fields("scores", "rows", "labels"),
            fields("predictions", "rows", "labels", kinds="biu").astype(np.int8) if "predictions" in fields else None,
            Origin.load(facts["origin"]),
            None if facts["rows_seen"] is None else int(facts["rows_seen"]),
            None if facts["on_training"] is None else bool(facts["on_training"]),
            facts["schema"] and Schema.load(facts["schema"]),
            facts.get("ids"),
        )


def predict(
    model: Model,
    data: Dataset,
    *,
    threshold: float | str | None = None,
    top_k: int | None = None,
    at_least: int | None = None,
    monitor: Monitor = SILENT,
) -> Predictions:
    """Score each row, as the model's schema reads it. The data's labels are never used.

    A label is predicted above the model's threshold, or above `threshold` (a number or "half-range"), or if it is
    among its row's `top_k`. With `at_least`, each row also gets that many of its best labels.
    """
    return Predictor(model, Rule(threshold, top_k, at_least), monitor).add(data)


class Rule(NamedTuple):
    """From scores to decisions. The fields are the keywords of `predict`."""

    threshold: float | str | None = None
    top_k: int | None = None
    at_least: int | None = None


class Predictor:
    """Scores batch after batch of one file."""

    def __init__(self, model: Model, rule: Rule, monitor: Monitor) -> None:
        check_rule(*rule)
        self._model, self._rule, self._monitor = model, rule, monitor
        self._rows = SeenRows(model.row_hashes)

    def add(self, data: Dataset) -> Predictions:
        """The scores of these rows, with the origin of all rows so far."""
        model, (threshold, top_k, at_least) = self._model, self._rule
        table = conform(data, model.schema)
        names, expected = [*data.features.names, *data.labels], [*model.schema.by_name, *model.labels]
        known = set(matched(expected, names).values() if data.features.sheet else expected)
        if extra := [name for name in names if name not in known]:
            self._monitor.note(f"{data.source}: ignored, since the model does not know them: {listed(extra)}")
        scores = linked(model, linear_scores(model, table, self._monitor))
        decisions = with_best(
            decide(scores, model.threshold if threshold is None else threshold, top_k), scores, at_least
        )
        table = table.select(model.schema.identifying)
        self._rows.add(row_hashes(table))
        origin = Origin(tuple(table.names), self._rows.digest)
        return Predictions(
            model.labels, scores, decisions, origin, self._rows.n_seen, self._rows.are_training, model.schema
        )


def linear_scores(model: Model, table: Table, monitor: Monitor = SILENT) -> Array:
    """Of a table that conforms to the model's schema."""
    limits.check_cells(table.source, "a matrix of scores", table.n_rows, len(model.labels))
    featuriser, (dtype, (first, *others)) = model.featuriser, model.scorings
    # Weights that were fitted in single precision have no more digits to give.
    scores: Array = np.empty((table.n_rows, len(model.labels)), featuriser.scaler.dtype)
    stored = table.cells.values.size / table.n_rows if featuriser.scaler.sparse else featuriser.n_encoded
    width = stored + len(model.labels) + _TEXT_WIDTH * len(featuriser.texts)
    for rows in row_blocks(table.n_rows, width, cells=2**22):
        parts = featuriser.parts(table.between(rows), dtype, monitor)
        scores[rows] = sum((other(parts) for other in others), first(parts))
        monitor.progress("Predicting", rows.stop, table.n_rows)
    return scores


def linked(model: Model, linear: Array) -> Array:
    """Turn linear scores into the model's scores, in place."""
    for rows in row_blocks(*linear.shape, cells=2**16):
        linear[rows] = model.link.apply(linear[rows])
    return linear


def check_rule(threshold: float | str | None, top_k: int | None, at_least: int | None) -> None:
    if threshold is not None and top_k is not None:
        raise InputError("`threshold` and `top_k` are two rules for one decision; give one")
    for name, count in (("`top_k`", top_k), ("`at_least`", at_least)):
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}")
    if threshold not in (None, "half-range") and (isinstance(threshold, str) or not math.isfinite(threshold or 0)):
        raise InputError(f"`threshold` must be a number or half-range, not {threshold}; for f1, give it to train")


def require_finite(scores: Array, what: str) -> None:
    """NaN would pass every comparison of a ranking."""
    if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "buif" or not np.isfinite(scores).all():
        raise InputError(f"{what} must be a matrix of finite numbers, without NaN, and a row for each row of the data")


def decide(scores: Array, threshold: Array | float | str, top_k: int | None = None) -> Array:
    if top_k is not None:
        return thresholds.top_k(scores, top_k).view(np.int8)
    cut = thresholds.half_range(scores) if isinstance(threshold, str) else threshold
    return np.asarray(scores > cut).view(np.int8)


def with_best(decisions: Array | None, scores: Array, at_least: int | None) -> Array | None:
    """The decisions, and each row's `at_least` best labels."""
    if at_least is None:
        return decisions
    best = thresholds.top_k(scores, at_least).view(np.int8)
    return best if decisions is None else best | decisions
