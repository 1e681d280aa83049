import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["toolkit.md", "migration.md"])
def test_the_examples_run(name, monkeypatch):
    monkeypatch.delenv("WAPITI_CMD", raising=False)
    text = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert examples
    exec("\n".join(examples), {})
