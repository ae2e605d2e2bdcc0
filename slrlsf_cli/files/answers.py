"""Answers from a file."""

from ..data.dataset import Dataset
from ..errors import InputError
from ..formats.datasets import read_data
from ..formats.streams import PathLike, reading
from ..reading.request import Request
from ..review.merging import merged
from ..settings import InputOptions


def merge(data: Dataset, answers: PathLike, *, reviewed: bool = False) -> Dataset:
    """The data with the answers in a sheet, which `suggest` made or which has the data's ids and label columns.

    With `reviewed`, what a row of answers leaves empty is absent.
    """
    with reading(answers) as source:
        (found,) = read_data(source, Request(InputOptions(labels=[]), labels=(), labelling="optional"))
    if not isinstance(found, Dataset) or not found.features.sheet:
        raise InputError(f"{source.name}: answers come as a sheet, such as CSV or .xlsx")
    return merged(data, found.features.sheet, reviewed)
