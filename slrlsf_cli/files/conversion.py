"""A data set made ready for another format."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.kinds import columns_named, decide_schema
from ..data.schema import Spelling
from ..data.sheet import Sheet
from ..data.table import Table
from ..data.texts import text_number
from ..features.exporting import numeric_form
from ..monitor import Monitor


def converted(data: Dataset, dropped: Sequence[str], encode: bool, monitor: Monitor) -> Dataset:
    """With a column of 0 and 1 for each label, and numbers with decimal points. Other cells stay as they were typed."""
    table, spelling = data.features, data.spelling
    if encode:
        table = numeric_form(decide_schema(data, monitor), table)(table)
    else:
        table = table.without(columns_named(table, dropped, "ignore"))
    if sheet := table.sheet:
        numbers = [own.name for own in table.attributes if own.kind == "numeric" and own.name in sheet.columns]
        respelled = {name for name in numbers if _needs_options(sheet, name, spelling)}
        table = replace(table, sheet=sheet.only(set(table.names) - respelled))
    return replace(data, features=table, spelling=Spelling(empty=spelling.empty))


def _needs_options(sheet: Sheet, name: str, spelling: Spelling) -> bool:
    """Whether a column of numbers, as it was typed, could be misread without the sheet's delimiter and options."""
    marked = spelling.number(name).decimal == "," and any("," in text or "." in text for text in sheet.texts(name))
    return marked or bool(sheet.missing)


def coded_categories(table: Table) -> list[str]:
    """The nominal attributes that a format without declarations would give back as numbers."""
    nominal = (own for own in table.attributes if own.kind == "nominal" and len(own.values) > 2)
    return [own.name for own in nominal if None not in map(text_number, own.values)]
