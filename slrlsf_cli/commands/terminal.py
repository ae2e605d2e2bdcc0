"""Results go to standard output; messages and progress go to standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ..errors import printable
from ..formats.streams import write_text
from ..monitor import SILENT, Monitor, Once
from .flags import with_flags

if TYPE_CHECKING:
    from ..reports.text_table import TextTable

_PATIENCE_SECONDS = 0.5


def show(text: str, output: str = "-") -> None:
    write_text(output, text + "\n")


def show_json(facts: object, output: str = "-") -> None:
    import json

    show(json.dumps(facts, indent=2, allow_nan=False), output)


def show_tables(tables: Sequence[TextTable], output: str = "-", format: str = "table") -> None:
    from ..reports.tables import spelled

    on_terminal = output == "-" and os.isatty(1)
    show(spelled(tables, format, os.get_terminal_size(1).columns if on_terminal else None), output)


def tell(line: str) -> None:
    """A message that cannot be written must not cost the result."""
    if sys.stderr:
        with suppress(OSError):
            print(printable(line), file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    tell(f"slrlsf: {with_flags(problem)}")


class _Terminal(Monitor):
    """Draws a progress bar, on a terminal only, once the work has proved long."""

    def __init__(self) -> None:
        self._start = time.monotonic() if os.isatty(2) else float("inf")
        self._bar: Any = None
        self._stage: tuple[str, int] | None = None

    def note(self, message: str) -> None:
        tell(f"note: {with_flags(message)}")

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if time.monotonic() - self._start < _PATIENCE_SECONDS:
            return
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            columns = (
                "{task.description}",
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
            )
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.start()
        if self._stage and self._stage[0] != stage:
            self._bar.remove_task(self._stage[1])
            self._stage = None
        self._stage = self._stage or (stage, self._bar.add_task(stage, total=total))
        self._bar.update(self._stage[1], completed=done)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def watching(quiet: bool) -> Iterator[Monitor]:
    terminal = _Terminal()
    try:
        yield SILENT if quiet else Once(terminal)
    finally:
        terminal.close()
