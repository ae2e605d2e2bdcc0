"""A study: every combination of data sets, methods, missing rates and penalties, over the same folds and masks."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import digest, label_digest, row_hashes
from ..data.groups import row_groups
from ..data.kinds import decide_schema, settled, with_choices
from ..data.masking import check_masking, mask
from ..data.splits import divide, fold_numbers
from ..data.texts import number_text
from ..errors import InputError, require_choice
from ..evaluation.ranking import CONVENTIONS
from ..methods import method_named
from ..monitor import SILENT, Monitor
from ..settings import Settings
from ..training.truth import read_truth
from .penalties import Penalties


class Run(NamedTuple):
    dataset: str
    method: str
    missing_rate: float
    fold: int
    penalties: Penalties = Penalties()
    """The listed ones."""


class Subject(NamedTuple):
    """A data set of a study. What its columns are is decided on all its rows."""

    data: Dataset
    fold_of: Array
    digest: str
    truth: Array
    """The labels as the test rows are scored."""


@dataclass(frozen=True)
class Protocol:
    """What all runs of a study share."""

    folds: int = 5
    scheme: str = "uniform"
    convention: str = "paper"
    settings: Settings = field(default_factory=Settings)

    def sides(self, subject: Subject, run: Run) -> tuple[Dataset, Dataset]:
        """The masked training rows and the test rows with their true labels. Each fold has its own mask."""
        train, test = divide(subject.data, subject.fold_of == run.fold)
        test = replace(test, Y=subject.truth[subject.fold_of == run.fold])
        seed = int(np.random.SeedSequence([self.settings.seed, run.fold]).generate_state(1)[0])
        return mask(train, run.missing_rate, scheme=self.scheme, seed=seed), test

    def stem(self, run: Run) -> str:
        """Of a fold's files. It names an unusual seed or scheme, so that scores for other folds are never found."""
        seed, scheme = (
            f"-seed{self.settings.seed}" * bool(self.settings.seed),
            f"-{self.scheme}" * (self.scheme != "uniform"),
        )
        return f"{run.dataset}{seed}{scheme}-rate{number_text(run.missing_rate)}-fold{run.fold}"

    def settings_for(self, run: Run) -> Settings:
        prior = self.settings.prior if method_named(run.method).has_prior else "auto"
        return replace(self.settings, method=run.method, prior=prior, **dict(run.penalties))  # type: ignore[arg-type]

    def columns(self) -> dict[str, str]:
        """As the results record it. `options` has the model options that are not at their defaults."""
        usual = asdict(Settings(seed=self.settings.seed))
        options = " ".join(f"{name}={value}" for name, value in asdict(self.settings).items() if value != usual[name])
        return {
            "folds": str(self.folds),
            "seed": str(self.settings.seed),
            "scheme": self.scheme,
            "convention": self.convention,
            "options": options,
        }


@dataclass(frozen=True)
class Study:
    datasets: Mapping[str, Dataset]
    methods: Sequence[str]
    rates: Sequence[float]
    penalties: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Each method tries every combination of those that it uses."""
    protocol: Protocol = field(default_factory=Protocol)
    monitor: Monitor = SILENT

    def __post_init__(self) -> None:
        require_choice("`convention`", self.protocol.convention, CONVENTIONS)
        for rate in self.rates:
            check_masking(rate, self.protocol.scheme)
        if self.protocol.scheme == "single" and len(self.rates) > 1:
            raise InputError("`scheme='single'` keeps one tick a row whatever the `rate`; leave that out")
        used = {name for method in self.methods for name in method_named(method).penalties}
        for name, values in self.penalties.items():
            if name not in used:
                raise InputError(f"none of the methods has a use for `{name}`")
            for value in values:
                Settings(**{name: value})  # type: ignore[arg-type]

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return {name: self._subject(data) for name, data in self.datasets.items()}

    def _subject(self, given: Dataset) -> Subject:
        settings = self.protocol.settings
        data = with_choices(given.without_fills(self.monitor), settings)
        schema = decide_schema(data, self.monitor)
        groups = row_groups(data, schema, self.monitor)
        fold_of = fold_numbers(data, self.protocol.folds, settings.seed, groups)
        unused = [name for name in schema.left_out if name not in settings.ignore]
        numbers_left_out = [name for name in unused if data.features.attribute(name).kind == "numeric"]
        data = settled(data, schema)
        truth = read_truth(data, settings.unknown_as)
        if n_absent := np.count_nonzero(truth.Y != data.Y):
            self.monitor.note(f"{data.source}: {n_absent:,} empty cells are scored as absent ({truth.blanks})")
        return Subject(
            data, fold_of, _digest(replace(data, Y=truth.Y), groups, numbers_left_out, schema.names("text")), truth.Y
        )

    def sides(self, run: Run) -> tuple[Dataset, Dataset]:
        return self.protocol.sides(self.subjects[run.dataset], run)

    def folds(self, method: str = "") -> Iterator[Run]:
        for dataset, rate, fold in product(self.datasets, self.rates, range(1, self.protocol.folds + 1)):
            yield Run(dataset, method, float(rate), fold)

    def runs(self) -> list[Run]:
        variants = []
        for method in self.methods:
            own = sorted(name for name in self.penalties if name in method_named(method).penalties)
            for values in product(*(self.penalties[name] for name in own)):
                variants.append((method, Penalties(zip(own, map(float, values), strict=True))))
        runs = (run._replace(method=method, penalties=own) for run in self.folds() for method, own in variants)
        return list(dict.fromkeys(runs))


def _digest(data: Dataset, groups: Array | None, numbers_left_out: Sequence[str], texts: Sequence[str]) -> str:
    """Of the data and of what guards it against leaks, since runs that differ in those cannot be compared.

    It starts with a letter, so that a spreadsheet never takes it for a number.
    """
    names = zlib.crc32("\n".join(sorted(data.labels)).encode())
    guards = "" if groups is None else digest(groups.astype(np.int64))[:8]
    for names_of_a_kind in filter(None, (numbers_left_out, texts)):
        guards += f"{zlib.crc32(repr(sorted(names_of_a_kind)).encode()):08x}"
    return f"d{digest(row_hashes(data.features))[:10]}{label_digest(data.labels, data.Y)[:10]}{names:08x}{guards}"
