"""The check that a result belongs to the rows it is used with."""

from .data.dataset import Dataset
from .data.fingerprints import digest, row_hashes
from .errors import InputError
from .results import Origin


def require_same_rows(origin: Origin | None, n_rows: int, data: Dataset, what: str) -> None:
    remedy = "use the file that they were made from"
    if n_rows != data.n_rows:
        raise InputError(f"{data.source}: has {data.n_rows} rows, but the {what} have {n_rows}; {remedy}")
    if origin and origin.digest != digest(row_hashes(data.features.select(origin.features, "features"))):
        raise InputError(f"{data.source}: the {what} were made from other rows, or rows in another order; {remedy}")
