"""Accelerated proximal gradient (Beck and Teboulle, 2009) with momentum restarts (O'Donoghue and Candès, 2015).

Each column has its own step, which follows the curvature met so far, and leaves the iteration once it is solved.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from .penalties import Penalty
from .smooth import Smooth

_DECAY = 0.7
_GROWTH = 4.0
_EAGER_STEPS = 60
"""After this many iterations the step grows ever more slowly, so that the method tends to one with a fixed step."""


@dataclass(frozen=True, eq=False)
class Objective:
    smooth: Smooth
    penalty: Penalty
    constant: float = 0.0

    def value(self, theta: Array) -> float:
        return self.smooth.value(theta) + self.penalty.value(theta) + self.constant


@dataclass(frozen=True, eq=False)
class Stopping:
    """Stop once no entry's optimality residual passes `tol` times its column's `scale` times its row's `leeway`."""

    tol: float
    max_iter: int
    scale: Array
    leeway: Array | float = 1.0
    certify: bool = True
    """Check the residual at the result itself, and keep a history. Otherwise trust the estimate from the last step."""


@dataclass(frozen=True, eq=False)
class Solution:
    theta: Array
    curvature: Array
    """Each column's inverse step, which warm-starts the next fit."""
    iterations: int = 0
    converged: bool = False
    residual: float = np.inf
    """The largest optimality residual, on the scale of `tol`."""
    history: list[tuple[int, float]] = field(default_factory=list)
    """The objective after 0, 1, 2, 4, 8, … iterations and at the end."""


def solve(
    objective: Objective | Callable[[Array], Objective],
    start: Solution,
    stopping: Stopping,
    on_step: Callable[[int], None] = lambda iteration: None,
) -> Solution:
    """Minimise an objective.

    An objective with a second block of variables comes as a function of Θ that minimises over that block. The two
    then alternate until Θ is optimal for the block that is optimal for it.
    """
    theta, curvature = start.theta.copy(), start.curvature.astype(start.theta.dtype)
    history: list[tuple[int, float]] = []
    iterations = 0

    def step_done(current_theta: Callable[[], Array]) -> None:
        nonlocal iterations
        iterations += 1
        on_step(iterations)
        if stopping.certify and not iterations & (iterations - 1):
            history.append((iterations, current.value(current_theta())))

    while True:
        current = objective(theta) if callable(objective) else objective
        gradient = current.smooth.gradient(theta)
        residual = (current.penalty.residual(theta, gradient) / stopping.leeway).max(axis=0) / stopping.scale
        unsolved = residual > stopping.tol
        finished = not unsolved.any() or iterations >= stopping.max_iter
        if stopping.certify and (finished or not iterations):
            history[:] = [*(entry for entry in history if entry[0] < iterations), (iterations, current.value(theta))]
        if finished:
            converged = bool((residual <= stopping.tol).all())
            return Solution(theta, curvature, iterations, converged, float(residual.max()), history)
        budget = replace(stopping, max_iter=stopping.max_iter - iterations)
        solved = _descend(current, theta, gradient, curvature, unsolved, budget, step_done)
        if not stopping.certify and not callable(objective):
            return Solution(theta, curvature, iterations, solved)


def _descend(
    objective: Objective,
    theta: Array,
    gradient: Array,
    curvature: Array,
    unsolved: Array,
    stopping: Stopping,
    step_done: Callable[[Callable[[], Array]], None],
) -> bool:
    """Iterate on `theta` and `curvature` in place. Return whether every column's residual seems within tolerance."""
    smooth, penalty, metric = objective.smooth, objective.penalty, objective.smooth.metric
    inverse_metric, ones = 1 / metric[:, 0], np.ones(len(theta), theta.dtype)
    active, limit = np.arange(theta.shape[1]), stopping.tol * stopping.scale
    W, Z, L, momentum = theta, theta, curvature.copy(), np.ones_like(curvature)
    floor = 1e-6 * curvature

    def store() -> Array:
        theta[:, active], curvature[active] = W, L
        return theta

    for iteration in range(1, stopping.max_iter + 1):
        if unsolved.mean() <= 0.75:
            store()
            keep = np.flatnonzero(unsolved)
            smooth, penalty = smooth.take(keep, W), penalty.take(keep)
            active, limit, L, floor, momentum = (vector[keep] for vector in (active, limit, L, floor, momentum))
            W, Z, gradient = (matrix.take(keep, axis=1) for matrix in (W, Z, gradient))

        stiffness = metric * L
        pull = Z * stiffness
        pull -= gradient
        stepped = penalty.prox(pull, stiffness)
        mapping = Z - stepped
        mapping *= stiffness
        move = stepped - W
        W = stepped
        step_done(store)

        uphill = ones @ (mapping * move) > 0
        np.abs(mapping, out=mapping)
        if isinstance(stopping.leeway, np.ndarray):
            mapping /= stopping.leeway
        unsolved = mapping.max(axis=0) > limit
        if not unsolved.any():
            break

        momentum[uphill] = 1
        following = (1 + np.sqrt(1 + 4 * momentum * momentum)) / 2
        move *= (momentum - 1) / following
        move += W
        momentum = following + 1
        last_Z, last_gradient = Z, gradient
        Z, gradient = move, smooth.gradient(move)

        # The secant curvature ‖Δg‖²/|Δg·Δz| never passes the Lipschitz constant of a convex function.
        change, shift = gradient - last_gradient, Z - last_Z
        shift *= change
        change *= change
        along = np.abs(ones @ shift)
        met = np.minimum(inverse_metric @ change, _GROWTH * L * along) / np.maximum(along, np.finfo(L.dtype).tiny)
        decay = 1 - (1 - _DECAY) * min(1, _EAGER_STEPS / iteration)
        L = np.maximum(np.maximum(decay * L, met), floor)
    store()
    return not unsolved.any()
