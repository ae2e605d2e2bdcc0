"""SLR-LSF (Jiang, Ge, Wang, Cheng and Xu, 2024): Eq. 10 on the entropy soft labels of Eq. 7."""

from ..arrays import Array
from ..learning.least_squares import PENALTIES, fit_squared, tune_squared
from ..learning.task import Fit, Method, Task, Tuning
from ..numerics.entropy import confidence_matrix


def soft_labels(task: Task) -> Array:
    return task.floats(task.Y) @ task.floats(confidence_matrix(task.Y))


def _fit(task: Task, tuning: Tuning, R: Array | None) -> Fit:
    return fit_squared(task, tuning, soft_labels(task) if R is None else R)


METHOD = Method(PENALTIES, lambda task: tune_squared(task, soft_labels(task)), _fit, lambda task, _: soft_labels(task))
