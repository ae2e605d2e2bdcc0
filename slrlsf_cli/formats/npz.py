"""NumPy's files, read without pickle and with every size checked before anything is allocated."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from .. import limits
from ..arrays import Array, Matrix
from ..errors import InputError
from .streams import Source

ZIP_MAGIC, NPY_MAGIC = b"PK\x03\x04", b"\x93NUMPY"
_MOST_ARRAYS = 1000


def read_npz(source: Source) -> dict[str, Array]:
    stream = source.seekable()
    with _refusing(source, "NPZ"), zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        limit = min(limits.ARTIFACT_BYTES, limits.unpacked_limit(stream.seek(0, 2)))
        if sum(member.file_size for member in members) > limit or len(members) > _MOST_ARRAYS:
            raise InputError(f"{source.name}: its arrays pass the limit of {limit:,} bytes for a file of this size")
        return {
            member.filename.removesuffix(".npy"): _read_array(archive.open(member), member.file_size)
            for member in members
        }


def read_matrix(source: Source) -> Matrix:
    """A `.npy` array, or a sparse matrix from `scipy.sparse.save_npz`."""
    if source.starts_with(NPY_MAGIC):
        stream = source.seekable()
        with _refusing(source, "NPY"):
            return _read_array(stream, stream.seek(0, 2))
    from scipy import sparse

    arrays = read_npz(source)
    if not {"format", "shape", "data"} <= arrays.keys():
        raise InputError(f"{source.name}: holds no sparse matrix; save one with scipy.sparse.save_npz or numpy.save")
    with _refusing(source, "sparse matrix"):
        shape, layout = tuple(arrays["shape"].tolist()), arrays["format"].astype(str).item()
        if max(shape) > limits.CELLS // 8:
            raise InputError(f"{source.name}: a side of {max(shape):,} passes the limit of {limits.CELLS // 8:,}")
        if layout == "coo":
            return sparse.coo_array(
                (arrays["data"], arrays.get("coords", (arrays.get("row"), arrays.get("col")))), shape
            )
        kind = {"csr": sparse.csr_array, "csc": sparse.csc_array}[layout]
        matrix = kind((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
        matrix.check_format()
        return matrix


def _read_array(stream: IO[bytes], size: int) -> Array:
    stream.seek(0)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise ValueError("it holds pickled objects")
    if math.prod(shape) * max(1, dtype.itemsize) > size:
        raise ValueError("an array claims more entries than the file holds")
    stream.seek(0)
    return np.asarray(npy.read_array(stream, allow_pickle=False))


@contextmanager
def _refusing(source: Source, what: str) -> Iterator[None]:
    damage = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, SyntaxError, TokenError, TypeError)
    try:
        yield
    except InputError:
        raise
    except (*damage, ValueError) as error:
        raise InputError(f"{source.name}: is truncated, damaged or no {what} file ({error}); make it again") from None
