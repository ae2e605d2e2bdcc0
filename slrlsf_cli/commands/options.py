"""The options of the commands. Those of reading and fitting come from their declarations in `settings`."""

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import Field
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from ..errors import InputError, quoted
from ..methods import NAMES
from ..options import Declaration, declared
from ..settings import InputOptions, Settings
from .flags import flag

Command = TypeVar("Command", bound=Callable[..., None])


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


def argument(help: str, metavar: str) -> Any:
    return Argument(help=help, metavar=metavar, show_default=False)


Data = Annotated[str, argument("ARFF, CSV, .xlsx or another format, perhaps compressed; - for standard input.", "DATA")]
Output = Annotated[str, option("Where to write. Default: standard output.", "FILE", "--output", "-o")]
Format = Annotated[str | None, option("Of the output, where its suffix does not say.", "NAME", "--format")]
TableFormat = Annotated[str | None, option("table, json, markdown or latex. Default: by suffix.", "NAME", "--format")]
Quiet = Annotated[bool, option("No messages or progress; results and errors only.", None, "--quiet", "-q")]
Json = Annotated[bool, option("Report as JSON.", None, "--json")]
Seed = Annotated[int, Option(help="Of every random choice.", min=0, max=2**63 - 1, metavar="N")]
Jobs = Annotated[int | None, option("Cores to use. Default: all.", "N")]
Scheme = Annotated[str, Option(help="What to hide: uniform, stratified, positives, single or late.", metavar="NAME")]
Convention = Annotated[str, Option(help="For ties and rows of one class.", metavar="paper|sklearn|mulan|matlab")]
Cutoffs = Annotated[list[str] | None, option("Of precision and nDCG at k. Default: 1,3,5.", "K,L,...", "--k")]
Threshold = Annotated[str | None, option("Predict labels above this score, in place of the model's.", "X|half-range")]
Embed = Annotated[str | None, option("The model's sentence encoder, if it has moved.", "MODEL")]
TopK = Annotated[int | None, option("Predict each row's K best labels.", "K")]
AtLeast = Annotated[int | None, option("Also predict each row's K best labels, whatever their scores.", "K")]


def group_of(options: type, but: Collection[str] = ()) -> dict[str, Any]:
    """The declared fields of a dataclass as parameters for Typer. One that is not given is None."""
    return {own.name: _annotation(own, declaration) for own, declaration in declared(options) if own.name not in but}


def _annotation(own: Field[Any], declaration: Declaration) -> Any:
    help = declaration.help.replace("{methods}", ", ".join(NAMES))
    kind: Any = type(declaration.within[0]) if declaration.within else str
    if own.default == ():
        kind, help = list[str], f"{help} Repeatable."
    elif own.default is False:
        kind = bool
    elif own.default is not None:
        help = f"{help} Default: {own.default}."
    return Annotated[kind | None, option(help, declaration.metavar, flag(own.name))]


INPUT_OPTIONS = group_of(InputOptions)
MODEL_OPTIONS = group_of(Settings, but=INPUT_OPTIONS)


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


def given(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's options that were given, and are fields of this dataclass."""
    return {own.name: value for own, _ in declared(kind) if (value := options.get(own.name)) not in (None, [])}


def input_options(options: dict[str, Any]) -> InputOptions:
    return InputOptions(**given(InputOptions, options))


def input_files(options: dict[str, Any]) -> list[str | None]:
    """The files that the input options name."""
    return [options["labels"], *(options["features"] or ())]


def words(values: Iterable[str] | None) -> list[str]:
    """Of an option that can be repeated or hold a list with commas."""
    return list(dict.fromkeys(word.strip() for value in values or () for word in value.split(",") if word.strip()))


def numbers(name: str, values: Iterable[str] | None) -> list[float]:
    try:
        return list(dict.fromkeys(map(float, words(values))))
    except ValueError:
        raise InputError(f"{name} takes numbers such as 0,0.4,0.8, not {quoted(','.join(values or ()))}") from None


def whole_numbers(name: str, values: Iterable[str] | None) -> list[Any]:
    """Any that is not whole stays as it is, for the library to refuse."""
    return [int(own) if own.is_integer() else own for own in numbers(name, values)]


def pairs(name: str, values: Iterable[str] | None, example: str, at_last: bool = False) -> dict[str, str]:
    """Of a repeatable option of the form NAME=VALUE, divided at the first = or `at_last`."""
    divided = (text.rpartition("=") if at_last else text.partition("=") for text in values or ())
    found = {key.strip(): value.strip() for key, _, value in divided}
    if len(found) < len(list(values or ())) or not all((*found, *found.values())):
        raise InputError(f"{name} takes each name once, with a value, as in {example}")
    return found


def threshold_rule(text: str | None) -> float | str | None:
    """A number, or a rule's name for the library to check."""
    try:
        return None if text is None else float(text)
    except ValueError:
        return text
