"""The countries that have a state or province of some name."""

import tomllib
from functools import cache
from pathlib import Path

from scrapy_webstruct.values.characters import fold


def countries_of_state(state: str) -> list[str]:
    """Likeliest first; the state may be a name or a code."""
    return list(_countries_by_state().get(_key(state), ()))


def _key(state: str) -> str:
    return "".join(filter(str.isalpha, fold(state[:80])))


@cache
def _countries_by_state() -> dict[str, list[str]]:
    countries: dict[str, list[str]] = {}
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for country, states in table.items():
        for state in states:
            countries.setdefault(_key(state), []).append(country)
    return countries
