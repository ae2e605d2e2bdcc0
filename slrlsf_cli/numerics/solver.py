"""Accelerated proximal gradient (Beck and Teboulle, 2009) with momentum restarts (O'Donoghue and Candès, 2015).

Each column has its own step, which follows the curvature met so far, and leaves the iteration once it is solved.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from .coupling import Coupling
from .penalties import Penalty
from .smooth import Smooth

_DECAY = 0.85
_GROWTH = 4.0
_EAGER_STEPS = 60
"""After this many iterations the step grows ever more slowly, so that the method tends to one with a fixed step."""


@dataclass(frozen=True, eq=False)
class Objective:
    smooth: Smooth
    penalty: Penalty
    coupling: Coupling | None = None
    constant: float = 0.0

    def value(self, theta: Array) -> float:
        coupled = self.coupling.value(theta[1:]) if self.coupling else 0.0
        return self.smooth.value(theta) + self.penalty.value(theta) + coupled + self.constant

    def residual(self, theta: Array, smooth_gradient: Array) -> Array:
        if self.coupling:
            smooth_gradient = smooth_gradient.copy()
            smooth_gradient[1:] += self.coupling.gradient(theta[1:])
        return self.penalty.residual(theta, smooth_gradient)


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
        residual = (current.residual(theta, gradient) / stopping.leeway).max(axis=0) / stopping.scale
        unsolved = residual > stopping.tol
        finished = not unsolved.any() or iterations >= stopping.max_iter
        if stopping.certify and (finished or not iterations):
            history[:] = [*(entry for entry in history if entry[0] < iterations), (iterations, current.value(theta))]
        if finished:
            converged = bool((residual <= stopping.tol).all())
            return Solution(theta, curvature, iterations, converged, float(residual.max()), history)
        # A further round aims lower, so that it does not end on the very edge again.
        aim = stopping.tol / 2 if iterations else stopping.tol
        budget = replace(stopping, tol=aim, max_iter=stopping.max_iter - iterations)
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
    smooth, penalty, coupling, metric = objective.smooth, objective.penalty, objective.coupling, objective.smooth.metric
    bound = coupling.bound() if coupling else 0
    inverse_metric, ones = 1 / metric[:, 0], np.ones(len(theta), theta.dtype)
    active: Array = np.arange(theta.shape[1])
    limit: Array = stopping.tol * stopping.scale
    W, Z, L, momentum = theta, theta, curvature.copy(), np.ones_like(curvature)
    floor = 1e-6 * curvature
    leeway = np.broadcast_to(stopping.leeway, metric.shape)
    special = np.flatnonzero(leeway != 1)

    def store() -> Array:
        theta[:, active], curvature[active] = W, L
        return theta

    for iteration in range(1, stopping.max_iter + 1):
        if np.count_nonzero(unsolved) <= 0.75 * len(unsolved):
            store()
            keep = np.flatnonzero(unsolved)
            smooth, penalty, coupling = smooth.take(keep), penalty.take(keep), coupling and coupling.take(keep, W[1:])
            bound = coupling.bound() if coupling else 0
            active, limit, L, floor, momentum, unsolved = (
                vector[keep] for vector in (active, limit, L, floor, momentum, unsolved)
            )
            W, Z, gradient = (matrix.take(keep, axis=1) for matrix in (W, Z, gradient))

        stiffness = metric * L
        if coupling:
            stiffness[1:] += bound
        pull = Z * stiffness
        pull -= gradient
        if coupling:
            pull[1:] -= coupling.gradient(Z[1:])
        stepped = penalty.prox(pull, stiffness)
        # A solved column stands still until enough others are solved to repay taking them out.
        solved = np.flatnonzero(~unsolved)
        stepped[:, solved] = W[:, solved]
        mapping = Z - stepped
        mapping *= stiffness
        move = stepped - W
        W = stepped
        step_done(store)

        uphill = ones @ (mapping * move) > 0
        np.abs(mapping, out=mapping)
        mapping[special] /= leeway[special]
        unsolved = unsolved & (mapping.max(axis=0) > limit)
        if not unsolved.any():
            break

        momentum[uphill] = 1
        following = (1 + np.sqrt(1 + 4 * momentum * momentum)) / 2
        move *= (momentum - 1) / following
        move += W
        momentum = following
        last_Z, last_gradient = Z, gradient
        Z, gradient = move, smooth.gradient(move)

        # The secant curvature ‖Δg‖²/|Δg·Δz| never passes the Lipschitz constant of a convex function.
        change, shift = gradient - last_gradient, Z - last_Z
        shift *= change
        change *= change
        along = np.abs(ones @ shift)
        met = np.minimum(inverse_metric @ change, _GROWTH * L * along) / np.maximum(along, np.finfo(L.dtype).tiny)
        decay = 1 - (1 - _DECAY) * min(1, _EAGER_STEPS / iteration)
        L = np.where(unsolved, np.maximum(np.maximum(decay * L, met), floor), L)
    store()
    return not unsolved.any()
