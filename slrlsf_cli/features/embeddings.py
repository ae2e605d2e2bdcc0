"""The features that a sentence encoder gives a column of text."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..arrays import Array
from ..encoders.finding import Identity, find_again, find_encoder
from ..encoders.inference import SentenceEncoder
from ..monitor import Monitor
from ..numerics.parts import column_variances
from ..records import Arrays, Facts, Fields, part_named
from .rows import Row

if TYPE_CHECKING:
    from .featuriser import TextFeatures


@dataclass(frozen=True, eq=False)
class Embeddings:
    kind: ClassVar[str] = "embeddings"

    column: str
    identity: Identity
    width: int
    scale: float
    """Brings the vectors to a total variance of 1, times the weight that validation gave them."""

    @classmethod
    def learn(
        cls, name: str, columns: Mapping[str, Sequence[str]], monitor: Monitor
    ) -> list[tuple[TextFeatures, Array]]:
        from ..encoders.cache import embedded

        encoder = SentenceEncoder(find_encoder(name))
        learned: list[tuple[TextFeatures, Array]] = []
        for column, texts in columns.items():
            vectors = embedded(encoder, texts, monitor)
            scale = 1 / math.sqrt(max(column_variances(vectors).sum(), 1e-3))
            learned.append((cls(column, encoder.identity, vectors.shape[1], scale), vectors * scale))
        return learned

    @classmethod
    def load(cls, facts: Facts, fields: Fields, prefix: str) -> Embeddings:
        own = facts["encoder"]
        pooling = part_named({name: name for name in ("mean", "first")}, own["pooling"])
        digest, revision = bytes.fromhex(own["digest"]).hex(), own["revision"] and str(own["revision"])
        identity = Identity(str(own["name"]), digest, pooling, revision)
        return cls(str(facts["column"]), identity, int(facts["width"]), float(fields(f"{prefix}scale")))

    def save(self, arrays: Arrays, prefix: str) -> Facts:
        arrays[f"{prefix}scale"] = np.array(self.scale)
        return {"column": self.column, "encoder": self.identity._asdict(), "width": self.width}

    def __getstate__(self) -> Facts:
        """A loaded encoder cannot be pickled, and is found again when it is needed."""
        return {name: value for name, value in vars(self).items() if name != "_encoder"}

    @property
    def names(self) -> list[str]:
        return [f"{self.column}: embedding[{k}]" for k in range(self.width)]

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(find_again(self.identity))

    def matrix(self, texts: Sequence[str], monitor: Monitor) -> Array:
        from ..encoders.cache import embedded

        return embedded(self._encoder, texts, monitor) * self.scale

    def row(self, text: str) -> Row:
        ((_, vectors),) = self._encoder.batches([text])
        return Row(np.arange(self.width), vectors[0] * self.scale, [("(embedding)", self.width)])

    def terms(self, W: Array) -> tuple[list[str], Array]:
        """No single dimension means anything."""
        return [], W[:0]
