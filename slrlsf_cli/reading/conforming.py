"""Later files, read through a schema. Each cell is read by itself, so no row's meaning depends on another row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.schema import Column, Schema
from ..data.sheet import EarlierMarks, Sheet
from ..data.strings import as_strings, text_column
from ..data.table import Attribute, Table
from ..data.texts import matched, number_text, text_number
from ..errors import InputError, listed, quoted
from .categories import Known, known_category_column
from .columns import ambiguous_number, require_mark
from .numbers import NumberCells


def conform(data: Dataset, schema: Schema) -> Table:
    """The schema's features, each of its kind, from data that may have been read without it."""
    table = data.features
    if table.sheet and data.read_through != schema:
        table = _read_again(table, table.sheet, schema)
    if lacking := [name for name in schema.feature_names if name not in table.position]:
        from_matrix = all(name in schema.spelling.added_names for name in lacking)
        remedy = "they go by name. Add them, empty if need be, or train again with `ignore`"
        if from_matrix:
            remedy = "training had them from `features`, so pass that here too"
        raise InputError(f"{table.source}: lacks the features {listed(lacking)}; {remedy}")
    as_typed = [column.name for column in schema.features if column.kind in ("text", "date")]
    table = as_strings(table.select(schema.feature_names), as_typed)
    differing = [
        c for c, numeric in zip(schema.features, table.numeric, strict=True) if (c.kind == "number") != numeric
    ]
    table = _as_nominal(table, [column for column in differing if column.kind == "category"])
    return _as_numeric(table, [column.name for column in differing if column.kind == "number"])


def through(data: Dataset, schema: Schema) -> Dataset:
    """The data with the schema's features as it reads them, beside the other columns that it knows."""
    if data.read_through == schema:
        return data
    sheet = data.features.sheet
    others = data.features.select(name for name in schema.left_out if name in data.features.position)
    table = replace(conform(data, schema).beside(others), sheet=sheet)
    table = table.select(name for name in schema.by_name if name in table.position)
    return replace(data, features=table, spelling=schema.spelling, read_through=schema)


def under_names(sheet: Sheet, names: Sequence[str]) -> Sheet:
    """With each column under the known name that differs from its own only in letter case or outer spaces."""
    return sheet.renamed({own: name for name, own in matched(names, sheet.names).items()})


def columns_through(
    sheet: Sheet, names: Sequence[str], schema: Schema, earlier: EarlierMarks | None = None
) -> list[tuple[Attribute, Array]]:
    """What is neither a number nor a category stays text."""
    columns = {name: schema.by_name.get(name) or Column(name, "ignored") for name in names}
    numbers = {n: NumberCells(sheet.entries(n), sheet.missing) for n, own in columns.items() if own.kind == "number"}
    marks = _decimal_marks(sheet, numbers, schema, earlier or EarlierMarks())
    read = []
    for name, kind, values in columns.values():
        if kind == "number":
            _require_numbers(sheet, name, numbers[name], schema)
            read.append((Attribute(name), numbers[name].read(marks[name])))
        elif kind == "category":
            read.append(known_category_column(name, sheet.entries(name), values, sheet.missing))
        else:
            read.append(text_column(name, sheet.entries(name)))
    return read


def _read_again(table: Table, sheet: Sheet, schema: Schema) -> Table:
    added = table.without(sheet.names)
    sheet = replace(under_names(sheet, list(schema.by_name)), missing=sheet.missing or schema.spelling.missing)
    names = [name for name in schema.feature_names if name in sheet.columns]
    return Table.from_columns(columns_through(sheet, names, schema), table.n_rows, table.source).beside(added)


def _require_numbers(sheet: Sheet, name: str, cells: NumberCells, schema: Schema) -> None:
    unit = schema.spelling.number(name).unit
    # A workbook stores 12% as 0.12, and so does conversion. A CSV file with bare numbers may have meant 12.
    if (misfits := cells.misfits_under(unit, percent_is_share=schema.spelling.delimiter is None)).size:
        held = f"numbers in {quoted(unit)}" if unit else "numbers without a unit"
        problem = f"in training it held {held}. Correct the cell, or name its text with `missing` if it means unknown"
        raise sheet.fault(name, int(misfits[0]), problem)


