from typing import Annotated, Any

from .options import (
    INPUT_OPTIONS,
    Data,
    Format,
    Output,
    Quiet,
    Scheme,
    Seed,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf mask birds-train.arff --rate 0.4 --seed 0 -o masked.arff"


@with_options(INPUT_OPTIONS)
def run(
    data: Data,
    rate: Annotated[float | None, option("The share of labels to hide, from 0 to 1.", "R")] = None,
    scheme: Scheme = "uniform",
    seed: Seed = 0,
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Hide a share of the labels, to simulate missing ones."""
    from ..data.masking import check_masking, mask
    from ..files.inputs import read_dataset
    from ..files.outputs import save

    format = checked_format(output, format, ("arff", "csv", "tsv", "mat"), data, *input_files(options))
    check_masking(rate, scheme)
    with watching(quiet) as monitor:
        whole = read_dataset(data, input_options(options), monitor, as_typed=True).without_fills(monitor)
        masked = mask(whole, rate, scheme=scheme, seed=seed)
    save(masked, output, format=format, monitor=monitor)
    monitor.note(f"hid {(masked.Y != whole.Y).sum():,} of {(whole.Y != 0).sum():,} known labels")
