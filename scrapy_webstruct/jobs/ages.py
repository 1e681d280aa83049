"""When sites were crawled. A time is stored as ISO 8601 text in UTC, which sorts as it should."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from scrapy_webstruct.errors import InputError

# No "m", which is minutes to some and months to others.
_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_AGE = re.compile(rf"([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?) ?({'|'.join(_UNITS)})")
_LONGEST = timedelta(days=36_500)


class KeptSites(NamedTuple):
    """Finished sites that a run does not visit. The times are "" if none has one."""

    total: int
    undated: int
    oldest: str
    newest: str


def timestamp(ago: timedelta = timedelta()) -> str:
    return f"{datetime.now(UTC) - ago:%Y-%m-%dT%H:%M:%SZ}"


def age_of(time: str) -> timedelta:
    return datetime.now(UTC) - datetime.fromisoformat(time)


def read_age(text: str) -> timedelta:
    """The value of ``--older-than``."""
    if not (match := _AGE.fullmatch(text.strip().lower())):
        raise InputError(
            f"--older-than {text!r}: must be a number and a unit, such as 30d; "
            f"the units are {', '.join(_UNITS)}"
        )
    unit = timedelta(**{_UNITS[match[2]]: 1})
    return unit * min(float(match[1]), _LONGEST / unit)
