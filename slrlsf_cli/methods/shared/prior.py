"""How the ridge is spread over the features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Matrix, row_blocks
from .task import Task

_TOPICS = 30
_TOPIC_SHARE = 1 / 3
_NAME_EASING = 30.0
"""A label's name in a text needs only a row or two to be believed. More gained nothing in validation."""
_RELEVANCE_POWER = 0.25
_RELEVANCE_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class Prior:
    """Weights are penalised as `strictness`·W, and the ridge is only `topic_share` as strong along `topics`."""

    strictness: Array | float = 1.0
    topics: Array | None = None
    topic_share: float = 1.0
    easing: Matrix | None = None
    """Of single weights, as `ElasticNet` takes it."""


FLAT = Prior()


def learn_prior(task: Task) -> Prior:
    """Go easy on features that tell of any label, on counted words that occur together, and on a label's name in text.

    All let labels with few known rows borrow from the other labels and from all rows. Only the task's own rows are
    used, so held-out scores stay honest.
    """
    design = task.design
    if task.settings.prior == "flat" or task.settings.scale == "none" or not design.n_features:
        return FLAT
    leniency = task.floats(relevance(task))[:, None]
    n_topics = min(_TOPICS, design.n_features // 3, design.n_rows // 3)
    if not (task.wordy and n_topics):
        return Prior(1 / leniency, easing=None if task.mentions is None else _NAME_EASING * task.mentions)
    # Two steps of subspace iteration find the leading principal directions well enough.
    directions = np.zeros((design.n_features + 1, n_topics), design.dtype)
    directions[1:] = np.random.default_rng(task.settings.seed).standard_normal(directions[1:].shape)
    for _ in range(2):
        directions[1:] *= leniency
        directions[1:] = np.linalg.qr(leniency * design.round_trip(directions, lambda scores, _: scores)[1:])[0]
    return Prior(1 / leniency, directions[1:], _TOPIC_SHARE)


def relevance(task: Task) -> Array:
    """A damped mean, over labels, of each feature's χ² statistic; 1 on average."""
    design, n_labels = task.design, task.Y.shape[1]
    blocks = list(row_blocks(n_labels, 1, cells=-(-n_labels // design.label_blocks(n_labels))))
    total = sum(design.workers.map(lambda labels: _squared_covariances(task, task.Y[:, labels]), blocks), np.zeros(1))
    chi = total / (design.variances + 1e-6 * task.unit / design.n_features)
    leniency = (chi + _RELEVANCE_FLOOR * np.sort(chi)[len(chi) // 2] + 1e-3 * chi.mean() + 1e-30) ** _RELEVANCE_POWER
    return np.asarray(leniency / leniency.mean())


def _squared_covariances(task: Task, Y: Array) -> Array:
    """Of each feature with these labels, each over the label's variance, and summed."""
    present, known = Y > 0, Y != 0
    n_present, n_known = np.count_nonzero(present, axis=0), np.count_nonzero(known, axis=0)
    share = task.floats((n_present + 0.5) / (n_known + 1))
    covariance = task.design.backward(lambda rows: present[rows] - known[rows] * share)[1:]
    label_variance = n_present * (1 - share) ** 2 + (n_known - n_present) * share**2
    return np.asarray(np.square(covariance) @ task.floats(1 / (label_variance + 1e-6)))
