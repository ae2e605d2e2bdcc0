"""Which columns hold text that is worth reading, as against categories and ids."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from .identifiers import is_identifier, named_like_an_id, numbers_rows
from .texts import SYLLABLES, UNSPACED

_SAMPLE = 500
_SAMPLE_CHARACTERS = 300
_SENTENCE, _PHRASE = 4, 1.5
"""Mean words of a value. Text keeps each word as a feature, so to take a category for text costs little."""
_REMARK = 6
"""Words, more than the name of a category has."""
_FEW_SENTENCES, _FEW_PHRASES, _FEW_CODES = 4, 12, 50
"""Up to so many different values, a column that repeats them is a choice from a list."""
_ROWS_A_CODE = 10
"""With more, each code has rows enough to be learned as a category."""
_DIGITS = re.compile(r"\d+")
_EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff]"
_FILE = re.compile(r"(?!\w+://)[^@]*[/\\\d][^@]*\.[a-z][a-z\d]{1,3}", re.IGNORECASE)
_PREFIXED = re.compile(r"[A-Za-z]+[-_#]?(\d{1,15})")
_HASH = re.compile(r"(?:[a-z]+[-_:])?[{]?[\da-f-]{6,}[}]?|(?:[A-Za-z]+[-_:])?[{]?[\dA-F-]{6,}[}]?")


def is_text(name: str, values: Sequence[str], counts: Sequence[int]) -> bool:
    """Given a column's different values and how many rows have each. The commonest may be a filler such as n/a."""
    used = {value: count for value, count in zip(values, counts, strict=False) if count and value.strip()}
    values = list(used)
    # As a category, a remark in a column that is mostly blank would be stored whole.
    if len(used) <= _FEW_PHRASES and any(count == 1 and _word_count(own) >= _REMARK for own, count in used.items()):
        return True
    sample = [value.strip()[:_SAMPLE_CHARACTERS] for value in values[:: 1 + len(values) // _SAMPLE]]
    # Values that differ only in their digits are numbered, unless they are sentences with several figures.
    shapes = [_DIGITS.sub("0", value) for value in sample]
    if len(set(shapes)) < 2 and not (shapes and shapes[0].count("0") > 1 and _word_count(shapes[0]) >= _REMARK):
        return False
    n_rows = sum(counts) - max(counts) + 1
    differ_by_row, mean_words = is_identifier(len(values), n_rows), sum(map(_word_count, sample)) / len(sample)
    if mean_words >= _SENTENCE:
        return differ_by_row or len(values) > _FEW_SENTENCES
    if named_like_an_id(name):
        return False
    if mean_words >= _PHRASE:
        return differ_by_row or (len(values) > _FEW_PHRASES and _share_words(set(shapes)))
    many = len(values) > _FEW_CODES and n_rows < _ROWS_A_CODE * len(values)
    return (differ_by_row or many) and not _are_keys(values, sample) and _share_parts(shapes)


def _word_count(text: str) -> float:
    """Without spaces, a word is about two Chinese characters, or five Thai ones."""
    if text.isascii():
        return len(text.split())
    return max(
        len(text.split()),
        len(re.findall(_EMOJI, text)),
        len(re.findall(SYLLABLES, text)) / 2,
        len(re.findall(UNSPACED, text)) / 5,
    )


def _share_words(values: set[str]) -> bool:
    """Names of places or teams each have a word of their own. Phrases are made of the same ones."""
    words = [word for value in values for word in re.findall(SYLLABLES, value) or value.casefold().split()]
    return 2 * len(set(words)) <= len(words)


def _are_keys(values: Sequence[str], sample: Sequence[str]) -> bool:
    """Hashes, names of files, or one running number behind several prefixes, as in BUG-1001 and OPS-1002."""
    if _nearly_all(_HASH.fullmatch(own) and _DIGITS.search(own) for own in sample) or _nearly_all(
        map(_FILE.fullmatch, sample)
    ):
        return True
    if not _nearly_all(map(_PREFIXED.fullmatch, sample)):
        return False
    return numbers_rows(np.array([float(match[1]) for match in map(_PREFIXED.fullmatch, values) if match]), "code")


def _nearly_all(found: Iterable[object]) -> bool:
    return bool(np.mean(list(map(bool, found))) >= 0.9)


def _share_parts(shapes: Sequence[str]) -> bool:
    """Whether most codes have a part that sets a family of them apart. Random keys have none."""
    start = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*shapes, strict=False)))
    parts = [
        {own for own in _triples(f" {shape[start:]} ") if len(own.replace("0", "").strip()) >= 2} for shape in shapes
    ]
    counts = Counter(part for own in parts for part in own)
    families = {part for part, count in counts.items() if max(4, 0.02 * len(shapes)) <= count <= 0.9 * len(shapes)}
    return 2 * sum(not families.isdisjoint(own) for own in parts) > len(shapes)


def _triples(text: str) -> list[str]:
    return [text[start : start + 3] for start in range(len(text) - 2)]
