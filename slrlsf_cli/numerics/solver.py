"""Accelerated proximal gradient (Beck and Teboulle, 2009) with momentum restarts (O'Donoghue and Candès, 2015).

Each column has its own step, which follows the curvature met so far, and leaves the iteration once it is solved.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from .coupling import Coupling
from .penalties import Penalty
from .smooth import Smooth

_DECAY = 0.7
"""Of an inverse step in one iteration, at most. The curvature of a logistic loss falls fast as a fit improves."""
_GROWTH = 4.0
_OVERSHOOT = 3.0
"""A step that meets this many times the curvature that it assumed is taken back."""
_FIRST_MOMENTUM = 3.0
"""As after three steps. The textbook's 1 spends those steps on gathering speed."""
_WORTH_NARROWING = 0.75
"""Of the active columns, the share still unsolved."""
_LOWEST_AIM = 1 / 8
_EAGER_STEPS = 25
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
        """Each column's distance from optimality."""
        if self.coupling:
            smooth_gradient = smooth_gradient.copy()
            smooth_gradient[1:] += self.coupling.gradient(theta[1:])
        return size(self.penalty.residual(theta, smooth_gradient), self.smooth.metric)

    def take(self, columns: Array) -> Objective:
        """Of an objective without a coupling."""
        return Objective(self.smooth.take(columns), self.penalty.take(columns))


def size(gradient: Array, metric: Array) -> Array:
    """The length of each column, with each entry in units of the root of its curvature."""
    return np.asarray(np.sqrt(_column_dots(gradient / metric, gradient)))


