"""A sheet as a data set."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.schema import Kind, Spelling
from ..data.sheet import Sheet
from ..data.table import Table
from ..data.texts import folded, matched
from ..errors import InputError, listed, quoted
from .columns import guess_columns
from .conforming import columns_through, under_names
from .labels import LabelCells
from .request import Request
from .tags import read_tags

_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|mean|summe|gesamt):?", re.IGNORECASE)


class _Labelled(NamedTuple):
    labels: Sequence[str]
    Y: Array
    columns: Sequence[str]
    how: str
    tags: str | None = None
    separator: str | None = None


def read_sheet(sheet: Sheet, request: Request) -> Dataset:
    """Through the request's schema, or else by what its cells show."""
    sheet = replace(sheet, decimal=request.options.decimal, missing=request.stated("missing"))
    sheet = under_names(sheet, request.known_names)
    _refuse_summary(sheet, request)
    kinds = _stated_kinds(sheet, request)
    tags = _tags_column(sheet, request)
    labelled = _from_tags(sheet, tags, request) if tags else _from_columns(sheet, kinds, request)
    taken = set(labelled.columns)
    names = [name for name in sheet.names if name not in taken]
    if clash := [name for name in labelled.labels if tags and name in sheet.columns and name != tags]:
        raise InputError(f"{sheet.source}: {listed(clash)} is both a tag and a column; rename the column")

    if request.schema:
        columns = columns_through(sheet, names, request.schema, request.earlier_marks)
        spelling = request.schema.spelling
    else:
        kept = _columns_named(sheet, request.options.keep)
        columns, decimal, formats = guess_columns(sheet, names, kinds, kept, strict=request.labels is None)
        spelling = Spelling(decimal=decimal, numbers=formats)
    spelling = replace(
        spelling,
        delimiter=sheet.delimiter,
        no_header=not sheet.headers,
        missing=sheet.missing,
        tags=labelled.tags,
        tag_separator=labelled.separator,
        **{option: request.stated(option) for option in ("quoting", "sheet", "unknown", "empty", "untagged")},
    )
    table = replace(Table.from_columns(columns, sheet.n_rows, sheet.source), sheet=sheet)
    first = bool(taken) and set(sheet.names[: len(taken)]) == taken and not tags
    kinds = {name: kind for name, kind in kinds.items() if name not in taken}
    return Dataset(table, tuple(labelled.labels), labelled.Y, labelled.how, first, spelling, kinds)


def _columns_named(sheet: Sheet, names: Sequence[str]) -> list[str]:
    found = matched(names, sheet.names)
    if lacking := [name for name in names if name not in found]:
        raise InputError(f"{sheet.source}: has no column {listed(lacking)}; its columns are {listed(sheet.names, 12)}")
    return [found[name] for name in names]


def _stated_kinds(sheet: Sheet, request: Request) -> dict[str, Kind]:
    """`ignore` may also name a feature that a matrix adds later."""
    options = request.options
    stated: dict[Kind, Sequence[str]] = {
        "ignored": list(matched(options.ignore, sheet.names)),
        "category": options.categories,
        "text": options.text,
        "id": options.ids,
        "group": [options.group] if options.group else [],
    }
    return {name: kind for kind, names in stated.items() for name in _columns_named(sheet, names)}


def _refuse_summary(sheet: Sheet, request: Request) -> None:
    name = sheet.names[0]
    column = request.schema.by_name.get(name) if request.schema else None
    last = sheet.entries(name).take(slice(-1, None)).texts()[0].strip()
    if sheet.n_rows > 2 and not sheet.continues and _SUMMARY.fullmatch(last):
        others = [*sheet.texts(name)[:-1], *(column.values if column else ())]
        if folded(last) not in map(folded, others):
            raise sheet.error(-1, f"the last row, {quoted(last)}, seems to sum up the others; delete or rename it")


def _tags_column(sheet: Sheet, request: Request) -> str | None:
    if request.options.tags:
        return _columns_named(sheet, [request.options.tags])[0]
    earlier = request.stated("tags")
    return earlier if earlier in sheet.columns else None


def _from_tags(sheet: Sheet, name: str, request: Request) -> _Labelled:
    how, choice = f"the tags in column {name}", request.choice
    if request.labelling == "skipped":
        return _Labelled((), np.empty((sheet.n_rows, 0), np.int8), [name], how, name)
    if choice and choice.span is not None:
        raise InputError(f"{sheet.source}: with `tags`, `labels` takes the names of the tags to keep, not a count")
    found = read_tags(
        sheet,
        name,
        choice.names if choice else request.labels,
        separator=request.options.tag_separator,
        earlier_separator=request.stated("tag_separator"),
        **{option: request.stated(option) for option in ("untagged", "empty", "unknown")},
    )
    whose = "`labels`" if choice else "the artifact or training file"
    if found.others and not (found.Y > 0).any():
        raise InputError(f"{sheet.source}: {whose} names none of its tags, which are {listed(found.others)}")
    if found.others:
        request.monitor.note(f"{sheet.source}: tags left out, since {whose} does not name them: {listed(found.others)}")
    return _Labelled(found.labels, found.Y, [name], how, name, found.separator)


def _from_columns(sheet: Sheet, kinds: dict[str, Kind], request: Request) -> _Labelled:
    cells = LabelCells(request.stated("unknown"), request.stated("empty"))
    if choice := request.choice:
        candidates = [name for name in sheet.names if kinds.get(name) not in ("id", "group")]
        names, how = choice.among(candidates, sheet.source, in_sheet=True), choice.how
        if choice.span and sheet.headers and not request.options.header_line:
            _require_header(sheet, names, cells)
    elif request.labels is not None:
        expected = set(request.labels)
        names, how = [name for name in sheet.names if name in expected], "the artifact"
    elif request.labelling == "required":
        raise InputError(
            f"{sheet.source}: cannot tell which columns are labels. Pass `labels` with their names (a,b,c), a pattern "
            "('tag_*'), a count (N for the first N, -N for the last) or a MULAN XML file, or name one column of tags "
            f"with `tags`. Its columns are {listed(sheet.names, 12)}"
        )
    else:
        names, how = [], "nothing"
    labels = [] if request.labelling == "skipped" else names
    return _Labelled(labels, cells.matrix(sheet, labels), names, how)


def _require_header(sheet: Sheet, labels: Sequence[str], cells: LabelCells) -> None:
    """A first row of data would pass for the header, if the labels are chosen by count."""
    headings = [sheet.headers[name] for name in labels]
    if all(cells.meaning(text) for text in headings) and not all(text.strip().isalpha() for text in headings):
        raise InputError(
            f"{sheet.source}: its labels are headed {listed(headings)}, which looks like a row of data; pass "
            "`no_header`, or `header_line` if that row is the header"
        )
