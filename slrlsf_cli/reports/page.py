"""A comparison as one HTML page that needs no other file."""

import base64
import html

from ..errors import printable
from ..experiments.comparison import Comparison
from .canvas import Size, drawing, rendered
from .study_plots import figure_sets
from .study_tables import Layout, metric_tables
from .tables import as_html

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Comparison of methods</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 72rem; margin: 2rem auto;
       padding: 0 1rem; }
h2 { margin-top: 3rem; font-size: 1.2rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.7rem; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap; }
th { border-bottom: 2px solid #444; white-space: normal; }
th:first-child, td:first-child { text-align: left; position: sticky; left: 0; background: white; }
.ruled td { border-top: 2px solid #999; }
img { display: block; max-width: 100%; margin: 1.5rem 0; }
</style>
<h1>Comparison of methods</h1>
<p>The best of each row is in bold, and an error bar is a standard deviation over the folds. In a diagram of ranks,
methods joined by a bar do not differ significantly; in Bonferroni-Dunn's, they do not differ from the control.</p>
"""


def comparison_page(comparison: Comparison, layout: Layout, size: Size | None) -> str:
    parts = [_HEAD]
    with drawing():
        for own in figure_sets(comparison, layout, size):
            parts += map(as_html, metric_tables(comparison, own.metric, layout, own.names))
            for kind, figure in own.figures():
                image = base64.b64encode(rendered(figure, "svg")).decode()
                description = html.escape(printable(f"{own.metric}: {kind}"))
                parts.append(f'<img alt="{description}" src="data:image/svg+xml;base64,{image}">')
    return "\n".join([*parts, "</html>\n"])
