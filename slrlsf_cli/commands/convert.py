from dataclasses import replace
from typing import Annotated, Any

from ..errors import InputError, listed, require_choice
from ..formats.registry import WRITTEN
from .options import INPUT_OPTIONS, Data, Format, Output, Quiet, input_files, input_options, option, with_options
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf convert tickets.csv --id ticket --labels 'tag_*' -o tickets.arff"


@with_options(INPUT_OPTIONS)
def run(
    data: Data,
    output: Output = "-",
    format: Format = None,
    sparse: Annotated[
        bool | None, option("How to spell rows. Default: as the input.", None, "--sparse/--dense")
    ] = None,
    style: Annotated[str | None, option("Put labels last (mulan) or first (meka).", "mulan|meka")] = None,
    encode: Annotated[bool, option("Make every feature numeric, as train does.", None, "--encode")] = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Convert to ARFF, CSV, TSV, .mat or LIBSVM. What would lose a value is refused."""
    from ..files.conversion import coded_categories, converted
    from ..files.inputs import read_dataset
    from ..files.outputs import save

    format = checked_format(output, format, WRITTEN, data, *input_files(options))
    require_choice("--style", style or "mulan", ("mulan", "meka"))
    if sparse is not None and format not in ("arff", "mat"):
        raise InputError(f"--sparse and --dense apply to ARFF and .mat, not to {format}")
    with watching(quiet) as monitor:
        reading = input_options(options)
        dataset = read_dataset(data, reading, monitor, labelling="optional", as_typed=True)
        dataset = converted(dataset, reading.ignore, encode, monitor)
    features = dataset.features if sparse is None else replace(dataset.features, sparse=sparse)
    first = dataset.labels_first if style is None else style == "meka"
    save(replace(dataset, features=features, labels_first=first), output, format=format, monitor=monitor)
    if format != "arff" and (coded := coded_categories(features)):
        monitor.note(f"{format} cannot declare that these numbers are categories; see --encode: {listed(coded)}")
    labels = f"{len(dataset.labels):,} labels" if dataset.labels else "no labels (--labels or --tags names them)"
    monitor.note(f"wrote {dataset.n_rows:,} rows, {len(features.names):,} attributes and {labels}")
