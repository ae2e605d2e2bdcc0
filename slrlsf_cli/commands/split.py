import os
from typing import Annotated

from ..errors import InputError, printable
from .options import Data, Format, Labels, Quiet, Seed, option
from .paths import checked_format
from .terminal import show, watching

EXAMPLE = "slrlsf split birds.arff --test-size 0.25 -o parts/birds"


def run(
    data: Data,
    test_size: Annotated[float | None, option("The share of rows to test on. Default: 0.25.", "R")] = None,
    folds: Annotated[int | None, option("Write K pairs, STEM-fold1-train and so on.", "K")] = None,
    seed: Seed = 0,
    labels: Labels = None,
    output: Annotated[
        str | None, option("The stem of the files, or their folder. Default: the data's.", "STEM", "--output", "-o")
    ] = None,
    format: Format = None,
    quiet: Quiet = False,
) -> None:
    """Write stratified train and test files. They are STEM-train and STEM-test, and their names are printed."""
    from ..data.splits import divide, fold_numbers, split
    from ..formats.inputs import read
    from ..formats.options import DATA_FORMATS, format_of
    from ..formats.outputs import save
    from ..formats.streams import make_folder, stem_and_suffix

    if folds is not None and test_size is not None:
        raise InputError("--folds and --test-size are two ways to split; give one")
    if (output or data) == "-":
        raise InputError("split writes several files; name their stem with -o")
    target = output or data
    if target.endswith(os.sep) or os.path.isdir(target):
        target = os.path.join(target, "data" if data == "-" else os.path.basename(data))
    stem, suffix = stem_and_suffix(target)
    if format_of(suffix) not in DATA_FORMATS:
        stem, suffix = os.path.basename(target), "arff"
    suffix = format_of(suffix)
    stem = os.path.join(os.path.dirname(target), stem)

    with watching(quiet) as monitor:
        whole = read(data, labels=labels, monitor=monitor)
        fold_of = None if folds is None else fold_numbers(whole, folds, seed)
        stems = [stem] if folds is None else [f"{stem}-fold{k}" for k in range(1, folds + 1)]
        names = [[f"{own}-{side}.{format or suffix}" for side in ("train", "test")] for own in stems]
        make_folder(os.path.dirname(stem) or ".")
        for name in (name for pair in names for name in pair):
            if output is None and os.path.exists(name):
                raise InputError(f"{name}: already exists; to replace it, pass -o {stem}")
            chosen = checked_format(name, format, DATA_FORMATS, data, labels)
        share = 0.25 if test_size is None else test_size
        for k, pair in enumerate(names, 1):
            sides = split(whole, share, seed=seed) if fold_of is None else divide(whole, fold_of == k)
            for side, name in zip(sides, pair, strict=True):
                save(side, name, format=chosen)
            monitor.progress("Writing", k, len(names))
    show("\n".join(printable(name) for pair in names for name in pair))
