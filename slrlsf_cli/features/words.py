"""The features of a column of text: its words, pairs of words, and runs of characters within words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise, repeat
from typing import ClassVar, TypeAlias, get_args

import numpy as np

from ..arrays import Array
from ..monitor import Monitor
from ..numerics.parts import Factored
from ..records import Arrays, Facts, Fields, part_named
from .counting import Corpus, Tally, sparse_matrix
from .rows import Row
from .tokens import EDGE, Style, is_unspaced, pieces_of, runs_of, words_of

_Spelling: TypeAlias = tuple[list[int], list[float], float, str | None]
"""Of a word that occurs once: the places and values of its features, its squared length, and its term."""


@dataclass(frozen=True, eq=False)
class Words:
    """A word's size in a row is the root of its count times its weight. It goes to the word and to each of its runs.

    The row is then divided by the mean of its own length and the usual one. That keeps some of the evidence that more
    words give, and no row gets longer than 2.
    """

    kind: ClassVar[str] = "words"

    column: str
    style: Style
    words: Sequence[str]
    runs: Sequence[str]
    pairs: Array
    """Ascending, as first·(len(words) + 1) + second. The place after the last word's is the edge of the text."""
    weights: Array
    """Of the words, runs and pairs, which is also the order of the features."""
    rare_weight: float
    """Of any other word, which counts only through its runs."""
    usual_length: float

    @classmethod
    def load(cls, facts: Facts, fields: Fields, prefix: str) -> Words:
        words, runs = (list(map(str, facts[name])) for name in ("words", "runs"))
        pairs = fields.indices(f"{prefix}pairs", f"{prefix}pairs", (len(words) + 1) ** 2)
        weights = fields(f"{prefix}weights", len(words) + len(runs) + len(pairs))
        style = part_named({style: style for style in get_args(Style)}, facts["style"])
        rare_weight, usual_length = float(facts["rare_weight"]), float(facts["usual_length"])
        if not (0 < usual_length < math.inf and math.isfinite(rare_weight)):
            raise ValueError("the scale of its words is no positive number")
        return cls(str(facts["column"]), style, words, runs, pairs, weights, rare_weight, usual_length)

    def save(self, arrays: Arrays, prefix: str) -> Facts:
        arrays |= {f"{prefix}pairs": self.pairs, f"{prefix}weights": self.weights}
        return {
            name: getattr(self, name) for name in ("column", "style", "words", "runs", "rare_weight", "usual_length")
        }

    @property
    def width(self) -> int:
        return len(self.weights)

    @property
    def names(self) -> list[str]:
        runs = map(_run_name, self.runs)
        pairs = [_pair_name(*pair) for pair in self._pair_place]
        return [f"{self.column}: {name}" for name in (*self.words, *runs, *pairs)]

    @cached_property
    def word_place(self) -> dict[str, int]:
        return {word: k for k, word in enumerate([*self.words, EDGE])}

    @cached_property
    def run_place(self) -> dict[str, int]:
        return {run: k for k, run in enumerate(self.runs, len(self.words))}

    @cached_property
    def _pair_place(self) -> dict[tuple[str, str], int]:
        words = np.array([*self.words, EDGE], object)
        pairs = zip(*(words[side].tolist() for side in np.divmod(self.pairs, len(words))), strict=True)
        return {pair: k for k, pair in enumerate(pairs, self.width - len(self.pairs))}

    def matrix(self, texts: Sequence[str], monitor: Monitor) -> Factored:
        return Spelled(self, Corpus(texts, self.style)).matrix(self.usual_length)

    def row(self, text: str) -> Row:
        """What `matrix` gives one text, without the fixed costs of arrays. A word's term includes its runs."""
        words = [word for piece in pieces_of(text, self.style) for word in words_of(piece, self.style)]
        places: list[int] = []
        values: list[float] = []
        terms: list[tuple[str | None, int]] = []
        square, met = 0.0, self._met
        for word, count in Counter(words).items():
            own_places, own_values, own_square, term = met.get(word) or self._spelled(word)
            places += own_places
            values += own_values if count == 1 else [math.sqrt(count) * value for value in own_values]
            square += count * own_square
            terms.append((term, len(places)))
        for pair, count in Counter(pairwise([EDGE, *words, EDGE])).items() if len(self.pairs) else ():
            if (place := self._pair_place.get(pair)) is not None:
                places.append(place)
                values.append(math.sqrt(count) * self._weight_list[place])
                terms.append((_pair_name(*pair), len(places)))
        shrinkage = _shrinkage(math.sqrt(square), self.usual_length)
        return Row(np.fromiter(places, int, len(places)), np.fromiter(values, float, len(values)) * shrinkage, terms)

    @cached_property
    def _met(self) -> dict[str, _Spelling]:
        """The words of the vocabulary that `row` has spelled before."""
        return {}

    def _spelled(self, word: str) -> _Spelling:
        weights, own_place = self._weight_list, self.word_place.get(word)
        size = self.rare_weight if own_place is None else weights[own_place]
        places = [place for place in map(self.run_place.get, runs_of(word, self.style)) if place is not None]
        values = [size * weights[place] for place in places]
        if len(set(places)) < len(places):
            counts = Counter(places)
            places, values = list(counts), [size * math.sqrt(count) * weights[place] for place, count in counts.items()]
        square = math.hypot(size, *values) ** 2
        term = word if self.style == "prose" and (word.isascii() or not is_unspaced(word)) else None
        if own_place is None:
            return places, values, square, term
        return self._met.setdefault(word, ([own_place, *places], [size, *values], square, term))

    def terms(self, W: Array) -> tuple[list[str], Array]:
        """Names that a reader knows, with their weights. Runs are added to their words, unless they stand alone."""
        if self.style != "prose":
            return self.names, W
        n_words, folded = len(self.words), W.copy()
        corpus = Corpus([*self.words, ""], self.style)
        place = _looked_up(self.words, {word: k for k, word in enumerate(corpus.words)})
        folded[:n_words] = np.where(place[:, None] < 0, W[:n_words], Spelled(self, corpus).matrix(1).right[place] @ W)
        shown = np.ones(self.width, bool)
        shown[n_words : n_words + len(self.runs)] = list(map(is_unspaced, self.runs))
        return list(compress(self.names, shown)), folded[shown]

    @cached_property
    def _weight_list(self) -> list[float]:
        return list(self.weights.tolist())


