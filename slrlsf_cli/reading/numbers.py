"""A column's cells as numbers, under either decimal mark and with any unit."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.sheet import Entries
from ..data.texts import TRUTH, floats, folded, numbered, text_number

UNKNOWN_WORDS = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "unknown", "\\n"})
_MISSING_WORDS = UNKNOWN_WORDS | {"none", "nil", "missing", ".", "-", "--", "–", "—", "#div/0!", "#value!", "#num!"}
"""Of a number. Of a label, `none` or a dash could also mean absent."""
_AS_NAN = {spell(word): "nan" for word in _MISSING_WORDS for spell in (str.lower, str.upper, str.title)}

_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₽₩]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|Rs\.?|kr\.?"
_IS_CURRENCY = re.compile(_CURRENCY, re.I)
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?\s*(?P<before>{_CURRENCY})?\s*(?P<inner_open>\()?(?P<inner_sign>[-+])?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?(?:[eE][-+]?\d+)?)(?P<late_sign>-)?\s*"
    rf"(?P<after>[%‰]|{_CURRENCY}|(?:[^\W\d_]|°)(?:[^\W\d_]|[/ .]){{0,19}}(?:(?<=m)[23])?)?(?P<close>\))?"
)
_ACCOUNTING_ZERO = re.compile(rf"(?:{_CURRENCY})\s*-|-\s*(?:{_CURRENCY})")
_GROUP_MARK = re.compile(r"[,\s'’]")
_GROUPED = re.compile(r"(?:[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?")
_AMBIGUOUS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
_PLAIN_MARKS = str.maketrans("−－．，％０１２３４５６７８９", "--.,%0123456789")
_SWAPPED = str.maketrans(",.", ".,")
_LONGEST = 60
"""Characters of a number with its unit. Longer text is not worth matching."""
_MAGNITUDES = {"k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
_COMMON_UNIT = 0.1
"""Text after a number is a unit if this share of the cells has it. Otherwise it is a street's name or the like."""
_NO_NUMBER = np.inf


class _Cell(NamedTuple):
    point: float = _NO_NUMBER
    comma: float = _NO_NUMBER
    unit: str = ""


class NumberCells:
    """Each reading is an array with NaN for an unknown cell, and infinity for one that cannot be read so."""

    def __init__(self, entries: Entries, missing: Collection[str] = ()) -> None:
        self._entries = entries
        self._missing = set(map(folded, missing))
        self._missing_numbers = [number for text in missing if (number := text_number(text)) is not None]
        self._plain = self._read_plainly()

    def _read_plainly(self) -> tuple[Array, str | None] | None:
        """The quick way, for bare numbers that leave no doubt: their values, and the decimal mark that they show."""
        if self._entries.typed is None:
            values = self._finished(np.full(len(self._entries.stored), np.nan))  # type: ignore[arg-type]
            return None if np.isinf(values).any() else (values, None)
        texts = self._entries.typed.tolist()
        joined = "".join(texts)
        marks = [mark for mark in ".," if mark in joined]
        if len(marks) > 1:
            return None
        pointed = [text.replace(",", ".") for text in texts] if marks == [","] else texts
        values, wrong = floats(pointed)
        if wrong is not None:
            values, wrong = floats(list(map(_AS_NAN.get, pointed, pointed)))
        marked = (text for text in texts if marks[0] in text and text not in _AS_NAN) if marks else iter(())
        if wrong is not None or (marks and all(map(_AMBIGUOUS.fullmatch, islice(marked, 1000)))):
            return None
        values = self._finished(values)
        return None if np.isinf(values).any() else (values, marks[0] if marks else None)

    def _finished(self, values: Array) -> Array:
        if (stored := self._entries.stored) is not None:
            values = np.where(np.isnan(stored), values, stored)
        values[np.abs(values) > limits.MAGNITUDE] = _NO_NUMBER
        if self._missing_numbers:
            values[np.isin(values, self._missing_numbers)] = np.nan
        return values

    @cached_property
    def _readings(self) -> tuple[Array, Array, Array]:
        """Under a decimal point, under a decimal comma, and each cell's unit."""
        typed, stored, _ = self._entries
        texts, codes = numbered([""] * len(stored) if typed is None else typed.tolist())  # type: ignore[arg-type]
        cells = [_Cell(np.nan, np.nan) if folded(text) in self._missing else _parsed(text) for text in texts]
        point, comma, units = zip(*cells, strict=True)
        return self._finished(np.array(point)[codes]), self._finished(np.array(comma)[codes]), np.array(units)[codes]

    @cached_property
    def shows(self) -> set[str]:
        """The decimal marks that some cell proves."""
        if self._plain:
            return {self._plain[1]} if self._plain[1] else set()
        return {mark for mark in ".," if self.only_under(mark).any()}

    def only_under(self, mark: str) -> Array:
        point, comma, _ = self._readings
        own, other = (point, comma) if mark == "." else (comma, point)
        return np.asarray(np.isfinite(own) & np.isinf(other))

    def ambiguous(self) -> Array:
        """The rows of cells like 1,234, which may be a fraction or thousands."""
        if self._plain and not self.shows:
            return np.empty(0, int)
        point, comma, _ = self._readings
        return np.flatnonzero(np.isfinite(point) & np.isfinite(comma) & (point != comma))

    def read(self, mark: str) -> Array:
        """A cell that only the other mark fits is read by that one."""
        if self._plain and self._plain[1] in (None, mark):
            return self._plain[0]
        point, comma, _ = self._readings
        own, other = (point, comma) if mark == "." else (comma, point)
        return np.where(np.isinf(own), other, own)

    @cached_property
    def unit(self) -> str:
        """That of most cells. A currency need not be in every one."""
        if self._plain:
            return ""
        counts = Counter(self._readings[2][self._nonzero].tolist())
        usual = next((unit for unit, _ in counts.most_common(2) if unit), "")
        return usual if _IS_CURRENCY.fullmatch(usual) or counts[usual] >= counts[""] else ""

    @property
    def _nonzero(self) -> Array:
        values = self.read(".")
        return np.asarray(np.isfinite(values) & (values != 0))

    def misfits(self) -> Array:
        """The rows that keep the column from being numbers with one unit and one decimal mark."""
        if self._plain:
            return np.empty(0, int)
        units = self._readings[2]
        bare_is_fine = (units == "") & (~self._nonzero | bool(_IS_CURRENCY.fullmatch(self.unit)))
        odd = np.isinf(self.read(".")) | ((units != self.unit) & ~bare_is_fine)
        if len(self.shows) > 1:
            odd |= min(self.only_under(","), self.only_under("."), key=np.count_nonzero)
        return np.flatnonzero(odd)

    def misfits_under(self, unit: str, percent_is_share: bool) -> Array:
        """The rows that are no numbers in the unit of an earlier file. They may leave it out where that is safe."""
        values = self.read(".")
        units = np.full(len(values), "") if self._plain else self._readings[2]
        allowed = [unit, ""]
        if not unit and not self._plain:
            currencies = [own for own in np.unique(units).tolist() if _IS_CURRENCY.fullmatch(own)]
            allowed += currencies[:1] + ["%"] * percent_is_share
        odd = np.isinf(values) | ~np.isin(units, allowed)
        if unit in _MAGNITUDES:
            odd |= (units == "") & self._nonzero
        if unit == "%":
            typed = True if self._entries.stored is None else np.isnan(self._entries.stored)
            odd |= (units == "") & (np.abs(values) > 1) & typed
        return np.flatnonzero(odd)

    def filled(self) -> Array:
        return np.asarray(~np.isnan(self.read(".")))

    def like_numbers(self) -> Array:
        """Which cells are numbers, bare or with a unit that is common here."""
        units = self._readings[2]
        names, counts = np.unique(units[self.filled()], return_counts=True)
        common = ["", *names[counts >= _COMMON_UNIT * counts.sum()].tolist()]
        return np.asarray(np.isfinite(self.read(".")) & np.isin(units, common))


