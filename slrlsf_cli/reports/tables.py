"""Tables spelled for terminals, Markdown, LaTeX and HTML. Every cell stays text."""

import html
import io
import re
from collections.abc import Sequence
from dataclasses import replace

from ..errors import printable, require_choice
from .latex import PREAMBLE, as_latex
from .text_table import TextTable

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!@:]")


def spelled(tables: Sequence[TextTable], format: str, columns: int | None = None) -> str:
    """`columns` is the width of a real terminal, which gets bold type. Elsewhere no line is wrapped."""
    require_choice("`format`", format, ("table", "markdown", "latex"))
    if format == "table":
        return _for_terminal([part for table in tables for part in _narrowed(table, columns)], columns)
    return "\n\n".join(map(_as_markdown, tables) if format == "markdown" else [PREAMBLE, *map(as_latex, tables)])


def _narrowed(table: TextTable, columns: int | None) -> list[TextTable]:
    """A terminal would fold every figure of a table that is wider than it."""
    if not columns or not table.best:
        return [table]
    parts = [replace(table.only(own), title="", footer="") for own in table.column_parts(columns, gap=4)]
    parts[0] = replace(parts[0], title=table.title)
    parts[-1] = replace(parts[-1], footer=table.footer)
    return parts


def _for_terminal(tables: Sequence[TextTable], columns: int | None) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    output = io.StringIO()
    console = Console(file=output, width=columns or 10_000, force_terminal=bool(columns), highlight=False)
    for table in tables:
        grid = Table(box=box.SIMPLE_HEAD, show_header=bool(table.header), show_edge=False, pad_edge=False)
        for j in range(table.width):
            name = Text(printable(table.header[j]) if table.header else "")
            grid.add_column(name, justify="left" if j < table.text_columns else "right", overflow="fold")
        for i, row in enumerate(table.rows):
            marked = (((i, j) in table.best, printable(cell)) for j, cell in enumerate(row))
            grid.add_row(*(Text(f"*{cell}", "bold") if best else Text(cell) for best, cell in marked))
        console.print(Text(printable(table.title), "bold"), grid)
        console.print(Text(printable(table.footer) + "\n") if table.footer else "")
    return "\n".join(map(str.rstrip, output.getvalue().rstrip().split("\n")))


def _as_markdown(table: TextTable) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", printable(text))

    header, *rows = table.cells(escape, "**%s**")
    rule = ["---" if j < table.text_columns else "---:" for j in range(table.width)]
    lines = ["| " + " | ".join(row) + " |" for row in (header, rule, *rows)]
    return "\n".join([f"### {escape(table.title)}", "", *lines, "", escape(table.footer)])


def as_html(table: TextTable) -> str:
    header, *rows = table.cells(html.escape, "<strong>%s</strong>")
    lines = [
        "".join(f"<{tag}>{cell}</{tag}>" for cell in row) for tag, row in [("th", header), *(("td", r) for r in rows)]
    ]
    title, footer = html.escape(printable(table.title)), html.escape(printable(table.footer))
    starts = ('<tr class="ruled">' if i in table.rules else "<tr>" for i in range(-1, len(rows)))
    body = "\n".join(f"{start}{line}</tr>" for start, line in zip(starts, lines, strict=True))
    return f'<h2>{title}</h2>\n<div class="wide"><table>\n{body}\n</table></div>\n<p>{footer}</p>'
