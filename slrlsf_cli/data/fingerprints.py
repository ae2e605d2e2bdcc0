"""Digests that tie a result to the rows it was made from.

They depend on names and values alone: not on the order of attributes or of nominal values, on dense or sparse
spelling, or on whether a number was declared numeric or nominal. Artifacts store them, so they must never change.
"""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from ..arrays import Array
from .cells import Cells
from .table import Table
from .texts import text_number

_UNKNOWN = np.uint64(0x7FF8000000000000)


class CellHashes:
    """A 64-bit hash of each cell of a table, from its attribute's name and its value."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._names = _mix(np.array([zlib.crc32(name.encode()) for name in table.names], np.uint64))
        # Thousands of attributes may have the same two values.
        bits_of = cache(lambda values: list(map(_text_bits, values)))
        bits = chain.from_iterable(bits_of(item.values or ("0",)) for item in table.attributes)
        self._of_slot = np.fromiter(bits, np.uint64, table.first_slot[-1])
        self.of_zero = _mix(self._names ^ self._of_slot[table.first_slot[:-1]])
        """For each attribute, the hash of a cell that a sparse row leaves out."""

    def blocks(self) -> Iterator[tuple[slice, Cells, Array]]:
        """Blocks of rows, each with the hashes of its values."""
        table = self._table
        for rows, block in table.cells.blocks():
            # Adding 0 turns −0 into 0.
            bits = (block.values + 0.0).view(np.uint64)
            if not table.numeric.all():
                texts = self._of_slot[table.slots(block.columns, block.values)]
                bits = np.where(table.numeric[block.columns], bits, texts)
            bits[np.isnan(block.values)] = _UNKNOWN
            yield rows, block, _mix(self._names[block.columns] ^ bits)


def row_hashes(table: Table) -> Array:
    """A 64-bit hash of each row: the sum of the hashes of its cells."""
    cells, hashes = CellHashes(table), np.empty(table.n_rows, np.uint64)
    for rows, block, own in cells.blocks():
        hashes[rows] = block.row_sums(own - cells.of_zero[block.columns]) + cells.of_zero.sum()
    return hashes


def digest(array: Array) -> str:
    return hashlib.sha256(portable_bytes(array)).hexdigest()


def portable_bytes(array: Array) -> memoryview:
    """The same on every machine."""
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data


def label_digest(labels: Sequence[str], Y: Array) -> str:
    """Of which labels are known, and their values."""
    return digest(Y[:, sorted(range(len(labels)), key=labels.__getitem__)])


def _text_bits(text: str) -> int:
    number = None if text[:1].isalpha() else text_number(text)
    return zlib.crc32(text.encode()) + 1 if number is None else int(np.float64(number + 0.0).view(np.uint64))


def _mix(bits: Array) -> Array:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
