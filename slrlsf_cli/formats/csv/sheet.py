"""A CSV file as named columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from ... import limits
from ...arrays import Array
from ...data.table import require_distinct, text_number
from ...errors import InputError, quoted
from ..streams import Source

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_BLOCK_CELLS = 2**17
_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_TEXT = np.dtypes.StringDType()


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `unprotect` undoes it."""
    return "'" + text if _FORMULA.match(text) and text_number(text) is None else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@dataclass(frozen=True, eq=False)
class Sheet:
    source: Source
    names: list[str]
    cells: Array
    """Rows by columns, as text."""
    lines: Array
    """Where each row starts in the file."""
    delimiter: str
    has_header: bool

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def column(self, name: str, most: int | None = None) -> list[str]:
        texts: list[str] = self.cells[:most, self.position[name]].tolist()
        return texts

    def fault(self, name: str, text: str, problem: str) -> InputError:
        """About the first cell of a column that holds this text."""
        row = [cell.strip() for cell in self.column(name)].index(text.strip())
        return self.source.error(self.lines[row], f"column {quoted(name)} holds {quoted(text)}; {problem}")


def read_sheet(
    source: Source, delimiter: str | None = None, header_line: int | None = None, need_header: bool = True
) -> Sheet:
    """Empty rows and columns, and a title above the header, are passed over."""
    lines: Iterator[str] = chain.from_iterable(io.StringIO(chunk, newline="") for _, chunk in source.chunks(newline=""))
    skipped = sum(1 for _ in islice(lines, max(0, (header_line or 1) - 1)))
    head = list(islice(lines, _SAMPLE_ROWS))
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        delimiter, head[0] = delimiter or hint[1], "\n"
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter or "", delimiter) or _delimiter(head)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be one character or the word tab, not {quoted(delimiter)}")

    records = _records(source, chain(head, lines), delimiter, skipped)
    sample = list(islice(records, _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{source.name}: has no data rows")
    first = 0 if header_line else _header_position([row for _, row in sample])
    line, header = sample[first]
    if len(header) > limits.ATTRIBUTES:
        raise source.error(line, f"the file passes the limit of {limits.ATTRIBUTES:,} columns")
    has_header = bool(header_line) or not all(map(_is_number, filter(None, header)))
    if need_header and not has_header:
        raise source.error(
            line, f"this row holds only numbers; add a header row, or pass --header-line {line} if it is one"
        )
    cells, starts = _cells(source, chain(sample[first + has_header :], records), header)
    if len(cells) > 2 and _SUMMARY.fullmatch(last := cells[-1, 0].strip()) and (cells[:, 0] == cells[-1, 0]).sum() == 1:
        raise source.error(starts[-1], f"the last row, {quoted(last)}, seems to sum up the others; delete or rename it")
    names = [unprotect(name.strip()) if has_header else "" for name in header]
    kept = [j for j, name in enumerate(names) if name or (cells[:, j] != "").any()]
    names = [names[j] or f"column{j + 1}" for j in kept]
    require_distinct(names, source.name)
    return Sheet(source, names, cells if len(kept) == len(header) else cells[:, kept], starts, delimiter, has_header)


def _is_number(text: str) -> bool:
    return text_number(text.replace(",", ".")) is not None


def _reader(lines: Iterator[str] | Sequence[str], delimiter: str, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
    csv.field_size_limit(limits.LINE_CHARACTERS)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _delimiter(head: list[str]) -> str:
    """The one that divides the most lines alike. Commas, which also occur in numbers and tags, lose ties."""

    def merit(delimiter: str) -> tuple[int, bool, int]:
        widths = Counter(len(row) for row in _reader(head, delimiter, strict=False) if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return count, (delimiter != ",") == (count > 0), width

    return max(_DELIMITERS, key=merit)


def _records(source: Source, lines: Iterator[str], delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    reader, line = _reader(lines, delimiter, strict=True), skipped + 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f"the quotes of this row are not well formed ({error}); double a quote in text"
        ) from None


def _header_position(rows: list[list[str]]) -> int:
    """A title fills far fewer cells than the header, which fills about as many as the fullest rows do."""
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    is_header = (
        count >= max(min(2, usual), usual - 1, 1) or (2 * count > usual and len(row) >= width)
        for count, row in zip(filled, rows, strict=True)
    )
    return list(is_header).index(True)


def _cells(source: Source, records: Iterator[tuple[int, list[str]]], header: list[str]) -> tuple[Array, Array]:
    width, blocks, starts = len(header), [], []
    n_named = len(header) - next(k for k, name in enumerate(reversed(header)) if name.strip())
    while block := list(islice(records, max(1, _BLOCK_CELLS // width))):
        for line, row in block:
            if len(row) != width:
                if len(row) < n_named or any(map(str.strip, row[width:])):
                    raise source.error(
                        line,
                        f"the row has {len(row)} cells, but the header has {n_named}; quote cells that hold the "
                        "delimiter, or see --delimiter and --header-line of `slrlsf convert`",
                    )
                row[:] = (row + [""] * width)[:width]
        starts += [line for line, _ in block]
        blocks.append(np.array([row for _, row in block], _TEXT))
    if not blocks:
        raise InputError(f"{source.name}: has no data rows below its header")
    return np.concatenate(blocks), np.array(starts)
