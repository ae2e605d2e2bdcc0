"""What every plot shares: matplotlib's settings, the look of a series, and saving. Needs the `plot` extra."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import printable, require_extra

IMAGE_FORMATS = ("png", "svg", "pdf")

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "os^DvPX"
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "slrlsf",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def drawing() -> Iterator[None]:
    """Make and save figures inside this, so that no name is read as mathematics."""
    require_extra("plot", "matplotlib", "Plotting")
    import logging

    # It warns on standard error about a read-only home and about glyphs that its font lacks.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):  # type: ignore[arg-type]
        yield


def new_figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def series(k: int) -> dict[str, Any]:
    """Colours that colour-blind readers can tell apart, backed by markers."""
    return {"color": _COLOURS[k % len(_COLOURS)], "marker": _MARKERS[k % len(_MARKERS)], "markersize": 4}


def label(name: str, most: int = 44) -> str:
    text = printable(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def rendered(figure: Any, format: str) -> bytes:
    image = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    figure.savefig(image, format=format, dpi=130, metadata=undated)
    return image.getvalue()
