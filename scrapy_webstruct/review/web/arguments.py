"""The arguments of a request, checked as they are read."""

import math
from collections.abc import Mapping
from typing import Any

from scrapy_webstruct.errors import InputError

Json = dict[str, Any]

_LARGEST_NUMBER = 10**9


class Arguments:
    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values

    def text(self, name: str, default: str | None = None) -> str:
        value = self._values.get(name, default)
        if not isinstance(value, str):
            raise InputError(f"the request needs the text {name!r}")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        try:
            value = float(self._values.get(name, default))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not abs(value) < _LARGEST_NUMBER:
            raise InputError(f"the request needs the number {name!r}")
        return value

    def integer(self, name: str, default: int | None = None) -> int:
        return int(self.number(name, default))

    def has(self, name: str) -> bool:
        return self._values.get(name) not in (None, "", False)
