"""Conditions on metrics, such as `average_precision>=0.6`, that gate a job."""

import operator
import re
from typing import NamedTuple, Self

from ..data.texts import text_number
from ..errors import InputError, quoted
from .metrics import Figures, require_metric

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Requirement(NamedTuple):
    metric: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*([\w-]+)\s*([<>]=?)(.*)", text)
        if not match or (bound := text_number(match[3])) is None:
            raise InputError(
                f"--require cannot read {quoted(text)}; write it like 'average_precision>=0.6', with the quotes, "
                "or the shell takes > for a redirection"
            )
        metric = match[1].replace("-", "_")
        require_metric("the metric of --require", metric)
        return cls(metric, match[2], bound)

    def holds(self, figures: Figures) -> bool:
        """An undefined metric meets no requirement."""
        value = figures[self.metric]
        return value is not None and _COMPARISONS[self.comparison](value, self.bound)

    def failure(self, figures: Figures) -> str | None:
        value = figures[self.metric]
        shown = "undefined" if value is None else format(value, ".6g")
        return None if self.holds(figures) else f"{self} is not met: it is {shown}"

    def __str__(self) -> str:
        return f"{self.metric}{self.comparison}{self.bound:g}"
