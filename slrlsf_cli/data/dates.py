"""Dates as people type them: recognising them, and putting them in order."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from ..arrays import Array

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAYS = (
    r"\d{4}[-./]\d\d?[-./]\d\d?",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",
    rf"{_DAY}\.?[- ]{_MONTH},?[- ]{_YEAR}",
    rf"{_MONTH} {_DAY},? \d{{4}}",
)
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r" ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d:?(?:\d\d)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE = re.compile(rf"{_WEEKDAY}(?P<day>{'|'.join(_DAYS)})(?:(?:,? +|t){_TIME}{_ZONE})?", re.I)
_THREE_PAIRS = re.compile(r"(\d\d)[-./]\d\d[-./](\d\d)")
_SHORT_FORMS = (
    (re.compile(r"((?:19|20)\d\d)[-/](\d\d)"), r"\1-\2-01"),
    (re.compile(r"(\d\d?)[-./]((?:19|20)\d\d)"), r"\2-\1-01"),
    (re.compile(r"(\d\d?)(\d\d)((?:19|20)\d\d)"), r"\1/\2/\3"),
)
_CLOCK = re.compile(_TIME, re.I)
_CENTURY_TURNS = 69
"""A year of two digits from this on is in the 1900s, as POSIX has it."""


def mostly_dates(texts: Sequence[str]) -> bool:
    """Whether most of these different texts are a day, a time of day, or both. A thousand are enough to tell."""
    sample = [text.strip() for text in texts[:: 1 + len(texts) // 1000] if text]
    return 2 * sum(bool(_DATE.fullmatch(text) or _CLOCK.fullmatch(text)) for text in sample) > len(sample)


def moments(texts: Sequence[str], day_first: bool) -> Array:
    """Seconds since 1970, and NaN for a text that is no date with the day and the month in that order."""
    matches = [_DATE.fullmatch(_written_out(text.strip())) for text in texts]
    # Of 24-03-15, the year is the end that varies less.
    ends = [own.groups() for match in matches if match and (own := _THREE_PAIRS.fullmatch(match["day"]))]
    year_first = len({first for first, _ in ends}) < len({last for _, last in ends})
    return np.array([_moment(match, day_first, year_first) if match else np.nan for match in matches])


def _written_out(text: str) -> str:
    """Forms that count as dates only in a column that is known to hold some."""
    for pattern, form in _SHORT_FORMS:
        if match := pattern.fullmatch(text):
            return match.expand(form)
    return text


def _moment(match: re.Match[str], day_first: bool, year_first: bool) -> float:
    parts = re.findall(r"\d+", match["day"])
    if named := re.search(_MONTH, match["day"], re.I):
        day, year, month = int(parts[0]), int(parts[1]), _MONTHS.index(named[0][:3].lower()) + 1
    elif len(parts[0]) == 4 or (year_first and _THREE_PAIRS.fullmatch(match["day"])):
        year, month, day = map(int, parts)
    else:
        first, second, year = map(int, parts)
        day, month = (first, second) if day_first or "." in match["day"] else (second, first)
    if year < 100:
        year += 1900 if year >= _CENTURY_TURNS else 2000
    hours = int(match["hour"] or 0)
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"].lower() == "pm")
    zone = (match["zone"] or "+00").replace(":", "")
    offset = timedelta(hours=int(zone[:3]), minutes=int(zone[0] + (zone[3:] or "0")))
    clock = timedelta(hours=hours, minutes=int(match["minute"] or 0), seconds=float(match["second"] or 0))
    try:
        return (datetime(year, month, day, tzinfo=UTC) + clock - offset).timestamp()
    except (ValueError, OverflowError):
        return np.nan
