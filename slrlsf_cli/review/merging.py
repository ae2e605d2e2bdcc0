"""Answers put back into their data set."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.sheet import Sheet
from ..errors import quoted
from ..reading.answers import read_answers


def merged(data: Dataset, sheet: Sheet, reviewed: bool = False) -> Dataset:
    """An answer replaces an empty cell or a fill. One that contradicts a known label or another answer is refused."""
    known = data.without_fills()
    rows, labels, signs, lines = read_answers(sheet, known, reviewed)
    Y = data.Y.copy()
    Y[rows, labels] = signs
    rivals = {data.source: known.Y[rows, labels], "another line": Y[rows, labels]}
    for rival, theirs in rivals.items():
        if len(conflicts := np.flatnonzero(theirs == -signs)):
            first, more = conflicts[0], f", and {len(conflicts) - 1} more conflict" * (len(conflicts) > 1)
            label, said = quoted(data.labels[labels[first]]), "present" if signs[first] > 0 else "absent"
            raise sheet.error(
                lines[first], f"{label} is {said} here, but not in {rival}{more}; make them agree. Nothing was merged"
            )
    filled = None if data.filled is None else data.filled.copy()
    if filled is not None:
        filled[rows, labels] = False
    return replace(data, Y=Y, filled=filled)
