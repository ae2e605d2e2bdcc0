"""The header of a grid of cells, which CSV files and workbooks share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .. import limits
from ..data.sheet import Entries, Sheet
from ..data.texts import text_number
from ..errors import InputError
from ..reading.request import Request
from .streams import Source

SAMPLE_ROWS = 200
TITLE_ROWS = 30
"""A header that is known by its names is looked for this far down."""


class Record(NamedTuple):
    line: int
    cells: list[Any]


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def find_header(source: Source, sample: Sequence[Record], request: Request, optional: bool = False) -> int | None:
    """Where the header stands among the first rows that are not empty. None if there is none."""
    options = request.options
    if not sample:
        raise InputError(f"{source.name}: has no data rows")
    if len(sample[0].cells) > limits.ATTRIBUTES:
        raise source.error(sample[0].line, f"the file passes the limit of {limits.ATTRIBUTES:,} columns")
    if options.no_header or options.header_line:
        return None if options.no_header else 0
    position = _by_shape([cells for _, cells in sample])
    expected = [request.count_expected(cells) for _, cells in sample[: max(TITLE_ROWS, position + 1)]]
    if max(expected) > expected[position]:
        position = expected.index(max(expected))
    if request.stated("no_header") and not expected[position]:
        return None
    line, cells = sample[position]
    filled = list(filter(is_filled, cells))
    if all(map(_is_number, filled)) and expected[position] < len(filled):
        if optional:
            return None
        raise source.error(
            line, f"this row holds only numbers; pass `no_header`, or `header_line={line}` if it is the header"
        )
    return position


def _is_number(cell: Any) -> bool:
    return text_number(cell.replace(",", ".")) is not None if isinstance(cell, str) else type(cell) in (int, float)


def _by_shape(rows: list[list[Any]]) -> int:
    """A title fills far fewer cells than the header, which fills about as many as the fullest rows do."""
    filled = [sum(map(is_filled, row)) for row in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    is_header = (
        count >= max(min(2, usual), usual - 1, 1) or (2 * count > usual and len(row) >= width)
        for count, row in zip(filled, rows, strict=True)
    )
    return list(is_header).index(True)


def headings(cells: Sequence[Any]) -> list[str]:
    return Entries.from_values(cells).texts()


def named_by_position(sheet: Sheet, request: Request) -> Sheet:
    """A file without a header has the schema's columns, or those less the labels, or just its features."""
    if sheet.headers or not (schema := request.schema):
        return sheet
    every = [name for name in schema.by_name if name not in schema.spelling.added_names]
    labels = set(schema.names("label", "tags"))
    dropped: list[set[str]] = [set(), labels, {*labels, *schema.left_out}]
    layouts = [[name for name in every if name not in names] for names in dropped]
    for names in layouts:
        if len(names) == len(sheet.columns):
            return replace(sheet, columns=dict(zip(names, sheet.columns.values(), strict=True)))
    raise InputError(
        f"{sheet.source}: has {len(sheet.columns)} columns and no header, so they go by position; the training file "
        f"had {len(layouts[0])}, or {len(layouts[1])} without its labels"
    )