def _column_dots(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", left, right))


@dataclass(frozen=True, eq=False)
class Stopping:
    """Stop once no column's optimality residual passes `tol` times the size of its smooth gradient.

    At a minimiser that gradient is balanced by the penalty, and is about as large as the noise in the data makes it.
    """

    tol: float
    max_iter: int
    least_scale: Array | float
    """Stands for the size of a smaller gradient, such as one without a penalty to balance."""
    certify: bool = True
    """Check the residual at the result itself, and note its value. Otherwise trust the estimate from the last step."""
    traced: bool = True
    """Note values on the way as well. Each costs more than an iteration."""
    every_step: bool = False
    """Note all of those, and not only after 1, 2, 4, 8, … iterations."""

    def scale(self, gradient: Array, metric: Array) -> Array:
        return np.maximum(size(gradient, metric), self.least_scale)

    def take(self, columns: Array) -> Stopping:
        return (
            replace(self, least_scale=self.least_scale[columns]) if isinstance(self.least_scale, np.ndarray) else self
        )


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
    """Iterations and the objective there: those that were traced, and the end."""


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
    iterations, aim, traced = 0, stopping.tol, stopping.certify and stopping.traced

    def step_done(current_theta: Callable[[], Array]) -> None:
        nonlocal iterations
        iterations += 1
        on_step(iterations)
        if traced and (stopping.every_step or not iterations & (iterations - 1)):
            history.append((iterations, current.value(current_theta())))

    while True:
        current = objective(theta) if callable(objective) else objective
        gradient = current.smooth.gradient(theta)
        residual = current.residual(theta, gradient) / stopping.scale(gradient, current.smooth.metric)
        unsolved = residual > stopping.tol
        finished = not unsolved.any() or iterations >= stopping.max_iter
        if (stopping.certify and finished) or (traced and not iterations):
            history[:] = [*(entry for entry in history if entry[0] < iterations), (iterations, current.value(theta))]
        if finished:
            converged = bool((residual <= stopping.tol).all())
            return Solution(theta, curvature, iterations, converged, float(residual.max()), history)
        # Each further round aims lower, so that it does not end on the very edge again.
        aim = max(aim / 2, stopping.tol * _LOWEST_AIM) if iterations else stopping.tol
        descent = _Descent(current, Solution(theta, curvature), gradient, unsolved, replace(stopping, tol=aim))
        solved = _descend(descent, stopping.max_iter - iterations, step_done)
        if not stopping.certify and not callable(objective):
            return Solution(theta, curvature, iterations, solved)


def _descend(descent: _Descent, max_iter: int, step_done: Callable[[Callable[[], Array]], None]) -> bool:
    """Return whether every column's residual seems within tolerance."""
    for iteration in range(1, max_iter + 1):
        descent.drop_solved()
        mapping, move = descent.step()
        step_done(descent.stored)
        descent.restart_if_uphill(mapping, move)
        if descent.mark_solved(mapping):
            break
        descent.look_ahead(move, iteration)
    descent.stored()
    return not descent.unsolved.any()


class _Descent:
    """The iteration over the columns that are still active. `stored` writes them back into `theta` and `curvature`.

    W is the iterate, Z the point ahead of it where the gradient is taken, and L each column's inverse step.
    """

    def __init__(
        self, objective: Objective, start: Solution, gradient: Array, unsolved: Array, stopping: Stopping
    ) -> None:
        self._theta, self._curvature = start.theta, start.curvature
        self._smooth, self._penalty, self._coupling = objective.smooth, objective.penalty, objective.coupling
        self._bound = self._coupling.bound() if self._coupling else 0
        # `stored` writes to `theta`, which must not move Z away from where its gradient was taken.
        self._W, self._Z, self._gradient = start.theta, start.theta.copy(), gradient
        self._active: Array = np.arange(start.theta.shape[1])
        self._L, self._least_L = start.curvature.copy(), 1e-6 * start.curvature
        self._momentum = np.full_like(start.curvature, _FIRST_MOMENTUM)
        self._stopping = stopping
        self.unsolved = unsolved

    def stored(self) -> Array:
        self._theta[:, self._active], self._curvature[self._active] = self._W, self._L
        return self._theta

    def drop_solved(self) -> None:
        """A solved column stands still until enough others are solved to repay taking them out."""
        if np.count_nonzero(self.unsolved) > _WORTH_NARROWING * len(self.unsolved):
            return
        self.stored()
        keep = np.flatnonzero(self.unsolved)
        self._smooth, self._penalty = self._smooth.take(keep), self._penalty.take(keep)
        if self._coupling:
            self._coupling = self._coupling.take(keep, self._W[1:])
            self._bound = self._coupling.bound()
        self._W, self._Z, self._gradient = (matrix.take(keep, axis=1) for matrix in (self._W, self._Z, self._gradient))
        self._active, self.unsolved, self._stopping = self._active[keep], self.unsolved[keep], self._stopping.take(keep)
        self._L, self._least_L, self._momentum = self._L[keep], self._least_L[keep], self._momentum[keep]

    def step(self) -> tuple[Array, Array]:
        """One proximal step from Z. Returns the gradient mapping, and how W moved."""
        stiffness = self._smooth.metric * self._L
        if self._coupling:
            stiffness[1:] += self._bound
        pull = self._Z * stiffness
        pull -= self._gradient
        if self._coupling:
            pull[1:] -= self._coupling.gradient(self._Z[1:])
        stepped = self._penalty.prox(pull, stiffness)
        solved = np.flatnonzero(~self.unsolved)
        stepped[:, solved] = self._W[:, solved]
        mapping = self._Z - stepped
        mapping *= stiffness
        move, self._W = stepped - self._W, stepped
        return mapping, move

    def restart_if_uphill(self, mapping: Array, move: Array) -> None:
        self._momentum[_column_dots(mapping, move) > 0] = 1

    def mark_solved(self, mapping: Array) -> bool:
        """Return whether all are."""
        metric = self._smooth.metric
        limit = self._stopping.tol * self._stopping.scale(self._gradient, metric)
        self.unsolved = self.unsolved & (size(mapping, metric) > limit)
        return not self.unsolved.any()

    def look_ahead(self, move: Array, iteration: int) -> None:
        """Carry Z beyond W, and adapt the steps to the curvature on the way. Overwrites `move`."""
        following = (1 + np.sqrt(1 + 4 * self._momentum * self._momentum)) / 2
        move *= (self._momentum - 1) / following
        move += self._W
        ahead, gradient = move, self._smooth.gradient(move)
        overshot = self._adapt_steps(ahead - self._Z, gradient - self._gradient, iteration)
        if len(overshot):
            # From a point so steep, the next step would land where a logistic loss is flat, and never come back.
            ahead[:, overshot], gradient[:, overshot] = self._Z[:, overshot], self._gradient[:, overshot]
            following[overshot] = 1
        self._Z, self._gradient, self._momentum = ahead, gradient, following

    def _adapt_steps(self, shift: Array, change: Array, iteration: int) -> Array:
        """Follow the secant curvature ‖Δg‖²/|Δg·Δz|, which never passes the Lipschitz constant of a convex function.

        Returns the columns whose gradient changed by far more than their step allowed for.
        """
        L, metric = self._L, np.broadcast_to(self._smooth.metric, shift.shape)
        along, changed = np.abs(_column_dots(shift, change)), size(change, metric)
        capped = np.minimum(changed**2, _GROWTH * L * along) / np.maximum(along, np.finfo(L.dtype).tiny)
        steep = np.flatnonzero(self.unsolved & (changed**2 > _OVERSHOOT * L * along))
        allowed = L[steep] * size(shift[:, steep], 1 / metric[:, steep])
        decay = 1 - (1 - _DECAY) * min(1, _EAGER_STEPS / iteration)
        self._L = np.where(self.unsolved, np.maximum(np.maximum(decay * L, capped), self._least_L), L)
        return np.asarray(steep[(changed[steep] > _OVERSHOOT * allowed) & (allowed > 0)])
