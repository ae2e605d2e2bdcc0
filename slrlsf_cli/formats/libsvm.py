"""Multi-label LIBSVM and the Extreme Classification Repository's form of it, through scikit-learn.

The file holds no names, so a MULAN XML beside it lists the labels in order.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.cells import SparseCells
from ..data.dataset import Dataset
from ..data.schema import Spelling
from ..data.table import Table, column_names
from ..errors import InputError, quoted, require_extra
from ..reading.request import Request
from . import mulan
from .batching import batched
from .spelling import number_texts, numeric_cells
from .streams import Source

_SIZES = re.compile(r"(\d{1,12}) +(\d{1,12}) +(\d{1,12})")
_LABELS = re.compile(r"(?:\+?\d{1,7}(?:\.0*)?(?:[ ,]++|$))*+")
_FEATURE = re.compile(r"x(\d+)")


class _Sizes(NamedTuple):
    """The Extreme Classification header. Features and labels then count from 0."""

    rows: int
    features: int
    labels: int


def read(source: Source, request: Request) -> Iterator[Dataset]:
    require_extra("sklearn", "sklearn", "LIBSVM")
    lines = _lines(source)
    first = next(lines, None)
    header = _SIZES.fullmatch(first[1]) if first else None
    sizes = _Sizes(*map(int, header.groups())) if header else None
    rows = _rows(source, chain([] if sizes or not first else [first], lines), sizes)
    for batch, _ in batched(rows, source, request):
        tags, texts = zip(*batch, strict=True)
        yield _dataset(source, tags, texts, sizes, request)


def _dataset(
    source: Source, tags: Sequence[list[int]], rows: Sequence[str], sizes: _Sizes | None, request: Request
) -> Dataset:
    table = _features(source, rows, sizes, request)
    numbers = np.array([number for own in tags for number in own], int)
    if request.labelling == "skipped" or (request.choice and not request.choice.span and not request.choice.names):
        return Dataset.from_table(table, [])
    first, labels = _labels(source, numbers, sizes, request)
    limits.check_cells(source.name, "a label matrix", len(tags), len(labels))
    Y = np.full((len(tags), len(labels)), -1, np.int8)
    Y[np.repeat(np.arange(len(tags)), list(map(len, tags))), numbers - first] = 1
    return Dataset(table, tuple(labels), Y, "the start of each row", spelling=Spelling(first_label=first))


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """Without comments. An empty line is a row."""
    for first_line, chunk in source.chunks():
        for line, typed in enumerate(chunk.replace("\t", " ").split("\n")[:-1], first_line):
            text, comment, _ = map(str.strip, typed.partition("#"))
            if text or not comment:
                yield line, text


def _rows(source: Source, lines: Iterable[tuple[int, str]], sizes: _Sizes | None) -> Iterator[tuple[list[int], str]]:
    """Each row's labels and the text of its features."""
    n_rows = 0
    for line, text in lines:
        if sizes and n_rows >= sizes.rows and not text:
            continue
        end = text.rfind(" ", 0, colon) + 1 if (colon := text.find(":")) >= 0 else len(text)
        if not _LABELS.fullmatch(labels := text[:end].strip()):
            raise source.error(line, f"labels are whole numbers from 0, as in 0,3 1:0.5 7:1, not {quoted(labels)}")
        n_rows += 1
        yield [int(float(word)) for word in labels.replace(",", " ").split()], text[end:]
    if sizes and n_rows != sizes.rows:
        raise InputError(f"{source.name}: has {n_rows:,} rows, but its header says {sizes.rows:,}; is it truncated?")
    if not n_rows:
        raise InputError(f"{source.name}: has no data rows")


