"""The paper's ablation of SLR-LSF: Eq. 10 on the labels themselves, with unknown entries as 0."""

from .shared.least_squares import PENALTIES, fit_squared, tune_squared
from .shared.task import Method

METHOD = Method(PENALTIES, lambda task, need: tune_squared(task, need, task.floats(task.Y)), fit_squared)
