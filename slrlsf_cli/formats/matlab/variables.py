"""The variables of a MATLAB file: through SciPy up to version 7, and through h5py for 7.3."""

import warnings
from typing import IO, Any

import numpy as np
from scipy import io as matio
from scipy import sparse

from ... import limits
from ...arrays import Array, Matrix
from ...errors import InputError, require_extra
from ..streams import Source

ZERO_MEANS = "zero_means"


def read_variables(source: Source) -> dict[str, Any]:
    is_hdf5 = source.starts_with(b"MATLAB 7.3") or source.starts_with(b"\x89HDF")
    stream = source.seekable()
    try:
        with warnings.catch_warnings(action="ignore"):
            return _from_hdf5(source, stream) if is_hdf5 else _from_scipy(source, stream)
    except InputError:
        raise
    except Exception as error:  # These readers meet damage with a dozen kinds of exception.
        raise InputError(f"{source.name}: is truncated, damaged or no MATLAB file ({error})") from None


def numeric_matrices(variables: dict[str, Any]) -> dict[str, Matrix]:
    return {
        name: own for name, own in variables.items() if own.ndim == 2 and own.dtype.kind in "buif" and all(own.shape)
    }


def dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def texts(variable: Any) -> list[str]:
    return ["".join(map(str, np.ravel(cell))) for cell in np.ravel(variable)]


def _from_scipy(source: Source, stream: IO[bytes]) -> dict[str, Any]:
    for _, shape, kind in matio.whosmat(stream):
        limits.check_cells(source.name, "a matrix", shape[0], 1 if kind == "sparse" else int(np.prod(shape[1:])))
    stream.seek(0)
    return {name: value for name, value in matio.loadmat(stream).items() if not name.startswith("__")}


def _from_hdf5(source: Source, stream: IO[bytes]) -> dict[str, Any]:
    require_extra("hdf5", "h5py", "MATLAB 7.3")
    import h5py

    def array(item: Any) -> Array:
        """HDF5 has the axes in reverse. Data that lives in another file is never followed."""
        if item.external or item.is_virtual:
            raise ValueError(f"{item.name} is stored elsewhere")
        limits.check_cells(source.name, "a matrix", item.size, 1)
        return np.asarray(item[()]).T

    def own_members(group: Any) -> dict[str, Any]:
        return {name: group[name] for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink)}

    def text(item: Any) -> str:
        return "" if item.attrs.get("MATLAB_empty") else array(item).astype("<u2").tobytes().decode("utf-16-le")

    def value(item: Any) -> Any:
        if isinstance(item, h5py.Group):
            if "MATLAB_sparse" not in item.attrs:
                return None
            parts = {name: array(part).ravel() for name, part in own_members(item).items()}
            stored = parts.get("data", np.empty(0)), parts.get("ir", np.empty(0)).astype(int), parts["jc"].astype(int)
            matrix = sparse.csc_array(stored, (int(item.attrs["MATLAB_sparse"]), len(parts["jc"]) - 1))
            matrix.check_format()
            return matrix
        kind = item.attrs.get("MATLAB_class", b"double")
        if kind in (b"char", "char"):
            return np.array([text(item)])
        if kind in (b"cell", "cell"):
            cells = [file[reference] for reference in array(item).ravel()] if not item.attrs.get("MATLAB_empty") else []
            return np.array(
                [text(cell) for cell in cells if cell.attrs.get("MATLAB_class") in (b"char", "char")], object
            )
        return None if item.attrs.get("MATLAB_empty") else array(item)

    with h5py.File(stream, "r") as file:
        found = {name: value(item) for name, item in own_members(file).items() if not name.startswith("#")}
    return {name: own for name, own in found.items() if own is not None}
