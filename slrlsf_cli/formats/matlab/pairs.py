"""Which variables of a MATLAB file are the features and the labels."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Matrix
from ...errors import InputError, listed, quoted
from ...reading.request import Request

_USUAL = {"train": ("train_data", "train_target"), "test": ("test_data", "test_target"), "whole": ("data", "target")}
_PART = {"train": re.compile(r"train|^[xy]_?tr$", re.I), "test": re.compile(r"test|^[xy]_?te?s?$", re.I)}
_DATA_NAME = re.compile(r"(?:^|_|train|test)(?:x|data|fea)", re.I)
_TARGET_NAME = re.compile(r"(?:^|_|train|test)(?:y|target|label)", re.I)


class Pair(NamedTuple):
    data: str
    target: str | None


def find_pairs(matrices: Mapping[str, Matrix], request: Request, source: str) -> dict[str, Pair]:
    """By part of the file. The options choose, or else the usual names, or else the shapes and values."""
    options = request.options
    for name in filter(None, (options.data_variable, options.target_variable)):
        if name not in matrices:
            raise InputError(
                f"{source}: has no matrix {quoted(name)}, only {listed(matrices, 12) or 'other variables'}"
            )
    by_part = {part: [name for name in matrices if _part_of(name) == part] for part in _USUAL}
    if chosen := options.data_variable or options.target_variable:
        part = options.part if options.part in _PART else _part_of(chosen)
        pools = (by_part[part], list(matrices))
        found = {part: next(filter(None, (_pair(matrices, pool, part, request) for pool in pools)), None)}
    else:
        found = {part: _pair(matrices, names, part, request) for part, names in by_part.items()}
    pairs = {part: pair for part, pair in found.items() if pair}
    if labelled := {part: pair for part, pair in pairs.items() if pair.target}:
        pairs = labelled
    if not pairs:
        raise InputError(
            f"{source}: cannot tell the features and the labels among {listed(matrices, 12) or 'its variables'}; name "
            "them with `data_variable` and `target_variable`"
        )
    return pairs


def refuse_second_target(matrices: Mapping[str, Matrix], pairs: Mapping[str, Pair], target: str, source: str) -> None:
    """Papers keep their masked labels beside the complete ones, and training on the wrong matrix would leak."""
    used, shape = {name for pair in pairs.values() for name in pair}, sorted(matrices[target].shape)
    own_part = _part_of(target)
    rivals = [
        name
        for name, matrix in matrices.items()
        if name not in used and sorted(matrix.shape) == shape and _part_of(name) in (own_part, "whole")
    ]
    if rivals:
        raise InputError(
            f"{source}: {listed(rivals)} is shaped like the labels in {quoted(target)}, and may be their masked form; "
            "choose one with `target_variable`"
        )


def _part_of(name: str) -> str:
    return next((part for part, pattern in _PART.items() if pattern.search(name)), "whole")


def _pair(matrices: Mapping[str, Matrix], names: list[str], part: str, request: Request) -> Pair | None:
    options, (usual_data, usual_target) = request.options, _USUAL[part]
    earlier = request.stated("data_variable")
    data = options.data_variable or next((name for name in (earlier, usual_data) if name in names), None)
    target = options.target_variable or (usual_target if usual_target in names and usual_target != data else None)
    names = [name for name in names if name not in (data, target) and matrices[name].shape != (1, 1)]
    if target is None:
        like_labels = [name for name in names if _like_labels(matrices[name]) and _share_rows(matrices, name, data)]
        named = [name for name in like_labels if _TARGET_NAME.search(name)]
        candidates = named or [name for name in like_labels if not _DATA_NAME.search(name)]
        # Several of one shape are refused later, with a message of their own.
        if len({tuple(sorted(matrices[name].shape)) for name in candidates}) == 1 and (data or len(names) > 1):
            target = candidates[0]
    if data is None:
        others = [name for name in names if name != target and _share_rows(matrices, name, target)]
        named = [name for name in others if _DATA_NAME.search(name)]
        candidates = named or [name for name in others if not _like_labels(matrices[name])] or others
        data = candidates[0] if len(candidates) == 1 else None
    if data is None or (target is None and request.labelling == "required"):
        return None
    return Pair(data, target)


def _like_labels(matrix: Matrix) -> bool:
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    return bool((np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _share_rows(matrices: Mapping[str, Matrix], name: str, other: str | None) -> bool:
    return other is None or bool(set(matrices[name].shape) & set(matrices[other].shape))
