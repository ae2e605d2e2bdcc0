"""A greedy walk downhill on a grid of penalties."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ...arrays import Array
from ...monitor import Monitor
from ...numerics.solver import Solution

Point: TypeAlias = tuple[int, ...]

_WEIGHT_RATIO = 1.4
"""By which weights typically grow when the ridge falls by one step."""
_MOST_STEPS = 8
_GAIN = 5e-4
"""The least share by which the error must fall to justify a step."""
_NEAR_TIE = 1e-3
"""The most share by which the error may rise for a sparser model."""
_DENSE = 0.6
"""With this share of the weights in use, a lighter L1 penalty has nothing left to give."""


@dataclass(frozen=True, eq=False)
class Trial:
    error: float
    solutions: list[Solution]
    """One for each fold, or none."""
    scores: list[Array]


class Walk:
    """Along one axis after another. Only the best trial's arrays are kept."""

    def __init__(self, attempt: Callable[[Point, Trial | None], Trial], origin: Point, monitor: Monitor) -> None:
        self._attempt, self._monitor = attempt, monitor
        self.point, self.best = origin, attempt(origin, None)
        self._errors = {origin: self.best.error}

    def descend(self, sparsifies: list[bool]) -> None:
        moved = True
        while moved:
            moved = False
            for axis, sparser in enumerate(sparsifies):
                for step in (1, -1) if sparser else (-1, 1):
                    while self._step(axis, step, sparser):
                        moved = True

    def _step(self, axis: int, step: int, sparsifies: bool) -> bool:
        point = self._beside(axis, step)
        if point in self._errors or abs(point[axis]) > _MOST_STEPS:
            return False
        if not sparsifies:
            to_beat = self.best.error * (1 - _GAIN)
        elif step > 0:
            to_beat = min(self._errors.values()) * (1 + _NEAR_TIE)
        elif any(np.count_nonzero(own.theta) > _DENSE * own.theta.size for own in self.best.solutions[:1]):
            return False
        else:
            to_beat = self.best.error * (1 - 2 * _NEAR_TIE)
        self._monitor.progress("Tuning", len(self._errors))
        trial = self._attempt(point, self._guess(axis, step))
        self._errors[point] = trial.error
        if trial.error < to_beat:
            self.point, self.best = point, trial
        return self.best is trial

    def _guess(self, axis: int, step: int) -> Trial:
        """Where to start the next fit: weights grow as the first penalty, the ridge, falls."""
        if axis:
            return self.best
        solutions = []
        for solution in self.best.solutions:
            theta = solution.theta.copy()
            theta[1:] *= _WEIGHT_RATIO**-step
            solutions.append(Solution(theta, solution.curvature))
        return replace(self.best, solutions=solutions)

    def _beside(self, axis: int, step: int) -> Point:
        return tuple(place + step * (k == axis) for k, place in enumerate(self.point))

    def refined(self) -> tuple[float, ...]:
        """The point, with the first axis moved to the foot of the parabola through its neighbours."""
        below, above = (self._errors.get(self._beside(0, step), -np.inf) for step in (-1, 1))
        if not self.point or min(below, above) <= self.best.error:
            return self.point
        return self.point[0] + (below - above) / (2 * (below + above - 2 * self.best.error)), *self.point[1:]
