"""From linear scores to a model's scores."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..numerics.bends import Bends, bent, checked_bends
from ..numerics.losses import logit, sigmoid
from ..numerics.rowwise import chances
from ..records import Facts, part_named


@dataclass(frozen=True)
class Link:
    """Leaves the scores as they are."""

    kind: ClassVar[str] = "identity"

    def apply(self, linear: Array) -> Array:
        return linear

    def margins(self, linear: Array, threshold: Array) -> Array:
        """On the linear scale, and positive where a score is above its threshold."""
        return np.asarray(linear - threshold)

    def save(self) -> Facts:
        return {"kind": self.kind, **asdict(self)}

    @staticmethod
    def load(facts: Facts) -> Link:
        if part_named({own.kind: own for own in (Link, LogisticLink)}, facts["kind"]) is Link:
            return Link()
        return LogisticLink(float(facts.get("at_least_one", 0)), checked_bends(facts.get("bends", ())))


@dataclass(frozen=True)
class LogisticLink(Link):
    kind: ClassVar[str] = "logistic"

    at_least_one: float = 0.0
    """The share of the outcome "no label at all" that is ruled out."""
    bends: Bends = ()

    def apply(self, linear: Array) -> Array:
        return sigmoid(self._logits(linear)) if self.bends else chances(linear, self.at_least_one)

    def margins(self, linear: Array, threshold: Array) -> Array:
        return np.asarray(self._logits(linear) - logit(threshold))

    def _logits(self, linear: Array) -> Array:
        return bent(logit(chances(linear, self.at_least_one)) if self.at_least_one else linear, self.bends)
