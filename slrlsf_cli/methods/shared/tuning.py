"""The choice of penalties by validation on the training rows."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ...arrays import Array
from ...data.stratification import stratify
from ...numerics.losses import Loss
from ...numerics.ranks import ranks
from ...numerics.solver import Solution
from .task import Defaults, HeldOut, Need, Penalties, Search, Task, Tuning
from .walk import Trial, Walk

Fitter: TypeAlias = Callable[[Penalties, Solution | None], Solution]

_FOLDS = 4
_ALL_FOLDS_GROUPS = 200
_ONE_FOLD_ROWS = 4000
_TWO_FOLD_POSITIVES = 1000
_RATIO = 3.0
_TIE_BREAK = 1e-9
"""The method's own error still decides where the ranking cannot, as with a single label."""


class Attempt(NamedTuple):
    """A fit to one side of a fold, judged on the other."""

    error: float
    scores: Array
    solution: Solution | None = None
    """To start the next fit from, if the method can."""


Judge: TypeAlias = Callable[[Penalties, Solution | None], Attempt]


def tune(
    task: Task,
    need: Need,
    defaults: Defaults,
    prepare: Callable[[Task], Fitter],
    loss: Callable[[Task], Loss],
) -> Tuning:
    """`search` for a linear method.

    `prepare` makes the function that fits the training side of a fold, and `loss` judges the other side.
    """

    def judge_of(kept: Task, held: Task) -> Judge:
        fit, own_loss = prepare(kept), loss(held)

        def judge(penalties: Penalties, start: Solution | None) -> Attempt:
            solution = fit(penalties, start)
            scores = held.design.forward(solution.theta)
            return Attempt(own_loss.total(scores), scores, solution)

        return judge

    return search(task, need, defaults, judge_of)


def search(
    task: Task, need: Need, defaults: Defaults, judge_of: Callable[[Task, Task], Judge], by_ranking: bool = False
) -> Tuning:
    """Settle every penalty. Those to be searched walk downhill on the held-out error, each fit warm-started.

    `judge_of` takes the two sides of a fold. With nothing to search, folds are fitted only if the caller has a `need`
    of them. The error is the judge's own, unless it is to go `by_ranking`.
    """
    given = task.settings.given_penalties
    fixed = {name: given.get(name, default) for name, default in defaults.items()}
    if task.settings.tuning == "none":
        fixed = {name: own.least + own.start if isinstance(own, Search) else own for name, own in fixed.items()}
    searches = {name: value for name, value in fixed.items() if isinstance(value, Search)}

    def penalties_at(point: tuple[float, ...]) -> dict[str, float]:
        steps = dict(zip(searches, point, strict=True))
        values = {
            name: _on_grid(value, steps[name], task.unit) if isinstance(value, Search) else value
            for name, value in fixed.items()
        }
        ridge = next(iter(values.values()), 0)
        caps = {name: own.most_per_ridge * ridge for name, own in searches.items() if own.most_per_ridge and ridge}
        return values | {name: min(values[name], float(f"{cap:.3g}")) for name, cap in caps.items()}

    origin, by_ranking = (0,) * len(searches), by_ranking or task.settings.tuning == "ranking"
    if not (searches or need) or (fold_of := folds_of(task)) is None:
        return Tuning(penalties_at(origin))

    def judge_for(fold: int) -> Judge:
        kept, held = task.part(np.flatnonzero(fold_of != fold)), task.part(np.flatnonzero(fold_of == fold))
        judge = judge_of(kept, held)
        return _by_ranking(judge, held.Y) if by_ranking else judge

    n_folds = int(fold_of.max()) + 1
    judges = list(task.design.workers.map(judge_for, range(min(n_folds, _folds_needed(task)))))
    walk = Walk(lambda point, start: _try(task, judges, penalties_at(point), start), origin, task.monitor)
    walk.descend([own.sparsifies for own in searches.values()])
    judges.clear()

    best, scores = walk.best, list(walk.best.scores)
    for fold in range(len(scores), n_folds if need == Need.EVERY_ROW else 0):
        scores.append(judge_for(fold)(penalties_at(walk.point), None).scores)
    rows = np.concatenate([np.flatnonzero(fold_of == fold) for fold in range(len(scores))])
    start = _mean_solution(best.solutions, n_folds) if best.solutions else None
    # A ranking's error is too rough and lopsided for a parabola.
    point = walk.point if by_ranking else walk.refined()
    return Tuning(penalties_at(point), tuple(searches), best.error, start, HeldOut(rows, np.concatenate(scores)))


def _by_ranking(judge: Judge, Y: Array) -> Judge:
    """The error becomes what the rows' average precision falls short of 1."""

    def ranked(penalties: Penalties, start: Solution | None) -> Attempt:
        attempt = judge(penalties, start)
        shortfall = float((1 - ranks(attempt.scores, Y).precisions()).sum())
        return attempt._replace(error=shortfall + _TIE_BREAK * attempt.error)

    return ranked


def _mean_solution(solutions: list[Solution], n_folds: int) -> Solution:
    """A start for the fit to all rows, whose curvature is greater by the rows that each fold lacked."""
    return Solution(
        np.mean([solution.theta for solution in solutions], axis=0),
        np.mean([solution.curvature for solution in solutions], axis=0) * n_folds / (n_folds - 1),
    )


def _on_grid(own: Search, step: float, unit: float) -> float:
    size = 1.0 if own.unitless else np.sqrt(unit) if own.sparsifies else unit
    value = own.least + own.start * size * _RATIO**step
    return max(1, round(value)) if isinstance(own.start, int) else float(f"{value:.3g}")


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


def _try(task: Task, judges: list[Judge], penalties: Penalties, start: Trial | None) -> Trial:
    def attempt(fold: int) -> Attempt:
        return judges[fold](penalties, start.solutions[fold] if start and start.solutions else None)

    errors, scores, solutions = zip(*task.design.workers.map(attempt, range(len(judges))), strict=True)
    return Trial(sum(errors), [own for own in solutions if own], list(scores))
