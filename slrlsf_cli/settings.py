"""The options of training, and their valid ranges."""

from dataclasses import dataclass
from numbers import Integral, Real

from .errors import InputError, require_choice

DEFAULT_METHOD = "slr-lsf-plus"
PENALTIES = ("lambda1", "lambda2", "lambda3", "lambda4", "ridge")
MOST_PENALTY = 1e12
CHOICES = {
    "scale": ("auto", "none", "text", "rank", "standard", "minmax"),
    "kernel": ("linear", "rbf"),
    "prior": ("auto", "flat"),
    "unknown_as": ("auto", "unknown", "absent"),
    "threshold": ("auto", "f1"),
}


def option_name(field: str) -> str:
    return "--" + field.replace("_", "-")


@dataclass(frozen=True)
class Settings:
    """Each field is the `train` option of that name. A penalty of None is tuned, or takes the method's default."""

    method: str = DEFAULT_METHOD
    lambda1: float | None = None
    lambda2: float | None = None
    lambda3: float | None = None
    lambda4: float | None = None
    ridge: float | None = None
    scale: str = "auto"
    kernel: str = "linear"
    prior: str = "auto"
    max_features: int | None = None
    ignore: tuple[str, ...] = ()
    unknown_as: str = "auto"
    threshold: str = "auto"
    tol: float = 1e-3
    max_iter: int = 2000
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "ignore", (self.ignore,) if isinstance(self.ignore, str) else tuple(self.ignore))
        for name, choices in CHOICES.items():
            require_choice(option_name(name), getattr(self, name), choices)
        for name in PENALTIES:
            if getattr(self, name) is not None:
                self._check(name, float, 0, MOST_PENALTY)
        if self.max_features is not None:
            self._check("max_features", int, 1, 10**9)
        self._check("tol", float, 1e-14, 1)
        self._check("max_iter", int, 1, 10**9)
        self._check("seed", int, 0, 2**63)

    def _check(self, name: str, kind: type, low: float, high: float) -> None:
        value = getattr(self, name)
        if not (isinstance(value, Integral if kind is int else Real) and low <= float(value) <= high):
            what = "a whole number" if kind is int else "a number"
            raise InputError(f"{option_name(name)} must be {what} from {low:g} to {high:g}, not {value}")
        object.__setattr__(self, name, kind(value))

    @property
    def given_penalties(self) -> dict[str, float]:
        return {name: value for name in PENALTIES if (value := getattr(self, name)) is not None}
