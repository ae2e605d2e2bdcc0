"""From cells to their text, in bulk, for every text format."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..data.cells import Cells
from ..data.table import Table
from ..data.texts import number_text, text_number
from ..errors import InputError, quoted

_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_EXACT_INTEGERS = 2**53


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


def typed_numbers(table: Table, span: slice) -> tuple[Array, Array, Array]:
    """Rows within the span, columns and texts of the numbers whose spelling is known, and that any format can hold."""
    found = [(np.empty(0, int), np.empty(0, int), np.empty(0, object))]
    if table.verbatim:
        places = table.verbatim.places.between(span).sparse()
        texts = table.verbatim.texts[places.values.astype(int) - 1].astype(object)
        found.append((places.rows(), places.columns, texts))
    if sheet := table.sheet and table.sheet.take_rows(span):
        columns = [table.position[name] for name in sheet.columns if name in table.position]
        columns = [j for j in columns if table.numeric[j]]
        for j, values in zip(columns, table.cells.between(span).take_columns(columns).dense().T, strict=True):
            if (typed := sheet.entries(table.names[j]).typed) is not None:
                texts = typed.astype(object)
                rows = np.flatnonzero(_spell(texts, values) & (typed != ""))
                found.append((rows, np.full(len(rows), j), texts[rows]))
    rows, own, texts = map(np.concatenate, zip(*found, strict=True))
    return rows, own, texts


def only_digits(text: str) -> bool:
    """Whether it holds nothing but digits, points and minus signs. This is far quicker than a pattern."""
    return not text.encode().translate(None, b"0123456789.-")


def _spell(texts: Array, values: Array) -> Array:
    """Which texts are these values in plain digits. With a decimal comma, 1.234 is not."""
    plain, listed = ~np.isnan(values), texts.tolist()
    if not only_digits("".join(listed)):
        plain &= np.array([bool(_PLAIN.fullmatch(text)) for text in listed])
    # Only thousands, and a minus sign at the end, make such a text mean something else than it does in ARFF.
    late_sign = "-\0" in "\0".join([*listed, ""])
    doubtful = np.flatnonzero(plain & (((values == np.floor(values)) & (np.abs(values) >= 1000)) | late_sign))
    plain[doubtful] = [
        text_number(text) == value for text, value in zip(texts[doubtful], values[doubtful], strict=True)
    ]
    return np.asarray(plain)


class Speller:
    """Spells the cells of a table, each after its column's prefix if there are any."""

    def __init__(self, table: Table, quote: Callable[[str], str], unknown: str, prefixes: Sequence[str] = ()) -> None:
        self._table = table
        self._always = np.flatnonzero([a.kind in ("string", "date") for a in table.attributes])
        self._prefixes = np.array(prefixes, object)
        spelled = {text: quote(text) for text in {text for item in table.attributes for text in item.values}}
        # Each attribute's texts come after one for an unknown value.
        texts = []
        for item, prefix in zip(table.attributes, prefixes or [""] * len(table.attributes), strict=True):
            # A date that a sparse row left out has no text.
            own = [unknown if item.kind == "date" and not text else spelled[text] for text in item.values] or ["0"]
            texts += [prefix + text for text in (unknown, *own)]
        self._texts = np.array(texts, object)
        self._firsts = table.first_slot[:-1] + np.arange(1, len(table.attributes) + 1)

    def _prefixed(self, columns: Array, texts: Array) -> Array:
        return self._prefixes[columns] + texts if len(self._prefixes) else texts

    def _entries(self, columns: Array, values: Array) -> Array:
        numeric = np.flatnonzero(self._table.numeric.take(columns) & ~np.isnan(values))
        codes = np.fmax(values, -1)
        codes[numeric] = 0
        texts = self._texts.take(self._firsts.take(columns) + codes.astype(int))
        texts[numeric] = self._prefixed(columns[numeric], number_texts(values[numeric]))
        return texts

    def dense_rows(self, span: slice) -> list[list[str]]:
        """The text of every cell of these rows."""
        block = self._table.cells.between(span)
        texts = np.tile(self._texts[self._firsts], (block.n_rows, 1))
        typed = np.zeros(texts.shape, bool)
        rows, columns, own = typed_numbers(self._table, span)
        texts[rows, columns], typed[rows, columns] = own, True
        rows, columns, values = block.entries_with_zeros(self._always)
        rest = ~typed[rows, columns]
        texts[rows[rest], columns[rest]] = self._entries(columns[rest], values[rest])
        return list(texts.tolist())

    def sparse_blocks(self) -> Iterator[Iterator[list[str]]]:
        """The cells that are not zero, and every string and date, since Weka misreads one that is left out."""
        for span, block in self._table.cells.blocks():
            rows, columns, values = block.entries_with_zeros(self._always)
            texts = self._entries(columns, values)
            own_rows, own_columns, own = typed_numbers(self._table, span)
            # A zero is written only if it is an id such as 00.
            kept = np.array([text.startswith("00") or float(text) != 0 for text in own], bool)
            if kept.any() or len(self._always):
                rows, columns = np.concatenate([own_rows[kept], rows]), np.concatenate([own_columns[kept], columns])
                texts = np.concatenate([self._prefixed(own_columns[kept], own[kept]), texts])
                order = np.unique(rows * block.n_columns + columns, return_index=True)[1]
                rows, texts = rows[order], texts[order]
            bounds = np.searchsorted(rows, np.arange(block.n_rows + 1)).tolist()
            yield map(texts.tolist().__getitem__, map(slice, bounds, bounds[1:]))


def numeric_cells(table: Table, target: str) -> Cells:
    """The values for a format that holds only numbers. A nominal attribute must spell a different number with each."""
    numbers, (low, high) = [], table.cells.column_ranges()
    for attribute, size in zip(table.attributes, np.maximum(high, -low).tolist(), strict=True):
        own = [text_number(text) for text in attribute.values or ("0",)]
        if (
            None in own
            or len(set(own)) < len(own)
            or (size >= _EXACT_INTEGERS and _loses_digits(table, attribute.name))
        ):
            raise InputError(
                f"{table.source}: {target} cannot hold the values of {quoted(attribute.name)} unchanged; leave it out "
                "with `ignore`, or turn nominal features into 0/1 columns with convert --encode"
            )
        numbers += own
    return table.cells if table.numeric.all() else table.recoded(np.array(numbers, float))


def _loses_digits(table: Table, name: str) -> bool:
    return any(text.lstrip("-").isdecimal() and int(text) != float(text) for text in table.texts(name))
