from typing import Annotated

from typer import Option

from ..errors import require_choice
from .figures import PlotSize, plot_size
from .options import Json, Output, Quiet, TableFormat, argument, numbers, option, pairs, words
from .paths import checked_format, table_format
from .terminal import show_json, show_tables, watching

EXAMPLE = "slrlsf compare results.csv --control slr-lsf --metric average_precision --html report.html"


def run(
    results: Annotated[list[str], argument("With dataset, method, missing_rate, fold and metrics.", "RESULTS.csv...")],
    metric: Annotated[
        list[str] | None, option("Default: the paper's five. Yours: NAME:max or NAME:min.", "A,B,...")
    ] = None,
    dataset: Annotated[list[str] | None, option("Only this data set. Repeatable.", "NAME")] = None,
    method: Annotated[list[str] | None, option("Only these methods, in this order.", "A,B,...")] = None,
    rate: Annotated[list[str] | None, option("Only these missing rates.", "R,S,...")] = None,
    control: Annotated[str | None, option("Test this method against each other, and highlight it.", "METHOD")] = None,
    pool_rates: Annotated[
        bool, option("Count each set at each rate, as the paper does.", None, "--pool-rates")
    ] = False,
    alpha: Annotated[float, Option(help="The level of significance.", metavar="X")] = 0.05,
    by: Annotated[str, Option(help="What has rows of its own.", metavar="both|set|rate")] = "both",
    digits: Annotated[int, Option("--digits", "--precision", help="After the decimal point.", metavar="N")] = 4,
    cells: Annotated[list[str] | None, option("What a cell shows. Default: all.", "mean,std,rank")] = None,
    name: Annotated[list[str] | None, option("Rename a method, data set or metric. Repeatable.", "OLD=NEW")] = None,
    plot: Annotated[str | None, option("Draw the figures into this folder.", "DIR")] = None,
    plot_format: Annotated[str, Option(help="Of --plot.", metavar="png|svg|pdf")] = "png",
    size: PlotSize = None,
    html: Annotated[str | None, option("Write tables and figures as one page.", "FILE")] = None,
    output: Output = "-",
    format: TableFormat = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Tabulate results, rank the methods, and test the differences."""
    from ..experiments.comparison import compare
    from ..formats.streams import write_text
    from ..reports import canvas, study_plots
    from ..reports.page import comparison_page
    from ..reports.study_tables import Layout, comparison_tables

    format, inches = table_format(output, format, json, *results), plot_size(size)
    checked_format(html or "-", None, ("html",), *results)
    require_choice("--plot-format", plot_format, canvas.IMAGE_FORMATS)
    names = pairs("--name", name, "mine:Model=Ours", at_last=True)
    layout = Layout(by=by, digits=digits, cells=words(cells) or Layout.cells, names=names)
    with watching(quiet) as monitor:
        comparison = compare(
            results,
            metrics=words(metric),
            datasets=dataset or (),
            methods=words(method),
            rates=numbers("--rate", rate),
            control=control,
            pool_rates=pool_rates,
            alpha=alpha,
            monitor=monitor,
        )
        if plot is not None:
            study_plots.plot(comparison, plot, plot_format, size=inches, by=by, names=names, monitor=monitor)
        if html is not None:
            write_text(html, comparison_page(comparison, layout, inches))
    if format == "json":
        show_json(comparison.as_json(), output)
    else:
        show_tables(comparison_tables(comparison, layout, typeset=format == "latex"), output, format)
