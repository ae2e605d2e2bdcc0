"""Data lines to cells."""

from collections.abc import Sequence

import numpy as np

from ... import limits
from ...arrays import Array
from ...data.cells import Cells, SparseCells, ranges
from ...data.table import Attribute, Verbatim
from ...data.texts import TEXT, floats
from ...errors import InputError, listed, quoted
from .decimals import EXACT_DIGITS, decimals
from .tokens import Tokens


class RowReader:
    """Converts run after run of data lines, and gathers the texts of string and date attributes."""

    def __init__(self, attributes: Sequence[Attribute], as_typed: bool) -> None:
        """Integers such as 007 always keep their spelling. With `as_typed`, every number does."""
        self._attributes, self._as_typed = attributes, as_typed
        self._numeric = np.array([attribute.kind == "numeric" for attribute in attributes])
        self.n_rows = 0
        self.n_sparse_rows = 0
        self._typed: list[tuple[Array, Array, Array]] = []

        # Nominals with the same values share a domain. Each string or date has its own, which grows.
        domains: dict[object, int] = {}
        self._codes: list[dict[str, int]] = []
        for attribute in attributes:
            key = attribute.values or attribute.kind == "numeric" or attribute.name
            if key not in domains:
                domains[key] = len(domains)
                self._codes.append({text: code for code, text in enumerate(attribute.values or ("",))})
        self._domain = np.array([domains[a.values or a.kind == "numeric" or a.name] for a in attributes])
        self._index_short_values({domain: key for key, domain in domains.items() if isinstance(key, tuple)})

    def _index_short_values(self, nominals: dict[int, tuple[str, ...]]) -> None:
        """Prepare the bulk look-up of nominal values of up to eight bytes."""
        entries = [(domain, int.from_bytes(b"?", "little"), np.nan) for domain in range(len(self._codes))]
        for domain, values in nominals.items():
            for code, word in enumerate(map(str.encode, values)):
                if 0 < len(word) <= 8 and word != b"?" and b"\0" not in word:
                    entries.append((domain, int.from_bytes(word, "little"), code))
        domains, words, codes = zip(*entries, strict=True)
        self._words, word_numbers = np.unique(np.array(words, np.uint64), return_inverse=True)
        keys = np.array(domains) * len(self._words) + word_numbers
        order = np.argsort(keys)
        self._keys, self._key_codes = keys[order], np.array(codes, float)[order]

    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(
            attribute._replace(values=tuple(self._codes[domain])) if attribute.kind in ("string", "date") else attribute
            for attribute, domain in zip(self._attributes, self._domain.tolist(), strict=True)
        )

    def read(self, tokens: Tokens) -> Cells:
        width = len(self._attributes)
        counts = np.diff(tokens.first_of_line)
        self._check_counts(tokens, counts)
        is_row = tokens.braced | (counts > 0)
        sparse, first = tokens.braced[is_row], tokens.first_of_line[:-1][is_row]
        n_cells = np.where(sparse, counts[is_row] // 2, width)
        rows = np.repeat(np.arange(len(first)), n_cells)
        if not sparse.any():
            cells, columns = np.arange(len(rows)), np.tile(np.arange(width), len(first))
        elif sparse.all():
            cells = np.arange(1, 2 * len(rows), 2)
            columns = self._indices(tokens, cells - 1, rows)
        else:
            columns, paired = ranges(np.zeros_like(first), n_cells), sparse[rows]
            cells = first[rows] + columns + paired * (columns + 1)
            columns[paired] = self._indices(tokens, cells[paired] - 1, rows[paired])

        values = np.empty(len(cells))
        numeric = self._numeric.take(columns)
        for chosen, convert in ((numeric, self._numbers), (~numeric, self._texts)):
            if chosen.any():
                which = slice(None) if chosen.all() else np.flatnonzero(chosen)
                values[which] = convert(tokens, cells[which], rows[which], columns[which])
        self.n_rows += len(first)
        self.n_sparse_rows += int(sparse.sum())
        if len(first) and not sparse.any():
            return Cells.from_matrix(values.reshape(-1, width))
        return SparseCells.from_entries(rows, columns, values, (len(first), width))

    def verbatim(self) -> Verbatim | None:
        if not self._typed:
            return None
        rows, columns, texts = map(np.concatenate, zip(*self._typed, strict=True))
        shape = (self.n_rows, len(self._attributes))
        return Verbatim(SparseCells.from_entries(rows, columns, np.arange(1.0, len(texts) + 1), shape), texts)

    def _check_counts(self, tokens: Tokens, counts: Array) -> None:
        width = len(self._attributes)
        wrong = np.flatnonzero(np.where(tokens.braced, counts % 2 == 1, (counts > 0) & (counts != width)))
        if wrong.size and tokens.braced[wrong[0]]:
            raise tokens.error(wrong[0], "a sparse row needs an index before each value; quote values that hold spaces")
        if wrong.size:
            remedy = "write ? for an unknown value" if counts[wrong[0]] < width else "quote values with , or spaces"
            raise tokens.error(wrong[0], f"the row has {counts[wrong[0]]} values for {width} attributes; {remedy}")

    def _indices(self, tokens: Tokens, places: Array, rows: Array) -> Array:
        width = len(self._attributes)
        columns = tokens.integers(tokens.starts.take(places), tokens.lengths.take(places))
        if (wrong := places[(columns < 0) | (columns >= width)]).size:
            raise tokens.fault(
                wrong[0], f"the sparse index {quoted(tokens.text(wrong[0]))} must be a whole number, 0 to {width - 1}"
            )
        if (wrong := places[1:][(columns[1:] <= columns[:-1]) & (rows[1:] == rows[:-1])]).size:
            raise tokens.fault(
                wrong[0], f"the sparse index {tokens.text(wrong[0])} is repeated or out of order; indices must ascend"
            )
        return columns

    def _numbers(self, tokens: Tokens, cells: Array, rows: Array, columns: Array) -> Array:
        starts, lengths = tokens.starts.take(cells), tokens.lengths.take(cells)
        values, done = decimals(tokens, starts, lengths)
        unknown = (lengths == 1) & (tokens.bytes_at(starts) == ord("?"))
        values[unknown] = np.nan
        texts = tokens.texts(cells[other := np.flatnonzero(~(done | unknown))])
        values[other], wrong = floats(texts)
        if wrong is not None:
            raise self._bad_value(tokens, cells[other[wrong]], columns[other[wrong]])
        if self._as_typed:
            typed = np.flatnonzero((~done | _respelled(tokens, starts, lengths, values)) & ~np.isnan(values))
        else:
            typed = other[np.array([text.lstrip("-").isdigit() for text in texts], bool)]
        if typed.size:
            self._typed.append((self.n_rows + rows[typed], columns[typed], np.array(tokens.texts(cells[typed]), TEXT)))
        return values

    def _texts(self, tokens: Tokens, cells: Array, _rows: Array, columns: Array) -> Array:
        words = tokens.packed(tokens.starts.take(cells), tokens.lengths.take(cells))
        word_numbers = np.searchsorted(self._words[:-1], words)
        keys = self._domain.take(columns) * len(self._words) + word_numbers
        found = np.searchsorted(self._keys[:-1], keys)
        values = self._key_codes.take(found)
        other = np.flatnonzero((self._words.take(word_numbers) != words) | (self._keys.take(found) != keys))
        pairs = list(zip(columns[other].tolist(), tokens.texts(cells[other]), strict=True))
        codes = dict.fromkeys(pairs, 0)
        for column, text in codes:
            known = self._codes[self._domain[column]]
            if text not in known and self._attributes[column].kind == "nominal":
                raise self._bad_value(tokens, cells[other[pairs.index((column, text))]], column)
            codes[column, text] = known.setdefault(text, len(known))
        values[other] = list(map(codes.__getitem__, pairs))
        return values

    def _bad_value(self, tokens: Tokens, token: int, column: int) -> InputError:
        attribute = self._attributes[column]
        if attribute.kind == "numeric":
            remedy = f"it takes finite numbers up to {limits.MAGNITUDE:g}, with a decimal point, or ? for unknown"
        else:
            remedy = f"it declares {listed(attribute.values)}; declare the value or write ? for unknown"
        problem = f"attribute {quoted(attribute.name)} cannot be {quoted(tokens.text(token))}; {remedy}"
        return tokens.fault(token, problem)


def _respelled(tokens: Tokens, starts: Array, lengths: Array, values: Array) -> Array:
    """Which plain decimals might not come out the same, if they were written with the fewest digits."""
    first = starts + (tokens.bytes_at(starts) == ord("-"))
    lead, last = tokens.bytes_at(first), tokens.bytes_at(starts + lengths - 1)
    size = np.abs(values)
    n_digits = np.searchsorted(10.0 ** np.arange(1, EXACT_DIGITS + 1), size, "right") + 1
    padded_whole = (size == np.floor(size)) & (starts + lengths - first != n_digits)
    padded_fraction = (size != np.floor(size)) & ((last == ord("0")) | (tokens.bytes_at(first + n_digits) != ord(".")))
    tiny = (size < 1e-4) & (lengths > 1)
    return np.asarray(padded_whole | padded_fraction | tiny | (lead == ord(".")) | (lengths > EXACT_DIGITS))
