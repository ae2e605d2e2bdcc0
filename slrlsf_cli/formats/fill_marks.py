"""Which labels of a file are guesses, as one text that a comment or a variable can hold.

Marks go by the features of their rows, so they survive sorting. One lapses when someone changes its cell.
"""

import base64
import json
import zlib
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import row_hashes
from ..errors import InputError

MARK = "slrlsf_filled"
_HASH = np.dtype("<u8")


def marks_of(data: Dataset) -> str:
    """Empty if nothing was filled."""
    if data.filled is None or not (guesses := data.Y * data.filled).any():
        return ""
    packed = row_hashes(data.features).astype(_HASH).tobytes() + guesses.astype(np.int8).tobytes()
    cells = base64.b64encode(zlib.compress(packed, 1)).decode()
    return json.dumps({"labels": data.labels, "rows": data.n_rows, "cells": cells})


def with_marks(data: Dataset, text: str) -> Dataset:
    if not text or not data.labels:
        return data
    labels, hashes, guesses = _parsed(text, data.source)
    own = row_hashes(data.features.without(labels))
    # A last row of nothing stands for the rows that are new.
    may_be = [np.vstack([guesses == sign, np.zeros(len(labels), bool)]) for sign in (1, -1)]
    if len(own) != len(hashes) or np.isin(own[own != hashes], hashes).any():
        may_be = [_by_features(marks, hashes, own) for marks in may_be]
    filled, position = np.zeros(data.Y.shape, bool), {name: j for j, name in enumerate(labels)}
    for j, name in enumerate(data.labels):
        for sign, marks in zip((1, -1), may_be, strict=True) if name in position else ():
            filled[:, j] |= marks[: data.n_rows, position[name]] & (data.Y[:, j] == sign)
    if len(own) != len(hashes) and not np.isin(own, hashes).any():
        raise InputError(
            f"{data.source}: holds labels that softlabel filled, but its rows and features have both changed, so they "
            "cannot be found; use the file from before the fill"
        )
    return replace(data, filled=filled)


def _by_features(marks: Array, hashes: Array, own: Array) -> Array:
    """Rows with the same features cannot be told apart, so each gets the marks of all."""
    distinct, codes = np.unique(hashes, return_inverse=True)
    pooled = np.zeros((len(distinct) + 1, marks.shape[1]), bool)
    np.logical_or.at(pooled, codes, marks[:-1])
    return np.asarray(pooled[np.where(np.isin(own, distinct), np.searchsorted(distinct, own), -1)])


def _parsed(text: str, source: str) -> tuple[list[str], Array, Array]:
    try:
        facts = json.loads(text)
        labels, n_rows = list(map(str, facts["labels"])), int(facts["rows"])
        size = n_rows * (_HASH.itemsize + len(labels))
        packed = zlib.decompressobj().decompress(base64.b64decode(facts["cells"]), max(size, 1))
        guesses = np.frombuffer(packed, np.int8, offset=n_rows * _HASH.itemsize).reshape(n_rows, len(labels))
        return labels, np.frombuffer(packed, _HASH, n_rows), guesses
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError, zlib.error):
        raise InputError(f"{source}: its {MARK} marks are damaged; use the file from before the fill") from None
