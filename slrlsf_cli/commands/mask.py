from typing import Annotated

from .options import Data, Format, Labels, Output, Quiet, Scheme, Seed, option
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf mask birds-train.arff --rate 0.4 --seed 0 -o masked.arff"


def run(
    data: Data,
    rate: Annotated[float, option("The share of labels to hide, from 0 to 1.", "R")],
    scheme: Scheme = "uniform",
    seed: Seed = 0,
    labels: Labels = None,
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
) -> None:
    """Hide a share of the labels, to simulate missing ones."""
    from ..data.masking import check_masking, mask
    from ..formats.inputs import read
    from ..formats.outputs import save

    format = checked_format(output, format, ("arff", "csv", "mat"), data, labels)
    check_masking(rate, scheme)
    with watching(quiet) as monitor:
        whole = read(data, labels=labels, monitor=monitor)
        masked = mask(whole, rate, scheme=scheme, seed=seed)
    save(masked, output, format=format)
    monitor.note(f"hid {(masked.Y != whole.Y).sum():,} of {(whole.Y != 0).sum():,} known labels")
