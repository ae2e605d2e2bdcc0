"""What a reader may need to be told about a file."""

from dataclasses import dataclass

from ..errors import require_choice
from ..settings import option_name
from .streams import PathLike

DATA_FORMATS = ("arff", "csv", "mat", "libsvm")
_ALIASES = {"tsv": "csv", "svm": "libsvm", "svmlight": "libsvm"}
_CHOICES = {
    "input_format": DATA_FORMATS,
    "decimal": (".", ","),
    "untagged": ("absent", "unknown"),
    "part": ("train", "test", "all"),
    "orientation": ("labels-by-rows", "rows-by-labels"),
    "zero": ("absent", "unknown"),
}
_USED_BY = {
    "csv": ("ids", "tags", "tag_separator", "untagged", "features", "delimiter", "decimal", "header_line"),
    "mat": ("part", "orientation", "zero"),
    "libsvm": ("n_features",),
}
_FLAGS = {"input_format": "--from", "ids": "--id"}


def format_of(suffix: str) -> str:
    return _ALIASES.get(suffix, suffix)


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the `convert` option of that name; `ids` is `--id`, and `input_format` is `--from`."""

    labels: PathLike | int | None = None
    input_format: str | None = None
    ids: tuple[str, ...] = ()
    tags: str | None = None
    tag_separator: str | None = None
    untagged: str | None = None
    features: PathLike | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    part: str | None = None
    orientation: str | None = None
    zero: str | None = None
    n_features: int | None = None
    ignored: tuple[str, ...] = ()
    """Attributes that will be no features. A CSV's are kept as written."""
    unlabelled: bool = False
    """Drop the labels of ARFF and CSV unread."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", (self.ids,) if isinstance(self.ids, str) else tuple(self.ids))
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                require_choice(_flag(name), getattr(self, name), choices)

    def unused_by(self, data_format: str) -> list[str]:
        """The options that were given but belong to other formats."""
        foreign = (name for other, names in _USED_BY.items() if other != data_format for name in names)
        return [_flag(name) for name in foreign if getattr(self, name) not in (None, ())]


def _flag(name: str) -> str:
    return _FLAGS.get(name, option_name(name))
