"""SLR-LSF (Jiang, Ge, Wang, Cheng and Xu, 2024): Eq. 10 on the entropy soft labels of Eq. 7."""

from ..arrays import Array
from ..numerics.entropy import confidence_matrix
from .shared.least_squares import PENALTIES, fit_squared, tune_squared
from .shared.task import Method, Task


def soft_labels(task: Task) -> Array:
    return task.floats(task.Y) @ task.floats(confidence_matrix(task.Y))


METHOD = Method(
    PENALTIES,
    lambda task, need: tune_squared(task, need, soft_labels(task)),
    fit_squared,
    lambda task, _: soft_labels(task),
)
