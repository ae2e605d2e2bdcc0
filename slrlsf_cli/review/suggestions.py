"""The empty cells, or the rows, that are most worth labelling next."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..methods import method_for
from ..options import takes
from ..training.keywords import Keywords
from ..training.recovery import recover

_EXPLORATION = 0.5
"""The weight of chance against the logarithm of a cell's doubt. Without any, rare labels are never asked about."""


class Suggestions(NamedTuple):
    """Best first. Rows count from 0."""

    rows: Array
    labels: tuple[str, ...] | None
    """Of each cell, or None if whole rows are suggested."""
    probabilities: Array | None
    """Of each cell's label."""


@dataclass(kw_only=True)
class _SuggestKeywords(Keywords):
    cells: int | None = None
    rows: int | None = None


@takes(_SuggestKeywords)
def suggest(data: Dataset, **given: Any) -> Suggestions:
    """So many `cells`, or so many `rows`, whose answers should teach the model most."""
    keywords = _SuggestKeywords(**given)
    if (keywords.cells is None) == (keywords.rows is None):
        raise InputError("say how much to suggest with either `cells` or `rows`")
    if (count := keywords.cells or keywords.rows or 0) < 1:
        raise InputError(f"`cells` and `rows` must be at least 1, not {count}")
    if not method_for(keywords.settings()).probabilistic:
        raise InputError("suggestions need probabilities, which only the default `method` gives")
    data, rng = data.without_fills(keywords.monitor), np.random.default_rng(keywords.seed)
    if data.Y.all():
        raise InputError(f"{data.source}: has no empty label cell to ask about; softlabel --suspects finds wrong ones")
    p = _probabilities(data, {name: value for name, value in given.items() if name not in ("cells", "rows")})
    doubt = (p * (1 - p) + 1e-9) * (data.Y == 0)
    if keywords.rows:
        return Suggestions(_drawn(doubt.sum(axis=1), count, rng), None, None)
    rows, labels = np.divmod(_drawn(doubt.ravel(), count, rng), len(data.labels))
    return Suggestions(rows, tuple(data.labels[j] for j in labels), p[rows, labels])


def _probabilities(data: Dataset, keywords: dict[str, Any]) -> Array:
    """A label that is known in no row gets an even chance."""
    if not data.Y.any():
        return np.full(data.Y.shape, 0.5)
    return np.where(data.Y.any(axis=0), (recover(data, **keywords).R.astype(float) + 1) / 2, 0.5)


def _drawn(doubt: Array, count: int, rng: np.random.Generator) -> Array:
    """Places drawn without replacement, each in proportion to a power of its doubt."""
    places = np.flatnonzero(doubt)
    lots = np.log(doubt[places]) + _EXPLORATION * rng.gumbel(size=len(places))
    return places[np.argsort(-lots)[:count]]
