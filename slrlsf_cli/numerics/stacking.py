"""The weights with which several models' logits best add up."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .losses import Censored, sigmoid

_MOST_CELLS = 500_000
"""Plenty for a handful of weights."""
_LEAST_FIRST = 0.1
"""The first model is never dropped."""
_LEAST_GAIN = 3.0
"""In held-out log likelihood. A model that adds nothing gains so much in under one case of a hundred."""
_PULL = 2.0
"""Towards the first model alone, so that a few separable cells cannot make the weights large."""


def stacked(terms: Array, evidence: Array, optional: Sequence[int], seed: int) -> Array:
    """A weight for each matrix of held-out logits, and then a constant. `evidence` is that of `Censored`.

    The `optional` ones get more than 0 only if they clearly help.
    """
    cells = np.flatnonzero(evidence)
    if len(cells) > _MOST_CELLS:
        cells = np.sort(np.random.default_rng(seed).choice(cells, _MOST_CELLS, replace=False))
    A = np.column_stack([*(term.take(cells) for term in terms), np.ones(len(cells))])
    own_evidence = evidence.take(cells).astype(float)
    bounds = [(_LEAST_FIRST, np.inf), *((0 if k in optional else -np.inf, np.inf) for k in range(1, A.shape[1]))]
    weights, misfit = _fitted(A, own_evidence, bounds)
    for k in optional:
        without = [(0, 0) if j == k else own for j, own in enumerate(bounds)]
        fewer, its_misfit = _fitted(A, own_evidence, without)
        if its_misfit < misfit + _LEAST_GAIN:
            weights, misfit, bounds = fewer, its_misfit, without
    return weights


def _fitted(A: Array, evidence: Array, bounds: Sequence[tuple[float, float]]) -> tuple[Array, float]:
    from scipy.optimize import minimize

    alone, loss = np.eye(A.shape[1])[0], Censored(evidence[:, None])

    def misfit(weights: Array) -> tuple[float, Array]:
        scores, away = A @ weights, weights - alone
        slopes = sigmoid(scores) - sigmoid(scores + evidence)
        return loss.total(scores[:, None]) + _PULL * away @ away / 2, slopes @ A + _PULL * away

    found = minimize(misfit, alone, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-7})
    return found.x, float(found.fun)
