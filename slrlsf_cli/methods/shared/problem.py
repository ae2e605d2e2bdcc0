"""A loss on a task, ready to be minimised under one penalty after another."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...numerics.losses import Loss
from ...numerics.metric import Metric
from ...numerics.penalties import ElasticNet
from ...numerics.smooth import data_fit
from ...numerics.solver import Objective, Solution, Stopping, solve
from .task import Task

_LEAST_SCALE = 0.5
"""Of a label's residuals: about the gradient that one row gives."""
_NOISE_SHARE = 0.25
"""Nor is the scale less than this share of the gradient's noise. With very many rows, the penalty balances far less."""


class Problem:
    def __init__(self, task: Task, loss: Loss) -> None:
        self.task = task
        self._intercepts, curvature = loss.null_model()
        metric = Metric(task.design, curvature, task.unit)
        self.smooth = data_fit(task.design, loss, metric)
        self._curvature = metric.top_eigenvalues()
        least_scale = np.maximum(_NOISE_SHARE * metric.noise(), _LEAST_SCALE)
        tol, max_iter, certify, every_step = task.accuracy
        self._stopping = Stopping(tol, max_iter, least_scale, certify, every_step=every_step)

    def elastic_net(self, l1: Array | float, ridge: Array | float) -> ElasticNet:
        if n_unnamed := self.task.n_unnamed:
            n_features = self.task.design.n_features
            l1 = l1 * self.task.floats(np.arange(n_features) < n_features - n_unnamed)[:, None]
        return ElasticNet(l1, ridge, self.task.support)

    def objective(self, l1: float, ridge: float) -> Objective:
        return Objective(self.smooth, self.elastic_net(l1, ridge))

    def solve(self, objective: Objective | Callable[[Array], Objective], start: Solution | None) -> Solution:
        """A callable objective, or one with a coupling, is solved whole. Others go in blocks of labels."""
        labels, monitor = np.arange(len(self._curvature)), self.task.monitor
        n_blocks = self.task.design.label_blocks(len(labels))
        if n_blocks > 1 and not callable(objective) and not objective.coupling and not self._stopping.every_step:
            return self._solve_in_blocks(objective, start, n_blocks)
        return solve(objective, self._first(start, labels), self._stopping, lambda n: monitor.progress("Fitting", n))

    def _solve_in_blocks(self, objective: Objective, start: Solution | None, n_blocks: int) -> Solution:
        # Labels that are about as common take about as many iterations.
        blocks = np.array_split(np.argsort(-self._intercepts, kind="stable"), n_blocks)
        design = self.task.design
        theta, curvature = np.empty((design.n_features + 1, len(self._curvature)), design.dtype), self._curvature.copy()

        def solve_block(labels: Array) -> Solution:
            labels = np.sort(labels)
            stopping = replace(self._stopping.take(labels), traced=False)
            solution = solve(objective.take(labels), self._first(start, labels), stopping)
            theta[:, labels], curvature[labels] = solution.theta, solution.curvature
            return replace(solution, theta=theta)

        solved = []
        for solution in design.workers.map(solve_block, blocks):
            solved.append(solution)
            self.task.monitor.progress("Fitting", len(solved), n_blocks)
        iterations, residual = max(own.iterations for own in solved), max(own.residual for own in solved)
        value = objective.constant + sum(value for own in solved for _, value in own.history)
        return Solution(
            theta, curvature, iterations, all(own.converged for own in solved), residual, [(iterations, value)]
        )

    def _first(self, start: Solution | None, labels: Array) -> Solution:
        if start is None:
            theta = np.zeros((self.task.design.n_features + 1, len(labels)), self.task.design.dtype)
            theta[0] = self._intercepts[labels]
            return Solution(theta, self._curvature[labels])
        theta = self.task.floats(start.theta.take(labels, axis=1))
        if self.task.support is not None:
            theta[1:] *= self.task.support[:, labels]
        return Solution(theta, start.curvature[labels])
