"""A CSV file as a data set."""

from collections.abc import Iterator

from ...data.dataset import Dataset
from ...reading.request import Request
from ...reading.sheets import read_sheet
from ..streams import Source
from .parsing import csv_batches


def read(source: Source, request: Request) -> Iterator[Dataset]:
    return (read_sheet(sheet, request) for sheet in csv_batches(source, request))
