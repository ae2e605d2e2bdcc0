"""Between numbers and their text, in bulk, for every text format."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.cells import Cells
from ..data.table import Table, number_text, text_number
from ..errors import InputError, quoted


def floats(texts: Sequence[str]) -> tuple[Array, int | None]:
    """The numbers that texts spell, NaN included, and the position of the first text that spells none in range."""
    try:
        values = np.fromiter(map(float, texts), float, len(texts))
        if not (np.abs(values) > limits.MAGNITUDE).any() and "_" not in "".join(texts):
            return values, None
    except ValueError:
        pass
    wrong = next(k for k, text in enumerate(texts) if text_number(text) is None and text.lower() != "nan")
    return np.zeros(len(texts)), wrong


class Verbatim:
    """Gathers the integers that a float would not give back as written: 007, or an id of 19 digits."""

    def __init__(self) -> None:
        self._found: dict[int, dict[int, str]] = defaultdict(dict)

    def add(self, texts: Sequence[str], rows: Array, columns: Array) -> None:
        for k in np.flatnonzero(np.fromiter(map(str.isdigit, _unsigned(texts)), bool, len(texts))).tolist():
            if len(texts[k]) > 15 or (texts[k][0] == "0" and len(texts[k]) > 1):
                self._found[int(columns[k])][int(rows[k])] = texts[k]

    def by_name(self, names: Sequence[str], n_rows: int) -> dict[str, Array]:
        columns = {}
        for column, texts in self._found.items():
            columns[names[column]] = np.full(n_rows, None, object)
            columns[names[column]][list(texts)] = list(texts.values())
        return columns


def _unsigned(texts: Sequence[str]) -> Iterator[str]:
    return map(str.lstrip, texts, ["-"] * len(texts))


class Speller:
    """Spells the cells of a table, each distinct value once."""

    def __init__(self, table: Table, quote: Callable[[str], str], unknown: str) -> None:
        self._table, self._unknown = table, unknown
        self._always = np.flatnonzero(
            [a.kind in ("string", "date") or a.name in table.verbatim for a in table.attributes]
        )
        spelled = {text: quote(text) for text in {text for item in table.attributes for text in item.values}}
        self._of_slot = np.array(
            [
                # A date that a sparse row left out has no text.
                unknown if item.kind == "date" and not text else spelled[text] if item.values else "0"
                for item in table.attributes
                for text in item.values or ("",)
            ],
            object,
        )

    def entries(self, first_row: int, rows: Array, columns: Array, values: Array) -> Array:
        """The text of these cells, whose rows count from `first_row`."""
        table = self._table
        texts = self._of_slot[table.slots(columns, values)]
        numeric = np.flatnonzero(table.numeric[columns])
        distinct, which = np.unique(values[numeric], return_inverse=True)
        texts[numeric] = np.array(list(map(number_text, distinct.tolist())), object)[which]
        texts[np.isnan(values)] = self._unknown
        for name, verbatim in table.verbatim.items():
            places = np.flatnonzero(columns == table.position[name])
            written = verbatim[first_row + rows[places]]
            kept = written.astype(bool)
            texts[places[kept]] = written[kept]
        return texts

    def dense_blocks(self) -> Iterator[list[list[str]]]:
        """The text of every cell, in blocks of rows."""
        omitted = self._of_slot[self._table.first_slot[:-1]]
        for span, block in self._table.cells.blocks(len(omitted)):
            rows, columns, values = self.spelled_entries(block)
            texts = np.tile(omitted, (block.n_rows, 1))
            texts[rows, columns] = self.entries(span.start, rows, columns, values)
            yield texts.tolist()

    def spelled_entries(self, block: Cells) -> tuple[Array, Array, Array]:
        """The cells that even a sparse row must spell: Weka misreads a string or date that is left out."""
        return block.entries_with_zeros(self._always)


def numeric_cells(table: Table, target: str) -> Cells:
    """The values for a format that holds only numbers. A nominal attribute must spell a different number with each."""
    numbers = []
    for attribute in table.attributes:
        own = [text_number(text) for text in attribute.values or ("0",)]
        if None in own or len(set(own)) < len(own) or _has_long_integer(table.verbatim.get(attribute.name, ())):
            raise InputError(
                f"{table.source}: {target} cannot hold the values of {quoted(attribute.name)} unchanged; leave it out "
                "with --ignore, or turn nominal features into 0/1 columns with --encode"
            )
        numbers += own
    of_slot, parts = np.array(numbers, float), []
    omitted_counts = np.flatnonzero(of_slot[table.first_slot[:-1]])
    for _, block in table.cells.blocks(len(omitted_counts)):
        rows, columns, values = block.entries_with_zeros(omitted_counts)
        values = np.where(table.numeric[columns] | np.isnan(values), values, of_slot[table.slots(columns, values)])
        parts.append(Cells.from_unordered(rows, columns, values, (block.n_rows, block.n_columns)))
    return Cells.stack(parts)


def _has_long_integer(texts: Iterable[str | None]) -> bool:
    return any(text and int(text) != float(text) for text in texts)
