"""Binary relevance: for each label, logistic regression with a ridge on the rows where it is known."""

import numpy as np

from ...arrays import Array
from ...numerics.losses import Logistic
from ..shared.problem import Problem
from ..shared.task import Capacity, Defaults, Fit, Method, Search, Task, Tuning
from ..shared.tuning import Fitter, tune

_PENALTIES: Defaults = {"ridge": Search(0.3)}


def _loss(task: Task) -> Logistic:
    return Logistic(task.floats(task.Y), task.known)


def _fitter(task: Task) -> Fitter:
    problem = Problem(task, _loss(task))
    return lambda penalties, start: problem.solve(problem.objective(0, penalties["ridge"]), start)


def _fit(task: Task, tuning: Tuning, _: Array | None) -> Fit:
    return Fit(_fitter(task)(tuning.penalties, tuning.start), None)


METHOD = Method(
    _PENALTIES,
    lambda task, need: tune(task, need, _PENALTIES, _fitter, _loss),
    _fit,
    probabilistic=True,
    capacity=Capacity(labels=np.inf),
)
