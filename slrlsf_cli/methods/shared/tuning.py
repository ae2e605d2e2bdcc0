"""The choice of penalties by validation on the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ...arrays import Array
from ...data.stratification import stratify
from ...numerics.losses import Loss
from ...numerics.solver import Solution
from .task import Defaults, HeldOut, Need, Penalties, Search, Task, Tuning

Fitter: TypeAlias = Callable[[Penalties, Solution | None], Solution]
Point: TypeAlias = tuple[int, ...]

_FOLDS = 4
_ALL_FOLDS_GROUPS = 200
_ONE_FOLD_ROWS = 4000
_TWO_FOLD_POSITIVES = 1000
_RATIO = 3.0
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
class _Trial:
    error: float
    solutions: list[Solution]
    scores: list[Array]


def tune(
    task: Task,
    need: Need,
    defaults: Defaults,
    prepare: Callable[[Task], Fitter],
    loss: Callable[[Task], Loss],
) -> Tuning:
    """Settle every penalty. Those to be searched walk downhill on the held-out `loss`, each fit warm-started.

    `prepare` makes the function that fits the training side of a fold, and `loss` judges the other side.
    With nothing to search, folds are fitted only if the caller has a `need` of them.
    """
    given = task.settings.given_penalties
    fixed = {name: given.get(name, default) for name, default in defaults.items()}
    searches = {name: value for name, value in fixed.items() if isinstance(value, Search)}

    def penalties_at(point: tuple[float, ...]) -> dict[str, float]:
        steps = dict(zip(searches, point, strict=True))
        return {
            name: _on_grid(value, steps[name], task.unit) if isinstance(value, Search) else value
            for name, value in fixed.items()
        }

    origin = (0,) * len(searches)
    if not (searches or need) or (fold_of := folds_of(task)) is None:
        return Tuning(penalties_at(origin))

    n_folds = int(fold_of.max()) + 1
    n_used = min(n_folds, _folds_needed(task))
    workers = task.design.workers
    folds = list(workers.map(lambda k: _Fold(task, fold_of == k, prepare, loss), range(n_used)))
    walk = _Walk(lambda point, start: _try(task, folds, penalties_at(point), start), origin, task)
    walk.descend([search.sparsifies for search in searches.values()])

    best, penalties = walk.best, penalties_at(walk.point)
    rows, scores = [fold.held for fold in folds], list(best.scores)
    start = Solution(
        np.mean([solution.theta for solution in best.solutions], axis=0),
        np.mean([solution.curvature for solution in best.solutions], axis=0) * n_folds / (n_folds - 1),
    )
    del folds[:]
    for k in range(n_used, n_folds if need == Need.EVERY_ROW else 0):
        fold = _Fold(task, fold_of == k, prepare, loss)
        rows.append(fold.held)
        scores += _try(task, [fold], penalties, None).scores
    held_out = HeldOut(np.concatenate(rows), np.concatenate(scores))
    return Tuning(penalties_at(walk.refined()), tuple(searches), best.error, start, held_out)


def _on_grid(search: Search, step: float, unit: float) -> float:
    value = search.least + search.start * (np.sqrt(unit) if search.sparsifies else unit) * _RATIO**step
    return float(f"{value:.3g}")


def folds_of(task: Task) -> Array | None:
    """The fold of each row. None if there are too few to hold any out."""
    n_folds = min(_FOLDS, task.n_groups)
    if len(task.Y) < _FOLDS or n_folds < 2:
        return None
    return stratify(task.Y, [1] * n_folds, task.settings.seed, task.groups)


def _folds_needed(task: Task) -> int:
    """The held-out error is as steady as its groups, rows and present labels are many."""
    if task.n_groups <= _ALL_FOLDS_GROUPS:
        return _FOLDS
    if len(task.Y) > _ONE_FOLD_ROWS:
        return 1
    return 2 if np.count_nonzero(task.Y > 0) > _TWO_FOLD_POSITIVES else _FOLDS


class _Fold:
    def __init__(
        self, task: Task, is_held: Array, prepare: Callable[[Task], Fitter], loss: Callable[[Task], Loss]
    ) -> None:
        self.held = np.flatnonzero(is_held)
        self._fit = prepare(task.part(np.flatnonzero(~is_held)))
        held = task.part(self.held)
        self._design, self._loss = held.design, loss(held)

    def run(self, penalties: Penalties, start: Solution | None) -> tuple[float, Solution, Array]:
        solution = self._fit(penalties, start)
        scores = self._design.forward(solution.theta)
        return self._loss.total(scores), solution, scores


def _try(task: Task, folds: list[_Fold], penalties: Penalties, start: _Trial | None) -> _Trial:
    runs = task.design.workers.map(
        lambda k: folds[k].run(penalties, start.solutions[k] if start else None), range(len(folds))
    )
    errors, solutions, scores = zip(*runs, strict=True)
    return _Trial(sum(errors), list(solutions), list(scores))


class _Walk:
    """A greedy walk along the axes of the grid. Only the best trial's arrays are kept."""

    def __init__(self, attempt: Callable[[Point, _Trial | None], _Trial], origin: Point, task: Task) -> None:
        self._attempt, self._monitor = attempt, task.monitor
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
        elif np.count_nonzero(theta := self.best.solutions[0].theta) > _DENSE * theta.size:
            return False
        else:
            to_beat = self.best.error * (1 - 2 * _NEAR_TIE)
        self._monitor.progress("Tuning", len(self._errors))
        trial = self._attempt(point, self._guess(axis, step))
        self._errors[point] = trial.error
        if trial.error < to_beat:
            self.point, self.best = point, trial
        return self.best is trial

    def _guess(self, axis: int, step: int) -> _Trial:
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
