from typing import Annotated

from typer import Option

from .options import Json, Output, Quiet, argument, option
from .paths import checked_format, wants_json
from .terminal import show_json, show_tables, watching

EXAMPLE = "slrlsf explain model.npz --top 5 --plot model.png"


def run(
    model: Annotated[str, argument("From train; - for standard input.", "MODEL")],
    top: Annotated[int, Option(help="Features a label, and relations; 0 for all.", metavar="K")] = 10,
    label: Annotated[list[str] | None, option("Only this label. Repeatable.", "NAME")] = None,
    plot: Annotated[str | None, option("Draw W, C and the objective to a .png, .svg or .pdf file.", "FILE")] = None,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Show each label's features and relations."""
    from ..files.inputs import load_model
    from ..formats.streams import write_bytes
    from ..model.explanation import explain
    from ..reports.canvas import IMAGE_FORMATS, drawing, rendered
    from ..reports.layouts import explanation_tables
    from ..reports.model_plots import model_figure

    json = wants_json(output, json, model)
    fitted = load_model(model)
    explanation = explain(fitted, top=top, labels=label)
    if plot is not None:
        image_format = checked_format(plot, None, IMAGE_FORMATS, model)
        with drawing():
            write_bytes(plot, rendered(model_figure(fitted), image_format))
    if fitted.kernel:
        with watching(quiet) as monitor:
            monitor.note("this model also has kernel features, which these weights do not show")
    if json:
        show_json(explanation, output)
    else:
        show_tables(explanation_tables(explanation), output)
