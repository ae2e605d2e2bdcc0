"""The weights with which several models' logits best add up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .losses import Censored, sigmoid

_MOST_CELLS = 500_000
"""Plenty for a handful of weights."""
_MOST_ROWS = 20_000
_SPREAD = 0.5
"""Of a label's own weights around the shared ones, if it has any."""
_ODD_LABEL = -8.0
"""The log odds that it has. Letting every label depart a little cost more than it gave."""
_NEWTON_STEPS, _LONGEST_STEP = 10, 0.5
_LEAST_FIRST = 0.1
"""The first model is never dropped."""
_LEAST_GAIN = 3.0
"""In held-out log likelihood. A model that adds nothing gains so much in under one case of a hundred."""
_PULL = 2.0
"""Towards the first model alone, so that a few separable cells cannot make the weights large."""


def stacked(terms: Array, evidence: Array, optional: Sequence[int], trust: float, seed: int) -> Array:
    """For each label, a weight for each matrix of held-out logits, and then a constant.

    The `optional` terms get more than 0 only if they clearly help. `evidence` is that of `Censored`, and `trust`
    what a row is worth against an independent one.
    """
    shared = _shared_weights(terms, evidence, optional, seed)
    weights = np.tile(shared[:, None], terms.shape[2])
    free = [0, *(k for k in optional if shared[k])]
    if len(free) == 1:
        return weights
    rows = slice(None, None, -(-len(evidence) // _MOST_ROWS))
    scores = np.tensordot(shared[:-1].astype(terms.dtype), terms[:, rows], 1) + np.float32(shared[-1])
    means = terms[free, rows].mean(axis=1)
    centred = np.concatenate([terms[free, rows] - means[:, None], np.ones_like(scores)[None]])
    least = np.array([_LEAST_FIRST - shared[0], *-shared[free[1:]], -np.inf])
    labels = _Labels(np.ascontiguousarray(centred.T), scores.T.copy(), evidence[rows].T.copy(), least)
    changes, log_factors = labels.changes()
    changes *= sigmoid(_ODD_LABEL + trust * log_factors)[:, None]
    weights[free] += changes.T[:-1]
    weights[-1] += changes.T[-1] - (changes.T[:-1] * means).sum(axis=0)
    return weights


class _Labels(NamedTuple):
    """Each label's own departure from the shared weights. One may be linear, where the next is not."""

    basis: Array
    """Labels by rows by terms."""
    scores: Array
    evidence: Array
    least: Array

    def changes(self) -> tuple[Array, Array]:
        """The likeliest under a normal prior, and each label's log Bayes factor for having any (Laplace)."""
        changes, identity = np.zeros(self.basis.shape[::2]), np.eye(len(self.least))
        for _ in range(_NEWTON_STEPS):
            scores = self._scores(changes)
            p, posterior = sigmoid(scores), sigmoid(scores + self.evidence)
            curvature = np.maximum(p - p * p - posterior + posterior * posterior, 0)
            hessians = (self.basis.mT * curvature[:, None]) @ self.basis + identity / _SPREAD**2
            uphill = ((posterior - p)[:, None] @ self.basis)[:, 0] - changes / _SPREAD**2
            free = (changes > self.least) | (uphill > 0)
            system = np.where(free[:, None] & free[:, :, None], hessians, identity)
            steps = np.linalg.solve(system, (uphill * free)[..., None])[..., 0]
            longest = np.abs(steps).max(axis=1, keepdims=True)
            changes = np.maximum(changes + steps / np.maximum(1, longest / _LONGEST_STEP), self.least)
            if longest.max() < 0.02:
                break
        gains = self._log_likelihoods(self._scores(changes)) - self._log_likelihoods(self.scores)
        cost = np.square(changes / _SPREAD).sum(axis=1) + np.linalg.slogdet(hessians * _SPREAD**2)[1]
        return changes, gains - cost / 2

    def _log_likelihoods(self, scores: Array) -> Array:
        return np.asarray((np.logaddexp(0, scores + self.evidence) - np.logaddexp(0, scores)).sum(axis=1, dtype=float))

    def _scores(self, changes: Array) -> Array:
        return np.asarray(self.scores + (self.basis @ changes.astype(np.float32)[..., None])[..., 0])


def _shared_weights(terms: Array, evidence: Array, optional: Sequence[int], seed: int) -> Array:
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
