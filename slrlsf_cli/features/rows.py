"""The features of a single row."""

from collections.abc import Sequence
from typing import NamedTuple

from ..arrays import Array


class Row(NamedTuple):
    places: Array
    """Among the features. A place may come more than once, and its values then add up."""
    values: Array
    terms: Sequence[tuple[str | None, int]]
    """What a reader would call each stretch of the entries, and where it ends. None if each entry stands alone."""
    column: str | None = None
    """If the features are those of a text."""
