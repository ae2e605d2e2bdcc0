"""Eq. 10 for any loss: weights and label correlations, learned together."""

from dataclasses import replace

import numpy as np

from ...arrays import Array, Matrix
from ...numerics.correlation import best_correlation
from ...numerics.coupling import Coupling
from ...numerics.graph import roughness
from ...numerics.losses import Loss
from ...numerics.smooth import OffSubspace
from ...numerics.solver import Objective, Solution
from .prior import FLAT, Prior
from .problem import Problem
from .task import Fit, Penalties, Task


class JointProblem:
    """loss(XW + b, R) + (λ₁/2)·tr(C WᵀW) + (λ₂/2)·tr((RC)ᵀ L RC) + λ₃‖W‖₁. R is by default the loss's targets."""

    def __init__(self, task: Task, loss: Loss, prior: Prior = FLAT, soft_labels: Array | None = None) -> None:
        self._task, self._prior = task, prior
        self._R = loss.targets if soft_labels is None else soft_labels
        self._problem = Problem(task, loss)

    def _at_identity(self, penalties: Penalties, easing: Matrix | None = None) -> Objective:
        prior, smooth, ridge = self._prior, self._problem.smooth, penalties["lambda1"]
        if prior.topics is not None:
            smooth = OffSubspace(smooth, prior.topics, prior.strictness, ridge * (1 - prior.topic_share))
        penalty = self._problem.elastic_net(penalties["lambda3"], ridge * prior.topic_share * prior.strictness**2)
        return Objective(smooth, replace(penalty, easing=easing))

    def weights(self, penalties: Penalties, start: Solution | None) -> Solution:
        """The fit with C = I, which is close enough for tuning, and lets labels be fitted apart."""
        return self._problem.solve(self._at_identity(penalties, self._prior.easing), start)

    def fit(self, penalties: Penalties, start: Solution | None) -> Fit:
        task, prior, base = self._task, self._prior, self._at_identity(penalties)
        A = penalties["lambda2"] * roughness(task.design, self._R, task.settings.seed) if penalties["lambda2"] else None
        # Coupling only the part of the ridge that every direction gets, and easing none, keeps the problem convex in W.
        weights = penalties["lambda1"] * prior.topic_share * prior.strictness**2
        C = identity = np.eye(self._R.shape[1], dtype=task.design.dtype)
        A = None if A is None else task.floats(A)

        def objective(theta: Array) -> Objective:
            nonlocal C
            overlap = theta[1:].T @ (weights * theta[1:])
            C = best_correlation(overlap, A, C, task.accuracy.tol, task.accuracy.max_iter, task.design.workers)
            constant = 0.0 if A is None else float((C * (A @ C)).sum(dtype=float)) / 2
            return Objective(base.smooth, base.penalty, Coupling(task.floats(C - identity), weights), constant)

        return Fit(self._problem.solve(objective, start), C.astype(float))
