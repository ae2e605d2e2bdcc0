"""What validation chooses: the penalties, the weight of embeddings, and whether kernel features join the others."""

from dataclasses import replace
from typing import NamedTuple

from ..features.featuriser import Featuriser
from ..features.kernel import SHAPES, Kernel
from ..methods.shared.prior import relevance
from ..methods.shared.task import Need, Task, Tuning
from ..numerics.design import Design
from ..numerics.parts import joined
from .preparation import Prepared

_EMBEDDING_WEIGHTS = (0.7, 0.25, 2.0, 0.0)
"""Against words, which have 1."""
_WORTH_AN_ENCODER = 0.005
"""The share of the held-out error that embeddings must save, since every prediction then needs their encoder."""


class Selection(NamedTuple):
    task: Task
    """With the features that were chosen."""
    tuning: Tuning
    featuriser: Featuriser
    kernel: Kernel | None = None


def select(prepared: Prepared, need: Need = Need.PENALTIES) -> Selection:
    settings, source = prepared.task.settings, prepared.data.source
    shapes = SHAPES if settings.kernel == "rbf" else ()
    weights = _embedding_weights(prepared.featuriser)
    if settings.threshold == "f1":
        need = Need.EVERY_ROW
    elif shapes or len(weights) > 1:
        need = max(need, Need.ERROR)

    def tuned(weight: float, shape: tuple[float, float] | None) -> Selection:
        own = _arranged(prepared, Tuning({}, embedding_weight=weight, kernel=shape))
        return own._replace(tuning=replace(prepared.method.tune(own.task, need), embedding_weight=weight, kernel=shape))

    best = min((tuned(weight, None) for weight in weights), key=_handicapped_error)
    for shape in shapes:
        best = min(best, tuned(best.tuning.embedding_weight, shape), key=_error)
    if settings.effort == "high":
        from .blending import with_blend

        best = best._replace(tuning=with_blend(best.task, best.tuning))
    for what, unused in (
        ("a kernel model or trees", settings.effort == "high" and not best.tuning.blend),
        ("kernel features", shapes and not best.kernel),
        ("embeddings", not best.tuning.embedding_weight),
    ):
        if unused:
            prepared.task.monitor.note(f"{source}: validation found no gain from {what}; the model does without")
    return best


def resume(prepared: Prepared, tuning: Tuning) -> Selection:
    """Take up the result of an earlier `select` on the same data and settings."""
    selection = _arranged(prepared, tuning)
    fits = tuning.start is None or len(tuning.start.theta) == selection.task.design.n_features + 1
    return selection if fits else selection._replace(tuning=replace(tuning, start=None))


def _error(selection: Selection) -> float:
    return selection.tuning.error


def _handicapped_error(selection: Selection) -> float:
    return selection.tuning.error * (1 + _WORTH_AN_ENCODER * bool(selection.featuriser.embeddings))


def _embedding_weights(featuriser: Featuriser) -> tuple[float, ...]:
    has_both = 0 < sum(own.width for own in featuriser.embeddings) < len(featuriser.used)
    return _EMBEDDING_WEIGHTS if has_both else (1.0,)


def _arranged(prepared: Prepared, tuning: Tuning) -> Selection:
    """With the features that a tuning names."""
    task, featuriser, weight = prepared.task, prepared.featuriser, tuning.embedding_weight
    if weight != 1:
        n_others = len(task.design.parts) - len(featuriser.embeddings)
        weighed = [part * weight for part in task.design.parts[n_others:] if weight]
        design = Design([*task.design.parts[:n_others], *weighed], task.Y.shape[1], task.design.workers)
        task = _on(task, design)
        featuriser = featuriser.with_embeddings_weighed(weight)
    if tuning.kernel is None:
        return Selection(task, tuning, featuriser)
    X = joined(task.design.parts)
    kernel = Kernel.fit(X, relevance(task), tuning.kernel, task.settings.seed)
    added = kernel.transform(X)
    design = Design([*task.design.parts, added], task.Y.shape[1], task.design.workers)
    task = replace(_on(task, design), unit=task.unit * (1 + tuning.kernel[1] ** 2 / 2))
    return Selection(task, tuning, featuriser, kernel)


def _on(task: Task, design: Design) -> Task:
    """For a design that has more or fewer unnamed features."""
    mentions = None if task.mentions is None else task.mentions.copy()
    if mentions is not None:
        mentions.resize(design.n_features, mentions.shape[1])
    n_unnamed = task.n_unnamed + design.n_features - task.design.n_features
    return replace(task, design=design, mentions=mentions, n_unnamed=n_unnamed)
