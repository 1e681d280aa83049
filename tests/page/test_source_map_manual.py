import re
from pathlib import Path

from scrapy_webstruct import HTMLTextExtractor

MANUAL = (Path(__file__).parents[2] / "docs" / "source-map.md").read_text("utf-8")


def test_the_examples_run():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), names)
    assert names["bold"].text == "Mill"


def test_the_listed_members_exist():
    doc = HTMLTextExtractor()("<p>Text</p>")
    members = re.findall(r"^\| `(\w+)", MANUAL, re.MULTILINE)
    assert members
    assert [name for name in members if not hasattr(doc, name)] == []
