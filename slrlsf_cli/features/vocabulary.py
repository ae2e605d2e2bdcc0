"""Which words, runs of characters and pairs a column of text keeps as features, and their weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..numerics.parts import Factored
from .counting import Corpus, stretches
from .tokens import style_of
from .words import Spelled, Words

_MOST_WORDS = 50_000
_MOST_RUNS = 8000
_FEW_PAIRS, _MOST_PAIRS = 4000, 50_000
"""Between these, a pair is kept for every four rows. Rarer runs and pairs gained nothing in validation."""
_LONGEST_WORD = 60
"""A longer one, such as an address or a key, counts only through its runs."""
_PAIR_WEIGHT = 0.7
_SHORT_TEXT, _LONG_TEXT = 25, 75
"""In distinct words. Pairs help with short texts and only add noise to long ones, so they fade out between the two."""
_STYLE_SAMPLE = 1000


def learn_words(column: str, texts: Sequence[str]) -> tuple[Words, Factored]:
    """The vocabulary, and the features of these texts. Nothing is kept that occurs in only one row."""
    corpus = Corpus(texts, style_of(list(texts[:: -(-len(texts) // _STYLE_SAMPLE)])))
    rows_of_word = np.bincount(corpus.tally.items, minlength=len(corpus.words))
    fits = np.fromiter(map(len, corpus.words), int, len(corpus.words)) <= _LONGEST_WORD
    words = _commonest(rows_of_word * fits, _MOST_WORDS, corpus.words)
    runs, run_weights = _runs(corpus, rows_of_word)
    pairs, pair_weights = _pairs(corpus, words)
    vocabulary = Words(
        column,
        corpus.style,
        [corpus.words[k] for k in words.tolist()],
        runs,
        pairs,
        np.concatenate([_rarity(rows_of_word[words], len(texts)), run_weights, pair_weights], dtype=np.float32),
        rare_weight=float(_rarity(np.array(1), len(texts))),
        usual_length=1.0,
    )
    spelled = Spelled(vocabulary, corpus)
    usual_length = float(spelled.lengths.sum() / max(1, np.count_nonzero(spelled.lengths))) or 1.0
    return replace(vocabulary, usual_length=usual_length), spelled.matrix(usual_length)


def _rarity(n_with: Array, n_rows: int) -> Array:
    """The inverse document frequency."""
    return np.asarray(np.log((1 + n_rows) / (1 + np.minimum(n_with, n_rows))) + 1)


def _commonest(n_rows: Array, most: int, names: Sequence[str] | None = None) -> Array:
    """Items in two rows or more. Equally common ones go together, and `names` sort them, so row order has no say."""
    too_rare = max(1, int(np.partition(n_rows, -most - 1)[-most - 1])) if len(n_rows) > most else 1
    kept = np.flatnonzero(n_rows > too_rare)
    return kept if names is None else np.array(sorted(kept.tolist(), key=names.__getitem__), int)


def _runs(corpus: Corpus, rows_of_word: Array) -> tuple[list[str], Array]:
    """Weighted so that a typical word's runs are together as long as the word's own feature."""
    names, tally = corpus.runs
    owners = tally.rows
    n_rows = np.bincount(tally.items, rows_of_word[owners], len(names))
    useful = _in_several_rows(corpus, rows_of_word) & [name != " " for name in names]
    kept = _commonest(n_rows * useful, _MOST_RUNS, names)
    weights = np.zeros(len(names))
    weights[kept] = _rarity(n_rows[kept], corpus.n_rows)
    squares = np.bincount(owners, tally.values(weights) ** 2)
    typical = np.sqrt(np.sort(squares[squares > 0])[np.count_nonzero(squares) // 2]) if len(kept) else 1
    return [names[k] for k in kept.tolist()], weights[kept] / typical


def _in_several_rows(corpus: Corpus, rows_of_word: Array) -> Array:
    """For each run. Two words of the same row may share a run that no other row has."""
    names, tally = corpus.runs
    some_row = np.zeros(len(corpus.words), np.int32)
    some_row[corpus.tally.items] = corpus.tally.rows
    row_of_run = np.zeros(len(names), np.int32)
    row_of_run[tally.items] = some_row[tally.rows]
    elsewhere = (rows_of_word[tally.rows] > 1) | (some_row[tally.rows] != row_of_run[tally.items])
    return np.bincount(tally.items, elsewhere, len(names)) > 0


def _pairs(corpus: Corpus, words: Array) -> tuple[Array, Array]:
    mean_words = len(corpus.tally.rows) / max(1, int(np.count_nonzero(np.bincount(corpus.tally.rows))))
    weight = np.interp(mean_words, (_SHORT_TEXT, _LONG_TEXT), (_PAIR_WEIGHT, 0))
    if corpus.style != "prose" or not weight:
        return np.empty(0, np.int64), np.empty(0)
    places = np.full(len(corpus.words), -1)
    places[words], places[0] = np.arange(len(words)), len(words)
    pairs = corpus.pairs(places, len(words) + 1).items
    starts, n_rows = stretches(pairs)
    kept = _commonest(n_rows, int(np.clip(corpus.n_rows // 4, _FEW_PAIRS, _MOST_PAIRS)))
    return pairs[starts[kept]], weight * _rarity(n_rows[kept], corpus.n_rows)
