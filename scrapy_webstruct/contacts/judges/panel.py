"""The judges as a set, and the file that holds them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from scrapy_webstruct.contacts.judges import contender, heading, link, owner, pair, value
from scrapy_webstruct.contacts.judges.judge import Judge
from scrapy_webstruct.errors import ModelError

BUNDLED_JUDGES = Path(__file__).with_name("judges.json")

Judges = dict[str, Judge]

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
    for judge, names in FEATURE_NAMES.items():
        check_names(f"the {judge} judge", stored.get(judge, {}).get("names", []), names, "judges")
    return {judge: Judge(stored[judge]) for judge in FEATURE_NAMES}


def check_names(model: str, stored: list[str], declared: list[str], stage: str) -> None:
    """Refuse a model that was trained on other features: it would misread every row."""
    if stored != declared:
        odd = ", ".join(sorted(set(stored) ^ set(declared))[:5]) or "their order"
        raise ModelError(
            f"{model} was trained on other features than the code declares ({odd}); "
            f"retrain it with: python -m training DATA --only {stage}"
        )
