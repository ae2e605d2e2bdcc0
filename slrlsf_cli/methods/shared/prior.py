"""How the ridge is spread over the features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .task import Task

_TOPICS = 30
_TOPIC_SHARE = 1 / 3
_RELEVANCE_POWER = 0.25
_RELEVANCE_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class Prior:
    """Weights are penalised as `strictness`·W, and the ridge is only `topic_share` as strong along `topics`."""

    strictness: Array | float = 1.0
    topics: Array | None = None
    topic_share: float = 1.0


FLAT = Prior()


def learn_prior(task: Task) -> Prior:
    """Go easy on features that tell of any label and, in sparse data, on words that occur together.

    Both let labels with few known rows borrow from the other labels and from all rows. Only the task's own rows are
    used, so held-out scores stay honest.
    """
    design = task.design
    if task.settings.prior == "flat" or task.settings.scale == "none" or not design.n_features:
        return FLAT
    leniency = task.floats(relevance(task))[:, None]
    n_topics = min(_TOPICS, design.n_features // 3, design.n_rows // 3)
    if not (task.wordy and n_topics):
        return Prior(1 / leniency)
    # Two steps of subspace iteration find the leading principal directions well enough.
    directions = np.zeros((design.n_features + 1, n_topics), design.dtype)
    directions[1:] = np.random.default_rng(task.settings.seed).standard_normal(directions[1:].shape)
    for _ in range(2):
        directions[1:] *= leniency
        directions[1:] = np.linalg.qr(leniency * design.round_trip(directions, lambda scores, _: scores)[1:])[0]
    return Prior(1 / leniency, directions[1:], _TOPIC_SHARE)


def relevance(task: Task) -> Array:
    """A damped mean, over labels, of each feature's χ² statistic; 1 on average."""
    n_present, n_known = (task.Y > 0).sum(axis=0), (task.Y != 0).sum(axis=0)
    share = task.floats((n_present + 0.5) / (n_known + 1))
    covariance = task.design.backward(lambda rows: (task.Y[rows] > 0) - (task.Y[rows] != 0) * share)[1:]
    label_variance = n_present * (1 - share) ** 2 + (n_known - n_present) * share**2
    chi = (
        np.square(covariance)
        @ (1 / (label_variance + 1e-6))
        / (task.design.variances + 1e-6 * task.unit / len(covariance))
    )
    leniency = (chi + _RELEVANCE_FLOOR * np.sort(chi)[len(chi) // 2] + 1e-3 * chi.mean() + 1e-30) ** _RELEVANCE_POWER
    return np.asarray(leniency / leniency.mean())
