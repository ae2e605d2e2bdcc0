from typing import Annotated, Any

from typer import Option

from ..errors import printable
from .options import INPUT_OPTIONS, Json, Output, Quiet, argument, input_files, input_options, with_options
from .paths import wants_json
from .terminal import show, show_json, watching

EXAMPLE = "slrlsf info birds-train.arff --json --head 3"


@with_options(INPUT_OPTIONS)
def run(
    file: Annotated[str, argument("Data or an artifact; - for standard input.", "FILE")],
    head: Annotated[int, Option(help="Add the first N rows of data.", metavar="N", min=0)] = 0,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Describe a data set or an artifact."""
    from ..files.inputs import inspect
    from ..reports.descriptions import as_lines, describe

    json = wants_json(output, json, file, *input_files(options))
    with watching(quiet) as monitor:
        facts = describe(inspect(file, input_options(options), monitor), head)
    if json:
        show_json(facts, output)
    else:
        show("\n".join(map(printable, as_lines(facts))), output)
