"""Clus's `hierarchical` attribute, whose cells list classes like `a/b@c`. A class implies its ancestors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ... import limits
from ...data.dataset import Dataset
from ...data.table import Table
from ...errors import InputError, quoted

_ROOT = "root"
_NO_CLASS = {"", "none", _ROOT}


def with_hierarchy(table: Table, hierarchies: Mapping[str, Sequence[str]], skip_labels: bool) -> Dataset:
    (name, declared), *others = hierarchies.items()
    if others:
        raise InputError(f"{table.source}: has several hierarchical attributes; keep one")
    if skip_labels:
        return Dataset.from_table(table.without([name]), [])
    cells = table.attribute(name).values
    parents = _parents(declared, has_paths=any("/" in cell for cell in cells))
    position = {label: j for j, label in enumerate(parents)}
    limits.check_cells(table.source, "a label matrix", table.n_rows, len(position))
    # The last pattern is for a cell that is unknown.
    patterns = np.zeros((len(cells) + 1, len(position)), np.int8)
    patterns[:-1] = -1
    for pattern, cell in zip(patterns, cells, strict=False):
        waiting = [own for own in cell.split("@") if own in position or own not in _NO_CLASS]
        while waiting:
            if (label := waiting.pop()) not in position:
                raise InputError(f"{table.source}: the class {quoted(label)} is not declared by {quoted(name)}")
            if pattern[position[label]] < 0:
                pattern[position[label]] = 1
                waiting += parents[label]
    Y = patterns[np.nan_to_num(table.column(name), nan=len(cells)).astype(int)]
    return Dataset(table.without([name]), tuple(position), Y, f"the hierarchical attribute {name}")


def _parents(declared: Sequence[str], has_paths: bool) -> dict[str, list[str]]:
    """A tree declares paths. A graph declares edges, parent/child, and its cells name classes without a path."""
    steps = [own.split("/") for own in declared]
    heads, tails = {own[0] for own in steps}, {own[-1] for own in steps}
    parents: dict[str, list[str]] = defaultdict(list)
    if not has_paths and all(len(own) == 2 for own in steps) and (_ROOT in heads or heads & tails):
        for parent, child in steps:
            above = [] if parent == _ROOT else [parent]
            parents.update({own: parents[own] for own in above})
            parents[child] += above
    else:
        for own in steps:
            paths = list(accumulate(own, "{}/{}".format))
            parents.update({path: paths[:k][-1:] for k, path in enumerate(paths)})
    return dict(parents)