def _parsed(text: str) -> _Cell:
    text = text.strip().translate(_PLAIN_MARKS)
    if (word := text.lower()) in _MISSING_WORDS or word in TRUTH:
        return _Cell(TRUTH.get(word, np.nan), TRUTH.get(word, np.nan))
    if _ACCOUNTING_ZERO.fullmatch(text):
        return _Cell(0.0, 0.0)
    if len(text) > _LONGEST or not (match := _DRESSED.fullmatch(text.removeprefix("'"))):
        number = text_number(text)
        return _Cell() if number is None else _Cell(number, _NO_NUMBER if "." in text else number)
    in_brackets = bool(match["open"] or match["inner_open"])
    signs = [sign for sign in match.group("sign", "inner_sign", "late_sign") if sign]
    if in_brackets != bool(match["close"]) or len(signs) + in_brackets > 1:
        return _Cell()
    factor = _MAGNITUDES.get(match["after"].lower()) if match["before"] and match["after"] else 1
    if factor is None:
        return _Cell()
    unit, digits = _unit(match["before"] or match["after"] or ""), match["digits"]
    sign = -1 if in_brackets or signs == ["-"] else 1
    point, comma = (sign * factor * _value(own, unit) for own in (digits, digits.translate(_SWAPPED)))
    # Those who put these before an amount write decimal points.
    if match["before"] in ("$", "£", "¥") and np.isfinite(point) and point != comma:
        comma = _NO_NUMBER
    return _Cell(point, comma, unit)


def _unit(text: str) -> str:
    unit = text.strip(" .")
    # Letter case tells mW from MW, and Mb from MB.
    if re.fullmatch(r"[mM](?:[WVJ]h?|Pa|[Bb])|[GT][Bb]", unit):
        return unit
    unit = unit.lower()
    return unit.removesuffix("s") if len(unit) > 3 or unit in ("lbs", "kgs", "hrs", "yrs") else unit


def _value(digits: str, unit: str) -> float:
    """With a decimal point. Thousands may be marked by commas, spaces or apostrophes."""
    plain = _GROUP_MARK.sub("", digits) if _GROUPED.fullmatch(digits) else digits
    if (number := text_number(plain)) is None:
        return _NO_NUMBER
    # The exponent rounds as the typed fraction would, where a division might not.
    return (text_number(f"{plain}e-2") or number / 100) if unit == "%" else number
