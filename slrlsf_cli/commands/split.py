import os
from typing import Annotated, Any

from ..errors import InputError, printable
from ..formats import registry
from ..formats.streams import make_folder, stem_and_suffix
from .options import INPUT_OPTIONS, Data, Format, Quiet, Seed, input_files, input_options, option, with_options
from .paths import checked_format
from .terminal import show, watching

EXAMPLE = "slrlsf split birds.arff --test-size 0.25 -o parts/birds"


@with_options(INPUT_OPTIONS)
def run(
    data: Data,
    test_size: Annotated[float | None, option("The share of rows to test on. Default: 0.25.", "R")] = None,
    folds: Annotated[int | None, option("Write K pairs, STEM-fold1-train and so on.", "K")] = None,
    by: Annotated[str | None, option("Test on the rows that are latest in this column.", "COLUMN")] = None,
    stable: Annotated[bool, option("A row's id decides its side, for good.", None, "--stable")] = False,
    seed: Seed = 0,
    output: Annotated[
        str | None, option("The stem of the files, or their folder. Default: the data's.", "STEM", "--output", "-o")
    ] = None,
    format: Format = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Write stratified train and test files. They are STEM-train and STEM-test, and their names are printed."""
    from ..data.splits import folded_pairs, split
    from ..files.inputs import read_dataset
    from ..files.outputs import save

    if folds is not None and (test_size is not None or by is not None or stable):
        raise InputError("--folds takes none of --test-size, --by and --stable; give one way to split")
    if (output or data) == "-":
        raise InputError("split writes several files; name their stem with -o")
    stem, suffix = stem_and_format(data, output)
    stems = [stem] if folds is None else (f"{stem}-fold{k}" for k in range(1, folds + 1))

    with watching(quiet) as monitor:
        whole = read_dataset(data, input_options(options), monitor, as_typed=True)
        if folds is None:
            share = 0.25 if test_size is None else test_size
            pairs = iter([split(whole, share, seed=seed, by=by, stable=stable, monitor=monitor)])
        else:
            pairs = folded_pairs(whole, folds, seed, monitor)
        names = [[f"{own}-{side}.{format or suffix}" for side in ("train", "test")] for own in stems]
        make_folder(os.path.dirname(stem) or ".")
        for name in (name for pair in names for name in pair):
            if output is None and os.path.exists(name):
                raise InputError(f"{name}: already exists; to replace it, pass -o {stem}")
            chosen = checked_format(name, format, registry.WRITTEN, data, *input_files(options))
        for done, (sides, pair) in enumerate(zip(pairs, names, strict=True), 1):
            for side, name in zip(sides, pair, strict=True):
                save(side, name, format=chosen)
            monitor.progress("Writing", done, len(names))
    show("\n".join(printable(name) for pair in names for name in pair))


def stem_and_format(data: str, output: str | None) -> tuple[str, str]:
    """A sheet in a format that is only read gives CSV files."""
    target = output or data
    if not os.path.basename(target) or os.path.isdir(target):
        target = os.path.join(target, "data" if data == "-" else os.path.basename(data))
    folder, name = os.path.split(target)
    stem, suffix = stem_and_suffix(name)
    if own := registry.of_suffix(suffix):
        return os.path.join(folder, stem), own.name if own.writer else "csv"
    return target, "arff"
