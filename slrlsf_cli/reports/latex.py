"""A table in LaTeX, with booktabs rules, and in as many parts as it takes to fit pages."""

from collections.abc import Iterator

from ..errors import printable
from .text_table import DIGIT_SPACE, TextTable

_GREEK = dict(zip("λαβγδεθμ", ("lambda", "alpha", "beta", "gamma", "delta", "varepsilon", "theta", "mu"), strict=True))
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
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
        DIGIT_SPACE: r"\phantom{0}",
        "±": r"$\pm$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
    }
)
_MOST_CHARACTERS, _MOST_ROWS = 130, 40
"""Of one part. Shrunk to the width of a page, a wider one would have type under about 6 points."""

PREAMBLE = r"""% Needs \usepackage{booktabs}. With \usepackage{graphicx}, a wide table shrinks to fit.
\providecommand{\resizebox}[3]{#3}"""


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def as_latex(table: TextTable) -> str:
    parts = [
        (table.only(own), rows) for rows in _row_parts(table) for own in table.column_parts(_MOST_CHARACTERS, gap=2)
    ]
    title, footer = _escaped(table.title), _escaped(table.footer)
    captions = [f"{title}. {footer}".strip(), *[f"{title} (continued)."] * (len(parts) - 1)]
    return "\n\n".join(_part(*own, caption) for own, caption in zip(parts, captions, strict=True))


def _row_parts(table: TextTable) -> Iterator[range]:
    """They end at a rule where there is one."""
    start, n_rows = 0, len(table.rows)
    while n_rows - start > _MOST_ROWS:
        stop = max(
            (rule for rule in table.rules if start < rule <= start + _MOST_ROWS and rule < n_rows - 1),
            default=start + _MOST_ROWS,
        )
        yield range(start, stop)
        start = stop
    yield range(start, n_rows)


def _part(table: TextTable, rows: range, caption: str) -> str:
    header, *lines = (" & ".join(row) + r" \\" for row in table.cells(_escaped, r"\textbf{%s}"))
    body = []
    for i in rows:
        body += [r"\midrule", lines[i]] if i in table.rules or i == rows.start else [lines[i]]
    alignment = "l" * table.text_columns + "r" * (table.width - table.text_columns)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{caption}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            header,
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )
