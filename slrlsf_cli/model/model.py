"""A fitted model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from dataclasses import fields as fields_of
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.schema import Schema
from ..features.featuriser import Featuriser
from ..features.kernel import Kernel
from ..records import Arrays, Facts, Fields, known_facts, part_named
from ..settings import Settings
from .blended import RidgeScorer, TreeScorer
from .instances import GaussianScorer, NeighbourScorer
from .links import Link, LogisticLink
from .scorers import KernelScorer, LinearScorer, Scorer, Scoring

SCORERS: dict[str, type[Scorer]] = {
    own.kind: own for own in (LinearScorer, KernelScorer, RidgeScorer, TreeScorer, GaussianScorer, NeighbourScorer)
}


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
    blend: Mapping[str, float] | None = None
    """At high effort, each part's share of the variance of the scores."""


@dataclass(frozen=True, eq=False)
class Model:
    """A row is read by the schema, and made into features. The link turns the sum of the scorers into its scores."""

    labels: tuple[str, ...]
    schema: Schema
    featuriser: Featuriser
    scorers: tuple[Scorer, ...]
    """The first is the linear one."""
    link: Link
    threshold: Array
    """For each label."""
    C: Array | None
    """None where the method left the relations between labels out."""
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
        """Features by labels."""
        return self._linear.W

    @property
    def b(self) -> Array:
        return self._linear.b

    @property
    def features(self) -> list[str]:
        """The names of the rows of W."""
        return self.featuriser.names

    @property
    def kernel(self) -> Kernel | None:
        return next((scorer.kernel for scorer in self.scorers if isinstance(scorer, KernelScorer)), None)

    @property
    def probabilistic(self) -> bool:
        return isinstance(self.link, LogisticLink)

    @cached_property
    def scorings(self) -> tuple[type, list[Scoring]]:
        """The precision of the features, and each scorer's function. Made once, however many rows come."""
        # Sparse products round alike whatever rows they get, so they may be as coarse as the scores.
        coarse = self.featuriser.sparse and len(self.scorers) == 1
        dtype = self.featuriser.scaler.dtype if coarse else np.float64
        return dtype, [scorer.prepared(self.featuriser, dtype) for scorer in self.scorers]

    def __getstate__(self) -> Facts:
        return {name: value for name, value in vars(self).items() if name != "scorings"}

    def save(self, arrays: Arrays) -> Facts:
        for scorer in self.scorers:
            scorer.save(arrays, self.featuriser)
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
            **self.featuriser.save(arrays),
            "scorers": [{"kind": scorer.kind} for scorer in self.scorers],
            "link": self.link.save(),
        }

    @classmethod
    def load(cls, facts: Facts, fields: Fields) -> Model:
        schema = Schema.load(facts["schema"])
        featuriser = Featuriser.load(schema, facts, fields)
        labels = fields.labels()
        scorers = tuple(part_named(SCORERS, own["kind"]).load(fields, featuriser) for own in facts["scorers"])
        if not isinstance(scorers[0], LinearScorer):
            raise ValueError("its first scorer is not the linear one")
        return cls(
            labels=labels,
            schema=schema,
            featuriser=featuriser,
            scorers=scorers,
            link=Link.load(facts["link"]),
            threshold=fields("threshold", "labels"),
            C=fields("C", "labels", "labels") if "C" in fields else None,
            settings=Settings.recorded(facts["settings"]),
            summary=Summary(**known_facts(facts["summary"], {own.name for own in fields_of(Summary)})),
            history=np.column_stack([fields("objective_iterations", "steps", kinds="i"), fields("objective", "steps")]),
            row_hashes=fields("row_hashes", "rows", kinds="u"),
        )
