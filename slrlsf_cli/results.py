"""What training and prediction produce."""

from dataclasses import dataclass
from typing import NamedTuple

from .arrays import Array
from .features.encoding import Encoder
from .features.kernel import Kernel
from .features.scaling import Scaler
from .learning.task import Penalties, Tuning
from .settings import Settings


class Origin(NamedTuple):
    """The rows that a result belongs to: a digest of their values of the named features."""

    features: tuple[str, ...]
    digest: str


@dataclass(frozen=True)
class Summary:
    """How a model was fitted."""

    penalties: Penalties
    tuned: tuple[str, ...]
    converged: bool
    iterations: int
    residual: float
    rows: int
    labels_from: str
    positive_only: tuple[str, ...]
    """The labels whose unknown entries were fitted as absent."""


@dataclass(frozen=True, eq=False)
class Model:
    """Linear scores are scaled features times W, plus b, plus the kernel's part if there is one."""

    labels: tuple[str, ...]
    W: Array
    """Encoded features by labels."""
    b: Array
    C: Array
    threshold: Array
    """For each label."""
    probabilistic: bool
    """Whether scores are the logistic function of the linear ones."""
    encoder: Encoder
    scaler: Scaler
    kernel: Kernel | None
    settings: Settings
    summary: Summary
    history: Array
    """Rows of an iteration and the objective there."""
    row_hashes: Array
    """Of the training rows, sorted, so that an evaluation on them can be flagged."""
    left_out: tuple[str, ...]
    """Attributes of the training data that are no features."""


@dataclass(frozen=True, eq=False)
class SoftLabels:
    labels: tuple[str, ...]
    R: Array
    known: Array | None = None
    """The entries that were known. This and the fields below are None for soft labels that another program made."""
    origin: Origin | None = None
    label_digest: str | None = None
    settings: Settings | None = None
    tuning: Tuning | None = None
    cut: float | None = None
    """The value above which an entry stands for a present label, if the method has one."""


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: tuple[str, ...] | None
    """None for a bare matrix of scores, whose columns are matched by position."""
    scores: Array
    predictions: Array | None = None
    """0 or 1. None for bare scores."""
    origin: Origin | None = None
    rows_seen: int | None = None
    """How many rows have the features of some training row. This and the next are None where nothing says."""
    on_training_rows: bool | None = None


class Suspect(NamedTuple):
    """A known label that may be mistaken."""

    row: int
    """Counted from 0."""
    label: str
    given: int
    score: float
    """What a model that did not see the row makes of it: a probability, under the default method."""
