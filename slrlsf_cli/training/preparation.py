"""From a data set to the task that a method is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import row_hashes
from ..data.groups import row_groups
from ..data.kinds import decide_schema, with_choices
from ..data.schema import Schema
from ..errors import InputError, listed
from ..features.featuriser import Featuriser
from ..features.mentions import mentions
from ..features.scaling import NORMALISING
from ..methods import method_for
from ..methods.shared.task import Accuracy, Method, Task
from ..model.provenance import Origin
from ..monitor import Monitor
from ..numerics.design import Design
from ..numerics.parts import Part
from ..numerics.workers import Workers, working
from ..settings import Settings
from .blanks import Blanks, read_blanks


class LabelOrder:
    """A task has its labels sorted by name, so that their order in a file cannot affect the fit."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._order = np.array(sorted(range(len(labels)), key=labels.__getitem__))
        self._sorted = list(labels) == sorted(labels)

    def inward(self, matrix: Array) -> Array:
        """Columns from the data's order of labels to the task's."""
        return matrix if self._sorted else matrix.take(self._order, axis=-1)

    def outward(self, matrix: Array) -> Array:
        return matrix if self._sorted else matrix.take(np.argsort(self._order), axis=-1)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set made ready for a method."""

    data: Dataset
    method: Method
    schema: Schema
    featuriser: Featuriser
    blanks: Blanks
    """In the task's order of labels."""
    order: LabelOrder
    hashes: Array
    """Of each row's features."""
    origin: Origin
    task: Task

    @property
    def ranked_only(self) -> Array | None:
        """The empty cells that the method fits as absent, whose soft labels are therefore held-out scores."""
        if self.task.ticks and self.method.recovers_probabilities:
            return None
        assumed = (self.task.Y != 0) & (self.order.inward(self.data.Y) == 0)
        return assumed if assumed.any() else None


class NoFeatures(InputError):
    pass


@contextmanager
def preparing(data: Dataset, settings: Settings, jobs: int | None, monitor: Monitor) -> Iterator[Prepared]:
    """The task's threads last as long as this context."""
    data = with_choices(data.without_fills(monitor), settings)
    if not data.Y.any():
        raise InputError(f"{data.source}: has no known label to learn from; label some rows, or check `labels`")
    # Overflow is caught once, in the finished model.
    with working(jobs) as workers, np.errstate(all="ignore"):
        yield _prepare(data, settings, workers, monitor)


def _prepare(data: Dataset, settings: Settings, workers: Workers, monitor: Monitor) -> Prepared:
    method, order = method_for(settings), LabelOrder(data.labels)
    _require_room(data, settings, "rows", data.n_rows, method.capacity.rows)
    most_labels = min(method.capacity.labels, limits.CORRELATED_LABELS if settings.lambda2 else np.inf)
    _require_room(data, settings, "labels", len(data.labels), most_labels)
    schema = decide_schema(data, monitor)
    tol = settings.tol or method.tol
    featuriser, parts = fit_featuriser(data, schema, order.inward(data.Y), settings, tol, monitor)
    limits.check_cells(data.source, "weights", featuriser.width, len(data.labels))
    _require_room(data, settings, "features", len(featuriser.used), method.capacity.features)
    design = Design(parts, len(data.labels), workers)

    table = data.features.select(schema.identifying)
    hashes = row_hashes(table)
    task = Task(
        design,
        order.inward(data.Y),
        settings,
        Accuracy(tol, settings.max_iter),
        monitor,
        unit=_typical_squared_length(featuriser, design),
        wordy=featuriser.scaler.kind == "text" and not featuriser.texts,
        mentions=mentions(featuriser, sorted(data.labels)),
        n_unnamed=sum(own.width for own in featuriser.embeddings),
        groups=row_groups(data, schema, monitor, hashes),
    )
    blanks = read_blanks(task.Y, sorted(data.labels), settings, task)
    task = _with_blanks(task, blanks, data)
    return Prepared(data, method, schema, featuriser, blanks, order, hashes, Origin.of(table, hashes), task)


def fit_featuriser(
    data: Dataset, schema: Schema, Y: Array, settings: Settings, tol: float, monitor: Monitor
) -> tuple[Featuriser, list[Part]]:
    """With the parts of the data's own matrix."""
    if settings.embed is not None and not schema.names("text"):
        raise InputError(f"{data.source}: `embed` needs a column of text; name one with `text`")
    featuriser, parts = Featuriser.fit(schema, data.features.select(schema.feature_names), Y, settings, tol, monitor)
    if not parts:
        raise _no_feature(data, schema)
    return featuriser, parts


def _require_room(data: Dataset, settings: Settings, what: str, count: int, most: float) -> None:
    if count > most:
        raise InputError(
            f"{data.source}: has {count:,} {what}, past the limit of {most:,.0f} for {settings.method}, whose work "
            f"grows with their square here; use fewer {what}, or the default `method` and penalties"
        )


def _with_blanks(task: Task, blanks: Blanks, data: Dataset) -> Task:
    Y, never_known = blanks.decided(task.Y), np.count_nonzero(task.Y, axis=0) == 0
    if never_known.any():
        names = compress(sorted(data.labels), never_known)
        task.monitor.note(f"{data.source}: known in no row, so never predicted: {listed(names)}")
        Y = Y if blanks.ticks else np.where(never_known, np.int8(-1), Y)
    if blanks.ticks:
        task.monitor.note(f"{data.source}: empty cells: {blanks.words} (see `unknown_as` and `labels_per_row`)")
    elif task.settings.labels_per_row is not None:
        task.monitor.note(f"{data.source}: holds no ticks, so `labels_per_row` has no effect")
    return replace(task, Y=Y, ticks=blanks.ticks)


def _no_feature(data: Dataset, schema: Schema) -> NoFeatures:
    constant, texts = schema.names("number", "category"), schema.names("text")
    causes = [f"the same in every row: {listed(constant)}"] if constant else []
    causes += [f"text with nothing that two rows share: {listed(texts)}"] if texts else []
    causes += [f"dates, ids, groups or ignored: {listed(schema.left_out)}"] if schema.left_out else []
    if data.n_rows == 1:
        causes = ["with 1 sample, nothing can vary"]
    return NoFeatures(
        f"{data.source}: has no usable feature ({'; '.join(causes) or 'it holds only labels'}). Add columns of "
        "numbers, categories or text, pass a matrix with `features`, or put a column back with `keep` or `text`"
    )


def _typical_squared_length(featuriser: Featuriser, design: Design) -> float:
    """Of a centred row. Where rows are not scaled to unit length, the few widest features are cut down to the rest."""
    n_scaled, n_texts = len(featuriser.scaler.columns), len(featuriser.texts)
    if featuriser.scaler.kind in NORMALISING or not n_scaled:
        return 1.0
    variances = design.variances[:n_scaled]
    return n_texts + float(np.minimum(variances, np.sort(variances)[n_scaled * 3 // 4]).sum())
