"""The parts of a date that come round again. The running date is never one, since later rows lie beyond all of it."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from .dates import as_typed, likely_orders


class Cycle(NamedTuple):
    length: timedelta
    names: Sequence[str]
    place: Callable[[datetime], int]


_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
CYCLES = {
    "hour": Cycle(timedelta(days=1), [f"{hour:02}h" for hour in range(24)], lambda moment: moment.hour),
    "weekday": Cycle(timedelta(days=7), _WEEKDAYS, datetime.weekday),
    "month": Cycle(timedelta(days=365), _MONTHS, lambda moment: moment.month - 1),
}
_TURNS = 1.9
"""Training must span about two turns of a cycle, or its parts would only spell out the running date."""
_SAMPLE = 2000
_OUTLYING = 0.02
"""At each end. A few mistyped years do not make the span."""


def usable_cycles(texts: Sequence[str], declared_format: str | None) -> tuple[str, ...]:
    """How a column orders day, month and year, and then its cycles. Nothing if it has none."""
    # Every so many rows of a regular series might all have one hour.
    sample = [text for text in Random(0).sample(texts, min(len(texts), _SAMPLE)) if text]
    orders = likely_orders(sample, declared_format)
    # Dates like 2024-03-31 read alike in every order, and say nothing of how a later file might be written.
    order = orders[0] if len(orders) == 1 else ""
    moments = sorted(filter(None, (as_typed(text, orders[0]) for text in sample)))
    if not moments:
        return ()
    in_doubt = any(as_typed(text, other) != as_typed(text, orders[0]) for other in orders[1:] for text in sample)
    outlying = int(_OUTLYING * len(moments))
    span, only_clock = moments[-1 - outlying] - moments[outlying], moments[-1].year == 1
    # The weekday of the first of a month is no cycle, but a name for that month.
    unusable = {"weekday", "month"} if in_doubt else {"weekday"} if all(own.day == 1 for own in moments) else set()
    cycles = [
        name
        for name, cycle in CYCLES.items()
        if (span >= _TURNS * cycle.length or only_clock) and name not in unusable
        if len(set(map(cycle.place, moments))) > 1
    ]
    return (order, *cycles) if cycles else ()
