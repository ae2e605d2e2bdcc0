"""Soft labels and predictions in ARFF, beside the rows that they belong to."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import IO

import numpy as np

from ..data.dataset import Dataset
from ..data.table import Table
from ..errors import InputError
from ..formats.arff.reader import OUR_COMMENT, SCORES
from ..formats.arff.syntax import as_comments, from_comments
from ..formats.arff.writer import joined, write_table
from ..model.prediction import Predictions
from ..training.soft_labels import SoftLabels
from .container import pack, unpack


def write_scores(result: Predictions | SoftLabels, data: Dataset, file: IO[bytes]) -> None:
    """The rest of the artifact goes into comments, so that the file is as safe to use as the NPZ."""
    meta, arrays = pack(result)
    for name in {"known", "predictions"} & arrays.keys():
        meta["bits"] = {name: base64.b64encode(zlib.compress(np.packbits(arrays[name]).tobytes())).decode()}
    meta["labels"] = result.labels
    comments = as_comments(OUR_COMMENT, json.dumps(meta))
    scores = Table.from_matrix(result.R if isinstance(result, SoftLabels) else result.scores, result.labels)
    write_table(joined(data.features, scores, data.labels_first, SCORES), file, comments)


def read_scores(table: Table, labels: Sequence[str], comments: Sequence[str]) -> Predictions | SoftLabels:
    """A file from another program, which has no comments of ours, gives bare predictions."""
    labels = sorted(labels, key=table.position.__getitem__)
    scores = table.select(labels).cells.dense()
    if np.isnan(scores).any():
        raise InputError(f"{table.source}: a score is unknown in row {np.isnan(scores).any(axis=1).argmax() + 1}")
    if not (text := from_comments(OUR_COMMENT, comments)):
        return Predictions(tuple(labels), scores)
    arrays = {"R": scores, "scores": scores, "labels": np.array(labels)}
    try:
        meta = json.loads(text)
        if meta["labels"] != labels:
            raise ValueError
        for name, packed in meta.get("bits", {}).items():
            bits = zlib.decompressobj().decompress(base64.b64decode(packed), scores.size // 8 + 2)
            if len(bits) != -(-scores.size // 8):
                raise ValueError
            arrays[name] = np.unpackbits(np.frombuffer(bits, np.uint8), count=scores.size).reshape(scores.shape)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError, zlib.error):
        raise InputError(
            f"{table.source}: its rows or labels no longer match its slrlsf comments; make it again"
        ) from None
    result = unpack(meta, arrays, table.source)
    assert isinstance(result, Predictions | SoftLabels)
    return result
