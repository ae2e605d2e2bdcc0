"""LSML (Huang et al., 2019), with the ridge that its authors' program starts from in the objective.

½‖XW + b − YC‖² + (λ₁/2)‖YC − Y‖² + λ₂‖C‖₁ + λ₃‖W‖₁ + λ₄·Σ cᵢⱼ‖wᵢ − wⱼ‖² + (γ/2)‖W‖²,    C ≥ 0,    Y of 0 and 1
"""

import numpy as np

from ..arrays import Array, Matrix
from ..data.cells import Cells
from ..numerics.coupling import Coupling
from ..numerics.design import SPARSE_COST
from ..numerics.losses import Squared
from ..numerics.parts import Factored
from ..numerics.penalties import Box
from ..numerics.smooth import Quadratic, data_fit
from ..numerics.solver import Objective, Solution, Stopping, solve
from .shared.least_squares import presence_loss
from .shared.problem import Problem
from .shared.task import Defaults, Fit, Method, Search, Task, Tuning, by_product_of
from .shared.tuning import Fitter, tune

_PENALTIES: Defaults = {
    "ridge": Search(3.0),
    "lambda1": 100.0,
    "lambda2": 1e-3,
    "lambda3": Search(0.01, sparsifies=True),
    "lambda4": 1e-5,
}


def _at_identity(task: Task) -> Fitter:
    """The fit with C = I, which is close enough for tuning."""
    problem = Problem(task, presence_loss(task))
    return lambda penalties, start: problem.solve(problem.objective(penalties["lambda3"], penalties["ridge"]), start)


def _gram_operator(Y: Array, YtY: Array) -> Matrix:
    """With many labels, two products with the sparse Y cost less than one with YᵀY."""
    if 2 * SPARSE_COST * np.count_nonzero(Y) > YtY.size:
        return YtY
    present = Cells.from_matrix(Y).sparse().csr()
    return Factored(present.T, present)


def _fit(task: Task, tuning: Tuning, _: Array | None) -> Fit:
    lambda1, lambda2, lambda3, lambda4 = (tuning.penalties[f"lambda{k}"] for k in range(1, 5))
    loss = presence_loss(task)
    problem, Y = Problem(task, loss), loss.targets
    YtY, XtY = (Y.T @ Y).astype(float), task.design.backward(Y.__getitem__)
    counts, identity = np.maximum(np.diag(YtY), 1), np.eye(len(YtY))
    stopping = Stopping(task.accuracy.tol, task.accuracy.max_iter, 1 / (1 + lambda1), certify=False)
    gram = _gram_operator(Y, YtY)
    relations = Solution(identity, np.full(len(YtY), 2.0))

    def objective(theta: Array) -> Objective:
        nonlocal relations
        overlap = (theta[1:].T @ theta[1:]).astype(float)
        distances = np.add.outer(np.diag(overlap), np.diag(overlap)) - 2 * overlap
        # Since C ≥ 0, its penalties are linear in it.
        linear = XtY.T @ theta + lambda1 * YtY - lambda2 - lambda4 * distances
        cost = Quadratic(gram, linear / (1 + lambda1), counts[:, None])
        relations = solve(Objective(cost, Box(0.0, np.inf)), relations, stopping)
        C = relations.theta
        links = C + C.T
        fit = data_fit(task.design, Squared(Y @ task.floats(C)))
        coupling = Coupling(task.floats(2 * lambda4 * (np.diag(links.sum(axis=1)) - links)))
        constant = lambda1 / 2 * ((C - identity) * (gram @ (C - identity))).sum() + lambda2 * C.sum()
        return Objective(fit, problem.elastic_net(lambda3, tuning.penalties["ridge"]), coupling, float(constant))

    solution = problem.solve(objective, tuning.start)
    return Fit(solution, relations.theta, completed=Y @ task.floats(relations.theta))


METHOD = Method(
    _PENALTIES,
    lambda task, need: tune(task, need, _PENALTIES, _at_identity, presence_loss),
    _fit,
    by_product_of(_fit),
    fits_soft_labels=False,
)
