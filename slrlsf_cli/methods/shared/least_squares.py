"""Tuning and fitting for the methods that put a squared loss on fixed targets."""

from ...arrays import Array
from ...numerics.losses import Squared
from .joint import JointProblem
from .task import Defaults, Fit, Need, Search, Task, Tuning
from .tuning import tune

PENALTIES: Defaults = {"lambda1": Search(3.0), "lambda2": 1e-3, "lambda3": Search(0.1, sparsifies=True)}


def tune_squared(task: Task, need: Need, R: Array) -> Tuning:
    """λ₁ and λ₃ of Eq. 10, by held-out squared error to R."""

    def loss(part: Task) -> Squared:
        return Squared(R[part.rows])

    return tune(task, need, PENALTIES, lambda part: JointProblem(part, loss(part)).weights, loss)


def fit_squared(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    """Eq. 10 on soft labels, or without them on Y itself."""
    R = task.Y if R is None else R
    return JointProblem(task, Squared(task.floats(R))).fit(tuning.penalties, tuning.start)


def presence_loss(task: Task) -> Squared:
    """The squared error to labels of 0 and 1, with unknown entries as 0."""
    return Squared(task.floats(task.Y > 0))
