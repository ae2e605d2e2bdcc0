"""Options that several commands share, declared once."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from ..errors import InputError, quoted
from ..methods import NAMES
from ..settings import CHOICES, DEFAULT_METHOD, Settings

Command = TypeVar("Command", bound=Callable[..., None])


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


def argument(help: str, metavar: str) -> Any:
    return Argument(help=help, metavar=metavar, show_default=False)


def _choices(name: str) -> str:
    return "|".join(CHOICES[name])


Data = Annotated[str, argument("ARFF, CSV, .mat or LIBSVM, perhaps .gz or .bz2; - for standard input.", "DATA")]
Output = Annotated[str, option("Where to write. Default: standard output.", "FILE", "--output", "-o")]
Format = Annotated[str | None, option("Of the output, where its suffix does not say.", "NAME", "--format")]
Labels = Annotated[
    str | None,
    option(
        "Which attributes are labels: a MULAN XML file, N for the first N, or -N for the last. "
        "For CSV also names (a,b,c) or a pattern ('tag_*').",
        "XML|N",
    ),
]
Quiet = Annotated[bool, option("No messages or progress; results and errors only.", None, "--quiet", "-q")]
Json = Annotated[bool, option("Report as JSON.", None, "--json")]
Seed = Annotated[int, Option(help="Of every random choice.", min=0, max=2**63 - 1, metavar="N")]
Jobs = Annotated[int | None, option("Cores to use. Default: all.", "N")]
Scheme = Annotated[str, Option(help="What to hide: uniform, stratified or positives.", metavar="NAME")]
Convention = Annotated[str, Option(help="For ties and rows of one class: paper, sklearn or mulan.", metavar="NAME")]
Threshold = Annotated[str | None, option("Predict labels above this score, in place of the model's.", "X|half-range")]
TopK = Annotated[int | None, option("Predict each row's K best labels.", "K")]

METHOD_OPTIONS = {
    "method": Annotated[str | None, option(f"{', '.join(NAMES)}. Default: {DEFAULT_METHOD}.", "NAME")],
    "lambda1": Annotated[float | None, option("Label correlation, which is also the ridge. Default: tuned.", "X")],
    "lambda2": Annotated[float | None, option("Smoothness over the neighbour graph. Default: the method's.", "X")],
    "lambda3": Annotated[float | None, option("The L1 penalty, which selects features. Default: tuned.", "X")],
    "lambda4": Annotated[float | None, option("For lsml: the pull between related labels' weights.", "X")],
    "ridge": Annotated[float | None, option("For lsml, llsf and slr-lsf-svm. Default: tuned.", "X")],
}
FIT_OPTIONS = {
    "scale": Annotated[str | None, option(f"Of features: {', '.join(CHOICES['scale'])}. Default: auto.", "NAME")],
    "kernel": Annotated[
        str | None, option("rbf adds kernel features, if validation favours them.", _choices("kernel"))
    ],
    "prior": Annotated[str | None, option("flat gives every feature the same ridge.", _choices("prior"))],
    "max_features": Annotated[int | None, option("Keep each label's K largest weights, and refit.", "K")],
    "ignore": Annotated[list[str] | None, option("An attribute that is no feature. Repeatable.", "ATTRIBUTE")],
    "unknown_as": Annotated[str | None, option("auto fits positive-only labels as absent.", _choices("unknown_as"))],
    "threshold": Annotated[str | None, option("f1 stores a threshold for each label.", _choices("threshold"))],
    "tol": Annotated[float | None, option(f"Of the optimality residual. Default: {Settings.tol}.", "X")],
    "max_iter": Annotated[int | None, option(f"Of the solver. Default: {Settings.max_iter}.", "N")],
    "seed": Annotated[int | None, option("Of every random choice. Default: 0.", "N")],
}


def with_options(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Add groups of options to a command, which gets them as its `**options`."""

    def add(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        for group in groups:
            parameters += [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                for name, annotation in group.items()
            ]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return add


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}


def words(values: Iterable[str] | None) -> list[str]:
    """Of an option that can be repeated or hold a list with commas."""
    return list(dict.fromkeys(word.strip() for value in values or () for word in value.split(",") if word.strip()))


def numbers(name: str, values: Iterable[str] | None) -> list[float]:
    try:
        return list(dict.fromkeys(map(float, words(values))))
    except ValueError:
        raise InputError(f"{name} takes numbers such as 0,0.4,0.8, not {quoted(','.join(values or ()))}") from None


def threshold_rule(text: str | None) -> float | str | None:
    """A number, or a rule's name for the library to check."""
    try:
        return None if text is None else float(text)
    except ValueError:
        return text
