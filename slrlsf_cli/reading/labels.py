"""Columns of a sheet that each hold one label."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.sheet import Entries, Sheet
from ..data.texts import TEXT, folded, text_number
from .numbers import UNKNOWN_WORDS

Meaning = Literal["present", "tick", "cross", "absent", "minus one", "unknown"]

_WORDS: dict[Meaning, str] = {
    "present": "true t yes wahr ja vrai oui verdadero sí si sim waar vero",
    "tick": "y ✓ ✔ ✅ ☑ √",
    "cross": "x ×",
    "absent": "false f no n falsch nein faux non falso não onwaar nee ✗ ✘ ❌ ☐",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_NUMBERS: dict[float | None, Meaning] = {1: "present", 0: "absent", -1: "minus one"}
_SIGNS = {"present": 1, "tick": 1, "cross": 1, "absent": -1, "minus one": -1, "unknown": 0}
_AS_EMOJI = "\ufe0f"


class LabelCells:
    """What a cell means, given the texts that the user calls unknown and the meaning of an empty one."""

    def __init__(self, unknown: Collection[str] = (), empty: str | None = None) -> None:
        self._unknown = set(map(folded, unknown))
        self._unknown_numbers = set(map(_number, unknown)) - {None}
        self._empty: Meaning = "absent" if empty == "absent" else "unknown"

    def meaning(self, text: str) -> Meaning | None:
        word = folded(text).removesuffix(_AS_EMOJI)
        if not word:
            return self._empty
        if word in UNKNOWN_WORDS or word in self._unknown or _number(word) in self._unknown_numbers:
            return "unknown"
        return _MEANINGS.get(word) or _NUMBERS.get(_number(word))

    def sign(self, text: str) -> int:
        return _SIGNS[self.meaning(text) or "unknown"]

    def matrix(self, sheet: Sheet, names: Sequence[str]) -> Array:
        """+1, −1 and 0 for unknown."""
        limits.check_cells(sheet.source, "a label matrix", sheet.n_rows, len(names))
        Y = np.empty((len(names), sheet.n_rows), np.int8)
        first: dict[Meaning | None, tuple[str, int]] = {}
        for signs, name in zip(Y, names, strict=True):
            texts, codes = sheet.entries(name).distinct()
            meanings = list(map(self.meaning, texts))
            own = {meaning: (name, int(np.argmax(codes == meanings.index(meaning)))) for meaning in set(meanings)}
            if None in own:
                raise sheet.fault(
                    *own[None],
                    "a label is 1 or 0, TRUE or FALSE, yes or no, x, or empty; if this text means unknown, name it "
                    "with `unknown`",
                )
            if "tick" in own and "cross" in own:
                raise sheet.fault(*own["cross"], "beside ticks that may mean yes or no; write 1 and 0")
            first = own | first
            signs[:] = np.array([_SIGNS[meaning or "unknown"] for meaning in meanings], np.int8)[codes]
        if "minus one" in first and "absent" in first:
            raise sheet.fault(
                *first["minus one"],
                "the labels hold 0 too, so either could mean unknown; say which with `unknown=-1` or `unknown=0`",
            )
        return np.ascontiguousarray(Y.T)

    def retyped(self, sheet: Sheet, names: Sequence[str], Y: Array) -> list[Entries]:
        """The columns with these labels. A changed cell is spelled as most of its kind in its column are."""
        columns = [sheet.entries(name).distinct() for name in names]
        counts = [Counter(dict(zip(texts, np.bincount(codes).tolist(), strict=True))) for texts, codes in columns]
        fallback = {1: "1", -1: "0", 0: "?" if self._empty == "absent" else ""}
        elsewhere = self._usual(sum(counts, Counter()))
        # Beside a -1, or where 0 means unknown, a 0 would be misread.
        if self.sign("0") == 0 or self.meaning(elsewhere.get(-1, "0")) == "minus one":
            fallback[-1] = "-1"
        fallback |= {sign: text for sign, text in elsewhere.items() if sign >= 0}
        retyped = []
        for (texts, codes), own, signs in zip(columns, counts, Y.T, strict=True):
            usual = fallback | self._usual(own)
            changed = np.array(list(map(self.sign, texts)))[codes] != signs
            spellings = np.array([*texts, usual[-1], usual[0], usual[1]], TEXT)
            retyped.append(Entries(spellings[np.where(changed, len(texts) + 1 + signs.astype(int), codes)]))
        return retyped

    def _usual(self, counts: Counter[str]) -> dict[int, str]:
        return {self.sign(text): text for text, _ in reversed(counts.most_common())}


def truth_value(text: str) -> float | None:
    """1 or 0 for a word that means yes or no."""
    meaning = _MEANINGS.get(folded(text)) if len(text) > 1 else None
    return None if meaning is None else float(meaning != "absent")


def _number(text: str) -> float | None:
    return text_number(text.replace(",", ".").replace("−", "-"))
