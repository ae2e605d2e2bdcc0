"""An ARFF file as a table."""

from collections.abc import Callable

from ...data.cells import Cells
from ...data.table import Table
from ...errors import InputError
from ...monitor import SILENT, Monitor
from ..streams import Source
from .header import read_header
from .rows import RowReader
from .tokens import Tokens


def read_arff(source: Source, monitor: Monitor = SILENT) -> tuple[Table, list[str]]:
    """The table, and the comments that stand before `@relation`."""
    header, chunks = read_header(source)
    reader = RowReader(list(header.attributes.values()))
    parts = []
    for first_line, chunk in chunks:
        parts.append(reader.read(Tokens(chunk, _error_from(source, first_line))))
        monitor.progress("Reading", reader.n_rows)
    if not reader.n_rows:
        raise InputError(f"{source.name}: has no data rows after @data")
    table = Table(
        reader.attributes(),
        Cells.stack(parts),
        source.name,
        header.relation or "",
        sparse=2 * reader.n_sparse_rows >= reader.n_rows,
        verbatim=reader.verbatim.by_name(list(header.attributes), reader.n_rows),
    )
    return table, header.comments


def _error_from(source: Source, first_line: int) -> Callable[[int, str], InputError]:
    return lambda line, problem: source.error(first_line + line, problem)
