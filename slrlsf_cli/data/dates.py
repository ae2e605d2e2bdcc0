"""Dates as people type them: recognising them, and putting them in order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import numpy as np

from ..arrays import Array

ORDERS = ("dmy", "mdy", "ymd")
"""Of the numbers in a date that does not show it. Models store these names."""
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
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
_ZONE = r" ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d:?(?:\d\d)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE = re.compile(rf"{_WEEKDAY}(?P<day>{'|'.join(_DAYS)})(?:(?:,? +(?:at )?|t){_TIME}{_ZONE})?", re.I)
_THREE_PAIRS = re.compile(r"(\d\d)[-./]\d\d[-./](\d\d)(?!\d)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3]):\d\d(?::[0-5]\d)?Z?)?")
"""The commonest form, which has a faster parser."""
_COMPACT = re.compile(r"((?:19[5-9]|20\d)\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_MONTH_OF_YEAR = re.compile(
    rf"(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/(?:19|20)\d\d|{_MONTH}[- ]\d{{4}}", re.I
)
_SHORT_FORMS = (
    (_COMPACT, r"\1-\2-\3"),
    (re.compile(rf"({_MONTH})[- ](\d{{4}})", re.I), r"1 \1 \2"),
    (re.compile(r"((?:19|20)\d\d)[-/](\d\d)"), r"\1-\2-01"),
    (re.compile(r"(\d\d?)[-./]((?:19|20)\d\d)"), r"\2-\1-01"),
    (re.compile(r"(\d\d?)(\d\d)((?:19|20)\d\d)"), r"\1/\2/\3"),
)
_YEAR_AND_DAY = re.compile(r"(?=.{8,70}$)(?=.*(?<![\d.])(?:19|20)\d\d(?!\d))(?=.*(?<![\da-z])\d\d?(?!\d))", re.I)
_MOST_DATE_WORDS = 25
"""Twelve months, seven weekdays, and a few for endings and time zones."""
_CLOCK = re.compile(_TIME, re.I)
_CENTURY_TURNS = 69
"""A year of two digits from this on is in the 1900s, as POSIX has it."""


def mostly_dates(texts: Sequence[str]) -> bool:
    """Whether most of these different texts are a day, a time of day, or both. A thousand are enough to tell."""
    sample = [text.strip() for text in texts[:: 1 + len(texts) // 1000] if text]
    n_read = sum(bool(_DATE.fullmatch(text) or _CLOCK.fullmatch(text)) for text in sample)
    months = bool(sample) and all(map(_MONTH_OF_YEAR.fullmatch, sample))
    return 2 * n_read > len(sample) or months or compact_dates(sample) or _spell_dates(sample)


def compact_dates(texts: Iterable[str]) -> bool:
    """Whether numbers are all like 20240331. Very few could be so by chance."""
    distinct = set(texts) - {""}
    return len(distinct) > 3 and all(map(_COMPACT.fullmatch, distinct))


def _spell_dates(texts: Sequence[str]) -> bool:
    """In a form or a language that is not read: a year, a day, and no words but months, weekdays and fixed ones."""
    if len(texts) <= len(_MONTHS) or not all(_YEAR_AND_DAY.match(text) for text in texts[:: len(texts) // 10]):
        return False
    words = [re.findall(r"[^\W\d]+", text.casefold()) for text in texts]
    counts = Counter(word for own in words for word in set(own))
    varying = {word for word, count in counts.items() if count < 0.3 * len(texts)}
    return len(varying) <= _MOST_DATE_WORDS and all(
        len(own) < 9 and len(varying.intersection(own)) <= 3 for own in words
    )


def moments(texts: Sequence[str], order: str) -> Array:
    """Seconds since 1970, and NaN for a text that is no date in that order."""
    found = (_parsed(text, order) for text in texts)
    return np.array([own.replace(tzinfo=own.tzinfo or UTC).timestamp() if own else np.nan for own in found])


def as_typed(text: str, order: str) -> datetime | None:
    """On the clock of whoever typed it. A bare time of day falls in the year 1."""
    if clock := _CLOCK.fullmatch(text.strip()):
        return datetime.min + _time_of_day(clock) % timedelta(days=1)
    moment = _parsed(text, order)
    return moment and moment.replace(tzinfo=None)


def readings(text: str, order: str) -> list[datetime | None]:
    """In that order, or if it is empty, with the day first and with the month first."""
    return [as_typed(text, own) for own in ((order,) if order else ORDERS[: 1 if _ISO.match(text) else 2])]


def likely_orders(texts: Sequence[str], declared_format: str | None) -> list[str]:
    """Those under which the most texts are dates. Of 24-03-15, the year is the end that varies less."""
    declared = declared_format or ""
    if {"d", "M"} <= set(declared) and not declared.startswith("yyyy"):
        return ["ymd" if declared.startswith("y") else "dmy" if declared.index("d") < declared.index("M") else "mdy"]
    ends = [own.groups() for text in texts if (own := _THREE_PAIRS.match(text.strip()))]
    if len({first for first, _ in ends}) < len({last for _, last in ends}):
        return ["ymd"]
    counts = {order: sum(_parsed(text, order) is not None for text in texts) for order in ORDERS[:2]}
    return [order for order, count in counts.items() if count == max(counts.values())]


def _parsed(text: str, order: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        if match := _DATE.fullmatch(_written_out(text.strip())):
            return _moment(match, order)
    return None


def _written_out(text: str) -> str:
    """Forms that count as dates only in a column that is known to hold some."""
    for pattern, form in _SHORT_FORMS:
        if match := pattern.fullmatch(text):
            return match.expand(form)
    return text


def _moment(match: re.Match[str], order: str) -> datetime:
    parts = re.findall(r"\d+", match["day"])
    if named := re.search(_MONTH, match["day"], re.I):
        day, year, month = int(parts[0]), int(parts[1]), _MONTHS.index(named[0][:3].lower()) + 1
    elif len(parts[0]) == 4 or (order == "ymd" and _THREE_PAIRS.fullmatch(match["day"])):
        year, month, day = map(int, parts)
    else:
        first, second, year = map(int, parts)
        day, month = (first, second) if order != "mdy" or "." in match["day"] else (second, first)
    if year < 100:
        year += 1900 if year >= _CENTURY_TURNS else 2000
    zone = (match["zone"] or "+00").replace(":", "")
    offset = timedelta(hours=int(zone[:3]), minutes=int(zone[0] + (zone[3:] or "0")))
    return datetime(year, month, day, tzinfo=timezone(offset)) + _time_of_day(match)


def _time_of_day(match: re.Match[str]) -> timedelta:
    hours = int(match["hour"] or 0)
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"][0] in "pP")
    return timedelta(hours=hours, minutes=int(match["minute"] or 0), seconds=float(match["second"] or 0))