def _features(source: Source, rows: Sequence[str], sizes: _Sizes | None, request: Request) -> Table:
    """They are named by their index in the file, so files agree whether or not they use index 0."""
    from sklearn.datasets import load_svmlight_file

    try:
        X, _ = load_svmlight_file(io.BytesIO("".join(f"0 {row}\n" for row in rows).encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{source.name}: is not multi-label LIBSVM, with rows like 0,3 1:0.5 7:1 ({error})") from None
    own = [int(X.indices.min()), int(X.indices.max())] if X.nnz else []
    if sizes and max(own, default=0) >= max(sizes.features, 1):
        raise InputError(f"{source.name}: uses feature {max(own)}, but its header has {sizes.features}, counted from 0")
    if schema := request.schema:
        names = (name for name in schema.by_name if name not in schema.spelling.added_names)
        own += [int(match[1]) for match in map(_FEATURE.fullmatch, names) if match]
    first = 0 if sizes or 0 in own else 1
    last = max([*own, (sizes.features if sizes else request.options.n_features or 0) + first - 1])
    if last > limits.ATTRIBUTES:
        raise InputError(f"{source.name}: feature {last:,} passes the limit of {limits.ATTRIBUTES:,}")
    X.resize((X.shape[0], last + 1))
    return replace(Table.from_matrix(X[:, first:], [f"x{j}" for j in range(first, last + 1)], source.name), sparse=True)


def _labels(source: Source, numbers: Array, sizes: _Sizes | None, request: Request) -> tuple[int, list[str]]:
    """The number of the first label, and the names of all."""
    choice = request.choice or ((xml := mulan.sidecar(source.path)) and mulan.xml_choice(xml))
    spelling = request.schema.spelling if request.schema else None
    low, high = int(numbers.min(initial=1)), int(numbers.max(initial=-1))
    if spelling and spelling.format in ("libsvm", None) and request.labels and not choice:
        earlier = spelling.first_label or 0
        first = min(low, earlier)
        named = dict(enumerate(request.labels, earlier))
        return first, [named.get(j, f"label{j}") for j in range(first, max(high, *named) + 1)]

    count = (abs(choice.span or 0) or len(choice.names)) if choice else sizes.labels if sizes else None
    if spelling and spelling.first_label is not None:
        first = min(low, spelling.first_label)
    else:
        first = int(low > 0 and not sizes and count in (None, high))
    needed = max(0, high + 1 - first)
    if count is not None and not needed <= count <= limits.ATTRIBUTES:
        raise InputError(
            f"{source.name}: uses {needed} labels, but {choice.how if choice else 'its header'} has {count}"
        )
    count = needed if count is None else count
    names = choice.names if choice and choice.names else [f"label{first + j}" for j in range(count)]
    return first, column_names(names, count, "", source.name)


def write(data: Dataset, file: IO[bytes]) -> None:
    require_extra("sklearn", "sklearn", "LIBSVM")
    from sklearn.datasets import dump_svmlight_file

    cells = numeric_cells(data.features, "LIBSVM").sparse()
    for lost, what in ((not data.Y.all(), "labels"), (np.isnan(cells.values).any(), "feature values")):
        if lost:
            raise InputError(f"{data.source}: LIBSVM has no way to mark its unknown {what}; write ARFF, CSV or .mat")
    if not cells.n_columns:
        raise InputError(f"{data.source}: LIBSVM needs at least one feature")
    for span, block in cells.blocks(len(data.labels)):
        # A written zero keeps an empty row, and the width of the table, from being lost.
        rows, columns, values = block.entries_with_zeros(np.array([block.n_columns - 1]))
        needed = (values != 0) | (np.diff(block.sparse().starts)[rows] == 0) | (rows + span.start == 0)
        order = np.flatnonzero(needed)[np.lexsort((columns[needed], rows[needed]))]
        pattern = SparseCells.from_entries(
            rows[order], columns[order], np.ones(len(order), int), (block.n_rows, block.n_columns)
        )
        # scikit-learn rounds to 16 digits, so it lays the rows out with ones, and exact values replace them.
        layout = io.BytesIO()
        present = data.Y[span] > 0 if data.labels else np.zeros((block.n_rows, 1), bool)
        dump_svmlight_file(pattern.csr(), present, layout, zero_based=False, multilabel=True)
        template = layout.getvalue().decode().replace(":1", ":%s")
        file.write((template % tuple(number_texts(values[order]))).encode())
