from functools import partial
from typing import Annotated, Any

from ..errors import InputError
from ..settings import Settings
from .figures import Plot, PlotSize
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
    precision: Annotated[float | None, option("With --hard, fill only what keeps this precision.", "P")] = None,
    suspects: Annotated[
        int | None, option("Write a CSV of the K labels likeliest to be wrong or forgotten.", "K")
    ] = None,
    plot: Annotated[str | None, option("Draw a few rows' soft labels beside their logical ones.", "FILE")] = None,
    row: Annotated[list[str] | None, option("For --plot: a row's id, or else its number. Repeatable.", "ID")] = None,
    size: PlotSize = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Recover missing labels, or find mistaken ones."""
    from ..files.inputs import read_dataset
    from ..files.outputs import FORMATS_OF, save, save_suspects
    from ..reports.training_plots import rows_to_draw, soft_label_figure
    from ..review.fills import fill
    from ..review.suspects import suspects as find_suspects
    from ..training.recovery import recover
    from ..training.soft_labels import SoftLabels

    hard = hard or precision is not None
    if hard and suspects is not None:
        raise InputError("--hard and --suspects write different files; run the command once for each")
    if (plot is None and row) or (plot is not None and (hard or suspects is not None)):
        raise InputError("--row needs --plot, which draws soft labels and so goes without --hard and --suspects")
    picture = Plot(plot, size, data)
    allowed = ("csv",) if suspects is not None else ("arff", "csv", "tsv", "mat") if hard else FORMATS_OF[SoftLabels]
    format = checked_format(output, format, allowed, data, *input_files(options))
    with watching(quiet) as monitor:
        dataset = read_dataset(data, input_options(options), monitor, as_typed=format != "npz")
        options = given(Settings, options) | {"jobs": jobs, "monitor": monitor}
        n_unknown = (dataset.without_fills().Y == 0).sum()
        if suspects is not None:
            save_suspects(find_suspects(dataset, suspects, **options), dataset, output)
        elif hard:
            filled = fill(dataset, precision=precision, **options)
            save(filled.without_matrices(), output, format=format, monitor=monitor)
            guesses = filled.Y[filled.filled]
            monitor.note(f"filled {len(guesses):,} of {n_unknown:,} unknown labels, {(guesses > 0).sum():,} as present")
        else:
            rows = [] if plot is None else rows_to_draw(dataset, row or ())
            soft = recover(dataset, **options)
            picture.draw(partial(soft_label_figure, soft, dataset, rows))
            save(soft, output, format=format, data=dataset)
            monitor.note(f"scored {n_unknown:,} unknown labels")
