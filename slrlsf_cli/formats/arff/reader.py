"""An ARFF file as a data set, or as scores beside their rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...data.cells import Cells
from ...data.dataset import Dataset
from ...data.table import Table
from ...errors import InputError
from ...reading.request import Request
from .. import mulan
from ..batching import batched
from ..fill_marks import with_marks
from ..streams import Source
from .header import Header, read_header
from .hierarchy import with_hierarchy
from .rows import RowReader
from .syntax import FILLED_COMMENT, from_comments
from .tokens import Tokens

SCORES = "-scores"
"""In the relation name of a file whose labels hold scores."""
OUR_COMMENT = " slrlsf "


class ScoreTable(NamedTuple):
    table: Table
    labels: list[str]
    comments: list[str]


def read(source: Source, request: Request) -> Iterator[Dataset | ScoreTable]:
    header, chunks = read_header(source)
    n_read = 0
    for batch, _ in batched(chunks, source, request, lambda chunk: chunk[1].count("\n")):
        if table := read_table(source, header, batch, request):
            n_read += table.n_rows
            yield _content(table, header, source, request)
    if not n_read:
        raise InputError(f"{source.name}: has no data rows after @data")


def _content(table: Table, header: Header, source: Source, request: Request) -> Dataset | ScoreTable:
    if header.hierarchies and not request.choice:
        return with_hierarchy(table, header.hierarchies, request.labelling == "skipped")
    labels, how = _labels(table, source, request)
    if _holds_scores(table, labels, header.comments):
        return ScoreTable(table, labels, header.comments)
    if request.labelling == "skipped":
        table, labels = table.without(labels), []
    return with_marks(Dataset.from_table(table, labels, how), from_comments(FILLED_COMMENT, header.comments))


def read_table(source: Source, header: Header, chunks: Iterable[tuple[int, str]], request: Request) -> Table | None:
    reader = RowReader(list(header.attributes.values()), request.as_typed)
    parts = []
    for first_line, chunk in chunks:
        parts.append(reader.read(Tokens(chunk, _error_from(source, first_line), request.options.ignore_weights)))
        request.monitor.progress("Reading", reader.n_rows)
    if not reader.n_rows:
        return None
    return Table(
        reader.attributes(),
        Cells.stack(parts),
        source.name,
        header.relation or "",
        sparse=2 * reader.n_sparse_rows >= reader.n_rows,
        verbatim=reader.verbatim(),
    )


def _error_from(source: Source, first_line: int) -> Callable[[int, str], InputError]:
    return lambda line, problem: source.error(first_line + line, problem)


def _labels(table: Table, source: Source, request: Request) -> tuple[list[str], str]:
    """Their names, and how they were found."""
    if request.labels and not request.choice:
        return [name for name in request.labels if name in table.position], "the artifact"
    if found := mulan.find_labels(table, request.choice, source.path):
        return found
    if request.labelling == "required":
        raise mulan.unnamed_labels(table)
    return [], "nothing"


def _holds_scores(table: Table, labels: Sequence[str], comments: Sequence[str]) -> bool:
    """A relation such as credit-scores is data, as long as its labels are only 0 and 1."""
    if not (SCORES in table.relation and labels and all(table.attribute(name).kind == "numeric" for name in labels)):
        return False
    values = table.select(labels).cells.values
    ours = any(comment.startswith(OUR_COMMENT) for comment in comments)
    return ours or not ((values == 0) | (values == 1) | np.isnan(values)).all()
