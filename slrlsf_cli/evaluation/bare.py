"""Scores and labels that come as plain matrices or frames."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..model.prediction import Predictions
from ..reading.frames import frame_names, is_frame


def bare_scores(scores: Any) -> Predictions:
    """A frame's columns go by name, and a matrix's by position."""
    return Predictions(_names(scores), _numbers(scores, "the scores"))


def bare_labels(Y: Any, like: Any) -> Dataset:
    """Without names of their own, the columns are those of the result that they are `like`."""
    values = _numbers(Y, "the true labels")
    names = _names(Y) or _names(like) or getattr(like, "labels", None)
    return Dataset.from_arrays(np.zeros((len(values), 1)), values, labels=names)


def _names(matrix: Any) -> tuple[str, ...] | None:
    return tuple(frame_names(matrix) or ()) or None if is_frame(matrix) else None


def _numbers(matrix: Any, what: str) -> Array:
    try:
        if is_frame(matrix):
            return np.asarray(matrix.astype("Float64").to_numpy(float, na_value=np.nan))
        return np.atleast_1d(np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float))
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a matrix of numbers, rows by labels; load and read open files") from None
