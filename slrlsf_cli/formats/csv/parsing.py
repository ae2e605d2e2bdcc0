"""A CSV file as a sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ... import limits
from ...arrays import Array
from ...data.sheet import Entries, Sheet
from ...data.texts import TEXT
from ...errors import InputError, quoted
from ...reading.request import Request
from ..batching import batched
from ..grids import SAMPLE_ROWS, TITLE_ROWS, Record, find_header, named_by_position
from ..streams import Source

_DELIMITERS = ",;\t|"
_BLOCK_CELLS = 2**17
_LINE_END = re.compile(r"\r\n?|\n")
_DIGITS = re.compile(r"[-+]?\d[\d.]*")
_QUOTE_REMEDY = "double a quote inside quoted text, or pass `quoting='none'` if quotes are plain text here"


class _Dialect(NamedTuple):
    delimiter: str
    quoting: str | None = None
    padded: bool = True
    """Whether spaces after a delimiter belong to it."""

    def reader(self, lines: Iterable[str], strict: bool) -> Any:
        csv.field_size_limit(limits.LINE_CHARACTERS)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            skipinitialspace=self.padded and self.delimiter != " ",
            strict=strict,
        )


def parse_csv(source: Source, request: Request, header_optional: bool = False) -> Sheet:
    return next(csv_batches(source, request, header_optional))


def csv_batches(source: Source, request: Request, header_optional: bool = False) -> Iterator[Sheet]:
    """Empty rows and columns, a title above the header, and the header where it comes again are passed over."""
    chunks = source.chunks(newline="", encoding=request.options.encoding)
    lines: Iterator[str] = chain.from_iterable(io.StringIO(chunk, newline="") for _, chunk in chunks)
    skipped = sum(1 for _ in islice(lines, (request.options.header_line or 1) - 1))
    head = list(islice(lines, SAMPLE_ROWS))
    stated = request.options.delimiter
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        stated, head[0] = stated or hint[1], "\n"
    dialect = _dialect(head, stated, request)

    spanning: list[Record] = []
    records = _records(source, dialect.reader(chain(head, lines), strict=True), skipped, spanning)
    sample = list(islice(records, SAMPLE_ROWS))
    position = find_header(source, sample, request, header_optional)
    header = None if position is None else sample[position].cells
    body = sample[0 if position is None else position + 1 :]
    if header and _has_row_names(header, body):
        header = ["", *header]
    # Files that were joined end to end repeat the header, with its byte order mark.
    again = header and ["\ufeff" + header[0], *header[1:]]
    rows = (record for record in chain(body, records) if record.cells not in (header, again))
    for batch, continues in batched(rows, source, request):
        cells, starts = _cells(source, iter(batch), header, len(header or sample[0].cells), spanning)
        n_own = sum(line <= starts[-1] for line, _ in spanning)
        if dialect.quoting is None:
            _refuse_swallowed_rows(source, spanning[:n_own], cells, dialect.delimiter)
        del spanning[:n_own]
        columns = [Entries(column) for column in cells.T]
        sheet = Sheet.headed(source.name, header, columns, starts, delimiter=dialect.delimiter, continues=continues)
        yield named_by_position(sheet, request)


def _has_row_names(header: list[str], body: list[Record]) -> bool:
    """R's write.table gives its row numbers no heading."""
    names = {
        cells[0] for _, cells in body if len(cells) == len(header) + 1 and cells[0].isdigit() and cells[-1].strip()
    }
    return len(names) == len(body) > 2


def _dialect(head: list[str], stated: str | None, request: Request) -> _Dialect:
    earlier = request.schema.spelling.delimiter if request.schema else None
    delimiter = {"tab": "\t", "\\t": "\t"}.get(stated or "", stated) or _delimiter(head, earlier, request)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"`delimiter` must be one character or the word tab, not {quoted(delimiter)}")
    padded = any(f"{delimiter} " in line for line in head[:1]) or any(f'{delimiter} "' in line for line in head)
    return _Dialect(delimiter, request.stated("quoting") if delimiter == earlier else request.options.quoting, padded)


