"""What each column of a file is and how its cells are spelled: decided once, and applied to every later file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from ..records import Facts, known_facts, part_named

Kind = Literal["number", "category", "text", "date", "id", "group", "ignored", "label", "tags"]


class Column(NamedTuple):
    name: str
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    """Of a category; of two, the rarer is the second. Of a date that is a feature, its order and then its cycles."""

    @property
    def is_feature(self) -> bool:
        return self.kind in ("number", "category", "text") or (self.kind == "date" and bool(self.values))


class NumberFormat(NamedTuple):
    decimal: str | None = "."
    """None if the file did not show it."""
    unit: str = ""


@dataclass(frozen=True)
class Spelling:
    """How a file spelled its cells. Most fields are the input options of those names, as given or as found."""

    format: str | None = None
    delimiter: str | None = None
    quoting: str | None = None
    no_header: bool = False
    sheet: str | None = None
    decimal: str | None = "."
    numbers: Mapping[str, NumberFormat] = field(default_factory=dict)
    """Of the columns that have a unit, or another decimal mark than the file's."""
    missing: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    empty: str | None = None
    tags: str | None = None
    tag_separator: str | None = None
    untagged: str | None = None
    orientation: str | None = None
    transposed: bool = False
    """Whether a matrix of features had a column for each example."""
    zero: str | None = None
    data_variable: str | None = None
    first_label: int | None = None
    """The number that LIBSVM rows gave their first label."""
    matrices: tuple[tuple[int, int], ...] = ()
    """For each matrix of features that was added, the number in its first column's name, and its width."""

    @property
    def added_names(self) -> set[str]:
        """Of the features that came from matrices beside the file."""
        return {f"x{first + j}" for first, width in self.matrices for j in range(width)}

    def number(self, name: str) -> NumberFormat:
        return self.numbers.get(name) or NumberFormat(self.decimal)


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    """In the file's order."""
    spelling: Spelling = field(default_factory=Spelling)

    @cached_property
    def features(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.is_feature)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def feature_names(self) -> list[str]:
        return [column.name for column in self.features]

    @cached_property
    def identifying(self) -> list[str]:
        """The features by which a row is known again. Copies of a row may differ in their dates, or spell them anew."""
        return [column.name for column in self.features if column.kind != "date"] or self.feature_names

    def names(self, *kinds: Kind) -> list[str]:
        return [column.name for column in self.columns if column.kind in kinds]

    @property
    def left_out(self) -> list[str]:
        """The columns that are neither features nor labels."""
        return [own.name for own in self.columns if not own.is_feature and own.kind not in ("label", "tags")]

    @property
    def descriptive(self) -> list[str]:
        """The columns by which people know a row."""
        return self.names("date", "id", "group", "ignored", "text")

    def save(self) -> Facts:
        columns = [column.name if column.kind == "number" else column for column in self.columns]
        return {"columns": columns, "spelling": asdict(self.spelling)}

    @classmethod
    def load(cls, facts: Facts) -> Schema:
        kinds = {kind: kind for kind in get_args(Kind)}
        columns = tuple(
            Column(item) if isinstance(item, str) else Column(str(item[0]), part_named(kinds, item[1]), _texts(item[2]))
            for item in facts["columns"]
        )
        spelling = known_facts(facts["spelling"], {own.name for own in fields(Spelling)})
        spelling["numbers"] = {name: NumberFormat(*own[:2]) for name, own in spelling.get("numbers", {}).items()}
        spelling["matrices"] = tuple((int(first), int(width)) for first, width in spelling.get("matrices", ()))
        if len({column.name for column in columns}) < len(columns):
            raise ValueError("its columns are not distinct")
        return cls(columns, Spelling(**spelling))


def _texts(items: list[object]) -> tuple[str, ...]:
    return tuple(map(str, items))
