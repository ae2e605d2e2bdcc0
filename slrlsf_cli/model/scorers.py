"""The parts of a model whose outputs add up to its linear scores. Each takes the scaled features."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, TypeAlias

import numpy as np

from .. import limits
from ..arrays import Array, Matrix
from ..data.cells import Cells, SparseCells
from ..features.featuriser import Featuriser
from ..features.kernel import Kernel
from ..numerics.parts import Part, joined
from ..records import Arrays, Fields

Scoring: TypeAlias = Callable[[Sequence[Part]], Array]
"""From the parts of some scaled rows to a share of their scores."""


class Scorer(Protocol):
    kind: ClassVar[str]
    title: ClassVar[str]
    """In an explanation."""

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> Self: ...

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None: ...

    def prepared(self, featuriser: Featuriser, dtype: type) -> Scoring: ...


class LabelledScorer(Scorer, Protocol):
    """One that training makes in its own order of labels."""

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        """With its labels in another order."""


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """The weights of text are mostly zero, so a file holds only the others."""

    kind: ClassVar[str] = "linear"
    title: ClassVar[str] = "linear model"

    W: Array
    """Features by labels."""
    b: Array

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> LinearScorer:
        encoded, b = fields("W", featuriser.n_encoded, "labels"), fields("b", "labels")
        if not featuriser.texts:
            return cls(encoded, b)
        limits.check_cells("the model", "weights", featuriser.width, len(b))
        values = fields("text_W_values", "text weights")
        W = np.zeros((featuriser.width, len(b)), values.dtype)
        W[: len(encoded)] = encoded
        of_text = W[len(encoded) :].reshape(-1)
        of_text[fields.indices("text_W_places", "text weights", len(of_text))] = values
        return cls(W, b)

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        encoded, of_text = np.split(self.W, [featuriser.n_encoded])
        arrays |= {"W": encoded, "b": self.b}
        if featuriser.texts:
            places = np.flatnonzero(of_text != 0)
            arrays |= {"text_W_places": places.astype(np.int32), "text_W_values": of_text.take(places)}

    def prepared(self, featuriser: Featuriser, dtype: type) -> Scoring:
        encoded, of_texts = featuriser.divided(self.W)
        columns = featuriser.scaler.columns
        weights: list[Array] = [W.astype(dtype, copy=False) for W in (encoded[columns], *of_texts) if len(W)]
        b: Array = self.b.astype(dtype)

        def scores(parts: Sequence[Part]) -> Array:
            products = (part @ W for part, W in zip(parts, weights, strict=True))
            total: Array = next(products)
            for product in (*products, b):
                total += product
            return total

        return scores


@dataclass(frozen=True, eq=False)
class KernelScorer:
    kind: ClassVar[str] = "kernel"
    title: ClassVar[str] = "kernel features"

    kernel: Kernel
    """Its projection leads straight to scores."""

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> KernelScorer:
        return cls(load_kernel(fields, featuriser))

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        save_kernel(self.kernel, arrays)

    def prepared(self, featuriser: Featuriser, dtype: type) -> Scoring:
        return lambda parts: self.kernel.transform(joined(parts))


def load_kernel(fields: Fields, featuriser: Featuriser) -> Kernel:
    projection = fields("kernel_weights", "landmarks", "labels")
    stretch, power = fields("kernel_stretch", len(featuriser.used)), float(fields("kernel_power"))
    if not 0 < power <= 1:
        raise ValueError("kernel_power is out of range")
    return Kernel(load_landmarks(fields, featuriser, len(projection)), stretch, projection, power)


def save_kernel(kernel: Kernel, arrays: Arrays) -> None:
    arrays |= {
        "kernel_weights": kernel.projection,
        "kernel_stretch": kernel.stretch,
        "kernel_power": np.array(kernel.power),
    }
    save_landmarks(kernel.landmarks, arrays)


def load_landmarks(fields: Fields, featuriser: Featuriser, count: int) -> Matrix:
    """The scaled training rows that a scorer measures distances to."""
    width = len(featuriser.used)
    landmarks = SparseCells.from_unordered(
        fields.indices("landmark_rows", "entries", count).astype(np.int64),
        fields.indices("landmark_columns", "entries", width),
        fields("landmark_values", "entries").astype(float),
        (count, width),
    )
    return landmarks.csr() if featuriser.sparse else landmarks.dense()


def save_landmarks(landmarks: Matrix, arrays: Arrays) -> None:
    cells = Cells.from_matrix(landmarks).sparse()
    arrays |= {
        "landmark_rows": cells.rows().astype(np.int32),
        "landmark_columns": cells.columns,
        "landmark_values": cells.values.astype(landmarks.dtype),
    }
