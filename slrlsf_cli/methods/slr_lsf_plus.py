"""Our extension of SLR-LSF: a logistic fit on what was recorded, recovery of the unknown entries, and a refit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..numerics.losses import SURE, Censored, Logistic, Loss, logit
from .shared.calibration import calibrate
from .shared.cooccurrence import links_among_ticks, recover_entries
from .shared.joint import JointProblem
from .shared.prior import learn_prior
from .shared.task import Defaults, Fit, Method, Need, Search, Task, Tuning
from .shared.tuning import tune

_PENALTIES: Defaults = {"lambda1": Search(0.3), "lambda2": 0.0, "lambda3": Search(0.03, sparsifies=True)}
_RECOVERED_WEIGHT = 0.5


def _known_loss(task: Task) -> Logistic:
    return Logistic(task.floats(task.Y), task.known)


def _problem(task: Task, loss: Loss) -> JointProblem:
    return JointProblem(task, loss, learn_prior(task))


def _tuned(task: Task, need: Need, loss: Callable[[Task], Loss]) -> Tuning:
    return tune(task, need, _PENALTIES, lambda part: _problem(part, loss(part)).weights, loss)


def tune_on_evidence(task: Task, evidence: Array) -> Tuning:
    return _tuned(task, Need.EVERY_ROW, lambda part: Censored(part.floats(evidence[part.rows])))


def _tune(task: Task, need: Need) -> Tuning:
    if task.ticks:
        return tune_on_evidence(task, task.ticks.evidence)
    # Recovery learns the links between labels from held-out scores.
    return _tuned(task, need if task.Y.all() else max(need, Need.ERROR), _known_loss)


def _recover(task: Task, tuning: Tuning) -> Array:
    if task.ticks:
        logits = logits_among_ticks(task, tuning) + task.ticks.evidence
        return task.floats(np.where(task.recorded, task.Y, np.tanh(logits / 2)))
    if task.Y.all():
        return task.floats(task.Y)
    first = _problem(task.loosened(), _known_loss(task)).weights(tuning.penalties, tuning.start)
    return recover_entries(task, task.design.forward(first.theta), tuning.held_out)


def logits_among_ticks(task: Task, tuning: Tuning) -> Array:
    """Of every cell, from its features and the rest of its row, before the cell itself is seen."""
    assert task.ticks
    scores = task.scores_of_every_row(tuning)
    calibration = calibrate(scores, task.ticks, task.settings.seed)
    return np.asarray(calibration.logits(scores) + links_among_ticks(task, scores, calibration))


def _fit(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    assert R is not None
    R = task.floats(R)
    if max(R.max(), -R.min()) > 1:
        raise InputError("`soft_labels`: slr-lsf-plus takes values from -1 to 1; for others pass `method='slr-lsf'`")
    if task.ticks:
        return _fit_ticks(task, tuning, R)
    weights = None if task.Y.all() else 1 - (1 - _RECOVERED_WEIGHT) * task.floats(task.Y == 0)
    return _problem(task, Logistic(R, weights)).fit(tuning.penalties, tuning.start)


def _fit_ticks(task: Task, tuning: Tuning, R: Array) -> Fit:
    """A soft label counts for what it adds to the features, so that the fit does not learn from its own guesses."""
    assert task.ticks
    scores = task.scores_of_every_row(tuning)
    calibration = calibrate(scores, task.ticks, task.settings.seed)
    added = logit((R.astype(float) + 1) / 2) - calibration.logits(scores)
    evidence = task.floats(np.where(np.abs(R) == 1, SURE * R, added.clip(-SURE, SURE / 2)))
    problem = JointProblem(task, Censored(evidence), learn_prior(task), soft_labels=R)
    return replace(problem.fit(tuning.penalties, tuning.start), calibration=calibration)


METHOD = Method(_PENALTIES, _tune, _fit, _recover, probabilistic=True, has_prior=True)
