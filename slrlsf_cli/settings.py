"""The options of reading a file and of fitting a model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, Self

from . import limits
from .errors import InputError, quoted
from .options import check, option

DEFAULT_METHOD = "slr-lsf-plus"
PENALTIES = ("lambda1", "lambda2", "lambda3", "lambda4", "ridge")
PENALTY_RANGE = (0.0, 1e12)
_COUNT = (1, 10**9)
_STATES = ("absent", "unknown")


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureChoices:
    """Overrides the guess of which columns are features. Both reading and fitting take these."""

    ignore: Sequence[str] = option((), "A column that is no feature.", "COLUMN")
    keep: Sequence[str] = option((), "A column that is a feature, though it looks like an id.", "COLUMN")
    text: Sequence[str] = option((), "A column of text, though it looks like ids or categories.", "COLUMN")


@dataclass(kw_only=True)
class InputOptions(FeatureChoices):
    """What a reader may need to be told. None leaves it to the model's schema, or else to the file."""

    labels: str | os.PathLike[str] | int | Sequence[str] | None = option(
        None,
        "Which columns are labels: a MULAN XML file, N for the first N, -N for the last, names (a,b,c) or a "
        "pattern ('tag_*').",
        "XML|N|NAMES",
    )
    input_format: str | None = option(None, "Of the input, where its suffix does not say.", "FORMAT", flag="--from")
    ids: Sequence[str] = option((), "A column that names the rows.", "COLUMN", flag="--id")
    group: str | None = option(None, "Rows that share this column's value stay on one side of a split.", "COLUMN")
    categories: Sequence[str] = option((), "A column of categories, numbers or not.", "COLUMN", flag="--category")
    features: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] = option(
        (), "Add a matrix of features, row by row.", "X.npy|X.npz"
    )
    tags: str | None = option(None, "Sheets: the one column that lists each row's labels.", "COLUMN")
    tag_separator: str | None = option(None, "Sheets: between tags. Default: whichever of ; | , occurs.", "TEXT")
    untagged: str | None = option(None, "Sheets: what a tag not listed is. Default: absent.", choices=_STATES)
    unknown: Sequence[str | float] | str | float = option((), "Sheets: a label cell that means unknown.", "VALUE")
    empty: str | None = option(None, "Sheets: what an empty label cell is. Default: unknown.", choices=_STATES)
    missing: Sequence[str | float] | str | float = option((), "Sheets: a feature cell that means unknown.", "VALUE")
    decimal: str | None = option(None, "Sheets: the decimal mark.", choices=(".", ","))
    header_line: int | None = option(None, "CSV, workbooks: the line of the header.", "N", within=_COUNT)
    no_header: bool = option(False, "CSV, workbooks: there is none; columns are column1, column2 and so on.")
    delimiter: str | None = option(None, "CSV: between cells.", "CHAR|tab")
    quoting: str | None = option(None, "CSV: none takes quotes as plain text.", choices=("double", "none"))
    encoding: str | None = option(None, "CSV: of the text, such as cp1252. Default: UTF-8.", "NAME")
    sheet: str | None = option(None, "Workbooks: which sheet.", "NAME")
    part: str | None = option(None, ".mat: which rows, where it has two parts.", choices=("train", "test", "all"))
    orientation: str | None = option(
        None, ".mat: labels-by-rows or rows-by-labels.", "NAME", choices=("labels-by-rows", "rows-by-labels")
    )
    zero: str | None = option(None, ".mat: what a target of 0 is. Default: unknown beside -1.", choices=_STATES)
    data_variable: str | None = option(None, ".mat: the matrix of features.", "NAME")
    target_variable: str | None = option(None, ".mat: the matrix of labels.", "NAME")
    n_features: int | None = option(
        None, "LIBSVM: the number of features, if the last are unused.", "N", within=(0, limits.ATTRIBUTES)
    )
    ignore_weights: bool = option(False, "ARFF: read rows that have weights, and count each once.")

    def __post_init__(self) -> None:
        check(self)


