"""The first reading of a sheet's columns, which decides from their cells what each one is."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dates import compact_dates, mostly_dates
from ..data.identifiers import is_identifier, named_like_an_id
from ..data.prose import is_text
from ..data.schema import Kind, NumberFormat
from ..data.sheet import Entries, Sheet
from ..data.strings import text_column
from ..data.table import Attribute
from ..data.texts import text_number
from ..errors import InputError
from .categories import category_column
from .numbers import NumberCells

_FEW = 12
"""So many different numbers among words, each of them repeated, are categories such as versions or grades."""
_FIRST_ROWS = 200
_SAMPLED = 50
_ADDRESS = re.compile(r"[12]\d\d(?:\.[0-2]\d\d){3}")


class Guess(NamedTuple):
    columns: list[tuple[Attribute, Array]]
    decimal: str | None
    formats: dict[str, NumberFormat]
    """Of the columns of numbers that differ from the sheet's."""


def guess_columns(
    sheet: Sheet, names: Sequence[str], kinds: Mapping[str, Kind], kept: Collection[str] = (), strict: bool = True
) -> Guess:
    """`kinds` has those that the user has settled, and `kept` the columns that must be features of some kind.

    Unless `strict`, a column of numbers with something else among them is text rather than an error.
    """
    columns: dict[str, tuple[Attribute, Array]] = {}
    numbers: dict[str, NumberCells] = {}
    for name in names:
        entries = sheet.entries(name)
        is_open = name not in kinds and name not in kept
        if kinds.get(name, "category") != "category" or (is_open and _reads_as_text(name, entries)):
            columns[name] = text_column(name, entries)
        elif name in kinds or entries.categorical:
            columns[name] = category_column(name, entries, sheet.missing)
        elif not (misfits := (cells := NumberCells(entries, sheet.missing)).misfits()).size:
            if _are_compact_dates(entries, cells):
                columns[name] = text_column(name, entries)
            elif _only_look_like_numbers(entries):
                columns[name] = _category_or_text(sheet, name, cells, name in kept)
            else:
                numbers[name] = cells
        else:
            texts, codes = entries.distinct()
            filled = np.unique(codes[cells.filled()]).tolist()
            if mostly_dates([texts[k] for k in filled]):
                columns[name] = text_column(name, entries)
            elif strict and _meant_as_numbers(cells, codes) and not named_like_an_id(name):
                raise _not_a_number(sheet, name, int(misfits[0]))
            else:
                columns[name] = _category_or_text(sheet, name, cells, name in kept)

    decimal = sheet.decimal or _decimal_mark(sheet, numbers.values())
    formats = {}
    for name, cells in numbers.items():
        values, own = _read_numbers(sheet, name, cells, decimal)
        columns[name] = Attribute(name), values
        if own != NumberFormat(decimal):
            formats[name] = own
    return Guess([columns[name] for name in names], decimal, formats)


def number_columns(sheet: Sheet, names: Sequence[str]) -> list[Array]:
    """Columns that may hold nothing but numbers and empty cells."""
    numbers = {name: NumberCells(sheet.entries(name)) for name in names}
    for name, cells in numbers.items():
        if (misfits := cells.misfits()).size:
            raise sheet.fault(name, int(misfits[0]), "it takes only numbers")
    decimal = _decimal_mark(sheet, numbers.values())
    return [_read_numbers(sheet, name, cells, decimal)[0] for name, cells in numbers.items()]


