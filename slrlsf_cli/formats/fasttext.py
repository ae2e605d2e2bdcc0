"""fastText's lines, `__label__red __label__dry some words`, as a sheet with the columns text and tags."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.sheet import Entries, Sheet
from ..errors import InputError
from ..reading.request import Request
from ..reading.sheets import read_sheet
from .streams import Source

_PREFIX = "__label__"


def read(source: Source, request: Request) -> Dataset:
    """A line without a label is like an empty cell of tags."""
    lines, texts, tags = [], [], []
    for first_line, chunk in source.chunks():
        for line, words in enumerate(map(str.split, chunk.split("\n")), first_line):
            if words:
                lines.append(line)
                texts.append(" ".join(word for word in words if not word.startswith(_PREFIX)))
                tags.append([word.removeprefix(_PREFIX) for word in words if word.startswith(_PREFIX)] or None)
    if not lines:
        raise InputError(f"{source.name}: has no data rows")
    columns = [Entries.from_values(texts), Entries.from_values(tags)]
    sheet = Sheet.headed(source.name, ["text", "tags"], columns, np.array(lines))
    return read_sheet(sheet, replace(request, options=replace(request.options, tags="tags")))
