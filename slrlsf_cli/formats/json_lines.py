"""JSON Lines: an object for each row. One JSON list of such objects is read too."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from .. import limits
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..data.sheet import Entries, Sheet
from ..data.texts import folded, matched
from ..errors import InputError, listed, quoted
from ..reading.nesting import flat_columns
from ..reading.request import Request
from ..reading.sheets import read_sheet
from .batching import batched
from .streams import Source


def read(source: Source, request: Request) -> Iterator[Dataset]:
    for batch, continues in batched(_records(source), source, request):
        yield read_sheet(replace(_sheet(source, list(batch), request), continues=continues), request)


def _sheet(source: Source, numbered: list[tuple[int, dict[str, Any]]], request: Request) -> Sheet:
    if not numbered:
        raise InputError(f"{source.name}: has no data rows")
    lines, records = zip(*numbered, strict=True)
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    limits.check_cells(source.name, "a table", len(records), 8 * len(keys))
    columns: dict[str, Entries] = {}
    for name, spellings in _same_keys(keys, records).items():
        values = [next((record[key] for key in spellings if key in record), None) for record in records]
        columns |= flat_columns(name, values, request)
    if request.schema:
        columns |= _left_out(columns, len(records), request.schema, request, source.name)
    if not columns:
        raise InputError(f"{source.name}: its objects are all empty")
    return Sheet.headed(source.name, list(columns), list(columns.values()), np.array(lines))


def _left_out(
    columns: dict[str, Entries], n_rows: int, schema: Schema, request: Request, source: str
) -> dict[str, Entries]:
    """An object may leave out a key that has no value, and whether another row has that key must not matter."""
    wanted = [name for name in schema.feature_names if name not in schema.spelling.added_names]
    found = matched(wanted, columns)
    lacking = [name for name in wanted if name not in found]
    keys = set(map(_key_of, wanted))
    vectors = keys & {_key_of(name) for name in columns if name != _key_of(name)}
    if odd := [name for name in (*lacking, *columns.keys() - found.values()) if _key_of(name) in vectors]:
        raise InputError(f"{source}: the vector {quoted(_key_of(odd[0]))} has another length than in training")
    if not (lacking and (found or keys & columns.keys())):
        return {}
    request.monitor.note(f"{source}: unknown, in rows that lack these keys: {listed(lacking)}")
    return dict.fromkeys(lacking, Entries.from_values([None] * n_rows))


def _key_of(column: str) -> str:
    return re.sub(r"\[\d+\]$", "", column)


def _records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    chunks = source.chunks()
    for first_line, chunk in chunks:
        if first_line == 1 and chunk.lstrip().startswith("["):
            values = enumerate(_parsed(source, 1, chunk + "".join(rest for _, rest in chunks)), 1)
        else:
            lines = enumerate(chunk.split("\n"), first_line)
            values = ((line, _parsed(source, line, text)) for line, text in lines if text.strip())  # type: ignore[assignment]
        for line, value in values:
            if not isinstance(value, dict):
                raise source.error(line, 'each row must be an object, like {"size": 3, "tags": ["a"]}')
            yield line, value


def _parsed(source: Source, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise source.error(
            line, f"this is not JSON ({getattr(error, 'msg', error)}); write one object a line"
        ) from None


def _same_keys(keys: list[str], records: tuple[dict[str, Any], ...]) -> dict[str, list[str]]:
    """Keys that differ only in letter case or outer spaces are one column, unless some object has both."""
    alike: dict[str, list[str]] = {}
    for key in keys:
        alike.setdefault(folded(key), []).append(key)
    columns: dict[str, list[str]] = {}
    for own in alike.values():
        apart = len(own) > 1 and any(len(record.keys() & own) > 1 for record in records)
        columns |= {key: [key] for key in own} if apart else {own[0]: own}
    return columns
