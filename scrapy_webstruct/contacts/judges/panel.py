"""The judges as a set, and the file that holds them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from scrapy_webstruct.contacts.judges import contender, heading, link, owner, pair, value
from scrapy_webstruct.contacts.judges.forest import Forest
from scrapy_webstruct.errors import ModelError

BUNDLED_JUDGES = Path(__file__).with_name("judges.json")

Judges = dict[str, Forest]

# In the order in which they are asked.
FEATURE_NAMES = {
    "owner": owner.NAMES,  # is this name the page's owner?
    "contender": contender.NAMES,  # might this candidate be a value of some record?
    "value": value.NAMES,  # is it one, now that those around it are known?
    "link": link.NAMES,  # are these neighbouring values of one record?
    "pair": pair.NAMES,  # are these two groups one record?
    "heading": heading.NAMES,  # does this text tell a place from the page's others?
}


@cache
def bundled_judges() -> Judges:
    return load_judges(json.loads(BUNDLED_JUDGES.read_bytes()))


def load_judges(stored: dict[str, Any]) -> Judges:
    return {
        judge: load_judge(judge, stored[judge], FEATURE_NAMES[judge]) for judge in FEATURE_NAMES
    }


def load_judge(judge: str, stored: dict[str, Any], names: list[str]) -> Forest:
    """Refuse trees that were trained on other features: they would misread every row."""
    if stored["names"] != names:
        odd = ", ".join(sorted(set(names) ^ set(stored["names"]))) or "their order"
        raise ModelError(
            f"the {judge} judge was trained on other features than the code declares ({odd}); "
            "retrain it with: python -m training DATA --only judges"
        )
    return Forest(stored)
