"""A CSV file as a data set."""

from ...data.dataset import Dataset
from ...reading.request import Request
from ...reading.sheets import read_sheet
from ..streams import Source
from .parsing import parse_csv


def read(source: Source, request: Request) -> Dataset:
    return read_sheet(parse_csv(source, request), request)
