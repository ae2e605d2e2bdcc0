from typing import Annotated, Any

from ..errors import InputError
from ..settings import Settings
from .options import (
    INPUT_OPTIONS,
    MODEL_OPTIONS,
    Data,
    Format,
    Jobs,
    Output,
    Quiet,
    given,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf softlabel masked.arff -o soft.npz"


@with_options(MODEL_OPTIONS, INPUT_OPTIONS)
def run(
    data: Data,
    hard: Annotated[bool, option("Write the data with each unknown label filled by 0 or 1.", None, "--hard")] = False,
    suspects: Annotated[int | None, option("Write a CSV of the K known labels most likely wrong.", "K")] = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Recover missing labels, or find mistaken ones."""
    from ..files.inputs import read_dataset
    from ..files.outputs import save, save_suspects
    from ..training import review
    from ..training.recovery import recover

    if hard and suspects is not None:
        raise InputError("--hard and --suspects write different files; run the command once for each")
    allowed = ("csv",) if suspects is not None else ("arff", "csv", "tsv") if hard else ("npz", "arff")
    format = checked_format(output, format, allowed, data, *input_files(options))
    with watching(quiet) as monitor:
        dataset = read_dataset(data, input_options(options), monitor, as_typed=format != "npz")
        options = given(Settings, options) | {"jobs": jobs, "monitor": monitor}
        if suspects is not None:
            found = review.suspects(dataset, suspects, **options)
        else:
            result = (review.fill if hard else recover)(dataset, **options)
    if suspects is not None:
        save_suspects(found, dataset, output)
    else:
        save(result, output, format=format, data=dataset)
        monitor.note(f"{'filled' if hard else 'scored'} {(dataset.Y == 0).sum():,} unknown labels")
