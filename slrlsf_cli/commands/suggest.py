from typing import Annotated, Any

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

EXAMPLE = "slrlsf suggest sheet.csv --labels 'tag_*' --cells 200 -o questions.csv"


@with_options(MODEL_OPTIONS, INPUT_OPTIONS)
def run(
    data: Data,
    cells: Annotated[int | None, option("Ask about this many single cells.", "K")] = None,
    rows: Annotated[int | None, option("Ask about this many whole rows.", "K")] = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """List what is most worth labelling next, as a sheet to fill in."""
    from ..files.inputs import read_dataset
    from ..files.outputs import FORMATS_OF, save
    from ..review.suggestions import Suggestions, suggest

    format = checked_format(output, format, FORMATS_OF[Suggestions], data, *input_files(options))
    with watching(quiet) as monitor:
        dataset = read_dataset(data, input_options(options), monitor, as_typed=True)
        found = suggest(dataset, cells=cells, rows=rows, jobs=jobs, monitor=monitor, **given(Settings, options))
    save(found, output, format=format, data=dataset)
    monitor.note(f"listed {len(found.rows):,} {'rows' if rows else 'cells'}; answer with 1 or 0, then run merge")
