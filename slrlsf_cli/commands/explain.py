from functools import partial
from typing import Annotated, Any

from typer import Option

from ..errors import InputError
from .figures import Plot, PlotSize
from .options import (
    INPUT_OPTIONS,
    Embed,
    Json,
    Output,
    Quiet,
    argument,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import wants_json
from .terminal import show_json, show_tables, watching

EXAMPLE = "slrlsf explain model.npz --top 5 --plot model.png"


@with_options(INPUT_OPTIONS)
def run(
    model: Annotated[str, argument("From train; - for standard input.", "MODEL")],
    data: Annotated[str | None, argument("With --row: the file that holds it.", "[DATA]")] = None,
    row: Annotated[str | None, option("Say why this row gets its labels: its id, or else its number.", "ID")] = None,
    top: Annotated[int, Option(help="Features a label, and relations; 0 for all.", metavar="K")] = 10,
    label: Annotated[list[str] | None, option("Only this label. Repeatable.", "NAME")] = None,
    plot: Annotated[str | None, option("Draw W, C and the objective to a .png, .svg or .pdf file.", "FILE")] = None,
    size: PlotSize = None,
    embed: Embed = None,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Show each label's features and relations, or why one row gets its labels."""
    from ..data.row_names import row_called
    from ..files.inputs import load_model, read_dataset
    from ..model.explanation import explain, explain_row, row_of
    from ..reports.layouts import explanation_tables, row_explanation_tables
    from ..reports.model_plots import model_figure

    json = wants_json(output, json, model, data, *input_files(options))
    if (data is None) != (row is None):
        raise InputError("to explain one row, give both its file and --row, as in: explain model.npz new.csv --row 3")
    picture, fitted = Plot(plot, size, model), load_model(model, embed=embed)
    with watching(quiet) as monitor:
        if data is None or row is None:
            explanation, tables = explain(fitted, top=top, labels=label), explanation_tables
        else:
            dataset = read_dataset(data, input_options(options), monitor, like=fitted, labelling="skipped")
            cells = row_of(dataset, fitted, row_called(dataset, row))
            explanation, tables = explain_row(fitted, cells, top=top, labels=label), row_explanation_tables
        if row is None and len(fitted.scorers) > 1 and not fitted.summary.blend:
            monitor.note(f"this model has a part that these weights do not show: {fitted.scorers[1].title}")
        if fitted.featuriser.embeddings and row is None:
            monitor.note("this model also has embeddings, which these weights do not show")
    picture.draw(partial(model_figure, fitted))
    if json:
        show_json(explanation, output)
    else:
        show_tables(tables(explanation), output)
