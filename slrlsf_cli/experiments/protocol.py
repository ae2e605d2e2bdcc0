"""What all runs of a study share: the folds and masks of each data set, and how a test side is scored."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import digest, label_digest, row_hashes
from ..data.groups import row_groups
from ..data.kinds import decide_schema, settled, with_choices
from ..data.masking import mask
from ..data.schema import Schema
from ..data.splits import divide, fold_numbers
from ..data.texts import id_key, number_text
from ..errors import InputError, quoted, require_choice
from ..evaluation.metrics import CUTOFFS, Figures, curve_areas
from ..evaluation.ranking import CONVENTIONS
from ..evaluation.report import evaluate, without_incomplete_rows
from ..model.prediction import Predictions, check_rule
from ..model.provenance import SeenRows
from ..monitor import Monitor
from ..options import checked_number
from ..reading.conforming import through
from ..settings import Settings
from ..training.truth import read_truth
from .params import Params

RECOVERY = ("recovery_average_precision", "recovery_auc")
"""Of the training entries that the mask hid, pooled."""
USUAL_FOLDS = 5
_MOST_REPEATS = 1000


class Run(NamedTuple):
    dataset: str
    method: str
    missing_rate: float
    fold: int
    """From 1, and on through the repeats."""
    params: Params = Params()
    """The listed ones."""


class Subject(NamedTuple):
    """A data set of a study. What its columns are is decided once, and not for each fold."""

    data: Dataset
    scored: Dataset
    """The rows that are tested on, with their labels as they are scored: the same rows, or a fixed test file."""
    fold_of: Array | None
    """Repeats by rows. None with a fixed test file."""
    digest: str

    def portable(self) -> Subject:
        """Without the cells as they were typed, which no run needs."""
        data, scored = (replace(own, features=replace(own.features, sheet=None, verbatim=None)) for own in self[:2])
        return self._replace(data=data, scored=scored)


class Sides(NamedTuple):
    training: Dataset
    """Masked."""
    test: Dataset
    hidden: Array
    """The training labels that the mask hid, and 0 for the others."""


@dataclass(frozen=True)
class Protocol:
    folds: int | None = USUAL_FOLDS
    """None for fixed test files."""
    repeats: int = 1
    scheme: str = "uniform"
    convention: str = "paper"
    cutoffs: Sequence[int] = CUTOFFS
    threshold: float | str | None = None
    """A number or "half-range", in place of each method's own."""
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        require_choice("`convention`", self.convention, CONVENTIONS)
        check_rule(self.threshold, None, None)
        checked_number("`repeats`", self.repeats, 1, _MOST_REPEATS)

    @property
    def fold_numbers(self) -> range:
        return range(1, (self.folds or 1) * self.repeats + 1)

    def repeat_of(self, run: Run) -> int:
        """From 1."""
        return (run.fold - 1) // (self.folds or 1) + 1

    def seed_of(self, repeat: int) -> int:
        """Of its folds and its fits. The first repeat has the study's own, so that its folds are those of `split`."""
        seed = self.settings.seed
        return seed if repeat == 1 else int(np.random.SeedSequence([seed, repeat, 1]).generate_state(1)[0])

    def subject(self, given: Dataset, test: Dataset | None, monitor: Monitor) -> Subject:
        data = with_choices(given.without_fills(monitor), self.settings)
        schema = decide_schema(data, monitor)
        unused = [name for name in schema.left_out if name not in self.settings.ignore]
        numbers_left_out = [name for name in unused if data.features.attribute(name).kind == "numeric"]
        groups = row_groups(data, schema, monitor)
        data = settled(data, schema)
        if test is None:
            assert self.folds is not None
            seeds = map(self.seed_of, range(1, self.repeats + 1))
            fold_of = np.array([fold_numbers(data, self.folds, seed, groups) for seed in seeds])
            scored = self._as_scored(data, monitor)
            return Subject(data, scored, fold_of, _digest(scored, groups, numbers_left_out, schema.names("text")))
        scored = self._as_scored(_apart(test.without_fills(monitor), data, schema, monitor), monitor)
        own = _digest(data, groups, numbers_left_out, schema.names("text"))
        return Subject(data, scored, None, own + _digest(scored, None, (), ())[:21])

    def _as_scored(self, data: Dataset, monitor: Monitor) -> Dataset:
        truth = read_truth(data, self.settings.unknown_as)
        if n_absent := np.count_nonzero(truth.Y != data.Y):
            monitor.note(f"{data.source}: {n_absent:,} empty cells are scored as absent ({truth.blanks})")
        return replace(data, Y=without_incomplete_rows(truth.Y, truth.Y) if self.convention == "mulan" else truth.Y)

    def sides(self, subject: Subject, run: Run) -> Sides:
        """Each fold has its own mask."""
        training, test = subject.data, subject.scored
        if subject.fold_of is not None:
            in_test = subject.fold_of[self.repeat_of(run) - 1] == (run.fold - 1) % (self.folds or 1) + 1
            training, test = divide(training, in_test)
            test = replace(test, Y=subject.scored.Y[in_test])
        seed = int(np.random.SeedSequence([self.settings.seed, run.fold]).generate_state(1)[0])
        masked = mask(training, run.missing_rate, scheme=self.scheme, seed=seed)
        return Sides(masked, test, training.Y - masked.Y)

    def figures(self, sides: Sides, predictions: Predictions, recovered: Array | None = None) -> Figures:
        """`recovered` has a method's scores for the training rows."""
        figures = evaluate(
            predictions,
            sides.test,
            convention=self.convention,
            k=self.cutoffs,
            threshold=self.threshold,
            unknown_as="unknown",
        ).metrics
        if recovered is not None and (areas := curve_areas(recovered.ravel(), sides.hidden.ravel()))["auc"] is not None:
            figures |= {name: areas[name.removeprefix("recovery_")] for name in RECOVERY}
        return figures

    def stem(self, run: Run) -> str:
        """Of a fold's files. It names an unusual seed or scheme, so that scores for other folds are never found."""
        seed = f"-seed{self.settings.seed}" * bool(self.settings.seed)
        scheme = f"-{self.scheme}" * (self.scheme != "uniform")
        part = "fold" if self.folds else "repeat"
        return f"{run.dataset}{seed}{scheme}-rate{number_text(run.missing_rate)}-{part}{run.fold}"

    def columns(self) -> dict[str, str]:
        """As the results record it. `options` has the model options that are not at their defaults."""
        usual, own = asdict(Settings(seed=self.settings.seed)), asdict(self.settings)
        own |= {} if self.threshold is None else {"threshold": self.threshold}
        return {
            "folds": str(self.folds or "test"),
            "seed": str(self.settings.seed),
            "scheme": self.scheme,
            "convention": self.convention,
            "options": " ".join(f"{name}={value}" for name, value in own.items() if value != usual[name]),
        }


