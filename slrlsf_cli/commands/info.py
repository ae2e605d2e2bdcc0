from typing import Annotated

from typer import Option

from ..errors import printable
from .options import Json, Labels, Output, Quiet, argument
from .paths import wants_json
from .terminal import show, show_json, watching

EXAMPLE = "slrlsf info birds-train.arff --json --head 3"


def run(
    file: Annotated[str, argument("Data or an artifact; - for standard input.", "FILE")],
    head: Annotated[int, Option(help="Add the first N rows of data.", metavar="N", min=0)] = 0,
    labels: Labels = None,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Describe a data set or an artifact."""
    from ..formats.inputs import inspect
    from ..reports.descriptions import as_lines, describe

    json = wants_json(output, json, file, labels)
    with watching(quiet) as monitor:
        facts = describe(inspect(file, monitor, labels=labels), head)
    if json:
        show_json(facts, output)
    else:
        show("\n".join(map(printable, as_lines(facts))), output)
