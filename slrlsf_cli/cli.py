"""The `slrlsf` command: finds the subcommand, runs it, and turns its end into an exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn

from .commands.terminal import complain, show, tell
from .errors import InputError
from .version import VERSION

# Each is a module of `commands`, with a function `run` and an `EXAMPLE`.
COMMANDS = (
    "mask", "softlabel", "train", "predict", "evaluate", "info", "suggest", "merge",
    "explain", "split", "cv", "compare", "convert", "fetch",
)  # fmt: skip

_ABOUT = "Multi-label classification when labels are missing."
_EXAMPLE = "slrlsf mask birds-train.arff --rate 0.4 | slrlsf train - | slrlsf evaluate - birds-test.arff"
_CLOSED_PIPE = 141


def main() -> NoReturn:
    # Threads of our own share the work. A pool of BLAS threads would only cost time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and next to no garbage.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, _terminated)
    try:
        status = run()
    except KeyboardInterrupt:
        status = 130
    # The last collection, over everything imported, would take a tenth of a short run.
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str] | None = None) -> int:
    """Without arguments, Typer takes the process's own, and on Windows expands their wildcards as a shell would."""
    words = sys.argv[1:] if arguments is None else list(arguments)
    chosen = words[0] if words and words[0] in COMMANDS else None
    try:
        status = _parse_and_run(arguments, words, chosen)
    except InputError as error:
        complain(str(error))
        return 2
    except MemoryError:
        complain("there is not enough memory for this job; use fewer rows or labels, or a larger machine")
        return 2
    except BrokenPipeError:
        return _CLOSED_PIPE
    if status == 2 and words:
        for line in ("", "Example:", f"  {_command(chosen).EXAMPLE if chosen else _EXAMPLE}"):
            tell(line)
    return status


def _parse_and_run(arguments: Sequence[str] | None, words: list[str], chosen: str | None) -> int:
    if words == ["--version"]:
        show(f"slrlsf {VERSION}")
        return 0
    # Help goes out like any other result, so that a full disk or a closed pipe gives the same status.
    status, printed = 0, io.StringIO()
    try:
        with redirect_stdout(printed):
            _parser([chosen] if chosen else COMMANDS).main(None if arguments is None else words, "slrlsf")
    except SystemExit as end:
        status = int(end.code or 0)
    if text := printed.getvalue():
        show(text.removesuffix("\n"))
    return status


def _command(name: str) -> Any:
    return import_module(f".commands.{name}", __package__)


def _parser(names: Sequence[str]) -> Any:
    """Only the command that is called is built, since building each takes time."""
    import typer

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(help=_ABOUT, epilog=f"\b\n`slrlsf --version` prints the version.\n\n\b\nExample:\n  {_EXAMPLE}")(
        lambda: None
    )
    for name in names:
        module = _command(name)
        app.command(name, epilog=f"\b\nExample:\n  {module.EXAMPLE}")(_prepared(module.run))
    return typer.main.get_command(app)


def _prepared(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def prepared(**options: Any) -> None:
        _defer_numpy_extras()
        try:
            command(**options)
        except BrokenPipeError:
            # Typer would exit with 1, which means an unmet requirement.
            sys.exit(_CLOSED_PIPE)

    return prepared


def _defer_numpy_extras() -> None:
    """SciPy touches every submodule of NumPy as it starts. These two, which we never use, are half of its import."""
    import importlib.util

    import numpy

    for name in ("f2py", "testing"):
        spec = importlib.util.find_spec(f"numpy.{name}")
        if name not in vars(numpy) and spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def _terminated(number: int, _: FrameType | None) -> NoReturn:
    """Unwind, so that drafts of files are removed."""
    sys.exit(128 + number)
