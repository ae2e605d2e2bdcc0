import re
from typing import Annotated

from typer import Option

from ..errors import require_choice
from .options import Json, Output, Quiet, argument, numbers, option, words
from .paths import checked_format
from .terminal import show, show_json, show_tables, watching

EXAMPLE = "slrlsf compare results.csv --metric average_precision --html report.html"

_FORMAT_OF_SUFFIX = {"json": "json", "md": "markdown", "tex": "latex"}


def run(
    results: Annotated[list[str], argument("With dataset, method, missing_rate, fold and metrics.", "RESULTS.csv...")],
    metric: Annotated[
        list[str] | None, option("Default: the paper's five. Yours: NAME:max or NAME:min.", "A,B,...")
    ] = None,
    dataset: Annotated[list[str] | None, option("Only this data set. Repeatable.", "NAME")] = None,
    method: Annotated[list[str] | None, option("Only these methods.", "A,B,...")] = None,
    rate: Annotated[list[str] | None, option("Only these missing rates.", "R,S,...")] = None,
    pool_rates: Annotated[
        bool, option("Count each set at each rate, as the paper does.", None, "--pool-rates")
    ] = False,
    alpha: Annotated[float, Option(help="Of the critical difference.", metavar="X")] = 0.05,
    plot: Annotated[str | None, option("Draw the figures into this folder.", "DIR")] = None,
    plot_format: Annotated[str, Option(help="Of --plot.", metavar="png|svg|pdf")] = "png",
    html: Annotated[str | None, option("Write tables and figures as one page.", "FILE")] = None,
    output: Output = "-",
    format: Annotated[str | None, option("table, json, markdown or latex. Default: by suffix.", "NAME")] = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Tabulate results, rank the methods, and test the differences."""
    from ..evaluation.metrics import PAPER_METRICS
    from ..experiments.comparison import compare
    from ..experiments.grid import read_grid
    from ..formats.streams import make_folder, stem_and_suffix, write_bytes, write_text
    from ..reports import canvas, tables
    from ..reports.layouts import comparison_tables
    from ..reports.page import comparison_page
    from ..reports.study_plots import study_figures

    checked_format(output, None, ("text", *_FORMAT_OF_SUFFIX), *results)
    checked_format(html or "-", None, ("html",), *results)
    format = "json" if json else format or _FORMAT_OF_SUFFIX.get(stem_and_suffix(output)[1], "table")
    require_choice("--format", format, ("table", *_FORMAT_OF_SUFFIX.values()))
    require_choice("--plot-format", plot_format, canvas.IMAGE_FORMATS)
    with watching(quiet) as monitor:
        filters = {"metrics": words(metric), "datasets": dataset or (), "methods": words(method)}
        grid = read_grid(results, rates=numbers("--rate", rate), monitor=monitor, **filters)
        comparison = compare(grid, pool_rates=pool_rates, alpha=alpha)
        shown = [name for name in grid.values if metric or name in PAPER_METRICS] or list(grid.values)
        if plot is not None:
            with canvas.drawing():
                for done, name in enumerate(shown):
                    monitor.progress("Drawing", done, len(shown))
                    for kind, figure in study_figures(comparison, name):
                        stem = re.sub(r"\W", "_", name)
                        write_bytes(
                            make_folder(plot) / f"{stem}-{kind}.{plot_format}", canvas.rendered(figure, plot_format)
                        )
        if html is not None:
            write_text(html, comparison_page(comparison, shown))
    if format == "json":
        show_json(comparison.as_json(), output)
    elif format == "table":
        show_tables(comparison_tables(comparison, shown), output)
    else:
        spell = tables.as_markdown if format == "markdown" else tables.as_latex
        show("\n\n".join(map(spell, comparison_tables(comparison, shown))), output)
