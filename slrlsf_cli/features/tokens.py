"""How a text falls into words, and a word into runs of characters. Models store the results, so these never change."""

import re
import unicodedata
from typing import Literal

from ..data.texts import SYLLABLES, UNSPACED

Style = Literal["prose", "code", "cased code"]
"""A code, such as a SMILES string or a part number, is one word."""

EDGE = "\0"
"""Stands as a word before and after each text, so that a pair can mark the first word or the last."""

_PROSE_RUNS = (4,)
"""Runs of three and five as well double the work, and gained nothing in validation."""
_CODE_RUNS = (1, 2, 3, 4, 5)
_SYLLABLE_RUNS = (1, 2)
_UNSPACED_RUNS = (2, 3, 4)


class _Spacing(dict[int, str]):
    """For `str.translate`: sets punctuation and symbols apart, and drops invisible marks such as soft hyphens."""

    def __missing__(self, code: int) -> str:
        character = "'" if chr(code) == "’" else chr(code)
        category = unicodedata.category(character)
        self[code] = "" if category == "Cf" else f" {character} " if category[0] in "PS" else character
        return self[code]


_SPACING = _Spacing()


def pieces_of(text: str, style: Style) -> list[str]:
    """What spaces set apart. Pieces repeat, so the slower `words_of` need only see each once."""
    text = text.replace(EDGE, " ")
    if style == "prose":
        return text.split()
    return [" ".join(pieces)] if (pieces := text.split()) else []


def words_of(piece: str, style: Style) -> list[str]:
    if piece.isascii() and piece.isalnum() and style == "prose":
        return [piece.lower()]
    if not piece.isascii():
        piece = unicodedata.normalize("NFKC", piece)
    if style != "cased code":
        piece = piece.casefold()
    return piece.translate(_SPACING).split() if style == "prose" else [piece]


def runs_of(word: str, style: Style) -> list[str]:
    """Its character n-grams. A space marks the word's start or end."""
    sizes: tuple[int, ...] = _PROSE_RUNS if style == "prose" else _CODE_RUNS
    padded = f" {word} "
    if not word.isascii():
        if re.search(SYLLABLES, word):
            sizes, padded = _SYLLABLE_RUNS, word
        elif re.search(UNSPACED, word):
            sizes = _UNSPACED_RUNS
    return [padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)]


def is_unspaced(text: str) -> bool:
    """Whether it is in a script where a run of characters may well be a whole word."""
    return bool(re.search(SYLLABLES, text) or re.search(UNSPACED, text))


def style_of(texts: list[str]) -> Style:
    """From a sample of a column. Letter case counts in codes that mix both, as SMILES does."""
    filled = [text.strip() for text in texts if text.strip()]
    codes = [text for text in filled if text.isascii() and len(text.split()) == 1]
    characters = sum(map(len, filled))
    if 10 * sum(map(len, codes)) < 9 * characters:
        return "prose"
    mixed = sum(text[1:] not in (text[1:].lower(), text[1:].upper()) for text in codes)
    return "cased code" if 10 * mixed > len(codes) else "code"