def _reads_as_text(name: str, entries: Entries) -> bool:
    """Numbers are ruled out on a sample, since looking for them in every long text takes time."""
    if entries.typed is None or not _mostly_words(entries.take(slice(None, None, 1 + len(entries.typed) // _SAMPLED))):
        return False
    texts, codes = entries.distinct()
    return not mostly_dates(texts) and is_text(name, texts, np.bincount(codes).tolist())


def _mostly_words(entries: Entries) -> bool:
    """Of its different texts, if it has any."""
    texts = [text for text in entries.distinct()[0] if text.strip()]
    if texts and all(text_number(text) is not None for text in texts):
        return False
    return not texts or 2 * NumberCells(Entries.from_values(texts)).like_numbers().sum() < len(texts)


def _are_compact_dates(entries: Entries, cells: NumberCells) -> bool:
    first = entries.take(np.flatnonzero(cells.filled())[:1]).texts()
    starts_like_one = any(len(text) == 8 and text.isdecimal() for text in first)
    return starts_like_one and compact_dates(entries.take(cells.filled()).texts())


def _only_look_like_numbers(entries: Entries) -> bool:
    """Network addresses, and a few versions among which 1.10 is not 1.1."""
    if entries.typed is None or len(first := set(entries.typed[:_FIRST_ROWS].tolist()) - {""}) == 0:
        return False
    if all(map(_ADDRESS.fullmatch, first)):
        return True
    texts = set(entries.distinct()[0]) if len(first) <= _FEW and all("." in text for text in first) else set()
    return len(texts) <= _FEW and any(text.endswith((".10", ".20")) and text[:-1] in texts for text in texts)


def _meant_as_numbers(cells: NumberCells, codes: Array) -> bool:
    """Of a column with some cell that is no number."""
    filled, numeric = cells.filled(), cells.like_numbers()
    n_numbers, n_words = len(np.unique(codes[numeric])), len(np.unique(codes[filled & ~numeric]))
    most_cells = 2 * numeric.sum() > filled.sum()
    if n_numbers > _FEW:
        return bool(most_cells or n_numbers > n_words)
    return bool(most_cells and numeric.sum() < 2 * n_numbers)


def _category_or_text(sheet: Sheet, name: str, cells: NumberCells, kept: bool) -> tuple[Attribute, Array]:
    attribute, codes = category_column(name, sheet.entries(name), sheet.missing)
    differs_by_row = is_identifier(len(attribute.values), int(cells.filled().sum()))
    return text_column(name, sheet.entries(name)) if differs_by_row and not kept else (attribute, codes)


def _decimal_mark(sheet: Sheet, columns: Collection[NumberCells]) -> str | None:
    """The one that the columns agree on. A point is taken for granted unless semicolons divide the cells."""
    shown = set().union(*(cells.shows for cells in columns))
    if shown:
        return shown.pop() if len(shown) == 1 else None
    return None if sheet.delimiter == ";" or any(_marks_with(",", cells) for cells in columns) else "."


def _marks_with(mark: str, cells: NumberCells) -> bool:
    """Whether an ambiguous cell has this mark in it, and so is smaller under it."""
    rows = cells.ambiguous()
    return bool(rows.size and (np.abs(cells.read(mark)[rows]) < 1000).any())


def _read_numbers(sheet: Sheet, name: str, cells: NumberCells, decimal: str | None) -> tuple[Array, NumberFormat]:
    mark = sheet.decimal or next(iter(cells.shows), decimal)
    if sheet.decimal:
        require_mark(sheet, name, cells)
    if mark is None and (rows := cells.ambiguous()).size:
        raise ambiguous_number(sheet, name, int(rows[0]))
    return cells.read(mark or "."), NumberFormat(mark, cells.unit)


def require_mark(sheet: Sheet, name: str, cells: NumberCells) -> None:
    """No cell may contradict the decimal mark that the user has stated."""
    for other in cells.shows - {sheet.decimal}:
        raise sheet.fault(name, int(cells.only_under(other).argmax()), f"that does not fit `decimal={sheet.decimal!r}`")


def ambiguous_number(sheet: Sheet, name: str, row: int) -> InputError:
    return sheet.fault(name, row, "this may be a fraction or thousands; pass `decimal='.'` or `decimal=','`")


def _not_a_number(sheet: Sheet, name: str, row: int) -> InputError:
    return sheet.fault(
        name,
        row,
        "most of the column is numbers, which need one unit and one decimal mark. Correct the cell, or name its text "
        "with `missing` if it means unknown. If the column holds no numbers, name it with `categories`, `ids` or "
        "`ignore`",
    )
