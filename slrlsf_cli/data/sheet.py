"""Named columns of cells as people typed them, before anything is made of them."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError, quoted
from .texts import TEXT, number_text, numbered, require_distinct, unprotect

_EXACT_INTEGERS = 2**53


class Entries(NamedTuple):
    """The cells of one column. A workbook or a frame may store a number, which has no spelling to guess."""

    typed: Array | None
    """Text, empty where a number is stored. None if there is no text at all."""
    stored: Array | None = None
    """Numbers, NaN where there is none. None if there is no number at all."""
    categorical: bool = False
    """Whether the source declares these to be categories."""

    @classmethod
    def from_values(cls, values: Sequence[Any] | Array) -> Entries:
        """From Python's or NumPy's values, with None or NaN for an empty cell."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
            numbers = values.astype(float)
            if values.dtype.kind == "f" or np.abs(numbers).max(initial=0) < _EXACT_INTEGERS:
                return cls(None, numbers)
        kinds = set(map(type, values))
        if kinds == {str}:
            # Half of a surrogate pair, as in an emoji that was cut, is spelled out below.
            with suppress(UnicodeError, TypeError):
                return cls(np.array(values, TEXT))
        if kinds == {float}:
            return cls(None, np.array(values, float))
        cells = list(map(_cell, values))
        stored = np.array([math.nan if isinstance(cell, str) else cell for cell in cells])
        typed = np.array([cell if isinstance(cell, str) else "" for cell in cells], TEXT)
        return cls(typed, None if np.isnan(stored).all() else stored)

    def take(self, rows: Array | slice) -> Entries:
        typed, stored = (None if own is None else own[rows] for own in self[:2])
        return Entries(typed, stored, self.categorical)

    def texts(self) -> list[str]:
        """Every cell as text."""
        if self.stored is None:
            assert self.typed is not None
            return list(self.typed.tolist())
        typed = [""] * len(self.stored) if self.typed is None else self.typed.tolist()
        return [text if x != x else number_text(x) for text, x in zip(typed, self.stored.tolist(), strict=True)]

    def distinct(self) -> tuple[list[str], Array]:
        """The different texts, and which of them each cell has."""
        if self.typed is not None:
            return numbered(self.texts())
        numbers, codes = np.unique(self.stored, return_inverse=True)  # type: ignore[call-overload]
        return Entries(None, numbers).texts(), codes


def _cell(value: Any) -> str | float:
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, Integral) and not isinstance(value, np.timedelta64):
        return float(value) if abs(int(value)) < _EXACT_INTEGERS else str(value)
    # pandas' own empty values are known by name, which spares its import.
    if value is None or type(value).__name__ in ("NAType", "NaTType") or str(value) == "NaT":
        return ""
    if type(value).__name__ == "Decimal":
        return float(value)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        return json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else _listed(item))
    return str(value)


def _listed(item: Any) -> list[Any] | str:
    return sorted(item, key=str) if isinstance(item, set) else str(item)


@dataclass
class EarlierMarks:
    """What the earlier batches of a file had of decimal marks, by column."""

    shown: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    assumed: dict[str, str] = field(default_factory=dict)
    """By which a cell like 1,234 has been read."""


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    columns: Mapping[str, Entries]
    """Of the whole file. `entries` gives the cells of `rows`."""
    headers: Mapping[str, str]
    """Each column's heading as it was typed; nothing for a file without a header."""
    lines: Array
    """Where each row of the file starts."""
    place: str = "line"
    """What messages call one of those."""
    delimiter: str | None = None
    decimal: str | None = None
    """The decimal mark, if the user has stated it."""
    missing: tuple[str, ...] = ()
    """Further feature cells that the user says are unknown."""
    rows: Array | slice | None = None
    continues: bool = False
    """Whether the file has further rows."""

    @classmethod
    def headed(
        cls, source: str, headers: Sequence[str] | None, columns: Sequence[Entries], lines: Array, **details: Any
    ) -> Sheet:
        """A column without a heading is `column1` or the like, and is passed over if it is empty too."""
        given = [""] * len(columns) if headers is None else list(headers)
        counts = Counter(header.strip() for header in given)
        names = [unprotect(h.strip() if counts[h.strip()] == 1 or not h.strip() else h) for h in given]
        names = [name or f"column{j + 1}" for j, name in enumerate(names)]
        kept = [j for j, header in enumerate(given) if headers is None or header.strip() or _is_used(columns[j])]
        require_distinct((names[j] for j in kept), source)
        typed = {} if headers is None else {names[j]: given[j] for j in kept}
        return cls(source, {names[j]: columns[j] for j in kept}, typed, lines, **details)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def n_rows(self) -> int:
        return len(self.lines if self.rows is None else self.lines[self.rows])

    def entries(self, name: str) -> Entries:
        return self.columns[name] if self.rows is None else self.columns[name].take(self.rows)

    def texts(self, name: str) -> list[str]:
        return self.entries(name).texts()

    def take_rows(self, rows: Array | slice) -> Sheet:
        if self.rows is None:
            return replace(self, rows=rows)
        own = np.arange(len(self.lines))[self.rows] if isinstance(self.rows, slice) else self.rows
        return replace(self, rows=own[rows])

    def renamed(self, names: Mapping[str, str]) -> Sheet:
        columns = {names.get(name, name): entries for name, entries in self.columns.items()}
        return replace(self, columns=columns, headers={names.get(n, n): typed for n, typed in self.headers.items()})

    def only(self, names: Collection[str]) -> Sheet:
        return replace(self, columns={name: entries for name, entries in self.columns.items() if name in names})

    def error(self, row: int, problem: str) -> InputError:
        line = (self.lines if self.rows is None else self.lines[self.rows])[row]
        return InputError(f"{self.source}, {self.place} {line}: {problem}")

    def fault(self, name: str, row: int, problem: str) -> InputError:
        return self.error(row, f"column {quoted(name)} holds {quoted(self.texts(name)[row])}; {problem}")


def _is_used(entries: Entries) -> bool:
    return any(map(str.strip, entries.texts()))
