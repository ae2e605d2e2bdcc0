"""Data sets that come as a training part and a test part."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..data.dataset import Dataset
from ..data.joining import join
from ..data.texts import folded
from ..errors import InputError, quoted
from ..formats.streams import PathLike, stem_and_suffix
from ..monitor import SILENT, Monitor
from ..settings import InputOptions
from .inputs import read_dataset

_TRAIN_PART = re.compile(r"(^|[-_.])train(?=$|[-_.])", re.IGNORECASE)


def set_name(path: PathLike, with_test: bool) -> str:
    """A file's stem. Where its test part is in use too, birds-train is just birds, and birds/train too."""
    if os.fspath(path) in ("-", "standard input"):
        return "data"
    stem = stem_and_suffix(path)[0]
    return (_TRAIN_PART.sub("", stem).strip("-_.") or Path(path).absolute().parent.name) if with_test else stem


def paths_of_tests(paths: Sequence[str], given: Sequence[str]) -> list[str]:
    """One for each path. "auto" stands for NAME-test beside each NAME-train, or a `.mat` file's own test part."""
    if list(given) == ["auto"]:
        return list(map(_beside, paths))
    if given and len(given) != len(paths):
        raise InputError(f"`test` is given {len(given)} times for {len(paths)} data sets; give one for each, or auto")
    return list(given)


def _beside(path: str) -> str:
    folder, name = os.path.split(path)
    if _TRAIN_PART.search(name):
        return os.path.join(folder, _TRAIN_PART.sub(lambda match: match[0][:-4] + _like("est", match[0][-1]), name))
    if stem_and_suffix(path)[1] == "mat":
        return path
    raise InputError(f"{path}: `test='auto'` needs a name like birds-train.arff, or a .mat file; name its test file")


def _like(text: str, letter: str) -> str:
    return text.upper() if letter.isupper() else text


def read_sets(
    paths: Sequence[str], tests: Sequence[str], joined: bool, options: InputOptions, monitor: Monitor
) -> tuple[dict[str, Dataset], dict[str, Dataset]]:
    """The data sets by name, and likewise their test parts, unless they have none or are `joined` with them."""
    names = [set_name(path, bool(tests)) for path in paths]
    if len(set(names)) < len(names):
        raise InputError(f"two data sets are named {quoted(max(names, key=names.count))}; rename one file")
    if not tests:
        if joined:
            raise InputError("`join` needs `test`, with the file to add to each data set, or auto")
        return {name: read_dataset(path, options, monitor) for name, path in zip(names, paths, strict=True)}, {}
    paired = list(zip(names, paths, tests, strict=True))
    if joined:
        return {name: read_joined(path, test, options, monitor) for name, path, test in paired}, {}
    pairs = {name: _read_pair(path, test, options, monitor) for name, path, test in paired}
    return {name: pair[0] for name, pair in pairs.items()}, {name: pair[1] for name, pair in pairs.items()}


def read_joined(path: str, test: str, options: InputOptions, monitor: Monitor) -> Dataset:
    """A tag that only the test file uses is a label too."""
    if options.tags and options.labels is None:
        found = [label for own in (path, test) for label in read_dataset(own, options, SILENT).labels]
        options = replace(options, labels=sorted({folded(label): label for label in reversed(found)}.values()))
    return join(*_read_pair(path, test, options, monitor))


def _read_pair(path: str, test: str, options: InputOptions, monitor: Monitor) -> tuple[Dataset, Dataset]:
    if options.features:
        raise InputError("`features` has the rows of one file, so it cannot go with `test`; convert each file first")
    in_one = path == test and stem_and_suffix(path)[1] == "mat"
    first, second = (replace(options, part=part) if in_one else options for part in ("train", "test"))
    training = read_dataset(path, first, monitor)
    # Its labels are those of the training file, whichever of them its own tags or XML name.
    return training, read_dataset(test, replace(second, labels=None), monitor, like=training)
