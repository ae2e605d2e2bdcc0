"""Scores and labels that come as plain matrices or frames."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..model.prediction import Predictions
from ..reading.frames import frame_names, frame_numbers, is_frame

_SOURCE = "the true labels"


def aligned(frame: Any, like: Any) -> Any:
    """A frame in the order of another that has the same rows or columns. Anything else stays as it is."""
    if not (is_frame(frame) and is_frame(like)):
        return frame
    for axis, (own, wanted) in enumerate(zip(frame.axes, like.axes, strict=True)):
        if own.is_unique and len(own) == len(wanted) and set(own) == set(wanted):
            frame = frame.reindex(wanted, axis=axis)
    return frame


def bare_scores(scores: Any) -> Predictions:
    """A frame's columns go by name, and a matrix's by position."""
    return Predictions(_names(scores), _numbers(scores, "the scores"))


def bare_labels(Y: Any, like: Any) -> Dataset:
    """Of 1, 0 and NaN, or of ±1. Without names of their own, the columns are those of what they are `like`."""
    values = _numbers(Y, _SOURCE)
    if not (values == 0).any():
        values = np.where(values == -1, 0, values)
    if values.ndim != 2 or not (np.isin(values, (0, 1)) | np.isnan(values)).all():
        raise InputError(f"{_SOURCE} must be a matrix of 1 for present, 0 or -1 for absent, and NaN for unknown")
    names = _names(Y) or _names(like) or getattr(like, "labels", None)
    data = Dataset.from_arrays(np.zeros((len(values), 1)), values, labels=names)
    return replace(data, features=replace(data.features, source=_SOURCE))


def _names(matrix: Any) -> tuple[str, ...] | None:
    names = frame_names(matrix) if is_frame(matrix) else None
    return tuple(names) if names else None


def _numbers(matrix: Any, what: str) -> Array:
    try:
        if is_frame(matrix):
            return frame_numbers(matrix)
        return np.atleast_1d(np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float))
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a matrix of numbers, rows by labels; load and read open files") from None
