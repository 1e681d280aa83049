"""schema.org's OpeningHoursSpecification. Its ``openingHours`` is text like any other."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scrapy_webstruct.values.hours.reading import to_opening_hours
from scrapy_webstruct.values.hours.week import DAY, HOLIDAY, Span, UnsureError, Week

_DAYS = {"mo": 0, "tu": 1, "we": 2, "th": 3, "fr": 4, "sa": 5, "su": 6, "pu": 7}
_DAY_NAME = re.compile(
    r"(?:.*[/#:])?((?:mon|tues|wednes|thurs|fri|satur|sun)day|publicholidays)/?", re.IGNORECASE
)
_TIME = re.compile(r"T?([01]?\d|2[0-4]):([0-5]\d)(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")


class Specification(NamedTuple):
    days: Sequence[str]
    opens: str
    closes: str


def from_specifications(specifications: Iterable[Specification]) -> str | None:
    """The hours in OpenStreetMap's syntax. A day without times, or 00:00 to 00:00, is closed."""
    timed = [entry for entry in specifications if entry.opens or entry.closes]
    week = Week()
    try:
        for days, opens, closes in timed:
            if span := _span(opens, closes):
                week.open(frozenset(map(_day, days)), [span])
            elif any(day.lower().endswith("publicholidays") for day in days):
                week.open(frozenset({HOLIDAY}), [])
    except UnsureError:
        # Sites also write "Montag", "Mo-Fr" and "9am" here.
        lines = (f"{', '.join(days)} {opens} - {closes}" for days, opens, closes in timed)
        return to_opening_hours("\n".join(lines))
    return week.to_osm()


def _day(name: str) -> int:
    match = _DAY_NAME.fullmatch(name.strip()[:100])
    if not match:
        raise UnsureError
    return _DAYS[match[1][:2].lower()]


def _span(opens: str, closes: str) -> Span | None:
    if opens.lower() == "closed":
        return None
    start, end = _minutes(opens), _minutes(closes)
    if start == end == 0:
        return None
    if start >= DAY or end > DAY or (5 * 60 <= end <= start < DAY // 2):
        raise UnsureError
    end = DAY if end == DAY - 1 else end
    return start, end if end > start else end + DAY


def _minutes(time: str) -> int:
    match = _TIME.fullmatch(time.strip())
    if not match:
        raise UnsureError
    return int(match[1]) * 60 + int(match[2])
