"""The parts of a model whose outputs add up to its linear scores. Each takes the scaled features."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from ..arrays import Array, Matrix
from ..data.cells import Cells, SparseCells
from ..features.kernel import Kernel
from ..features.scaling import Scaler
from ..records import Arrays, Fields


class Scorer(Protocol):
    kind: ClassVar[str]

    @classmethod
    def load(cls, fields: Fields, scaler: Scaler) -> Self: ...

    def save(self, arrays: Arrays) -> None: ...

    def prepared(self, scaler: Scaler, dtype: type) -> Callable[[Matrix], Array]:
        """The function from a block of scaled rows to its part of their scores."""


@dataclass(frozen=True, eq=False)
class LinearScorer:
    kind: ClassVar[str] = "linear"

    W: Array
    """Encoded features by labels."""
    b: Array

    @classmethod
    def load(cls, fields: Fields, scaler: Scaler) -> LinearScorer:
        return cls(fields("W", "features", "labels"), fields("b", "labels"))

    def save(self, arrays: Arrays) -> None:
        arrays |= {"W": self.W, "b": self.b}

    def prepared(self, scaler: Scaler, dtype: type) -> Callable[[Matrix], Array]:
        W: Array = self.W[scaler.columns].astype(dtype)
        b: Array = self.b.astype(dtype)

        def scores(X: Matrix) -> Array:
            product: Array = X @ W
            product += b
            return product

        return scores


@dataclass(frozen=True, eq=False)
class KernelScorer:
    kind: ClassVar[str] = "kernel"

    kernel: Kernel
    """Its projection leads straight to scores."""

    @classmethod
    def load(cls, fields: Fields, scaler: Scaler) -> KernelScorer:
        projection = fields("kernel_weights", "landmarks", "labels")
        landmarks = SparseCells.from_unordered(
            fields.indices("landmark_rows", "entries", len(projection)),
            fields.indices("landmark_columns", "entries", len(scaler.columns)),
            fields("landmark_values", "entries"),
            (len(projection), len(scaler.columns)),
        )
        stretch = fields("kernel_stretch", len(scaler.columns))
        return cls(Kernel(landmarks.csr() if scaler.sparse else landmarks.dense(), stretch, projection))

    def save(self, arrays: Arrays) -> None:
        landmarks = Cells.from_matrix(self.kernel.landmarks).sparse()
        arrays |= {
            "kernel_weights": self.kernel.projection,
            "kernel_stretch": self.kernel.stretch,
            "landmark_rows": landmarks.rows(),
            "landmark_columns": landmarks.columns,
            "landmark_values": landmarks.values,
        }

    def prepared(self, scaler: Scaler, dtype: type) -> Callable[[Matrix], Array]:
        return self.kernel.transform


SCORERS: dict[str, type[Scorer]] = {scorer.kind: scorer for scorer in (LinearScorer, KernelScorer)}
