"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any

import numpy as np
import python_calamine as calamine

from .. import limits
from ..data.dataset import Dataset
from ..data.sheet import Entries, Sheet
from ..data.texts import matched
from ..errors import InputError, listed, quoted
from ..reading.request import Request
from ..reading.sheets import read_sheet
from .grids import SAMPLE_ROWS, TITLE_ROWS, Record, find_header, headings, is_filled, named_by_position
from .streams import Source

_UNCOMPUTED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_FAR_CELL = re.compile(rb'<c r="([A-Z]{3})(\d{5,7})"[^<>]*[^/]>')


def read(source: Source, request: Request) -> Dataset:
    # calamine knows merged cells in every format but OpenDocument, whose first entry has this name.
    merges = source.stream.peek(38)[30:38] != b"mimetype"
    stream = source.seekable()
    try:
        _inspect(source, stream)
        stream.seek(0)
        with calamine.CalamineWorkbook.from_filelike(stream) as book:
            own = _chosen_sheet(source, book, partial(book.get_sheet_by_name, load_merged_cells=merges), request)
            rows, merged = own.to_python(skip_empty_area=False), (merges and own.merged_cell_ranges) or ()
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"{source.name}: is truncated, locked by a password or no workbook ({error})") from None

    first_line = request.options.header_line or 1
    records = [Record(line, row) for line, row in enumerate(rows, 1) if line >= first_line and any(map(is_filled, row))]
    position = find_header(source, records[:SAMPLE_ROWS], request)
    _fill_merged(rows, merged, below=0 if position is None else records[position].line)
    header = None if position is None else records[position].cells
    body = [record for record in records[0 if position is None else position + 1 :] if record.cells != header]
    if not body:
        raise InputError(f"{source.name}: has no data rows below its header")
    columns = [Entries.from_values(cells) for cells in zip(*(cells for _, cells in body), strict=True)]
    lines = np.array([line for line, _ in body])
    sheet = Sheet.headed(source.name, header and headings(header), columns, lines, place="row")
    return read_sheet(named_by_position(sheet, request), request)


def _inspect(source: Source, stream: IO[bytes]) -> None:
    """Refuse what calamine would read as empty cells, or hold as a grid too large for memory."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > (limit := limits.unpacked_limit(stream.seek(0, 2))):
            raise InputError(f"{source.name}: its content passes the limit of {limit:,} bytes for a file of this size")
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            text = archive.read(name)
            for end in _UNCOMPUTED.finditer(text) if b"<f" in text else ():
                # A formula may come out as the empty text, and the cell's type then says so.
                if b't="str"' not in text[text.rfind(b"<c ", 0, end.start()) : end.start()]:
                    raise InputError(
                        f"{source.name}: has formulas that were never calculated; open it in a spreadsheet and save it"
                    )
            if far := _FAR_CELL.search(text):
                column = sum((letter - ord("@")) * 26**k for k, letter in enumerate(reversed(far[1])))
                if column * int(far[2]) > limits.WORKBOOK_CELLS:
                    raise InputError(
                        f"{source.name}: with cell {(far[1] + far[2]).decode()}, a sheet passes the limit of "
                        f"{limits.WORKBOOK_CELLS:,} cells; clear stray cells, or save it as CSV"
                    )


def _chosen_sheet(source: Source, book: Any, load: Callable[[str], Any], request: Request) -> Any:
    """The one that is named, or else the only visible one that has the expected columns."""
    if wanted := request.options.sheet:
        if not (found := matched([wanted], book.sheet_names)):
            raise InputError(f"{source.name}: has no sheet {quoted(wanted)}, only {listed(book.sheet_names, 12)}")
        return load(found[wanted])
    visible = (own.name for own in book.sheets_metadata if own.visible == calamine.SheetVisibleEnum.Visible)
    sheets = [sheet for sheet in map(load, visible) if sheet.height]
    if not sheets:
        raise InputError(f"{source.name}: has no data rows")
    if len(sheets) > 1:
        expected = [max(map(request.count_expected, sheet.to_python(nrows=TITLE_ROWS))) for sheet in sheets]
        sheets = [sheet for sheet, count in zip(sheets, expected, strict=True) if 2 * count >= max(expected)]
    if len(sheets) > 1:
        raise InputError(f"{source.name}: has the sheets {listed(own.name for own in sheets)}; choose one with `sheet`")
    return sheets[0]


def _fill_merged(rows: list[list[Any]], ranges: Any, below: int) -> None:
    """A cell that is merged downwards shows its value beside every one of its rows."""
    for (top, column), (bottom, _) in ranges:
        if below <= top < len(rows) and column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
