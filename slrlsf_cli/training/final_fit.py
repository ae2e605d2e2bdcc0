"""The fit at the chosen penalties, and the model that is made of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..methods.shared.task import Fit, HeldOut, Method, Task
from ..model import thresholds
from ..model.blended import RidgeScorer, TreeScorer
from ..model.links import Link, LogisticLink
from ..model.model import Model, Summary
from ..model.scorers import KernelScorer, LinearScorer, Scorer
from ..numerics.bends import bent
from .preparation import Prepared
from .selection import Selection


class Fitted(NamedTuple):
    model: Model
    soft_labels: Array | None
    """Those that the method fitted or made on its way, in the task's order of labels."""


def fit_model(prepared: Prepared, selection: Selection, R: Array | None = None) -> Fitted:
    """R has soft labels in the task's order of labels. Without it the method makes its own."""
    task, tuning = selection.task, selection.tuning
    method, data, outward = prepared.method, prepared.data, prepared.order.outward
    if R is None and method.recover and method.fits_soft_labels:
        R = method.recover(task, tuning)
    fit, held_out = _fit(prepared, selection, R)
    solution, (weights, b) = fit.solution, task.design.uncentred(fit.solution.theta)
    others: Sequence[RidgeScorer | TreeScorer] = ()
    if tuning.blend and R is not None:
        from .blending import blended

        weights, b, others = blended(task, tuning.blend, R, weights, b)
    if calibration := fit.calibration:
        weights, b = weights * task.floats(calibration.slope), calibration.linear(b)
        others = [replace(own, weights=own.weights * calibration.slope) for own in others]
    weights, b = outward(weights), outward(b)
    # Any weight that is not finite shows in its label's intercept.
    if not all(np.isfinite(array).all() for array in (b, fit.C, solution.history) if array is not None):
        raise InputError(f"{data.source}: the fit overflowed; use `scale='auto'`, or larger penalties")
    if not solution.converged:
        task.monitor.note(
            f"the fit stopped after {solution.iterations} iterations, short of `tol={task.accuracy.tol:g}`; "
            "raise `max_iter` or the penalties"
        )
    summary = Summary(
        dict(sorted(tuning.penalties.items())),
        tuning.tuned,
        solution.converged,
        solution.iterations,
        solution.residual,
        data.n_rows,
        data.labels_from,
        tuple(compress(data.labels, outward(task.ticks.columns))) if task.ticks else (),
        prepared.blanks.words,
        tuning.blend.shares if tuning.blend else None,
    )
    at_least_one = calibration.at_least_one if calibration else 0.0
    model = Model(
        labels=data.labels,
        schema=prepared.schema,
        featuriser=selection.featuriser,
        scorers=(*_scorers(selection, weights, b), *(own.relabelled(outward) for own in (*others, *fit.others))),
        link=LogisticLink(at_least_one, fit.bends) if method.probabilistic else Link(),
        threshold=outward(_thresholds(task, fit, held_out, method)),
        C=None if fit.C is None else outward(outward(fit.C).T).T,
        settings=task.settings,
        summary=summary,
        history=np.reshape(solution.history, (-1, 2)),
        row_hashes=np.sort(prepared.hashes),
    )
    return Fitted(model, R if fit.completed is None else fit.completed)


def _fit(prepared: Prepared, selection: Selection, R: Array | None) -> tuple[Fit, HeldOut | None]:
    """The fit, and held-out scores if those of tuning still speak for it."""
    task, tuning, method = selection.task, selection.tuning, prepared.method
    fit = method.fit(task, tuning, R)
    if not (most := task.settings.max_features):
        return fit, tuning.best_held_out
    n_linear = task.design.n_features - task.n_unnamed
    support = np.ones((task.design.n_features, task.Y.shape[1]), bool)
    support[:n_linear] = thresholds.top_k(np.abs(fit.solution.theta[1 : n_linear + 1]).T, most).T
    # Tuning's calibration is that of a model with all its features.
    return replace(method.fit(replace(task, support=support), replace(tuning, start=fit.solution), R), bends=()), None


def _scorers(selection: Selection, weights: Array, b: Array) -> tuple[Scorer, ...]:
    featuriser, columns = selection.featuriser, selection.featuriser.used
    W = np.zeros((featuriser.width, len(b)), weights.dtype if featuriser.texts else float)
    W[columns] = weights[: len(columns)]
    if selection.kernel is None:
        return (LinearScorer(W, b),)
    return LinearScorer(W, b), KernelScorer(selection.kernel.weighted(weights[len(columns) :]))


def _thresholds(task: Task, fit: Fit, held_out: HeldOut | None, method: Method) -> Array:
    n_labels, f1 = task.Y.shape[1], task.settings.threshold == "f1"
    cut = 0.5 if method.probabilistic else method.cut
    if (cut is not None and not f1) or (fit.others and not held_out):
        return np.full(n_labels, cut or 0.0)
    rows, scores = held_out or (slice(None), task.design.forward(fit.solution.theta))
    scores, Y = scores.astype(float), _plausible_labels(task)[rows]
    scores = bent(fit.calibration.logits(scores), fit.bends) if fit.calibration else scores
    common = thresholds.least_hamming(scores, Y) if cut is None else cut
    return thresholds.best_f1(scores, Y, common, method.probabilistic) if f1 else np.full(n_labels, common)


def _plausible_labels(task: Task) -> Array:
    """With each empty cell among ticks drawn at its probability, since a threshold is to suit the true labels."""
    if not (ticks := task.ticks):
        return task.Y
    drawn = np.random.default_rng(task.settings.seed).random(task.Y.shape, np.float32) < ticks.posterior
    return np.where(ticks.columns, np.where(drawn, np.int8(1), np.int8(-1)), task.Y)
