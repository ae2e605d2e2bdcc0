"""One kind of table, and its spelling for terminals, Markdown, LaTeX and HTML. Every cell stays text."""

import html
import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ..errors import printable

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!@:]")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    """Empty for a list of facts."""
    rows: Sequence[Sequence[str]]
    best: Collection[tuple[int, int]] = ()
    """The rows and columns of cells to mark."""
    footer: str = ""
    text_columns: int = 1
    """How many columns align left; the rest hold numbers."""

    @property
    def width(self) -> int:
        return len(self.header or self.rows[0])


def figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.{digits}f}"


def for_terminal(tables: Sequence[TextTable], columns: int | None = None) -> str:
    """`columns` is the width of a real terminal, which gets bold type. Elsewhere no line is wrapped."""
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


def _cells(table: TextTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header and the rows, escaped, with the best cells put into the template `bold`."""
    return [
        [(bold if (i, j) in table.best else "%s") % escape(printable(cell)) for j, cell in enumerate(row)]
        for i, row in enumerate([table.header, *table.rows], -1)
    ]


def as_markdown(table: TextTable) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", printable(text))

    header, *rows = _cells(table, escape, "**%s**")
    rule = ["---" if j < table.text_columns else "---:" for j in range(table.width)]
    lines = ["| " + " | ".join(row) + " |" for row in (header, rule, *rows)]
    return "\n".join([f"### {escape(table.title)}", "", *lines, "", escape(table.footer)])


def as_latex(table: TextTable) -> str:
    def escape(text: str) -> str:
        return printable(text).translate(_LATEX)

    header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, escape, r"\textbf{%s}"))
    layout = "l" * table.text_columns + "r" * (table.width - table.text_columns)
    caption = rf"\caption{{{escape(table.title)}. {escape(table.footer)}}}"
    body = [rf"\begin{{tabular}}{{{layout}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join([r"\begin{table}", r"\centering", caption, *body, r"\end{table}"])


def as_html(table: TextTable) -> str:
    header, *rows = _cells(table, html.escape, "<strong>%s</strong>")
    lines = [
        "".join(f"<{tag}>{cell}</{tag}>" for cell in row) for tag, row in [("th", header), *(("td", r) for r in rows)]
    ]
    title, footer = html.escape(printable(table.title)), html.escape(printable(table.footer))
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<h2>{title}</h2>\n<div class="wide"><table>\n{body}\n</table></div>\n<p>{footer}</p>'
