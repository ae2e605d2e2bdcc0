"""What every plot shares: matplotlib's settings, the look of a series, and saving. Needs the `plot` extra."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from ..errors import printable, require_extra
from ..options import checked_number

Size: TypeAlias = tuple[float, float]
"""Width and height, in inches."""

IMAGE_FORMATS = ("png", "svg", "pdf")
HIGHLIGHT = "#C1121F"
"""Kept for the control method."""

_INCHES = (1.0, 50.0)
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#000000", "#888888")
_MARKERS = "os^DvPX<"
_LINES = ("-", "--", ":", "-.")
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    # Publishers refuse the Type 3 fonts that are matplotlib's default.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "slrlsf",
    "font.size": 8,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def drawing() -> Iterator[None]:
    """Make and save figures inside this, so that no name is read as mathematics."""
    require_extra("plot", "matplotlib", "Plotting")
    import logging

    # They warn on standard error about a read-only home and about glyphs that the font lacks.
    for name in ("matplotlib", "fontTools"):
        logging.getLogger(name).setLevel(logging.ERROR)
    import matplotlib

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):  # type: ignore[arg-type]
        yield


def checked_size(size: Size) -> Size:
    width, height = (checked_number("`size`, in inches,", side, *_INCHES) for side in size)
    return width, height


def new_figure(size: Size) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=checked_size(size), layout="constrained")


def series(k: int, highlighted: bool = False) -> dict[str, Any]:
    """For `errorbar`. Colours that colour-blind readers can tell apart, backed by markers and dashes."""
    style = {"marker": _MARKERS[k % len(_MARKERS)], "markersize": 3, "elinewidth": 0.5, "capsize": 1.5, "capthick": 0.5}
    if highlighted:
        return style | {"color": HIGHLIGHT, "linewidth": 2.2, "markersize": 4.5, "zorder": 5}
    round_, place = divmod(k, len(_COLOURS))
    return style | {"color": _COLOURS[place], "linestyle": _LINES[round_ % len(_LINES)], "linewidth": 1}


def legend(figure: Any, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Above the panels, in as many columns as fit."""
    texts = list(map(label, names))
    n_columns = max(1, int(figure.get_figwidth() / (0.45 + 0.065 * max(map(len, texts)))))
    n_rows = -(-len(texts) // n_columns)
    figure.legend(handles, texts, loc="outside upper center", ncols=-(-len(texts) // n_rows), columnspacing=1)


def label(name: str, most: int = 60) -> str:
    """Cut in the middle, since settings that tell two names apart stand at the end."""
    text = printable(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"


def rendered(figure: Any, format: str) -> bytes:
    image = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    figure.savefig(image, format=format, dpi=150, metadata=undated)
    return image.getvalue()
