"""Nested values, as JSON and Parquet have them, made into flat columns."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.sheet import Entries
from ..data.texts import folded
from .request import Request

_DEEPEST = 16


def flat_columns(name: str, values: Sequence[Any], request: Request) -> dict[str, Entries]:
    """Objects become columns `name.key`, and vectors `name[0]` and so on. Any other value is one cell."""
    name = name.encode(errors="backslashreplace").decode()
    given = [value for value in values if value is not None]
    kinds = set(map(type, given))
    if not is_tags(name, request):
        if kinds == {dict} and name.count(".") < _DEEPEST:
            columns: dict[str, Entries] = {}
            for key in dict.fromkeys(chain.from_iterable(given)):
                columns |= flat_columns(
                    f"{name}.{key}", [value.get(key) if value else None for value in values], request
                )
            return columns
        if kinds == {list} and _are_vectors(name, given, request):
            unknown = [None] * len(given[0])
            return vector_columns(name, np.array([value or unknown for value in values], float))
    return {name: Entries.from_values(values)}


def is_tags(name: str, request: Request) -> bool:
    return folded(name) == folded(request.stated("tags") or "")


def vector_columns(name: str, matrix: Array) -> dict[str, Entries]:
    return {f"{name}[{j}]": Entries(None, column) for j, column in enumerate(matrix.T)}


def _are_vectors(name: str, lists: list[list[Any]], request: Request) -> bool:
    kinds = set(map(type, chain.from_iterable(lists)))
    if len(set(map(len, lists))) > 1 or not kinds or not kinds <= {int, float, type(None)}:
        return False
    return f"{name}[0]" in request.schema.by_name if request.schema else len(lists[0]) > 1
