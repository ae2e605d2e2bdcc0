"""Scores and decisions from a model."""

import math

import numpy as np

from . import limits
from .arrays import Array, row_blocks
from .data.dataset import Dataset
from .data.fingerprints import digest, row_hashes
from .data.table import Table
from .errors import InputError, listed
from .learning import thresholds
from .monitor import SILENT, Monitor
from .numerics.losses import sigmoid
from .results import Model, Origin, Predictions


def predict(
    model: Model,
    data: Dataset,
    *,
    threshold: float | str | None = None,
    top_k: int | None = None,
    monitor: Monitor = SILENT,
) -> Predictions:
    """Score each row. The data's labels are never used.

    A label is predicted above the model's threshold, or above `threshold` (a number or "half-range"), or if it is
    among its row's `top_k`.
    """
    check_rule(threshold, top_k)
    expected = {*model.encoder.names, *model.labels, *model.left_out}
    if extra := [name for name in (*data.features.names, *data.labels) if name not in expected]:
        monitor.note(f"{data.source}: ignored, since the model does not know them: {listed(extra)}")
    table = data.features.select(model.encoder.names, "features")
    scores = link(model, linear_scores(model, table, monitor))
    hashes = row_hashes(table)
    rows_seen, on_training_rows = _overlap(hashes, model.row_hashes)
    return Predictions(
        model.labels,
        scores,
        decide(scores, model.threshold if threshold is None else threshold, top_k),
        Origin(tuple(table.names), digest(hashes)),
        rows_seen,
        on_training_rows,
    )


def linear_scores(model: Model, table: Table, monitor: Monitor = SILENT) -> Array:
    limits.check_cells(table.source, "a matrix of scores", table.n_rows, len(model.labels))
    cells, W = model.encoder.encode(table, monitor), model.W[model.scaler.columns]
    # Weights that were fitted in single precision have no more digits to give.
    scores: Array = np.empty((table.n_rows, len(model.labels)), model.scaler.precision(model.settings.tol))
    # Sparse products round alike whatever rows they get, so they may be as coarse as the scores.
    dtype = scores.dtype.type if model.scaler.sparse and model.kernel is None else np.float64
    W, b = W.astype(dtype), model.b.astype(dtype)
    width = len(cells.values) / cells.n_rows if model.scaler.sparse else cells.n_columns
    for rows in row_blocks(table.n_rows, width + len(model.labels), cells=2**20):
        X = model.scaler.matrix(cells.between(rows), dtype)
        linear = X @ W
        linear += b
        if model.kernel is not None:
            linear += model.kernel.transform(X)
        scores[rows] = linear
        monitor.progress("Predicting", rows.stop, table.n_rows)
    return scores


def link(model: Model, linear: Array) -> Array:
    """Turn linear scores into the model's scores, in place."""
    if model.probabilistic:
        for rows in row_blocks(*linear.shape, cells=2**16):
            linear[rows] = sigmoid(linear[rows])
    return linear


def check_rule(threshold: float | str | None, top_k: int | None) -> None:
    if threshold is not None and top_k is not None:
        raise InputError("--threshold and --top-k are two rules for one decision; give one")
    if top_k is not None and top_k < 1:
        raise InputError(f"--top-k must be at least 1, not {top_k}")
    if threshold not in (None, "half-range") and (isinstance(threshold, str) or not math.isfinite(threshold or 0)):
        raise InputError(f"--threshold must be a number or half-range, not {threshold}; for f1, give it to train")


def decide(scores: Array, threshold: Array | float | str, top_k: int | None = None) -> Array:
    if top_k is not None:
        return thresholds.top_k(scores, top_k).view(np.int8)
    return np.asarray(scores > (thresholds.half_range(scores) if isinstance(threshold, str) else threshold)).view(
        np.int8
    )


def _overlap(hashes: Array, training: Array) -> tuple[int, bool]:
    """How many rows occur in training, and whether these are training rows.

    With few distinct rows every new one occurs in training, so then only the very same rows count.
    """
    hashes = np.sort(hashes)
    seen = training[np.searchsorted(training[:-1], hashes)] == hashes
    mostly_distinct = 2 * np.count_nonzero(np.diff(training)) >= len(training)
    return int(seen.sum()), np.array_equal(hashes, training) or bool(seen.all() and mostly_distinct)
