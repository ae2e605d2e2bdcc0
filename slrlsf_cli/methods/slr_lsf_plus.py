"""Our extension of SLR-LSF: a logistic fit on known entries, recovery of the unknown ones, and a refit."""

from ..arrays import Array
from ..errors import InputError
from ..numerics.losses import Logistic
from .shared.cooccurrence import recover_entries
from .shared.joint import JointProblem
from .shared.prior import learn_prior
from .shared.task import Defaults, Fit, Method, Need, Search, Task, Tuning
from .shared.tuning import tune

_PENALTIES: Defaults = {"lambda1": Search(0.3), "lambda2": 0.0, "lambda3": Search(0.03, sparsifies=True)}
_RECOVERED_WEIGHT = 0.5


def _known_loss(task: Task) -> Logistic:
    return Logistic(task.floats(task.Y), task.known)


def _on_known(task: Task) -> JointProblem:
    return JointProblem(task, _known_loss(task), learn_prior(task))


def _tune(task: Task, need: Need) -> Tuning:
    # Recovery learns the links between labels from held-out scores.
    need = need if task.Y.all() else max(need, Need.ERROR)
    return tune(task, need, _PENALTIES, lambda part: _on_known(part).weights, _known_loss)


def _recover(task: Task, tuning: Tuning) -> Array:
    if task.Y.all():
        return task.floats(task.Y)
    first = _on_known(task.loosened()).weights(tuning.penalties, tuning.start)
    return recover_entries(task, task.design.forward(first.theta), tuning.held_out)


def _fit(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    assert R is not None
    R = task.floats(R)
    if max(R.max(), -R.min()) > 1:
        raise InputError("`soft_labels`: slr-lsf-plus takes values from -1 to 1; for others pass `method='slr-lsf'`")
    weights = None if task.Y.all() else 1 - (1 - _RECOVERED_WEIGHT) * task.floats(task.Y == 0)
    return JointProblem(task, Logistic(R, weights), learn_prior(task)).fit(tuning.penalties, tuning.start)


METHOD = Method(_PENALTIES, _tune, _fit, _recover, probabilistic=True, has_prior=True)
