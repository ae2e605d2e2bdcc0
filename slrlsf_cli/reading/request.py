"""What a reader is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..data.schema import Schema
from ..data.sheet import EarlierMarks
from ..data.texts import folded, matched
from ..errors import InputError, listed, quoted
from ..monitor import SILENT, Monitor
from ..settings import InputOptions


class LabelChoice(NamedTuple):
    """The user's word on which columns are labels."""

    how: str
    """For reports."""
    span: int | None = None
    """So many from the start, or if negative from the end."""
    names: tuple[str, ...] = ()
    """Unless they come from an XML file, these may be patterns."""
    xml: bool = False

    def among(self, names: Sequence[str], source: str, in_sheet: bool = False) -> list[str]:
        """The chosen ones of these names, in their order."""
        if self.span is not None:
            if not 0 < abs(self.span) <= len(names):
                raise InputError(
                    f"{source}: cannot take {self.span} labels from {len(names)} attributes; give `labels=N` for the "
                    "first N attributes, or -N for the last"
                )
            return list(names[: self.span] if self.span > 0 else names[self.span :])
        present = set(names)
        wanted = self.names
        if whole := [name for name in (",".join(wanted), ", ".join(wanted)) if name in present and not self.xml]:
            wanted = (whole[0],)
        found = matched(wanted, names) if in_sheet else {name: name for name in wanted if name in present}
        chosen, lacking = set(found.values()), [name for name in wanted if name not in found]
        if lacking and self.xml:
            raise InputError(
                f"{self.how}: names the labels {listed(lacking)}, which {source} lacks; correct it or pass `labels`"
            )
        plain = folded if in_sheet else str
        for pattern in lacking:
            if not (matches := {name for name in names if fnmatchcase(plain(name), plain(pattern))}):
                raise InputError(f"{source}: no column matches the label {quoted(pattern)}; it has {listed(names, 12)}")
            chosen |= matches
        return [name for name in names if name in chosen]


@dataclass(frozen=True)
class Request:
    options: InputOptions = field(default_factory=InputOptions)
    schema: Schema | None = None
    """To read the file through. Without one, the file's own cells decide what its columns are."""
    labels: Sequence[str] | None = None
    """Of the artifact that the file is read for. The file then need not name any itself."""
    labelling: Literal["required", "optional", "skipped"] = "required"
    as_typed: bool = False
    """Whether the rows will be written again, so that the spelling of every number is worth keeping."""
    monitor: Monitor = SILENT
    choice: LabelChoice | None = None
    """The `labels` option, once any XML file has been read."""
    batch_rows: int | None = None
    """A reader that can then gives about so many rows at a time. It needs a schema, and skips the labels."""
    earlier_marks: EarlierMarks = field(default_factory=EarlierMarks)

    def stated(self, option: str) -> Any:
        """An option as it is given, or else as the schema has it."""
        given = getattr(self.options, option)
        return given or (getattr(self.schema.spelling, option) if self.schema else given)

    @cached_property
    def known_names(self) -> list[str]:
        """Of the columns that the artifact knows."""
        return list(dict.fromkeys([*(self.schema.by_name if self.schema else ()), *(self.labels or ())]))

    @cached_property
    def _expected(self) -> tuple[set[str], list[str]]:
        options, chosen = self.options, self.choice.names if self.choice else ()
        known: Iterable[str] = self.known_names
        if self.stated("tags"):
            # Tags stand in the rows of a sheet, where they must not pass for its header.
            known, chosen = self.schema.by_name if self.schema else (), ()
        named = (*known, *chosen, *options.ids, *options.ignore, options.tags or "", options.group or "")
        return set(map(folded, named)) - {""}, [folded(name) for name in chosen if set(name) & set("*?[")]

    @cached_property
    def _only_labels(self) -> set[str]:
        """The names that are expected just because the artifact has such labels."""
        return set() if self.choice or not self.schema else set(map(folded, self.labels or ()))

    def count_expected(self, headings: Sequence[Any]) -> int:
        """How many of these cells name a column that the options or the artifact speak of."""
        names, patterns = self._expected
        texts = {folded(cell) for cell in headings if isinstance(cell, str)} - {""} if names else set()
        # A cell of tags names labels too, but a header names some other column as well.
        if texts & names <= self._only_labels:
            texts -= self._only_labels
        return sum(text in names or any(fnmatchcase(text, pattern) for pattern in patterns) for text in texts)
