import re
from pathlib import Path

from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.phones import normalize_phone

MANUAL = (Path(__file__).parents[2] / "docs" / "values.md").read_text("utf-8")


def test_the_phone_examples_are_true():
    rows = re.findall(r"^\| `(.+)` \| (\w+) \| `(\+\d+)` \|$", MANUAL, re.MULTILINE)
    assert rows
    for written, region, e164 in rows:
        assert normalize_phone(written, [] if region == "any" else [region]).e164 == e164


def test_the_hours_examples_are_true():
    rows = re.findall(r"^\| `([^`]+)` \| `(.+:\d\d)` \|$", MANUAL, re.MULTILINE)
    assert rows
    for written, hours in rows:
        assert to_opening_hours(written) == hours