@dataclass(eq=False, repr=False)
class ModelOptions(FeatureChoices):
    """What `Settings` and the estimator share. A penalty of None is tuned, or takes the method's default."""

    method: str = option(DEFAULT_METHOD, "One of {methods}.", "NAME")
    _: KW_ONLY
    lambda1: float | None = option(
        None, "Label correlation, also the ridge. Default: tuned.", "X", within=PENALTY_RANGE
    )
    lambda2: float | None = option(None, "Smoothness over the neighbour graph.", "X", within=PENALTY_RANGE)
    lambda3: float | None = option(None, "The L1 penalty. Default: tuned.", "X", within=PENALTY_RANGE)
    lambda4: float | None = option(
        None, "For lsml: the pull between related labels' weights.", "X", within=PENALTY_RANGE
    )
    ridge: float | None = option(None, "For lsml, llsf and slr-lsf-svm. Default: tuned.", "X", within=PENALTY_RANGE)
    params: Mapping[str, float] | Sequence[str] = option(
        (), "A setting of the method, such as C=10 for mnecm.", "NAME=X", flag="--param"
    )
    tuning: str = option(
        "auto", "ranking tunes by average precision; none takes the listed values.", choices=("auto", "ranking", "none")
    )
    effort: str = option("normal", "high blends in a kernel model and trees.", choices=("normal", "high"))
    scale: str = option(
        "auto",
        "Of features: auto, none, text, rank, standard or minmax.",
        "NAME",
        choices=("auto", "none", "text", "rank", "standard", "minmax"),
    )
    kernel: str = option("linear", "rbf adds kernel features, if validation favours them.", choices=("linear", "rbf"))
    embed: str | None = option(None, "Add sentence embeddings, from a model on the hub or in a folder.", "MODEL")
    prior: str = option("auto", "flat gives every feature the same ridge.", choices=("auto", "flat"))
    max_features: int | None = option(None, "Keep each label's K largest weights, and refit.", "K", within=_COUNT)
    unknown_as: str = option("auto", "What an empty label cell is. auto infers it.", choices=("auto", *_STATES))
    labels_per_row: float | None = option(
        None, "For ticks: how many labels really apply to a row, on average.", "X", within=(1e-6, 1e6)
    )
    threshold: str = option("auto", "f1 stores a threshold for each label.", choices=("auto", "f1"))
    tol: float | None = option(None, "Of the optimality residual. Default: the method's.", "X", within=(1e-14, 1.0))
    max_iter: int = option(2000, "Of the solver.", "N", within=_COUNT)


@dataclass(kw_only=True)
class Settings(ModelOptions):
    """All that decides a fit, besides the data."""

    seed: int = option(0, "Of every random choice.", "N", within=(0, 2**63))

    def __post_init__(self) -> None:
        params = _numbers_by_name(self.params)
        for name in params.keys() & PENALTIES:
            if getattr(self, name) not in (None, params[name]):
                raise InputError(f"`params` and `{name}` give {name} two values; keep one")
            setattr(self, name, params.pop(name))
        self.params = tuple(f"{name}={value!r}" for name, value in sorted(params.items()))
        check(self)
        self.embed = None if self.embed is None else os.fspath(self.embed)

    @classmethod
    def recorded(cls, record: Mapping[str, Any]) -> Self:
        """From an artifact, unchecked, since another release may have other settings and other values for them."""
        settings = cls()
        for own in fields(cls):
            value = record.get(own.name, own.default)
            setattr(settings, own.name, tuple(value) if isinstance(value, list) else value)
        return settings

    @property
    def given_penalties(self) -> dict[str, float]:
        """With the method's other settings."""
        named = {name: value for name in PENALTIES if (value := getattr(self, name)) is not None}
        return named | _numbers_by_name(self.params)


def setting_in_words(name: str) -> str:
    """For a message: a penalty has a keyword of its own, and any other setting goes by `params`."""
    return f"`{name}`" if name in PENALTIES else f"`params` {quoted(name)}"


def _numbers_by_name(params: Mapping[str, float] | Sequence[str] | None) -> dict[str, float]:
    texts = [params] if isinstance(params, str) else params or ()
    pairs = texts.items() if isinstance(texts, Mapping) else (text.partition("=")[::2] for text in texts)
    numbers = {}
    for name, value in pairs:
        try:
            numbers[name.strip()] = float(value)
        except (TypeError, ValueError):
            raise InputError(f"`params` takes a name and one number, not {quoted(f'{name}={value}')}") from None
    return numbers
