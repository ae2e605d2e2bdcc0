"""SLR-LSF (Jiang, Ge, Wang, Cheng and Xu, 2024): Eq. 10 on the entropy soft labels of Eq. 7."""

from ..arrays import Array
from ..learning.least_squares import PENALTIES, fit_squared, tune_squared
from ..learning.task import Method, Task
from ..numerics.entropy import confidence_matrix


def soft_labels(task: Task) -> Array:
    return task.floats(task.Y) @ task.floats(confidence_matrix(task.Y))


METHOD = Method(
    PENALTIES, lambda task: tune_squared(task, soft_labels(task)), fit_squared, lambda task, _: soft_labels(task)
)
