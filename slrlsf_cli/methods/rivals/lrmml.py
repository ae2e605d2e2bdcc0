"""LRMML (Kumar and Rastogi, 2022): a hinge loss on completed labels YR, with scores of low rank within each label.

½‖H‖² + λ₁(Σⱼ‖XⱼW‖* − ‖XW‖*) + (λ₂/2)‖J∘(YR − Y)‖² + λ₃·tr(WΛWᵀ),    H = J∘max(0, 1 − YR∘XW)

As in the program, steps are judged by the worst label's hinge loss alone, and ∂ takes rows of V for its columns. The
search therefore stalls within a few rounds, at or near the ridge start. Its line search is SciPy's, not Moré–Thuente.
"""

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import line_search

from ... import limits
from ...arrays import Array
from ..shared.known import signed_squared
from ..shared.task import Capacity, Search
from .program import ONES, POSITIVE, Learned, Rows, rival

# The program's own constants.
_ROUNDS, _TRIALS, _DECREASE, _CURVATURE, _SETTLED = 24, 20, 1e-4, 1e-2, 1e-3


def nuclear(A: Array, delta: float) -> tuple[float, Array]:
    """‖A‖*, and the program's ∂(A)."""
    U, values, Vt = np.linalg.svd(A, full_matrices=len(A) < A.shape[1])
    rank = np.count_nonzero(values >= delta)
    return float(values.sum()), U[:, :rank] @ Vt.T[:rank]


def _step(along: Callable[[float], tuple[float, float]]) -> float:
    """From the value and slope along a line. If no step meets Wolfe's conditions, the best that was tried, or 0."""
    tried: dict[float, float] = {}

    @cache
    def at(step: float) -> tuple[float, float]:
        tried[step], slope = along(step)
        return tried[step], slope

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = line_search(
            lambda x: at(x[0])[0], lambda x: np.array(at(x[0])[1:]), np.zeros(1), np.ones(1),
            c1=_DECREASE, c2=_CURVATURE, maxiter=_TRIALS,
        )[0]  # fmt: skip
    return float(min(tried, key=tried.__getitem__) if found is None else found)


def _hinge(rows: Rows, completed: Array, scores: Array) -> tuple[float, Array]:
    H = (rows.Y != 0) * np.maximum(0, 1 - completed * scores)
    return float(np.square(H).sum(axis=0).max()) / 2, H


def _improved_W(rows: Rows, W: Array, R: Array, lambda1: float, lambda3: float, delta: float) -> Array:
    completed, start = rows.Y @ R, rows.X @ W
    of_all, laplacian = nuclear(start, delta)[1], np.diag(R.sum(axis=1)) - R
    members = [own for own in map(np.flatnonzero, rows.P.T) if len(own)]
    pull = lambda3 * W @ (laplacian + laplacian.T)

    def by_scores(scores: Array) -> tuple[float, Array]:
        value, H = _hinge(rows, completed, scores)
        value, slopes = value - lambda1 * float(np.vdot(scores, of_all)), -H * completed - lambda1 * of_all
        for own in members:
            norm, direction = nuclear(scores[own], delta)
            value += lambda1 * norm
            slopes[own] += lambda1 * direction
        return value, slopes

    gradient = rows.X.T @ by_scores(start)[1] + pull
    shift = rows.X @ gradient

    def along(step: float) -> tuple[float, float]:
        value, slopes = by_scores(start - step * shift)
        return value, -float(np.vdot(slopes, shift) + np.vdot(pull, gradient))

    return np.asarray(W - _step(along) * gradient)


def _by_R(rows: Rows, scores: Array, R: Array, lambda2: float) -> tuple[float, Array]:
    completed = rows.Y @ R
    (value, H), errors = _hinge(rows, completed, scores), (rows.Y != 0) * (completed - rows.Y)
    return value + lambda2 / 2 * float(np.vdot(errors, errors)), rows.Y.T @ (lambda2 * errors - H * scores)


def _improved_R(rows: Rows, scores: Array, R: Array, lambda2: float) -> Array:
    gradient = _by_R(rows, scores, R, lambda2)[1]

    def along(step: float) -> tuple[float, float]:
        value, own = _by_R(rows, scores, R - step * gradient, lambda2)
        return value, -float(np.vdot(own, gradient))

    return np.asarray(R - _step(along) * gradient)


def program(rows: Rows, *, gamma: float, lambda1: float, lambda2: float, lambda3: float, delta: float) -> Learned:
    W, R = rows.ridge(rows.Y, gamma), np.eye(rows.Y.shape[1])
    history = [_by_R(rows, rows.X @ W, R, lambda2)[0]]
    for _ in range(0 if rows.rough else _ROUNDS):
        earlier, W = W, _improved_W(rows, W, R, lambda1, lambda3, delta)
        scores = rows.X @ W
        R = _improved_R(rows, scores, R, lambda2)
        history.append(_by_R(rows, scores, R, lambda2)[0])
        if np.linalg.norm(W - earlier) <= _SETTLED * np.linalg.norm(earlier):
            break
    return Learned(W, history, rows.Y @ R)


METHOD = rival(
    program,
    {"gamma": Search(1.0), "lambda1": 0.1, "lambda2": 2.0, "lambda3": 0.1, "delta": 0.005, **ONES},
    {"gamma": POSITIVE},
    loss=signed_squared,
    cut=0.0,
    capacity=Capacity(features=limits.SQUARE, labels=1000),
    completes=True,
)
