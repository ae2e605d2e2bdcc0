"""The paper's extension: for each label, a linear SVM on the features that SLR-LSF selected."""

from dataclasses import replace

from ..arrays import Array
from ..numerics.losses import Squared, SquaredHinge
from .shared.joint import JointProblem
from .shared.least_squares import PENALTIES, fit_squared, tune_squared
from .shared.problem import Problem
from .shared.task import Defaults, Fit, Method, Need, Search, Task, Tuning
from .shared.tuning import Fitter, tune
from .slr_lsf import soft_labels

_SVM_PENALTIES: Defaults = {"ridge": Search(3.0)}


def _hinge(task: Task) -> SquaredHinge:
    return SquaredHinge(task.floats(task.Y))


def _svm(task: Task, selection: Array) -> Fitter:
    problem = Problem(replace(task, support=selection[1:] != 0), _hinge(task))
    return lambda penalties, start: problem.solve(problem.objective(0, penalties["ridge"]), start)


def _tune(task: Task, need: Need) -> Tuning:
    R = soft_labels(task)
    first = tune_squared(task, Need.PENALTIES, R)

    def prepare(part: Task) -> Fitter:
        # Each fold selects its own features, from a cold start, so that its held-out rows have no say.
        return _svm(part, JointProblem(part, Squared(R[part.rows])).weights(first.penalties, None).theta)

    second = tune(task, need, _SVM_PENALTIES, prepare, _hinge)
    return replace(second, penalties={**first.penalties, **second.penalties}, tuned=first.tuned + second.tuned)


def _fit(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    selected = fit_squared(task, replace(tuning, start=None), R)
    solution = _svm(task, selected.solution.theta)(tuning.penalties, tuning.start)
    return Fit(replace(solution, converged=solution.converged and selected.solution.converged), selected.C)


METHOD = Method(PENALTIES | _SVM_PENALTIES, _tune, _fit, lambda task, _: soft_labels(task))