def _decimal_marks(
    sheet: Sheet, numbers: Mapping[str, NumberCells], schema: Schema, earlier: EarlierMarks
) -> dict[str, str]:
    """The mark by which each column's cells like 1,234 are read. Where that is in doubt, such a cell is refused."""
    if sheet.decimal:
        for name, cells in numbers.items():
            require_mark(sheet, name, cells)
        return dict.fromkeys(numbers, sheet.decimal)
    trained = {name: schema.spelling.number(name).decimal for name in numbers}
    same_dialect = sheet.delimiter in (None, schema.spelling.delimiter)
    for name, cells in numbers.items():
        earlier.shown[name] |= cells.shows
    contradicted = any(earlier.shown[name] - {trained[name]} for name in numbers if trained[name])
    shown = set().union(*earlier.shown.values())
    marks = {}
    for name, cells in numbers.items():
        if same_dialect and trained[name]:
            mark = None if contradicted else trained[name]
        elif evidence := earlier.shown[name] or shown:
            mark = next(iter(evidence)) if len(evidence) == 1 else None
        else:
            mark = _as_fractions(sheet, cells, trained[name])
        if (rows := cells.ambiguous()).size:
            if mark is None:
                raise ambiguous_number(sheet, name, int(rows[0]))
            earlier.assumed.setdefault(name, mark)
        if earlier.assumed.get(name, mark) != mark:
            raise sheet.error(
                0, f"rows from here on show another decimal mark than {quoted(name)} seemed to have; pass `decimal`"
            )
        marks[name] = mark or "."
    return marks


def _as_fractions(sheet: Sheet, cells: NumberCells, mark: str | None) -> str | None:
    """In another dialect, the mark of training holds only where it makes fractions that suit the delimiter."""
    if mark is None or (mark == "." and sheet.delimiter == ";"):
        return None
    return mark if (np.abs(cells.read(mark)[cells.ambiguous()]) < 1000).all() else None


def _as_nominal(table: Table, columns: Sequence[Column]) -> Table:
    """With these numeric attributes as categories. A format of numbers alone cannot declare that they are."""
    if not columns:
        return table
    cells = table.cells.sparse()
    attributes, values = list(table.attributes), cells.values.copy()
    order = np.argsort(cells.columns, kind="stable")
    bounds = np.searchsorted(cells.columns[order], np.arange(len(attributes) + 1))
    for name, _, categories in columns:
        j, known = table.position[name], Known.of(categories)
        entries = order[bounds[j] : bounds[j + 1]]
        entries = entries[~np.isnan(values[entries])]
        numbers, codes = np.unique(values[entries], return_inverse=True)
        texts = tuple(known.spelling(text, True) or text for text in map(number_text, [0.0, *numbers.tolist()]))
        attributes[j], values[entries] = Attribute(name, "nominal", texts), codes + 1
    return replace(table, attributes=tuple(attributes), cells=cells.with_values(values))


def _as_numeric(table: Table, names: Sequence[str]) -> Table:
    """With these attributes as the numbers that their texts spell."""
    if not names:
        return table
    wanted, numbers = set(names), []
    for name, _, values, _ in table.attributes:
        own = [text_number(text or "0") if name in wanted else code for code, text in enumerate(values)] or [0]
        if None in own:
            raise InputError(
                f"{table.source}: feature {quoted(name)} was numeric in training but has the value "
                f"{quoted(values[own.index(None)])} here"
            )
        numbers += own
    attributes = tuple(Attribute(item.name) if item.name in wanted else item for item in table.attributes)
    return replace(table, attributes=attributes, cells=table.recoded(np.array(numbers, float)))
