import re
from dataclasses import fields
from pathlib import Path

from scrapy_webstruct.contacts.items import Contact, EntityGroup, Evidence

MANUAL = (Path(__file__).parents[2] / "docs" / "items.md").read_text("utf-8")


def test_the_examples_run():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), names)
    assert names["proof"]["value"] == "+441134960123"


def test_every_field_is_described():
    names = [field.name for item in (Contact, EntityGroup) for field in fields(item)]
    assert [name for name in [*names, *Evidence.__annotations__] if f"`{name}`" not in MANUAL] == []
