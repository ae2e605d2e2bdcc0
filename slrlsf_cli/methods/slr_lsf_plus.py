"""Our extension of SLR-LSF: a logistic fit on what was recorded, recovery of the unknown entries, and a refit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array, row_blocks
from ..errors import InputError
from ..numerics.bends import Bends, bent, fit_bends, straightened
from ..numerics.losses import SURE, Censored, Logistic, Loss, logit
from ..numerics.solver import Solution
from .shared.calibration import Calibration, calibrate
from .shared.cooccurrence import links_among_ticks, recover_entries
from .shared.joint import JointProblem
from .shared.known import known_logistic
from .shared.prior import learn_prior
from .shared.sampled_tuning import tune_on_a_sample
from .shared.task import Capacity, Defaults, Fit, HeldOut, Method, Need, Penalties, Search, Task, Tuning
from .shared.tuning import tune

_PENALTIES: Defaults = {"lambda1": Search(0.3), "lambda2": 0.0, "lambda3": Search(0.03, sparsifies=True)}
_PENALTIES_FOR_TEXT: Defaults = _PENALTIES | {
    "lambda1": Search(0.02),
    "lambda3": Search(0.05, sparsifies=True, most_per_ridge=10),
}
"""Among so many features the L1 penalty does more of the work, so the search starts there.

Without a ridge beside it, it would keep a word and drop the word's runs of characters. Validation cannot see that loss,
since it shows only in forms that the training texts lack. On real texts, tuning stays under this ratio by itself.
"""
_RECOVERED_WEIGHT = 0.5

_TOL = 0.1
"""Held-out scores gain nothing from less."""
_MOST_COUPLED = 2**23
"""Features times pairs of labels. Beyond it, C costs more than all else, and its entries under 1/l do little."""


def _problem(task: Task, loss: Loss) -> JointProblem:
    return JointProblem(task, loss, learn_prior(task))


def _tuned(task: Task, need: Need, tuner: Callable[[Task, Need, Defaults], Tuning]) -> Tuning:
    return tune_on_a_sample(task, need, _PENALTIES if task.mentions is None else _PENALTIES_FOR_TEXT, tuner)


def _tune_on_known(task: Task, need: Need, defaults: Defaults) -> Tuning:
    tuning = tune(task, need, defaults, lambda part: _problem(part, known_logistic(part)).weights, known_logistic)
    if not tuning.held_out:
        return tuning
    rows, scores = tuning.held_out
    bends = fit_bends(scores, task.Y[rows] > 0, task.Y[rows] != 0)
    return replace(tuning, bends=bends, held_out=HeldOut(rows, bent(scores, bends)))


def tune_on_evidence(task: Task, evidence: Array) -> Tuning:
    def loss(part: Task) -> Censored:
        return Censored(part.floats(evidence[part.rows][:, part.labels]))

    tuner = partial(tune, prepare=lambda part: _problem(part, loss(part)).weights, loss=loss)
    return _tuned(task, Need.EVERY_ROW, tuner)


def _tune(task: Task, need: Need) -> Tuning:
    if task.ticks:
        return tune_on_evidence(task, task.ticks.evidence)
    # Recovery learns the links between labels from held-out scores.
    return _tuned(task, need if task.Y.all() else max(need, Need.ERROR), _tune_on_known)


def _recover(task: Task, tuning: Tuning) -> Array:
    if task.ticks:
        logits = logits_among_ticks(task, tuning) + task.ticks.evidence
        return task.floats(np.where(task.recorded, task.Y, np.tanh(logits / 2)))
    if task.Y.all():
        return task.floats(task.Y)
    first = _problem(task.loosened(), known_logistic(task)).weights(tuning.penalties, tuning.start)
    scores, bends = task.design.forward(first.theta), tuning.bends
    if blend := tuning.blend:
        # The other parts were fitted to recovered labels, and would only repeat those of their own rows.
        assert blend.others is not None
        scores, bends = task.floats(blend.weights[0]) * scores + blend.others, blend.bends
    return recover_entries(task, bent(scores, bends), tuning.best_held_out, bends)


def evidence_of(task: Task) -> Array:
    """What each cell says of its label, as `Censored` takes it."""
    return task.floats(task.ticks.evidence if task.ticks else np.float32(SURE) * task.Y)


def fit_to_evidence(task: Task, evidence: Array, penalties: Penalties) -> Solution:
    return _problem(task, Censored(evidence) if task.ticks else known_logistic(task)).weights(penalties, None)


def _calibrated(task: Task, tuning: Tuning) -> tuple[Array, Calibration]:
    """Held-out scores of every row, and what brings them in line with the ticks."""
    assert task.ticks
    scores = task.scores_of_every_row(tuning.best_held_out)
    return scores, calibrate(scores, task.ticks, task.settings.seed)


def logits_among_ticks(task: Task, tuning: Tuning) -> Array:
    """Of every cell, from its features and the rest of its row, before the cell itself is seen."""
    scores, calibration = _calibrated(task, tuning)
    return np.asarray(calibration.logits(scores) + links_among_ticks(task, scores, calibration))


def _fit(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    assert R is not None
    R = task.floats(R)
    if max(R.max(), -R.min()) > 1:
        raise InputError("`soft_labels`: slr-lsf-plus takes values from -1 to 1; for others pass `method='slr-lsf'`")
    if task.ticks:
        return _fit_ticks(task, tuning, R)
    weights = None if task.Y.all() else 1 - (1 - _RECOVERED_WEIGHT) * task.floats(task.Y == 0)
    problem = _problem(task, Logistic(_uncalibrated(task, R, tuning.bends), weights))
    return replace(_fitted(task, problem, tuning), bends=tuning.blend.bends if tuning.blend else tuning.bends)


def _uncalibrated(task: Task, R: Array, bends: Bends) -> Array:
    """The model's scores will go through the curve, so its guessed targets must not have been through it as well."""
    if not bends or task.Y.all():
        return R
    targets = R.copy()
    for rows in row_blocks(*R.shape):
        guessed = np.tanh(straightened(logit((R[rows] + 1) / 2), bends) / 2)
        np.copyto(targets[rows], guessed, where=task.Y[rows] == 0)
    return targets


def _fit_ticks(task: Task, tuning: Tuning, R: Array) -> Fit:
    """A soft label counts for what it adds to the features, so that the fit does not learn from its own guesses."""
    assert task.ticks
    scores, calibration = _calibrated(task, tuning)
    logits = calibration.logits(scores)
    added = logit((R.astype(float) + 1) / 2) - logits
    evidence = task.floats(np.where(np.abs(R) == 1, SURE * R, added.clip(-SURE, SURE / 2)))
    problem = JointProblem(task, Censored(evidence), learn_prior(task), soft_labels=R)
    is_ticked = np.broadcast_to(task.ticks.columns, R.shape)
    bends = fit_bends(logits, np.where(is_ticked, task.ticks.posterior, task.Y > 0), is_ticked | (task.Y != 0))
    return replace(_fitted(task, problem, tuning), calibration=calibration, bends=bends)


def _fitted(task: Task, problem: JointProblem, tuning: Tuning) -> Fit:
    small = task.mentions is None and task.design.n_features * task.Y.shape[1] ** 2 <= _MOST_COUPLED
    if small or tuning.penalties["lambda2"]:
        return problem.fit(tuning.penalties, tuning.start)
    return Fit(problem.weights(tuning.penalties, tuning.start), None)


METHOD = Method(
    _PENALTIES, _tune, _fit, _recover, probabilistic=True, has_prior=True, tol=_TOL, capacity=Capacity(labels=np.inf)
)