def _delimiter(head: list[str], earlier: str | None, request: Request) -> str:
    """The one that brings out the expected names, and then divides the most lines alike.

    Commas, which also occur in numbers and tags, lose ties.
    """

    def merit(delimiter: str) -> tuple[int, bool, int, bool, int]:
        rows = list(_Dialect(delimiter, request.stated("quoting")).reader(head, strict=False))
        expected, n_headings = max(
            ((request.count_expected(row), len(row)) for row in rows[:TITLE_ROWS]), default=(0, 0)
        )
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        as_before = delimiter == earlier and (expected == n_headings == 1 or (not expected and count == len(rows)))
        return expected if earlier or count else 0, as_before, count, (delimiter != ",") == (count > 0), width

    return max(dict.fromkeys(_DELIMITERS + (earlier or "")), key=merit)


def _records(source: Source, reader: Any, skipped: int, spanning: list[Record]) -> Iterator[Record]:
    """The rows that are not empty. Those that take several lines are also added to `spanning`."""
    line = skipped + 1
    try:
        for row in reader:
            record, line = Record(line, row), skipped + reader.line_num + 1
            if line > record.line + 1:
                spanning.append(record)
            if any(map(str.strip, row)):
                yield record
    except csv.Error as error:
        raise source.error(line, f"the quotes of this row are not well formed ({error}); {_QUOTE_REMEDY}") from None


def _cells(
    source: Source, records: Iterator[Record], header: list[str] | None, width: int, spanning: list[Record]
) -> tuple[Array, Array]:
    blocks, starts = [], []
    n_needed = width - next(k for k, name in enumerate(reversed(header)) if name.strip()) if header else width
    while block := list(islice(records, max(1, _BLOCK_CELLS // width))):
        for line, row in block:
            if len(row) == width:
                continue
            if len(row) < n_needed or any(map(str.strip, row[width:])):
                remedy = "quote cells that hold the delimiter, or see `delimiter` and `header_line`"
                if any(line == own.line for own in spanning):
                    remedy = f"a quote makes it run over several lines; {_QUOTE_REMEDY}"
                first = "header" if header else "first row"
                raise source.error(line, f"the row has {len(row)} cells, but the {first} has {n_needed}; {remedy}")
            row[:] = (row + [""] * width)[:width]
        starts += [line for line, _ in block]
        blocks.append(np.array([row for _, row in block], TEXT))
    if not blocks:
        raise InputError(f"{source.name}: has no data rows below its header")
    return np.concatenate(blocks), np.array(starts)


def _refuse_swallowed_rows(source: Source, spanning: list[Record], cells: Array, delimiter: str) -> None:
    """Two stray quotes in one column make well-formed CSV, with all the rows between them in one cell."""
    width = cells.shape[1]

    @cache
    def shapes(column: int) -> set[str]:
        return set(map(_shape, cells[:, column].tolist()))

    for line, row in spanning if width > 1 else ():
        for j, cell in enumerate(row):
            if len(pieces := _LINE_END.split(cell)) < 2:
                continue
            first, *middle, last = (piece.split(delimiter) for piece in pieces)
            rows = [[*[""] * j, *first], *(own for own in middle if own != [""]), [*last, *[""] * (width - j - 1)]]
            if any(len(own) != width for own in rows):
                continue
            # Prose has commas too, so what they set off must also look like the other columns.
            alike = [_shape(text) in shapes(k) for own in rows for k, text in enumerate(own) if k != j and text.strip()]
            if delimiter == "\t" or 2 * sum(alike) > len(alike):
                raise source.error(
                    line,
                    f"a quote opens here and seems to swallow the next {len(pieces) - 1} lines; pass `quoting='none'` "
                    "if quotes are plain text here, or `quoting='double'` if this is one cell",
                )


def _shape(text: str) -> str:
    return _DIGITS.sub("0", text)
