"""What a method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from ... import limits
from ...arrays import Array, Matrix
from ...model.scorers import LabelledScorer
from ...monitor import SILENT, Monitor
from ...numerics.bends import Bends
from ...numerics.design import Design
from ...numerics.solver import Solution
from ...recording.findings import Ticks
from ...settings import Settings
from .calibration import Calibration

Penalties: TypeAlias = Mapping[str, float]


class Accuracy(NamedTuple):
    """How closely the optimality conditions are to be met."""

    tol: float
    max_iter: int
    certify: bool = True
    every_step: bool = False
    """Whether to note the objective at every iteration."""

    def loosened(self) -> Accuracy:
        """Enough for validation, which only compares fits."""
        return Accuracy(max(self.tol, 0.2), min(self.max_iter, 300), certify=False)


class Need(IntEnum):
    """What the caller of tuning wants of it. Each includes those before it."""

    PENALTIES = 0
    ERROR = 1
    """On held-out rows, even with no penalty to tune."""
    EVERY_ROW = 2
    """A held-out score for each row, even where one fold would do for tuning."""


@dataclass(frozen=True, eq=False)
class Task:
    """Scaled features with their labels: the whole training set, or the training side of a fold."""

    design: Design
    Y: Array
    """+1 present, −1 absent, 0 unknown. An empty cell that someone passed over among ticks is absent."""
    settings: Settings
    accuracy: Accuracy
    monitor: Monitor = SILENT
    unit: float = 1.0
    """The typical squared length of a row, to which the search for penalties is scaled."""
    wordy: bool = False
    """Whether the features are counts of words that were made elsewhere."""
    mentions: Matrix | None = None
    """With text: the features that each label's own name has, as a sparse column of unit length."""
    n_unnamed: int = 0
    """How many of the last features mean nothing one by one, so that nothing is gained by selecting among them."""
    support: Array | None = None
    """Features by labels: the weights that may be other than zero."""
    ticks: Ticks | None = None
    """The degrees of what the whole training set's empty cells say, if some column holds ticks."""
    groups: Array | None = None
    """Rows with the same number are held out together."""
    rows: Array | slice = field(default_factory=lambda: slice(None))
    """Of the whole training set."""
    labels: Array | slice = field(default_factory=lambda: slice(None))
    """Likewise."""

    def loosened(self) -> Task:
        return replace(self, accuracy=self.accuracy.loosened())

    def sample(self, rows: Array) -> Task:
        of_whole = rows if isinstance(self.rows, slice) else self.rows[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, design=self.design.take_rows(rows), Y=self.Y[rows], groups=groups, rows=of_whole)

    def part(self, rows: Array) -> Task:
        """One side of a fold."""
        return replace(self.sample(rows).loosened(), monitor=SILENT, groups=None)

    def only(self, labels: Array) -> Task:
        """Some labels, for validation."""
        mentions = None if self.mentions is None else self.mentions[:, labels]
        return replace(self, Y=self.Y.take(labels, axis=1), mentions=mentions, labels=labels)

    @property
    def n_groups(self) -> int:
        return len(self.Y) if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @cached_property
    def known(self) -> Array | None:
        """1 for each known entry and 0 for each other, or None if all are known."""
        return None if self.Y.all() else (self.Y != 0).astype(self.design.dtype)

    @cached_property
    def recorded(self) -> Array:
        """The cells that are not empty."""
        return np.asarray((self.Y != 0) & ~self.ticks.passed_over if self.ticks else self.Y != 0)

    def scores_of_every_row(self, held_out: HeldOut | None) -> Array:
        """From a tuning that held out every row. With too few rows to hold any out, the logits of the base rates."""
        base = np.log(((self.Y > 0).sum(axis=0) + 0.5) / ((self.Y < 0).sum(axis=0) + 0.5))
        scores = np.tile(self.floats(base), (len(self.Y), 1))
        if held_out:
            scores[held_out.rows] = held_out.scores
        return scores

    def floats(self, matrix: Array) -> Array:
        return matrix.astype(self.design.dtype, copy=False)