class Spelled:
    """A corpus in the terms of a vocabulary, before its rows are scaled."""

    def __init__(self, vocabulary: Words, corpus: Corpus) -> None:
        self._vocabulary, self._corpus = vocabulary, corpus
        self._places = _looked_up(corpus.words, vocabulary.word_place)
        known = np.flatnonzero(self._places[1:] >= 0) + 1
        weights = np.full(len(corpus.words), vocabulary.rare_weight, np.float32)
        weights[known] = vocabulary.weights[self._places[known]]
        self._sizes = corpus.tally.values(weights)

        names, tally = corpus.runs
        runs = tally.renumbered(_looked_up(names, vocabulary.run_place)[tally.items])
        run_values = runs.values(vocabulary.weights)
        self._features = [(known, self._places[known], np.ones(len(known))), (runs.rows, runs.items, run_values)]
        squares = 1 + np.bincount(runs.rows, run_values**2, len(corpus.words))
        self.lengths = np.sqrt(
            np.bincount(corpus.tally.rows, self._sizes**2 * squares[corpus.tally.items], corpus.n_rows)
        )

    def matrix(self, usual_length: float) -> Factored:
        """The left side has a column for each word of the corpus, and then one for each pair."""
        vocabulary, corpus = self._vocabulary, self._corpus
        n_words, n_pairs = len(corpus.words), len(vocabulary.pairs)
        shrinkage, first_pair = _shrinkage(self.lengths, usual_length).astype(np.float32), vocabulary.width - n_pairs
        in_rows = [(corpus.tally.rows, corpus.tally.items, self._sizes * shrinkage[corpus.tally.rows])]
        if n_pairs:
            pairs = self._pairs()
            values = pairs.values(vocabulary.weights[first_pair:]) * shrinkage[pairs.rows]
            in_rows.append((pairs.rows, n_words + pairs.items, values))
        itself = n_words + np.arange(n_pairs), first_pair + np.arange(n_pairs), np.ones(n_pairs)
        left = sparse_matrix(in_rows, (corpus.n_rows, n_words + n_pairs))
        return Factored(left, sparse_matrix([*self._features, itself], (n_words + n_pairs, vocabulary.width)))

    def _pairs(self) -> Tally:
        known = self._vocabulary.pairs
        found = self._corpus.pairs(self._places, len(self._vocabulary.words) + 1)
        places = np.searchsorted(known[:-1], found.items)
        return found.renumbered(np.where(known[places] == found.items, places, -1))


def _run_name(run: str) -> str:
    """A * stands for the rest of a word, and a bracket for its start or end."""
    start, end = "[" if run.startswith(" ") else "*", "]" if run.endswith(" ") else "*"
    return start + run.strip(" ") + end


def _pair_name(first: str, second: str) -> str:
    return f"{'(start)' if first == EDGE else first} {'(end)' if second == EDGE else second}"


def _shrinkage(length: Array | float, usual_length: float) -> Array:
    return np.asarray(2 / (length + usual_length))


def _looked_up(texts: Sequence[str], places: dict[str, int]) -> Array:
    return np.fromiter(map(places.get, texts, repeat(-1)), np.int64, len(texts))
