"""High effort: a kernel model and trees beside the linear model, with weights from validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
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

_PARTS = ("kernel", "trees")
_FEW_FEATURES = 30
"""Among thousands of words, anything but the linear weights only blurred the distance in validation."""


def _fitted_parts(task: Task, chances: Array, W: Array) -> tuple[RidgeScorer, TreeScorer]:
    """To the chance of each cell's label, known or recovered, given the linear weights. Each has a weight of 1."""
    design, seed, rates = task.design, task.settings.seed, chances.mean(axis=0, dtype=float)
    X, norms = joined(design.parts), np.linalg.norm(W, axis=1) + 1e-12
    importance = (norms + norms.mean() / 20) * np.sqrt(design.variances)
    forest, gains = Forest.fit(X, chances, importance, seed, design.workers)
    relevance = _relevance(norms, gains, design.variances)
    kernel = ridge_regression(X, chances - task.floats(rates), relevance, seed, design.workers)
    ones = np.ones(len(rates))
    return RidgeScorer(kernel, base_rates=rates, weights=ones), TreeScorer(forest, base_rates=rates, weights=ones)


def _relevance(norms: Array, gains: Array, variances: Array) -> Array:
    """Of each feature in the kernel's distance, by its linear weights and its splits.

    A feature that only counts together with another shows little in the first, and in neither among many. So where
    features are few, splits count in full and each feature gets a little in any case.
    """
    # A column that is nearly always 0 gains little in all, but as much as any in the rows that have it.
    by_splits = gains / (variances + 1e-3 * variances.mean() + 1e-30)
    unseen = (by_splits / (by_splits.mean() or 1) + 0.5) * min(1, _FEW_FEATURES / len(norms))
    return np.asarray(np.sqrt(norms / norms.mean() + unseen))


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
        parts, X = _fitted_parts(part, chances, theta[1:]), joined(design.parts)
        others = (own.logits(X) for own in parts)
        for term, own in zip(terms, (design.forward(theta), *others, _base_logits(parts[0].base_rates)), strict=True):
            term[held] = own

    for done, _ in enumerate(task.design.workers.map(fit_fold, range(fold_of.max() + 1)), 1):
        task.monitor.progress("Blending", done, fold_of.max() + 1)
    # The rows of a group are worth fewer than their number, and more than one.
    trust = (task.n_groups / len(task.Y)) ** 0.75
    weights = stacked(terms, evidence, range(1, 1 + len(_PARTS)), trust, task.settings.seed)
    if not weights[1 : 1 + len(_PARTS)].any():
        return tuning
    terms *= weights[:-1, None].astype(np.float32)
    others = terms[1:].sum(axis=0) + weights[-1].astype(np.float32)
    scores = terms[0] + others
    bends = () if task.ticks else fit_bends(scores, task.Y > 0, task.Y != 0)
    held_out = HeldOut(np.arange(len(scores)), bent(scores, bends))
    return replace(tuning, blend=Blend(weights, _shares(terms[:-1]), bends, held_out, others))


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
    parts: Sequence[RidgeScorer | TreeScorer] = _fitted_parts(task, (task.floats(R) + 1) / 2, W)
    kept = [replace(own, weights=weights) for own, weights in zip(parts, of_parts, strict=True) if weights.any()]
    return task.floats(linear) * W, linear * b + of_base * _base_logits(parts[0].base_rates) + constant, kept
