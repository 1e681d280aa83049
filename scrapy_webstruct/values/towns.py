"""The country of a town that is known the world over."""

import tomllib
from functools import cache
from pathlib import Path

from scrapy_webstruct.values.characters import fold


def country_of_town(town: str) -> str | None:
    return _countries_by_town().get(fold(town[:80]).strip())


@cache
def _countries_by_town() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {fold(town): country for country, towns in table.items() for town in towns}
