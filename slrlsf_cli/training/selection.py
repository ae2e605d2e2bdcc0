"""What validation chooses: the penalties, and whether kernel features join the linear ones."""

from dataclasses import replace
from typing import NamedTuple

from ..features.kernel import SHAPES, Kernel
from ..methods.shared.prior import relevance
from ..methods.shared.task import Need, Task, Tuning
from ..numerics.design import Design
from .preparation import Prepared


class Selection(NamedTuple):
    task: Task
    """With the kernel's features, if it was chosen."""
    tuning: Tuning
    kernel: Kernel | None = None


def select(prepared: Prepared, need: Need = Need.PENALTIES) -> Selection:
    linear, settings = prepared.task, prepared.task.settings
    shapes = SHAPES if settings.kernel == "rbf" else ()
    if settings.threshold == "f1":
        need = Need.EVERY_ROW
    elif shapes:
        need = max(need, Need.ERROR)
    best = Selection(linear, prepared.method.tune(linear, need))
    for shape in shapes:
        task, kernel = _with_kernel(linear, shape)
        if (rival := prepared.method.tune(task, need)).error < best.tuning.error:
            best = Selection(task, replace(rival, kernel=shape), kernel)
    if shapes and not best.kernel:
        linear.monitor.note(f"{prepared.data.source}: validation found no gain from kernel features; they are left out")
    return best


def resume(prepared: Prepared, tuning: Tuning) -> Selection:
    """Take up the result of an earlier `select` on the same data and settings."""
    task, kernel = _with_kernel(prepared.task, tuning.kernel) if tuning.kernel else (prepared.task, None)
    fits = tuning.start is None or len(tuning.start.theta) == task.design.n_features + 1
    return Selection(task, tuning if fits else replace(tuning, start=None), kernel)


def _with_kernel(linear: Task, shape: tuple[float, float]) -> tuple[Task, Kernel]:
    X = linear.design.parts[0]
    kernel = Kernel.fit(X, relevance(linear), shape, linear.settings.seed)
    design = Design([X, kernel.transform(X)], linear.Y.shape[1], linear.design.workers)
    return replace(linear, design=design, unit=linear.unit * (1 + shape[1] ** 2 / 2)), kernel
