from typing import Annotated, Any

from .options import (
    INPUT_OPTIONS,
    Data,
    Format,
    Output,
    Quiet,
    argument,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import checked_format, sheet_formats
from .terminal import watching

EXAMPLE = "slrlsf merge sheet.csv questions.csv --labels 'tag_*' -o sheet2.csv"


@with_options(INPUT_OPTIONS)
def run(
    data: Data,
    answers: Annotated[str, argument("The sheet of suggest, filled in; or any rows with their ids.", "ANSWERS")],
    reviewed: Annotated[bool, option("What an answered row leaves empty is absent.", None, "--reviewed")] = False,
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Put answers back into the data, by id. Conflicts are refused."""
    from ..files.answers import merge
    from ..files.inputs import read_dataset
    from ..files.outputs import save

    format = checked_format(output, format, sheet_formats(data), data, answers, *input_files(options))
    with watching(quiet) as monitor:
        before = read_dataset(data, input_options(options), monitor, as_typed=True)
        after = merge(before, answers, reviewed=reviewed)
    save(after.without_matrices(), output, format=format, monitor=monitor)
    new = after.without_fills().Y[before.without_fills().Y == 0]
    monitor.note(f"merged {(new != 0).sum():,} new labels, {(new > 0).sum():,} of them present")
