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


def number_texts(values: Array) -> Array:
    """`number_text` of each value. Those of up to six digits before the point and nine after are spelled in bulk."""
    scaled = np.rint(np.abs(values) * 1e9)
    short = (scaled < 1e15) & (scaled / 1e9 == np.abs(values))
    whole, fraction = (part.astype(np.uint32) for part in np.divmod(scaled[short].astype(np.int64), 10**9))
    # A row for each place: the sign, six digits, the point, nine digits and a space. Unused places stay 0.
    places = np.zeros((18, len(whole)), np.uint8)
    places[0], places[7], places[17] = (values[short] < 0) * ord("-"), (fraction > 0) * ord("."), ord(" ")
    for place in range(6, 0, -1):
        places[place] = (whole - whole // 10 * 10 + ord("0")) * ((whole > 0) | (place == 6))
        whole //= 10
    for place, unit in enumerate(10**k for k in range(8, -1, -1)):
        digit = fraction // unit
        places[8 + place] = (digit + ord("0")) * (fraction > 0)
        fraction -= digit * unit
    texts = np.empty(len(values), object)
    texts[short] = np.fromiter(places.T.tobytes().translate(None, b"\0").decode().split(), object, len(whole))
    texts[~short] = np.fromiter(map(number_text, values[~short].tolist()), object)
    return texts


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
    """Spells the cells of a table, each after its column's prefix if there are any."""

    def __init__(self, table: Table, quote: Callable[[str], str], unknown: str, prefixes: Sequence[str] = ()) -> None:
        self._table = table
        self._always = np.flatnonzero(
            [a.kind in ("string", "date") or a.name in table.verbatim for a in table.attributes]
        )
        self._prefixes = np.array(prefixes or [""] * len(table.attributes), object)
        self._prefixed = bool(prefixes)
        spelled = {text: quote(text) for text in {text for item in table.attributes for text in item.values}}
        # Each attribute's texts come after one for an unknown value.
        texts = []
        for item, prefix in zip(table.attributes, self._prefixes.tolist(), strict=True):
            # A date that a sparse row left out has no text.
            own = [unknown if item.kind == "date" and not text else spelled[text] for text in item.values] or ["0"]
            texts += [prefix + text for text in (unknown, *own)]
        self._texts = np.array(texts, object)
        self._firsts = table.first_slot[:-1] + np.arange(1, len(table.attributes) + 1)

    def entries(self, first_row: int, rows: Array, columns: Array, values: Array) -> Array:
        """The text of these cells, whose rows count from `first_row`."""
        table = self._table
        numeric = np.flatnonzero(table.numeric.take(columns) & ~np.isnan(values))
        codes = np.fmax(values, -1)
        codes[numeric] = 0
        texts = self._texts.take(self._firsts.take(columns) + codes.astype(int))
        numbers = number_texts(values[numeric])
        texts[numeric] = self._prefixes[columns[numeric]] + numbers if self._prefixed else numbers
        for name, verbatim in table.verbatim.items():
            places = np.flatnonzero(columns == table.position[name])
            written = verbatim[first_row + rows[places]]
            kept = written.astype(bool)
            texts[places[kept]] = self._prefixes[table.position[name]] + written[kept]
        return texts

    def dense_blocks(self) -> Iterator[list[list[str]]]:
        """The text of every cell, in blocks of rows."""
        omitted = self._texts[self._firsts]
        for span, block in self._table.cells.blocks(len(omitted)):
            rows, columns, values = block.entries_with_zeros(self._always)
            texts = np.tile(omitted, block.n_rows)
            texts[rows * len(omitted) + columns] = self.entries(span.start, rows, columns, values)
            yield texts.reshape(block.n_rows, -1).tolist()

    def sparse_blocks(self) -> Iterator[Iterator[list[str]]]:
        """The cells that are not zero, and every string and date, since Weka misreads one that is left out."""
        for span, block in self._table.cells.blocks():
            rows, columns, values = block.entries_with_zeros(self._always)
            if len(values) > len(block.values):
                order = np.lexsort((columns, rows))
                rows, columns, values = rows[order], columns[order], values[order]
            texts = self.entries(span.start, rows, columns, values).tolist()
            bounds = np.searchsorted(rows, np.arange(block.n_rows + 1)).tolist()
            yield map(texts.__getitem__, map(slice, bounds, bounds[1:]))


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