def _apart(test: Dataset, training: Dataset, schema: Schema, monitor: Monitor) -> Dataset:
    """A fixed test file as the training file's schema reads it, if it is not made of the training rows."""
    test = replace(
        settled(through(test, schema), schema), labels=training.labels, Y=test.label_columns(training.labels)
    )
    rows = SeenRows(np.sort(row_hashes(training.features.select(schema.identifying))))
    rows.add(row_hashes(test.features.select(schema.identifying)))
    if rows.are_training:
        raise InputError(f"{test.source}: holds only rows of {training.source}; `test` takes a file of other rows")
    if rows.n_seen:
        monitor.note(f"{test.source}: {rows.n_seen:,} of {test.n_rows:,} rows have the features of a training row")
    for name in schema.names("group"):
        groups = [
            set(map(id_key, own.features.texts(name))) for own in (training, test) if name in own.features.position
        ]
        if len(groups) == 2 and (shared := groups[0] & groups[1] - {""}):
            monitor.note(f"{test.source}: {len(shared):,} values of {quoted(name)} are in the training file too")
    return test


def _digest(data: Dataset, groups: Array | None, numbers_left_out: Sequence[str], texts: Sequence[str]) -> str:
    """Of the data and of what guards it against leaks, since runs that differ in those cannot be compared.

    It starts with a letter, so that a spreadsheet never takes it for a number.
    """
    names = zlib.crc32("\n".join(sorted(data.labels)).encode())
    guards = "" if groups is None else digest(groups.astype(np.int64))[:8]
    for names_of_a_kind in filter(None, (numbers_left_out, texts)):
        guards += f"{zlib.crc32(repr(sorted(names_of_a_kind)).encode()):08x}"
    return f"d{digest(row_hashes(data.features))[:10]}{label_digest(data.labels, data.Y)[:10]}{names:08x}{guards}"
