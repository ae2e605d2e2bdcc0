"""The rows of two data sets as one."""

from dataclasses import replace

import numpy as np

from ..errors import InputError, listed
from .cells import Cells
from .dataset import Dataset
from .kinds import decide_schema
from .sheet import Entries, Sheet
from .strings import as_strings
from .table import Attribute, Table


def join(first: Dataset, second: Dataset) -> Dataset:
    """Columns and labels go by name. Read the second `like` the first, so that their cells mean the same."""
    first, second = first.without_fills(), second.without_fills()
    top, below = first.features, second.features
    if differing := set(top.names + list(first.labels)) ^ set(below.names + list(second.labels)):
        raise InputError(
            f"{first.source} and {second.source} cannot be joined: only one has {listed(sorted(differing))}"
        )
    # An id that starts again in the second would no longer look like one.
    left_out = {own.name: own.kind for own in decide_schema(first).columns if own.kind in ("id", "group", "ignored")}
    mixed = [name for name in left_out if top.attribute(name).kind != below.attribute(name).kind]
    top, below = as_strings(top, mixed), as_strings(below.select(top.names), mixed)
    first = replace(first, kinds={**first.kinds, **left_out})
    attributes = tuple(
        _merged(own, other, below.source) for own, other in zip(top.attributes, below.attributes, strict=True)
    )
    cells = Cells.stack([top.cells, _in_codes_of(attributes, below)])
    table = replace(top, attributes=attributes, cells=cells, verbatim=None, sheet=_names_of_rows(first, below))
    return replace(first, features=table, Y=np.concatenate([first.Y, second.label_columns(first.labels)]))


def _merged(own: Attribute, other: Attribute, source: str) -> Attribute:
    if (own.kind == "numeric") != (other.kind == "numeric"):
        raise InputError(f"{source}: cannot be joined, since {listed([own.name])} holds numbers in only one of the two")
    return own._replace(values=tuple(dict.fromkeys((*own.values, *other.values))))


def _in_codes_of(attributes: tuple[Attribute, ...], table: Table) -> Cells:
    codes: list[int] = []
    for merged, own in zip(attributes, table.attributes, strict=True):
        place = {value: code for code, value in enumerate(merged.values)}
        codes += [place[value] for value in own.values] or [0]
    return table.recoded(np.array(codes, float))


def _names_of_rows(first: Dataset, below: Table) -> Sheet | None:
    """Ids and groups are compared as they were typed."""
    top, names = first.features, [name for name, kind in first.kinds.items() if kind in ("id", "group")]
    if not (top.sheet and names):
        return None
    columns = [Entries.from_values(top.texts(name) + below.texts(name)) for name in names]
    return Sheet.headed(top.source, names, columns, np.arange(1, top.n_rows + below.n_rows + 1), place="row")
