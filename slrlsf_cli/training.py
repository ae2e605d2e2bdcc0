"""One path from a data set to a tuned task, and from there to soft labels or a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from . import limits
from .arrays import Array
from .data.dataset import Dataset
from .data.fingerprints import digest, row_hashes
from .errors import InputError, listed
from .features.encoding import Encoder
from .features.kernel import SHAPES, Kernel
from .features.scaling import Scaler
from .learning import thresholds
from .learning.prior import relevance
from .learning.task import Fit, Task, Tuning
from .methods import method_for
from .monitor import Monitor
from .numerics.design import Design
from .numerics.workers import Workers, working
from .results import Model, Origin, Summary
from .settings import Settings

_POSITIVE_ONLY_SHARE = 0.9


def positive_only(Y: Array, unknown_as: str) -> Array:
    """Which labels were only ever ticked, so that an unknown entry most likely means absent."""
    n_present, n_absent = (Y > 0).sum(axis=0), (Y < 0).sum(axis=0)
    has_unknown: Array = n_present + n_absent < len(Y)
    if unknown_as != "auto":
        return has_unknown & (unknown_as == "absent")
    if n_present.sum() > _POSITIVE_ONLY_SHARE * (n_present + n_absent).sum():
        return has_unknown
    return np.asarray(has_unknown & (n_present > 0) & (n_absent == 0))


class Training:
    """A data set made ready for a method. Inside, labels are sorted by name, so their order cannot affect the fit."""

    def __init__(self, data: Dataset, settings: Settings, workers: Workers, monitor: Monitor) -> None:
        self.data, self.settings, self.method, self._monitor = data, settings, method_for(settings), monitor
        if not data.Y.any():
            raise InputError(f"{data.source}: has no known label to learn from; label some rows, or check --labels")
        never_known = np.count_nonzero(data.Y, axis=0) == 0
        ticked_only = positive_only(data.Y, settings.unknown_as) & ~never_known
        self._positive_only_names = tuple(compress(data.labels, ticked_only))
        if self._positive_only_names and settings.unknown_as == "auto":
            monitor.note(
                f"{data.source}: positive-only labels, whose unknown entries are fitted as absent (--unknown-as "
                f"unknown overrides this): {listed(self._positive_only_names)}"
            )
        if never_known.any():
            monitor.note(
                f"{data.source}: known in no row, so never predicted: {listed(compress(data.labels, never_known))}"
            )
        self.assumed_absent = ticked_only | never_known
        """The labels whose unknown entries are fitted as absent."""
        self._order = np.array(sorted(range(len(data.labels)), key=data.labels.__getitem__))
        Y = self.inward(data.Y - ((data.Y == 0) & self.assumed_absent))

        self.encoder = Encoder.fit(data.features, settings.ignore, monitor)
        for what, n_rows in (("weights", len(self.encoder.means)), ("label correlations", 4 * len(data.labels))):
            limits.check_cells(data.source, what, n_rows, len(data.labels))
        cells = self.encoder.encode(data.features, monitor)
        self.scaler = Scaler.fit(cells, self.encoder.column_names, settings.scale)
        if not len(self.scaler.columns):
            monitor.note(f"{data.source}: no feature varies, so the model gives every row the same scores")
        design = Design([self.scaler.matrix(cells, self.scaler.precision(settings.tol))], Y.shape[1], workers)
        unit = 1.0 if self.scaler.normalises else _typical_squared_length(design.variances)
        self.task = Task(design, Y, settings, monitor, unit, wordy=self.scaler.kind == "text")
        self._kernel: Kernel | None = None

    def inward(self, matrix: Array) -> Array:
        """Columns from the data's order of labels to the task's."""
        return matrix.take(self._order, axis=-1)

    def outward(self, matrix: Array) -> Array:
        return matrix.take(np.argsort(self._order), axis=-1)

    @cached_property
    def _hashes(self) -> Array:
        return row_hashes(self.data.features.select(self.encoder.names))

    @property
    def origin(self) -> Origin:
        return Origin(tuple(self.encoder.names), digest(self._hashes))

    def tune(self, every_fold: bool = False) -> Tuning:
        """Choose the penalties, and whether to keep kernel features."""
        rbf = self.settings.kernel == "rbf" and self.task.design.n_features > 0
        flags: dict[str, Any] = {"every_fold": every_fold or self.settings.threshold == "f1", "needs_error": rbf}
        best = self.method.tune(replace(self.task, **flags))
        linear = self.task
        for shape in SHAPES if rbf else ():
            kernel, task = self._with_kernel(linear, shape)
            if (rival := self.method.tune(replace(task, **flags))).error < best.error:
                best, self._kernel, self.task = replace(rival, kernel=shape), kernel, task
        if rbf and not best.kernel:
            self._monitor.note(f"{self.data.source}: validation found no gain from kernel features; they are left out")
        return best

    def resume(self, tuning: Tuning) -> Tuning:
        """Take up the result of an earlier `tune` on the same data and settings."""
        if tuning.kernel:
            self._kernel, self.task = self._with_kernel(self.task, tuning.kernel)
        fits = tuning.start is None or len(tuning.start.theta) == self.task.design.n_features + 1
        return tuning if fits else replace(tuning, start=None)

    def _with_kernel(self, linear: Task, shape: tuple[float, float]) -> tuple[Kernel, Task]:
        X = linear.design.parts[0]
        kernel = Kernel.fit(X, relevance(linear), shape, self.settings.seed)
        design = Design([X, kernel.transform(X)], len(self._order), linear.design.workers)
        return kernel, replace(linear, design=design, unit=linear.unit * (1 + shape[1] ** 2 / 2))

    def model(self, tuning: Tuning, R: Array | None = None) -> Model:
        """Fit at the tuned penalties. R is in the task's order of labels."""
        task, n_linear = self.task, len(self.scaler.columns)
        if R is None and self.method.recover and self.method.fits_soft_labels:
            R = self.method.recover(task, tuning)
        fit = self.method.fit(task, tuning, R)
        if most := self.settings.max_features:
            support = np.ones((task.design.n_features, len(self._order)), bool)
            support[:n_linear] = thresholds.top_k(np.abs(fit.solution.theta[1 : n_linear + 1]).T, most).T
            fit = self.method.fit(replace(task, support=support), replace(tuning, start=fit.solution), R)
            tuning = replace(tuning, held_out=None)

        solution = fit.solution
        weights, b = map(self.outward, task.design.uncentred(solution.theta))
        if not all(np.isfinite(array).all() for array in (weights, b, fit.C, solution.history)):
            raise InputError(f"{self.data.source}: the fit overflowed; use --scale auto, or larger penalties")
        if not solution.converged:
            self._monitor.note(
                f"the fit stopped after {solution.iterations} iterations with a residual of {solution.residual:.2g}, "
                f"above --tol {self.settings.tol:g}; raise --max-iter or the penalties"
            )
        W = np.zeros((len(self.encoder.means), len(b)))
        W[self.scaler.columns] = weights[:n_linear]
        used = set(self.encoder.names)
        return Model(
            labels=self.data.labels,
            W=W,
            b=b,
            C=self.outward(self.outward(fit.C).T).T,
            threshold=self.outward(self._thresholds(fit, tuning)),
            probabilistic=self.method.probabilistic,
            encoder=self.encoder,
            scaler=self.scaler,
            kernel=self._kernel and self._kernel.weighted(weights[n_linear:]),
            settings=self.settings,
            summary=Summary(
                dict(sorted(tuning.penalties.items())),
                tuning.tuned,
                solution.converged,
                solution.iterations,
                solution.residual,
                self.data.n_rows,
                self.data.labels_from,
                self._positive_only_names,
            ),
            history=np.array(solution.history),
            row_hashes=np.sort(self._hashes),
            left_out=tuple(name for name in self.data.features.names if name not in used),
        )

    def _thresholds(self, fit: Fit, tuning: Tuning) -> Array:
        task, probabilistic, f1 = self.task, self.method.probabilistic, self.settings.threshold == "f1"
        if probabilistic and not f1:
            return np.full(len(self._order), 0.5)
        rows, scores = tuning.held_out or (slice(None), task.design.forward(fit.solution.theta))
        scores, Y = scores.astype(float), task.Y[rows]
        common = 0.5 if probabilistic else thresholds.least_hamming(scores, Y)
        return thresholds.best_f1(scores, Y, common, probabilistic) if f1 else np.full(len(self._order), common)


def _typical_squared_length(variances: Array) -> float:
    """Of a centred row, with the few widest features cut down to the rest."""
    return float(np.minimum(variances, np.sort(variances)[len(variances) * 3 // 4]).sum()) if len(variances) else 1.0


@contextmanager
def training(data: Dataset, settings: Settings, jobs: int | None, monitor: Monitor) -> Iterator[Training]:
    # Overflow is caught once, in the finished model.
    with working(jobs) as workers, np.errstate(all="ignore"):
        yield Training(data, settings, workers, monitor)
