"""All that turns a table into the matrix that a model multiplies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np

from ..arrays import Array
from ..data.schema import Schema
from ..data.table import Table
from ..monitor import SILENT, Monitor
from ..numerics.parts import Part
from ..records import Arrays, Facts, Fields, part_named
from ..settings import Settings
from .embeddings import Embeddings
from .encoding import Encoder
from .rows import Row
from .scale_choice import Encoded, fit_scaler
from .scaling import Scaler
from .vocabulary import learn_words
from .words import Words


class TextFeatures(Protocol):
    """Features of one column of text, which come scaled to rows of about unit length."""

    kind: ClassVar[str]

    @classmethod
    def load(cls, facts: Facts, fields: Fields, prefix: str) -> Self: ...

    def save(self, arrays: Arrays, prefix: str) -> Facts: ...

    @property
    def column(self) -> str: ...

    @property
    def width(self) -> int: ...

    @property
    def names(self) -> list[str]: ...

    def matrix(self, texts: Sequence[str], monitor: Monitor) -> Part: ...

    def row(self, text: str) -> Row: ...

    def terms(self, W: Array) -> tuple[list[str], Array]:
        """What an explanation lists, and the weights of those, given the weights of the features."""


TEXT_FEATURES: dict[str, type[TextFeatures]] = {own.kind: own for own in (Words, Embeddings)}


@dataclass(frozen=True, eq=False)
class Featuriser:
    """Numbers and categories are encoded and scaled together. Each column of text adds parts of its own."""

    encoder: Encoder
    scaler: Scaler
    texts: tuple[TextFeatures, ...] = ()
    """Embeddings come last."""

    @classmethod
    def fit(
        cls, schema: Schema, table: Table, Y: Array, settings: Settings, tol: float, monitor: Monitor
    ) -> tuple[Featuriser, list[Part]]:
        """With the parts of the table's own matrix. `tol` is that of the fit, and decides the precision."""
        encoder = Encoder.fit(schema, table)
        cells = encoder.with_blanks(table, monitor)
        scaler, fills = fit_scaler(
            Encoded(cells, encoder.names, encoder.may_be_word, encoder.means), Y, settings.scale, tol
        )
        encoder = replace(encoder, fills=fills)
        parts = [scaler.matrix(cells.filled(fills), scaler.dtype)] if len(scaler.columns) else []
        columns = {name: table.strings(name) for name in sorted(schema.names("text"))}
        learned: list[tuple[TextFeatures, Part]] = [learn_words(name, texts) for name, texts in columns.items()]
        if settings.embed is not None:
            learned += Embeddings.learn(settings.embed, columns, monitor)
        learned = [(own, part) for own, part in learned if own.width]
        parts += [part.astype(scaler.dtype, copy=False) for _, part in learned]
        return cls(encoder, scaler, tuple(own for own, _ in learned)), parts

    @classmethod
    def load(cls, schema: Schema, facts: Facts, fields: Fields) -> Featuriser:
        encoder = Encoder.load(schema, fields)
        texts = tuple(
            part_named(TEXT_FEATURES, own["kind"]).load(own, fields, f"text{k}_")
            for k, own in enumerate(facts["texts"])
        )
        if not {own.column for own in texts} <= set(schema.names("text")):
            raise ValueError("its words do not match its columns")
        return cls(encoder, Scaler.load(facts["scaler"], fields, len(encoder.names)), texts)

    def save(self, arrays: Arrays) -> Facts:
        self.encoder.save(arrays)
        arrays["features"] = np.array(self.encoded_names, str)
        texts = [{"kind": own.kind, **own.save(arrays, f"text{k}_")} for k, own in enumerate(self.texts)]
        return {"scaler": self.scaler.save(arrays), "texts": texts}

    @cached_property
    def encoded_names(self) -> list[str]:
        """Of the features that do not come from text."""
        return [*self.encoder.names, *self.scaler.added_names]

    @property
    def n_encoded(self) -> int:
        return len(self.encoded_names)

    @cached_property
    def names(self) -> list[str]:
        """Of every feature: the encoded columns, and then those of text."""
        return [*self.encoded_names, *(name for own in self.texts for name in own.names)]

    @cached_property
    def width(self) -> int:
        return self.n_encoded + sum(own.width for own in self.texts)

    @cached_property
    def used(self) -> Array:
        """Which feature each column of the matrix is. Encoded columns that never vary are not in it."""
        return np.concatenate([self.scaler.columns, np.arange(self.n_encoded, self.width)])

    def divided(self, W: Array) -> tuple[Array, list[Array]]:
        """A matrix with a row for each feature, as the rows of the encoded columns and those of each text."""
        encoded, *of_texts = np.split(W, np.cumsum([self.n_encoded, *(own.width for own in self.texts)])[:-1])
        return encoded, of_texts

    def terms(self, W: Array) -> tuple[list[str], Array]:
        """What an explanation lists, and the weights of those."""
        encoded, of_texts = self.divided(W)
        found = [own.terms(weights) for own, weights in zip(self.texts, of_texts, strict=True)]
        names = [*self.encoded_names, *(name for own, _ in found for name in own)]
        return names, np.concatenate([encoded, *(weights for _, weights in found)])

    @property
    def embeddings(self) -> list[Embeddings]:
        return [own for own in self.texts if isinstance(own, Embeddings)]

    @property
    def sparse(self) -> bool:
        """Whether the parts are sparse when joined."""
        return self.scaler.sparse or any(isinstance(own, Words) for own in self.texts)

    def parts(self, table: Table, dtype: type = np.float64, monitor: Monitor = SILENT) -> list[Part]:
        """Of a table that conforms to the schema."""
        cells = self.encoder.encode(table, monitor)
        scaled = [self.scaler.matrix(cells, dtype)] if len(self.scaler.columns) else []
        of_text = (own.matrix(table.strings(own.column), monitor) for own in self.texts)
        return scaled + [part.astype(dtype, copy=False) for part in of_text]

    def with_embeddings_weighed(self, weight: float) -> Featuriser:
        """At a weight of 0 they are left out."""
        weighed = [replace(own, scale=own.scale * weight) for own in self.embeddings if weight]
        return replace(self, texts=(*(own for own in self.texts if own not in self.embeddings), *weighed))

    def with_encoder_at(self, name: str) -> Featuriser:
        """For an encoder that has moved. It must still be the same."""
        moved = {own: replace(own, identity=own.identity._replace(name=name, revision=None)) for own in self.embeddings}
        return replace(self, texts=tuple(moved.get(own, own) for own in self.texts))  # type: ignore[call-overload]
