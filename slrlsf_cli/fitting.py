"""The library's entry points that learn: `train`, `recover`, `fill` and `suspects`.

Each takes the fields of `Settings` as keywords, `jobs` for the number of threads, and a `monitor`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .arrays import Array
from .data.dataset import Dataset, label_order
from .data.fingerprints import label_digest
from .errors import InputError, listed
from .learning.cooccurrence import informed_logits
from .learning.task import Tuning
from .methods import NAMES, method_for, method_named
from .monitor import SILENT, Monitor
from .numerics.losses import sigmoid
from .prediction import predict
from .provenance import require_same_rows
from .results import Model, SoftLabels, Suspect
from .settings import Settings
from .training import Training, training


def train(
    data: Dataset,
    *,
    soft_labels: SoftLabels | None = None,
    jobs: int | None = None,
    monitor: Monitor = SILENT,
    **options: Any,
) -> Model:
    """Tune and fit a model. Soft labels bring their settings as the defaults, and their tuning if it still applies."""
    recorded = soft_labels and soft_labels.settings
    settings = replace(recorded or Settings(), **options)
    if recorded:
        settings = replace(settings, ignore=tuple(dict.fromkeys(recorded.ignore + settings.ignore)))
    if soft_labels:
        _check_soft_labels(soft_labels, data, settings)
    with training(data, settings, jobs, monitor) as run:
        if soft_labels is None:
            return run.model(run.tune())
        if soft_labels.tuning and recorded and _same_tuning(recorded, settings, soft_labels.tuning, data.n_rows):
            tuning = run.resume(soft_labels.tuning)
        else:
            tuning = run.tune()
        R = run.inward(soft_labels.R[:, label_order(soft_labels.labels, data.labels, "--soft-labels")])
        if run.assumed_absent.any():
            # These entries hold scores to rank by, not the targets that the method fits.
            R = np.where(_assumed_absent(run), _recovered(run, tuning), R)
        return run.model(tuning, R)


def recover(data: Dataset, *, jobs: int | None = None, monitor: Monitor = SILENT, **options: Any) -> SoftLabels:
    """Soft labels for every entry. Among unknown entries, a higher value means more likely present."""
    settings = Settings(**options)
    _require_soft_labels(settings)
    with training(data, settings, jobs, monitor) as run:
        tuning = run.tune(every_fold=bool(run.assumed_absent.any()))
        R = _recovered(run, tuning)
        if run.assumed_absent.any() and tuning.held_out:
            scores = np.empty_like(R)
            scores[tuning.held_out.rows] = tuning.held_out.scores
            R = np.where(_assumed_absent(run), np.tanh(scores / 2) if run.method.probabilistic else scores, R)
        cut = 0.0 if run.method.probabilistic else None
        known = data.Y != 0
        return SoftLabels(
            data.labels, run.outward(R), known, run.origin, label_digest(data.labels, data.Y), settings, tuning, cut
        )


def fill(data: Dataset, *, jobs: int | None = None, monitor: Monitor = SILENT, **options: Any) -> Dataset:
    """The data with each unknown label decided, and known ones untouched.

    Soft labels that are probabilities decide at one half. Those of other methods have no such point, so the method's
    model decides, as it does under `threshold="f1"`.
    """
    settings = Settings(**options)
    if method_for(settings).probabilistic and settings.threshold == "auto" and not settings.max_features:
        present = recover(data, jobs=jobs, monitor=monitor, **options).R > 0
    else:
        present = np.asarray(predict(train(data, jobs=jobs, monitor=monitor, **options), data).predictions == 1)
    return replace(data, Y=np.where(data.Y == 0, 2 * present.astype(np.int8) - 1, data.Y))


def suspects(
    data: Dataset, count: int, *, jobs: int | None = None, monitor: Monitor = SILENT, **options: Any
) -> list[Suspect]:
    """The known entries that held-out scores contradict most, worst first."""
    if count < 1:
        raise InputError(f"--suspects must be at least 1, not {count}")
    if options.get("max_features") or options.get("threshold", "auto") != "auto":
        raise InputError("--suspects ranks held-out scores, so it has no use for --max-features or --threshold")
    with training(data, Settings(**options), jobs, monitor) as run:
        held_out = run.tune(every_fold=True).held_out
        if held_out is None:
            raise InputError(f"{data.source}: has too few rows to hold any out")
        linear = run.outward(informed_logits(run.task, held_out) if run.method.probabilistic else held_out.scores)
        scores = sigmoid(linear.astype(float)) if run.method.probabilistic else linear
    Y = data.Y[held_out.rows]
    known = np.flatnonzero(Y)
    middle = 0.0 if run.method.probabilistic or not (Y > 0).any() or not (Y < 0).any() else _middle(linear, Y)
    agreement = ((linear - middle) * Y).ravel()[known]
    worst = np.argpartition(agreement, min(count, len(known)) - 1)[:count]
    rows, labels = np.divmod(known[worst[np.argsort(agreement[worst], kind="stable")]], Y.shape[1])
    return [
        Suspect(int(held_out.rows[i]), data.labels[j], int(Y[i, j] > 0), float(scores[i, j]))
        for i, j in zip(rows, labels, strict=True)
    ]


def _middle(scores: Array, Y: Array) -> float:
    return float(scores[Y > 0].mean() + scores[Y < 0].mean()) / 2


def _recovered(run: Training, tuning: Tuning) -> Array:
    assert run.method.recover
    return run.method.recover(run.task, tuning)


def _assumed_absent(run: Training) -> Array:
    return run.inward((run.data.Y == 0) & run.assumed_absent)


def _require_soft_labels(settings: Settings) -> None:
    if method_for(settings).recover is None:
        able = ", ".join(name for name in NAMES if method_named(name).recover)
        raise InputError(f"--method {settings.method} has no soft labels; these do: {able}")


def _check_soft_labels(soft: SoftLabels, data: Dataset, settings: Settings) -> None:
    _require_soft_labels(settings)
    require_same_rows(soft.origin, len(soft.R), data, "soft labels")
    if soft.label_digest not in (None, label_digest(data.labels, data.Y)):
        raise InputError(
            f"{data.source}: the soft labels were made from other known labels than it has, which could leak hidden "
            "ones into the model; run softlabel on this very file"
        )
    if soft.settings and soft.settings.method != settings.method:
        raise InputError(
            f"the soft labels were made by {soft.settings.method} and are not on the scale of {settings.method}; "
            "give softlabel and train the same --method"
        )
    if soft.settings and (used := [name for name in settings.ignore if name not in soft.settings.ignore]):
        raise InputError(f"the soft labels were made with the help of {listed(used)}; give softlabel the same --ignore")
    if soft.settings is None and ((soft.R == 0) | (soft.R == 1)).all():
        raise InputError(
            "--soft-labels: holds labels of 0 and 1, perhaps the hidden ones; give the output of softlabel"
        )
    if soft.settings is None and method_for(settings).probabilistic and soft.R.min() >= 0:
        raise InputError("--soft-labels: none is negative, yet 0 means an even chance; give a probability p as 2p - 1")
    if soft.settings is None and not method_for(settings).fits_soft_labels:
        raise InputError(f"--method {settings.method} learns its own soft labels; for yours use --method slr-lsf")


def _same_tuning(recorded: Settings, settings: Settings, tuning: Tuning, n_rows: int) -> bool:
    every_row_held = tuning.held_out is not None and len(tuning.held_out.rows) == n_rows
    later = {name: getattr(settings, name) for name in ("max_features", "threshold", "tol", "max_iter")}
    return replace(recorded, **later) == settings and (settings.threshold != "f1" or every_row_held)
