"""High effort: a kernel model and trees beside the linear model, with weights from validation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Matrix
from ..features.kernel import ridge_regression
from ..methods.shared.task import Blend, HeldOut, Task, Tuning
from ..methods.shared.tuning import folds_of
from ..methods.slr_lsf_plus import evidence_of, fit_to_evidence
from ..model.blended import RidgeScorer, TreeScorer
from ..numerics.bends import bent, fit_bends
from ..numerics.forest import Forest
from ..numerics.losses import logit, sigmoid
from ..numerics.parts import joined
from ..numerics.stacking import stacked

_LEAST_NORM = 0.05
"""Of the mean, added to each feature's. One that no linear score uses may still matter together with another."""


class _Rows(NamedTuple):
    """What a part is fitted to."""

    task: Task
    X: Matrix
    chances: Array
    """Of each cell's label: known, or recovered."""
    norms: Array
    """Of each feature's linear weights."""

    @classmethod
    def of(cls, task: Task, chances: Array, W: Array) -> "_Rows":
        norms = np.linalg.norm(W, axis=1)
        return cls(task, joined(task.design.parts), chances, norms + _LEAST_NORM * norms.mean() + 1e-12)

    @property
    def base_rates(self) -> Array:
        return np.asarray(self.chances.mean(axis=0, dtype=float))


def _ridge(rows: _Rows, weights: Array) -> RidgeScorer:
    rates, task = rows.base_rates, rows.task
    kernel = ridge_regression(
        rows.X, rows.chances - task.floats(rates), np.sqrt(rows.norms), task.settings.seed, task.design.workers
    )
    return RidgeScorer(kernel, base_rates=rates, weights=weights)


def _trees(rows: _Rows, weights: Array) -> TreeScorer:
    design = rows.task.design
    importance = rows.norms * np.sqrt(design.variances)
    forest = Forest.fit(rows.X, rows.chances, importance, rows.task.settings.seed, design.workers)
    return TreeScorer(forest, base_rates=rows.base_rates, weights=weights)


_PARTS: dict[str, Callable[[_Rows, Array], RidgeScorer | TreeScorer]] = {"kernel": _ridge, "trees": _trees}


def with_blend(task: Task, tuning: Tuning) -> Tuning:
    """Unchanged if neither part helps, or there are too few rows to tell."""
    if (fold_of := folds_of(task)) is None:
        return tuning
    evidence = evidence_of(task)
    # The linear model, each part, and the base rates: no part knows how far the others already lean towards those.
    terms = np.empty((2 + len(_PARTS), *task.Y.shape), np.float32)

    def fit_fold(fold: int) -> None:
        held, kept = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
        # The fold recovers its own labels, since those of the whole have seen the rows that it holds out.
        part, design = task.part(kept), task.design.take_rows(held)
        theta = fit_to_evidence(part, evidence[kept], tuning.penalties).theta
        chances = sigmoid(bent(part.design.forward(theta), tuning.bends) + evidence[kept])
        rows, X = _Rows.of(part, chances, theta[1:]), joined(design.parts)
        others = (fit(rows, np.ones(1)).logits(X) for fit in _PARTS.values())
        for term, own in zip(terms, (design.forward(theta), *others, _base_logits(rows.base_rates)), strict=True):
            term[held] = own

    for done, _ in enumerate(task.design.workers.map(fit_fold, range(fold_of.max() + 1)), 1):
        task.monitor.progress("Blending", done, fold_of.max() + 1)
    weights = stacked(terms, evidence, range(1, 1 + len(_PARTS)), task.settings.seed)
    if not weights[1 : 1 + len(_PARTS)].any():
        return tuning
    terms *= weights[:-1, None, None].astype(np.float32)
    others = terms[1:].sum(axis=0) + np.float32(weights[-1])
    scores = terms[0] + others
    bends = () if task.ticks else fit_bends(scores, task.Y > 0, task.Y != 0)
    held_out = HeldOut(np.arange(len(scores)), bent(scores, bends))
    return replace(tuning, blend=Blend(tuple(weights.tolist()), _shares(terms[:-1]), bends, held_out, others))


def _base_logits(rates: Array) -> Array:
    return logit(rates.clip(1e-4, 1 - 1e-4))


def _shares(terms: Array) -> dict[str, float]:
    """Of the variance of each label's score from row to row: each term's covariance with the sum."""
    total = terms.sum(axis=0)
    total -= total.mean(axis=0)
    covariances = np.maximum([np.einsum("ij,ij->", term, total, dtype=float) for term in terms], 0)
    return dict(zip(("linear", *_PARTS), (covariances / (covariances.sum() or 1)).round(3).tolist(), strict=True))


def blended(
    task: Task, blend: Blend, R: Array, W: Array, b: Array
) -> tuple[Array, Array, Sequence[RidgeScorer | TreeScorer]]:
    """The linear model at its weight, and the other parts fitted to all rows."""
    linear, *of_parts, of_base, constant = blend.weights
    rows = _Rows.of(task, (task.floats(R) + 1) / 2, W)
    parts = [
        fit(rows, np.full(len(b), weight)) for fit, weight in zip(_PARTS.values(), of_parts, strict=True) if weight
    ]
    return linear * W, linear * b + of_base * _base_logits(rows.base_rates) + constant, parts
