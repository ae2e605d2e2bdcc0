"""LLSF (Huang, Li, Huang and Wu, 2015), with the ridge that its authors' program starts from in the objective.

½‖XW + b − Y‖² + (λ₁/2)·tr(D WᵀW) + λ₃‖W‖₁ + (γ/2)‖W‖²,    Dᵢⱼ = 1 − cos(yᵢ, yⱼ),    Y of 0 and 1
"""

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..numerics.coupling import Coupling
from ..numerics.solver import Objective, Solution
from .shared.least_squares import presence_loss
from .shared.problem import Problem
from .shared.task import Defaults, Fit, Method, Need, Penalties, Search, Task, Tuning
from .shared.tuning import Fitter, tune

_LAMBDA1 = 2.0**-4
_RIDGE = Search(3.0)
_PENALTIES: Defaults = {"ridge": _RIDGE, "lambda1": _LAMBDA1, "lambda3": Search(2.0**-6, sparsifies=True)}


def _cosines(task: Task) -> Array:
    present = presence_loss(task).targets
    together = (present.T @ present).astype(float)
    lengths = np.sqrt(np.maximum(np.diag(together), 1))
    cosines: Array = together / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 1)
    return cosines


def _fitter(task: Task, D: Array) -> Fitter:
    problem = Problem(task, presence_loss(task))

    def fit(penalties: Penalties, start: Solution | None) -> Solution:
        penalty = problem.elastic_net(penalties["lambda3"], penalties["ridge"])
        return problem.solve(Objective(problem.smooth, penalty, Coupling(task.floats(penalties["lambda1"] * D))), start)

    return fit


def _tune(task: Task, need: Need) -> Tuning:
    D, given = 1 - _cosines(task), task.settings.given_penalties
    # D is indefinite, and only a ridge that outweighs it keeps the problem convex.
    least = 1.01 * given.get("lambda1", _LAMBDA1) * max(0, -np.linalg.eigvalsh(D)[0])
    if given.get("ridge", np.inf) < least / 1.01:
        raise InputError(
            f"`ridge` must be at least {least:.3g} for llsf to be convex here; raise it or lower `lambda1`"
        )
    return tune(
        task, need, _PENALTIES | {"ridge": _RIDGE._replace(least=least)}, lambda part: _fitter(part, D), presence_loss
    )


def _fit(task: Task, tuning: Tuning, _: Array | None) -> Fit:
    cosines = _cosines(task)
    return Fit(_fitter(task, 1 - cosines)(tuning.penalties, tuning.start), cosines)


METHOD = Method(_PENALTIES, _tune, _fit)
