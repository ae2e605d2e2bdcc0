"""The paper's ablation of SLR-LSF: Eq. 10 on the labels themselves, with unknown entries as 0."""

from ..learning.least_squares import PENALTIES, fit_squared, tune_squared
from ..learning.task import Method

METHOD = Method(PENALTIES, lambda task: tune_squared(task, task.floats(task.Y)), fit_squared)