class HeldOut(NamedTuple):
    """Scores of some rows, each from a model that was fitted without it."""

    rows: Array
    scores: Array


class Blend(NamedTuple):
    """What validation found at high effort."""

    weights: Array
    """By label: of the logits of the linear model, the kernel model, the trees and the base rates, and a constant."""
    shares: Mapping[str, float]
    bends: Bends
    held_out: HeldOut
    """For every row, and through the bends."""
    others: Array | None = None
    """What all but the linear model gave those scores. It is not saved."""


@dataclass(frozen=True, eq=False)
class Tuning:
    penalties: Penalties
    tuned: tuple[str, ...] = ()
    error: float = 0.0
    """On held-out rows."""
    start: Solution | None = None
    held_out: HeldOut | None = None
    kernel: tuple[float, float] | None = None
    """The shape of the kernel whose features the design has, if any."""
    embedding_weight: float = 1.0
    bends: Bends = ()
    """Of the curve that calibrates linear scores. The held-out ones have been through it."""
    blend: Blend | None = None
    current: bool = True
    """False if it is from a release that made other features."""

    @property
    def best_held_out(self) -> HeldOut | None:
        return self.blend.held_out if self.blend else self.held_out


@dataclass(frozen=True, eq=False)
class Fit:
    solution: Solution
    C: Array | None
    """The method's matrix of label relations, unless it was left out."""
    calibration: Calibration | None = None
    """Still to be applied to the solution's scores."""
    bends: Bends = ()
    """Of the curve that comes after that."""
    others: Sequence[LabelledScorer] = ()
    """Whose scores are added to the linear ones."""
    completed: Array | None = None
    """Soft labels, where they are a by-product of the fit."""


class Search(NamedTuple):
    """A penalty that is tuned unless it is given, on a ×3 grid around `start`, and never below `least`.

    If `start` is an int, so is every value.
    """

    start: float
    sparsifies: bool = False
    least: float = 0.0
    unitless: bool = False
    """Whether it stands against a kernel or counts rows, so that the length of a row has no bearing on it."""
    most_per_ridge: float | None = None
    """It never passes this many times the method's first penalty."""


Defaults: TypeAlias = dict[str, float | Search]


class Capacity(NamedTuple):
    """The most that a method takes, where its time or memory grows with the square of it or faster."""

    rows: float = np.inf
    features: float = np.inf
    labels: float = limits.CORRELATED_LABELS


@dataclass(frozen=True)
class Method:
    penalties: Defaults
    """And its other settings, with their defaults. Any other is refused."""
    tune: Callable[[Task, Need], Tuning]
    fit: Callable[[Task, Tuning, Array | None], Fit]
    """Takes the soft labels, its own or the user's, or None if it fits none."""
    recover: Callable[[Task, Tuning], Array] | None = None
    """Makes soft labels, if the method has any."""
    probabilistic: bool = False
    """Whether linear scores are logits."""
    has_prior: bool = False
    fits_soft_labels: bool = True
    """False if soft labels are only a by-product of the fit."""
    tol: float = 0.01
    """Unless the user gives one."""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Of the settings that are not plain penalties. One with whole bounds must be whole."""
    cut: float | None = None
    """The threshold, if the method prescribes one."""
    uses_solver: bool = True
    """False for a rival's program, which has its own iteration and stopping rule."""
    capacity: Capacity = field(default_factory=Capacity)

    @property
    def recovers_probabilities(self) -> bool:
        return self.probabilistic and self.recover is not None


def by_product_of(fit: Callable[[Task, Tuning, Array | None], Fit]) -> Callable[[Task, Tuning], Array]:
    """The `recover` of a method whose fit completes the labels."""

    def recover(task: Task, tuning: Tuning) -> Array:
        completed = fit(task, tuning, None).completed
        assert completed is not None
        return completed

    return recover
