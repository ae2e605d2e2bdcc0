from typing import Annotated, Any

from typer import Option

from ..errors import InputError, printable
from .options import (
    INPUT_OPTIONS,
    Json,
    Output,
    Quiet,
    TableFormat,
    argument,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import table_format
from .terminal import show, show_json, show_tables, watching

EXAMPLE = "slrlsf info birds-train.arff --json --head 3"


@with_options(INPUT_OPTIONS)
def run(
    files: Annotated[
        list[str], argument("Data or an artifact; - for standard input. Several give a table.", "FILE...")
    ],
    head: Annotated[int, Option(help="Add the first N rows of data.", metavar="N", min=0)] = 0,
    test: Annotated[list[str] | None, option("Count each file together with this one, as in cv.", "FILE|auto")] = None,
    output: Output = "-",
    format: TableFormat = None,
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Describe a data set or an artifact, or several data sets in one table."""
    from ..files.inputs import inspect, read_dataset
    from ..files.pairs import paths_of_tests, read_joined, set_name
    from ..reports.descriptions import as_lines, describe, sizes, sizes_table

    tests, reading = paths_of_tests(files, test or ()), input_options(options)
    format = table_format(output, format, json, *files, *tests, *input_files(options))
    if len(files) == 1 and not tests and format in ("table", "json"):
        with watching(quiet) as monitor:
            facts = describe(inspect(files[0], reading, monitor), head)
        if format == "json":
            show_json(facts, output)
        else:
            show("\n".join(map(printable, as_lines(facts))), output)
        return
    if head:
        raise InputError("--head shows the rows of one file, and has no place in a table")
    rows = []
    with watching(quiet) as monitor:
        for k, path in enumerate(files):
            data = read_joined(path, tests[k], reading, monitor) if tests else read_dataset(path, reading, monitor)
            rows.append({"dataset": set_name(path, bool(tests)), **sizes(data)})
    if format == "json":
        show_json(rows, output)
    else:
        show_tables([sizes_table(rows)], output, format)
