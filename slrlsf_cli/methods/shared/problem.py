"""A loss on a task, ready to be minimised under one penalty after another."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ...numerics.losses import Loss
from ...numerics.penalties import ElasticNet
from ...numerics.smooth import data_fit
from ...numerics.solver import Objective, Solution, Stopping, solve
from .task import Task


class Problem:
    def __init__(self, task: Task, loss: Loss) -> None:
        self.task, design = task, task.design
        self.smooth = data_fit(design, loss)
        intercepts, curvature = loss.null_model()
        theta = np.zeros((design.n_features + 1, len(intercepts)), design.dtype)
        theta[0] = intercepts
        self._null = Solution(theta, curvature * design.top_curvature)

        # Residuals are relative to each label's largest gradient at W = 0. A label with nothing to learn has next to
        # none, so it gets the gradient that one typical row would give.
        gradient = np.abs(self.smooth.gradient(theta)[1:])
        scale = np.maximum(gradient.max(axis=0, initial=0), 0.05 * np.sqrt(task.unit))
        # A feature in small units has a small gradient, which must not pass for convergence.
        # The intercept's column of ones has a large one, which must not delay it.
        size = np.sqrt(design.metric / design.metric[1:].max(initial=1))
        leeway = np.maximum(size, np.minimum(1, 10 * size))
        tol, max_iter, certify = task.accuracy
        self._stopping = Stopping(tol, max_iter, scale, leeway, certify)

    def elastic_net(self, l1: Array | float, ridge: Array | float) -> ElasticNet:
        design = self.task.design
        if len(design.parts) > 1:
            # Kernel features have no names, so nothing is gained by selecting among them.
            l1 = l1 * self.task.floats(np.arange(design.n_features) < design.parts[0].shape[1])[:, None]
        return ElasticNet(l1, ridge, self.task.support)

    def objective(self, l1: float, ridge: float) -> Objective:
        return Objective(self.smooth, self.elastic_net(l1, ridge))

    def solve(self, objective: Objective | Callable[[Array], Objective], start: Solution | None) -> Solution:
        start = start or self._null
        theta = start.theta.astype(self.task.design.dtype)
        if self.task.support is not None:
            theta[1:] *= self.task.support
        monitor = self.task.monitor
        return solve(
            objective, Solution(theta, start.curvature), self._stopping, lambda n: monitor.progress("Fitting", n)
        )
