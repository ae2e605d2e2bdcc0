"""Digests that tie a result to the rows it was made from.

They depend on names and values alone: not on the order of attributes or of nominal values, on dense or sparse
spelling, or on whether a number was declared numeric or nominal. Artifacts store them, so they must never change.
"""

import hashlib
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..arrays import Array
from .table import Table, text_number

_UNKNOWN = np.uint64(0x7FF8000000000000)


def row_hashes(table: Table) -> Array:
    """A 64-bit hash of each row: the sum of the hashes of its cells."""
    names = _mix(np.array([zlib.crc32(name.encode()) for name in table.names], np.uint64))
    text_bits = cache(_text_bits)
    of_slot = np.array([text_bits(text) for item in table.attributes for text in item.values or ("0",)], np.uint64)
    omitted = _mix(names ^ of_slot[table.first_slot[:-1]])
    hashes = np.empty(table.n_rows, np.uint64)
    for rows, block in table.cells.blocks():
        columns, values = block.columns.astype(int), block.values
        bits = np.where(table.numeric[columns], values.view(np.uint64), of_slot[table.slots(columns, values)])
        bits[np.isnan(values)] = _UNKNOWN
        running = np.zeros(len(bits) + 1, np.uint64)
        np.cumsum(_mix(names[columns] ^ bits) - omitted[columns], out=running[1:])
        hashes[rows] = np.diff(running[block.starts]) + omitted.sum()
    return hashes


def digest(array: Array) -> str:
    return hashlib.sha256(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data).hexdigest()


def label_digest(labels: Sequence[str], Y: Array) -> str:
    """Of which labels are known, and their values."""
    return digest(Y[:, sorted(range(len(labels)), key=labels.__getitem__)])


def _text_bits(text: str) -> int:
    number = text_number(text)
    return zlib.crc32(text.encode()) + 1 if number is None else int(np.float64(number + 0.0).view(np.uint64))


def _mix(bits: Array) -> Array:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
