"""A fitted model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from dataclasses import fields as fields_of

import numpy as np

from ..arrays import Array
from ..data.schema import Schema
from ..features.encoding import Encoder
from ..features.kernel import Kernel
from ..features.scaling import Scaler
from ..records import Arrays, Facts, Fields, known_facts, part_named
from ..settings import Settings
from .links import Link, LogisticLink
from .scorers import SCORERS, KernelScorer, LinearScorer, Scorer


@dataclass(frozen=True)
class Summary:
    """How a model was fitted."""

    penalties: Mapping[str, float]
    tuned: tuple[str, ...]
    converged: bool
    iterations: int
    residual: float
    rows: int
    labels_from: str
    positive_only: tuple[str, ...]
    """The labels that were read as ticks."""
    blanks: str | None = None
    """What the empty cells were taken to mean, in words."""


@dataclass(frozen=True, eq=False)
class Model:
    """A row is read by the schema, encoded and scaled. The link turns the sum of the scorers into its scores."""

    labels: tuple[str, ...]
    schema: Schema
    encoder: Encoder
    scaler: Scaler
    scorers: tuple[Scorer, ...]
    """The first is the linear one."""
    link: Link
    threshold: Array
    """For each label."""
    C: Array
    settings: Settings
    summary: Summary
    history: Array
    """Rows of an iteration and the objective there."""
    row_hashes: Array
    """Of the training rows, sorted, so that an evaluation on them can be flagged."""

    @property
    def _linear(self) -> LinearScorer:
        assert isinstance(self.scorers[0], LinearScorer)
        return self.scorers[0]

    @property
    def W(self) -> Array:
        """Encoded features by labels."""
        return self._linear.W

    @property
    def b(self) -> Array:
        return self._linear.b

    @property
    def features(self) -> list[str]:
        """The names of the rows of W."""
        return self.encoder.names

    @property
    def kernel(self) -> Kernel | None:
        return next((scorer.kernel for scorer in self.scorers if isinstance(scorer, KernelScorer)), None)

    @property
    def probabilistic(self) -> bool:
        return isinstance(self.link, LogisticLink)

    def save(self, arrays: Arrays) -> Facts:
        self.encoder.save(arrays)
        for scorer in self.scorers:
            scorer.save(arrays)
        arrays |= {
            "C": self.C,
            "threshold": self.threshold,
            "objective": self.history[:, 1],
            "objective_iterations": self.history[:, 0].astype(np.int64),
            "row_hashes": self.row_hashes,
        }
        return {
            "settings": asdict(self.settings),
            "summary": asdict(self.summary),
            "schema": self.schema.save(),
            "scaler": self.scaler.save(arrays),
            "scorers": [{"kind": scorer.kind} for scorer in self.scorers],
            "link": self.link.save(),
        }

    @classmethod
    def load(cls, facts: Facts, fields: Fields) -> Model:
        schema = Schema.load(facts["schema"])
        encoder = Encoder.load(schema, fields)
        fields.sizes["features"] = len(encoder.names)
        scaler = Scaler.load(facts["scaler"], fields, len(encoder.names))
        labels = fields.labels()
        scorers = tuple(part_named(SCORERS, own["kind"]).load(fields, scaler) for own in facts["scorers"])
        if not isinstance(scorers[0], LinearScorer):
            raise ValueError("its first scorer is not the linear one")
        return cls(
            labels=labels,
            schema=schema,
            encoder=encoder,
            scaler=scaler,
            scorers=scorers,
            link=Link.load(facts["link"]),
            threshold=fields("threshold", "labels"),
            C=fields("C", "labels", "labels"),
            settings=Settings.recorded(facts["settings"]),
            summary=Summary(**known_facts(facts["summary"], {own.name for own in fields_of(Summary)})),
            history=np.column_stack([fields("objective_iterations", "steps", kinds="i"), fields("objective", "steps")]),
            row_hashes=fields("row_hashes", "rows", kinds="u"),
        )
