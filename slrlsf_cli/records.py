"""How a part of an artifact saves its state: as facts for JSON, and named arrays."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .arrays import Array
from .errors import quoted

Facts: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, Any]
Part = TypeVar("Part")


class UnknownPart(Exception):
    """A record of a kind that this release does not have."""


def part_named(kinds: Mapping[str, Part], name: str) -> Part:
    """A file can only choose from a table. It never names code to import."""
    if name not in kinds:
        raise UnknownPart(quoted(str(name)))
    return kinds[name]


def known_facts(facts: Facts, names: Any) -> Facts:
    """Those with these names, lists as tuples. What a later release adds is passed over."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in facts.items() if name in names}


class Fields:
    """Hands out arrays, having checked type, finiteness and shape. A named size must agree wherever it is used."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.sizes: dict[str, int] = {}

    def __call__(self, name: str, *shape: str | int, kinds: str = "f") -> Array:
        array = self._arrays[name]
        if array.dtype.kind not in kinds or array.ndim != len(shape):
            raise ValueError(f"{name} has the wrong type")
        for axis, size in zip(shape, array.shape, strict=True):
            if size != (axis if isinstance(axis, int) else self.sizes.setdefault(axis, size)):
                raise ValueError(f"{name} has the wrong shape")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or infinity")
        return array

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def indices(self, name: str, axis: str, bound: int) -> Array:
        array = self(name, axis, kinds="i")
        if len(array) and not 0 <= array.min() <= array.max() < bound:
            raise ValueError(f"{name} is out of range")
        return array

    def labels(self) -> tuple[str, ...]:
        labels = tuple(self("labels", "labels", kinds="U").tolist())
        if not labels or len(set(labels)) < len(labels):
            raise ValueError("its labels are not distinct")
        return labels
