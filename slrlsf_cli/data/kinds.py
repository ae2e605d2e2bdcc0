"""The decision of what each column of a training file is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError, listed
from ..monitor import SILENT, Monitor
from ..settings import FeatureChoices
from .cycles import usable_cycles
from .dataset import Dataset
from .dates import mostly_dates
from .identifiers import is_text_id, running_ids
from .prose import is_text
from .schema import Column, Kind, Schema
from .strings import as_strings
from .table import Attribute, Table
from .texts import matched


def decide_schema(data: Dataset, monitor: Monitor = SILENT) -> Schema:
    """What the user or an earlier schema has settled stands. The rest follows from the cells."""
    table = data.features
    open_numbers = [a.name for a in table.attributes if a.kind == "numeric" and a.name not in data.kinds]
    ids = running_ids(table, open_numbers)
    kinds: dict[str, Kind] = {**dict.fromkeys(_blank(table, open_numbers), "ignored"), **dict.fromkeys(ids, "id")}
    kinds |= data.kinds

    nominal = table.select(a.name for a in table.attributes if _may_be_counted(a, kinds.get(a.name)))
    all_counts, first = nominal.slot_counts().tolist(), nominal.first_slot.tolist()
    counts = {name: all_counts[first[j] : first[j + 1]] for j, name in enumerate(nominal.names)}
    columns = [_column(a, kinds.get(a.name), counts.get(a.name, ())) for a in table.attributes]
    no_news = {*ids, *data.kinds}
    if unused := [c.name for c in columns if not c.is_feature and c.name not in no_news]:
        monitor.note(
            f"{data.source}: not used as features (ids, empty, or dates without a cycle; see `text`): {listed(unused)}"
        )
    if texts := [c.name for c in columns if c.kind == "text" and c.name not in no_news]:
        monitor.note(f"{data.source}: read as text (`ignore` leaves a column out): {listed(texts)}")
    if dates := [c.name for c in columns if c.kind == "date" and c.is_feature and c.name not in no_news]:
        monitor.note(f"{data.source}: dates that give their hour, weekday or month, never their year: {listed(dates)}")
    if ids:
        monitor.note(f"{data.source}: taken for running ids, so no features (`keep` puts one back): {listed(ids)}")
    return Schema(_in_file_order(data, columns), data.spelling)


def with_choices(data: Dataset, choices: FeatureChoices) -> Dataset:
    """The data with the user's word on which columns are features."""
    kinds, table = dict(data.kinds), data.features
    for option in ("keep", "text"):
        if both := [name for name in getattr(choices, option) if name in choices.ignore]:
            raise InputError(f"`{option}` and `ignore` both name {listed(both)}; choose one")
    for name in columns_named(table, choices.ignore, "ignore"):
        kinds[name] = kinds[name] if kinds.get(name) in ("id", "group") else "ignored"
    for name in columns_named(table, choices.keep, "keep"):
        if table.attribute(name).kind in ("string", "date") or kinds.get(name) == "group":
            raise InputError(
                f"{data.source}: `keep` names {listed([name])}, which holds text, dates or groups; name it with `text` "
                "to read its words, or with `categories` to make each of its values a feature"
            )
        kinds[name] = "number" if table.attribute(name).kind == "numeric" else "category"
    texts = columns_named(table, choices.text, "text")
    if taken := [name for name in texts if kinds.get(name) in ("id", "group") and not data.read_through]:
        raise InputError(f"{data.source}: `text` names {listed(taken)}, which is also the id or the group; choose one")
    return replace(data, features=as_strings(table, texts), kinds=kinds | dict.fromkeys(texts, "text"))


def settled(data: Dataset, schema: Schema) -> Dataset:
    """The data with every column's kind fixed, so that a part of its rows is never judged afresh."""
    return replace(
        data, kinds={name: schema.by_name[name].kind for name in data.features.names if name in schema.by_name}
    )


def columns_named(table: Table, names: Sequence[str], option: str) -> list[str]:
    """The attributes that an option names. In a sheet, letter case and outer spaces do not matter."""
    found = matched(names, table.names) if table.sheet else {name: name for name in names if name in table.position}
    if lacking := [name for name in names if name not in found]:
        raise InputError(f"{table.source}: `{option}` names {listed(lacking)}, which is a label or no column")
    return [found[name] for name in names]


def _blank(table: Table, names: Sequence[str]) -> list[str]:
    """A sheet cannot say that a column without a single value is numeric, and later files may hold anything there."""
    if not table.sheet:
        return []
    low, _ = table.cells.column_ranges()
    return [name for name in names if np.isinf(low[table.position[name]])]


def _column(attribute: Attribute, kind: Kind | None, counts: Sequence[int]) -> Column:
    name = attribute.name
    if kind not in (None, "number", "category", "date"):
        return Column(name, kind)
    if "date" in (kind, attribute.kind) or (attribute.kind == "string" and mostly_dates(attribute.values)):
        return Column(name, "date", usable_cycles(attribute.values, attribute.date_format))
    if attribute.kind == "numeric":
        return Column(name)
    if attribute.kind == "string":
        return Column(name, "text" if is_text(name, attribute.values, counts) else "id")
    # Both values of a two-valued nominal are known even if one never occurs, as for a word of a bag of words.
    known = sorted(pair for pair in zip(attribute.values, counts, strict=False) if pair[1] or len(counts) == 2)
    if kind is None and is_text_id(name, len(known), sum(counts)):
        return Column(name, "text" if is_text(name, attribute.values, counts) else "id")
    if len(known) == 2 and known[0][1] < known[1][1]:
        known.reverse()
    return Column(name, "category", tuple(value for value, _ in known))


def _may_be_counted(attribute: Attribute, kind: Kind | None) -> bool:
    """Whether its kind or its categories depend on how often each value occurs."""
    return attribute.kind in ("nominal", "string") and kind in (None, "category")


def _in_file_order(data: Dataset, columns: list[Column]) -> tuple[Column, ...]:
    tags = data.spelling.tags
    labels = [Column(tags, "tags")] if tags else [Column(name, "label") for name in data.labels]
    columns = labels + columns if data.labels_first else columns + labels
    if sheet := data.features.sheet:
        place = {name: j for j, name in enumerate(sheet.columns)}
        columns.sort(key=lambda column: place.get(column.name, len(place)))
    return tuple(columns)
