"""The words of many texts, counted in arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..data.cells import ranges
from .tokens import EDGE, Style, pieces_of, runs_of, words_of

_TEXTS_AT_ONCE = 2**10
"""Their pieces exist as Python strings together, and should stay in the cache."""


class Tally(NamedTuple):
    """How often each item occurs in each row, sorted by item and then by row."""

    items: Array
    rows: Array
    counts: Array

    @classmethod
    def of(cls, items: Array, rows: Array) -> Tally:
        bits = int(rows.max(initial=0)).bit_length()
        keys = items.astype(np.int64) << bits
        keys |= rows
        keys.sort()
        starts, counts = stretches(keys)
        keys = keys[starts]
        return cls(keys >> bits, (keys & (2**bits - 1)).astype(np.int32), counts.astype(np.float32))

    def renumbered(self, places: Array) -> Tally:
        """Entries get these places for their items, and are dropped where that is −1."""
        kept = np.flatnonzero(places >= 0)
        return Tally(places[kept], self.rows[kept], self.counts[kept])

    def values(self, weights: Array) -> Array:
        """The root of each count, times its item's weight."""
        return np.asarray(np.sqrt(self.counts) * weights[self.items])


def stretches(ordered: Array) -> tuple[Array, Array]:
    """Of equal entries: where each starts, and its length."""
    starts = np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))
    return starts, np.diff(starts, append=len(ordered))


def sparse_matrix(entries: Sequence[tuple[Array, Array, Array]], shape: tuple[int, int]) -> Matrix:
    """From groups of rows, columns and values."""
    from scipy.sparse import csr_array

    by_field, kinds = zip(*entries, strict=True), (np.int32, np.int32, np.float32)
    rows, columns, values = (np.concatenate(own, dtype=kind) for own, kind in zip(by_field, kinds, strict=True))
    return csr_array((values, (rows, columns)), shape=shape)


class _Numbering(defaultdict[str, int]):
    """Gives each new text the next number. `EDGE` has 0."""

    def __init__(self) -> None:
        super().__init__(count().__next__)
        self.__missing__(EDGE)

    def _flat(self, lists: list[list[str]]) -> tuple[Array, Array]:
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return np.fromiter(map(self.__getitem__, chain.from_iterable(lists)), np.int32, lengths.sum()), lengths

    def of_each(
        self, split: Callable[[str, Style], list[str]], texts: Sequence[str], style: Style
    ) -> tuple[Array, Array]:
        """The numbers of what each text splits into, end to end, and how many each has."""
        blocks = row_blocks(len(texts), 1, cells=_TEXTS_AT_ONCE)
        numbers, lengths = zip(
            *(self._flat([split(text, style) for text in texts[rows]]) for rows in blocks), strict=True
        )
        return np.concatenate(numbers), np.concatenate(lengths)


class Corpus:
    """Texts as numbers. `words` has each distinct word once, starting with `EDGE`."""

    def __init__(self, texts: Sequence[str], style: Style) -> None:
        self.n_rows, self.style = len(texts), style
        pieces, words = _Numbering(), _Numbering()
        sequence, n_pieces = pieces.of_each(pieces_of, texts, style)
        # An edge stands before each text, and after the last.
        sequence = np.insert(sequence, np.concatenate([[0], np.cumsum(n_pieces)]), pieces[EDGE])
        spelled, n_words = words.of_each(words_of, list(pieces), style)
        self._sequence = spelled[ranges((np.cumsum(n_words) - n_words)[sequence], n_words[sequence])]
        self._rows = np.cumsum(self._sequence == words[EDGE], dtype=np.int32) - 1
        self.words = list(words)

    @cached_property
    def tally(self) -> Tally:
        """Of the words in the rows."""
        inside = np.flatnonzero(self._sequence)
        return Tally.of(self._sequence[inside], self._rows[inside])

    @cached_property
    def runs(self) -> tuple[list[str], Tally]:
        """The distinct runs of characters, and their tally with words for rows."""
        runs = _Numbering()
        numbers, lengths = runs.of_each(runs_of, self.words, self.style)
        owners = np.repeat(np.arange(len(self.words), dtype=np.int32), lengths)
        return list(runs), Tally.of(numbers[lengths[0] :], owners[lengths[0] :])

    def pairs(self, places: Array, base: int) -> Tally:
        """Of neighbours that both have a place, as first·base + second."""
        sequence = places[self._sequence]
        first, second = sequence[:-1], sequence[1:]
        both = np.flatnonzero((first >= 0) & (second >= 0) & (self._sequence[:-1] != self._sequence[1:]))
        return Tally.of(first[both] * base + second[both], self._rows[both])
