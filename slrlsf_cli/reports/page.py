"""A comparison as one HTML page that needs no other file."""

import base64
import html
from collections.abc import Sequence

from ..experiments.comparison import Comparison
from .canvas import drawing, rendered
from .layouts import comparison_tables
from .study_plots import study_figures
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
th:first-child, td:first-child { text-align: left; }
tr:nth-last-child(-n+2) td { background: #f3f5f7; }
img { display: block; max-width: 100%; margin: 1.5rem 0; }
</style>
<h1>Comparison of methods</h1>
<p>Mean ± standard deviation over folds, with the best of each row in bold. In a critical-difference diagram, methods
joined by a bar do not differ significantly.</p>
"""


def comparison_page(comparison: Comparison, metrics: Sequence[str]) -> str:
    parts = [_HEAD]
    with drawing():
        for metric, table in zip(metrics, comparison_tables(comparison, metrics), strict=True):
            parts.append(as_html(table))
            for name, figure in study_figures(comparison, metric):
                image = base64.b64encode(rendered(figure, "svg")).decode()
                parts.append(f'<img alt="{html.escape(f"{metric}: {name}")}" src="data:image/svg+xml;base64,{image}">')
    return "\n".join([*parts, "</html>\n"])
