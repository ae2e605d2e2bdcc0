"""Binary relevance: for each label, logistic regression with a ridge on the rows where it is known."""

import numpy as np

from ...arrays import Array
from ..shared.known import known_logistic
from ..shared.problem import Problem
from ..shared.task import Capacity, Defaults, Fit, Method, Search, Task, Tuning
from ..shared.tuning import Fitter, tune

_PENALTIES: Defaults = {"ridge": Search(0.3)}


def _fitter(task: Task) -> Fitter:
    problem = Problem(task, known_logistic(task))
    return lambda penalties, start: problem.solve(problem.objective(0, penalties["ridge"]), start)


def _fit(task: Task, tuning: Tuning, _: Array | None) -> Fit:
    return Fit(_fitter(task)(tuning.penalties, tuning.start), None)


METHOD = Method(
    _PENALTIES,
    lambda task, need: tune(task, need, _PENALTIES, _fitter, known_logistic),
    _fit,
    probabilistic=True,
    capacity=Capacity(labels=np.inf),
)
