"""fastText's lines, `__label__red __label__dry some words`, as a sheet with the columns text and tags."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.sheet import Entries, Sheet
from ..errors import InputError
from ..reading.request import Request
from ..reading.sheets import read_sheet
from .batching import batched
from .streams import Source

_PREFIX = "__label__"


def read(source: Source, request: Request) -> Iterator[Dataset]:
    """A line without a label is like an empty cell of tags."""
    for batch, continues in batched(_rows(source), source, request):
        if not (rows := list(batch)):
            raise InputError(f"{source.name}: has no data rows")
        lines, texts, tags = zip(*rows, strict=True)
        columns = [Entries.from_values(texts), Entries.from_values(tags)]
        sheet = Sheet.headed(source.name, ["text", "tags"], columns, np.array(lines), continues=continues)
        # The format has no other features, so its text is text however short it is.
        ignored = "text" in (*request.options.ignore, *request.options.categories)
        options = replace(request.options, tags="tags", text=() if ignored else ("text",))
        yield read_sheet(sheet, replace(request, options=options))


def _rows(source: Source) -> Iterator[tuple[int, str, list[str] | None]]:
    for first_line, chunk in source.chunks():
        for line, words in enumerate(map(str.split, chunk.split("\n")), first_line):
            if words:
                tags = [word.removeprefix(_PREFIX) for word in words if word.startswith(_PREFIX)]
                yield line, " ".join(word for word in words if not word.startswith(_PREFIX)), tags or None
