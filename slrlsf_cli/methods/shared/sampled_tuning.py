"""Tuning on a sample of the labels and rows, for a method that can fit any label without the others."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...arrays import Array
from .task import Defaults, Need, Task, Tuning

_SAMPLED_LABELS, _SAMPLED_ROWS, _SAMPLED_POSITIVES = 32, 16_000, 2000
"""The least that a sample holds. Held-out errors are compared on the same cells, so few will do."""


def tune_on_a_sample(
    task: Task, need: Need, defaults: Defaults, tune: Callable[[Task, Need, Defaults], Tuning]
) -> Tuning:
    """Penalties act on a sum over the rows, as a prior does, so those that suit a large sample suit the whole."""
    labels = _label_sample(task.Y)
    sample = task if labels is None else task.only(labels)
    if (rows := _row_sample(sample)) is not None:
        sample = sample.sample(rows)
    if sample is task:
        return tune(task, need, defaults)
    found = tune(sample, Need.PENALTIES, defaults)
    if need == Need.PENALTIES:
        return replace(found, start=None, held_out=None)
    return replace(tune(task, need, dict(found.penalties)), tuned=found.tuned)


def _label_sample(Y: Array) -> Array | None:
    """Evenly spread from the commonest to the rarest. None if it would not save half of the work."""
    counts = np.count_nonzero(Y > 0, axis=0)
    size = max(_SAMPLED_LABELS, int(len(counts) * _SAMPLED_POSITIVES / max(1, counts.sum())))
    if 2 * size > len(counts):
        return None
    ranks = (np.arange(size) + 0.5) * len(counts) / size
    return np.sort(np.argsort(counts, kind="stable")[ranks.astype(int)])


def _row_sample(task: Task) -> Array | None:
    """Likewise. Where a class is rare it takes more rows, and of very many it takes a share."""
    n_rows = len(task.Y)
    rarer = np.minimum(np.count_nonzero(task.Y > 0, axis=0), np.count_nonzero(task.Y < 0, axis=0)).sum()
    size = max(_SAMPLED_ROWS, n_rows // 8, int(n_rows * 5 * _SAMPLED_POSITIVES / max(1, rarer)))
    if 2 * size > n_rows:
        return None
    return np.sort(np.random.default_rng(task.settings.seed).choice(n_rows, size, replace=False))
