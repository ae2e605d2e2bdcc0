"""A column's cells as categories."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Array
from ..data.sheet import Entries
from ..data.table import Attribute
from ..data.texts import by_folded, folded, text_number, unprotect, usual_spellings
from .labels import truth_value

_BLANK = ("", "?")


def category_column(name: str, entries: Entries, missing: Collection[str] = ()) -> tuple[Attribute, Array]:
    """Texts that differ only in letter case or outer spaces are one category, spelled as most of them are."""
    texts, codes = entries.distinct()
    cleaned = _cleaned(texts, missing)
    counts: Counter[str] = Counter()
    for text, count in zip(cleaned, np.bincount(codes).tolist(), strict=True):
        if text is not None:
            counts[text] += count
    usual = usual_spellings(counts)
    values = tuple(sorted(set(usual.values())))
    return _coded(name, values or ("",), [text and usual[text] for text in cleaned], codes)


def known_category_column(
    name: str, entries: Entries, values: tuple[str, ...], missing: Collection[str] = ()
) -> tuple[Attribute, Array]:
    """Each cell as the known category that it spells. The others follow those among the values."""
    texts, codes = entries.distinct()
    stored = np.zeros(len(texts), bool)
    if entries.stored is not None:
        stored[codes[~np.isnan(entries.stored)]] = True
    known = Known.of(values)
    meanings = [
        text and (known.spelling(text, is_stored) or text)
        for text, is_stored in zip(_cleaned(texts, missing), stored.tolist(), strict=True)
    ]
    unseen = sorted(set(filter(None, meanings)) - set(values))
    return _coded(name, (*values, *unseen) or ("",), meanings, codes)


class Known:
    """Finds the category that a cell stands for."""

    def __init__(self, values: Sequence[str]) -> None:
        self._values, self._folded = set(values), by_folded(values)
        numbers = [_number(value) for value in values]
        counts = Counter(numbers)
        self._numbers = {x: value for x, value in zip(numbers, values, strict=True) if x is not None and counts[x] == 1}

    @staticmethod
    @lru_cache(maxsize=64)
    def of(values: tuple[str, ...]) -> "Known":
        return Known(values)

    def spelling(self, text: str, is_stored: bool) -> str | None:
        """Typed fractions are compared as text, since 1.1 is not 1.10. Programs respell whole numbers freely."""
        if text in self._values:
            return text
        if (value := self._folded.get(folded(text))) is not None:
            return value
        number = _number(text)
        return self._numbers.get(number) if number is not None and (is_stored or number.is_integer()) else None


def _number(text: str) -> float | None:
    return text_number(text) if (truth := truth_value(text)) is None else truth


def _cleaned(texts: Sequence[str], missing: Collection[str]) -> list[str | None]:
    blank = {*_BLANK, *map(folded, missing)}
    return [None if folded(text) in blank else unprotect(text.strip()) for text in texts]


def _coded(name: str, values: tuple[str, ...], meanings: Sequence[str | None], codes: Array) -> tuple[Attribute, Array]:
    place: dict[str | None, float] = {value: k for k, value in enumerate(values)}
    attribute = Attribute(name, "nominal", values)
    return attribute, np.array([place.get(meaning, np.nan) for meaning in meanings], float)[codes]
