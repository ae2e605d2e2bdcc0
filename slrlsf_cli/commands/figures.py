"""The options of a command that draws one figure."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from ..errors import InputError, quoted, require_extra
from ..formats.streams import write_bytes
from ..reports.canvas import IMAGE_FORMATS, Size, checked_size, drawing, rendered
from .options import option
from .paths import checked_format

PlotSize = Annotated[str | None, option("Of each figure, in inches.", "WxH", "--plot-size")]


def plot_size(text: str | None) -> Size | None:
    if text is None:
        return None
    try:
        width, height = map(float, re.split("[x×]", text.lower()))
    except ValueError:
        raise InputError(f"--plot-size takes inches such as 3.5x2.5, not {quoted(text)}") from None
    return checked_size((width, height))


class Plot:
    """Checks its path, its size and the `plot` extra before any work."""

    def __init__(self, path: str | None, size: str | None, *other_files: str | None) -> None:
        self._path, self._size = path, plot_size(size)
        if path is None and size is not None:
            raise InputError("--plot-size needs --plot")
        if path is not None:
            require_extra("plot", "matplotlib", "Plotting")
            self._format = checked_format(path, None, IMAGE_FORMATS, *other_files)

    def draw(self, figure: Callable[[Size | None], Any]) -> None:
        """Call it before the main output is written, so that a failure leaves the earlier one in place."""
        if self._path is not None:
            with drawing():
                write_bytes(self._path, rendered(figure(self._size), self._format))
