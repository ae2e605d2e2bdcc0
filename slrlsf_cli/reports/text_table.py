"""The one kind of table that every report is made of."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from ..errors import printable

DIGIT_SPACE = "\u2007"
"""As wide as a digit in any font, so that it can line figures up."""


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
    rules: Collection[int] = ()
    """The rows that have a line above them."""

    @property
    def width(self) -> int:
        return len(self.header or self.rows[0])

    def column_parts(self, characters: int, gap: int) -> list[list[int]]:
        """Lists of columns that each fit so many characters. Each repeats the columns of text."""
        widths = [gap + max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        heads, others = list(range(self.text_columns)), list(range(self.text_columns, self.width))
        room = characters - sum(widths[: len(heads)])
        for n_parts in range(1, len(others) + 1):
            size = -(-len(others) // n_parts)
            parts = [others[start : start + size] for start in range(0, len(others), size)]
            if all(sum(widths[j] for j in own) <= room for own in parts):
                break
        return [heads + own for own in parts]

    def only(self, columns: list[int]) -> "TextTable":
        header, *rows = ([row[j] for j in columns] for row in (self.header, *self.rows))
        return replace(
            self, header=header, rows=rows, best={(i, columns.index(j)) for i, j in self.best if j in columns}
        )

    def cells(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """The header and the rows, escaped, with the best cells put into the template `bold`."""
        return [
            [(bold if (i, j) in self.best else "%s") % escape(printable(cell)) for j, cell in enumerate(row)]
            for i, row in enumerate([self.header, *self.rows], -1)
        ]


def figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.{digits}f}"
