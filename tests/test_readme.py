"""The README and the manual say what is so."""

import json
import re
from dataclasses import asdict

import pytest

from scrapy_webstruct import ContactExtractor
from tests.support.server import ROOT

README = (ROOT / "README.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


def test_the_examples_run():
    names = {}
    # The crawl needs sites, and has them in batch/test_call.py.
    exec("".join(block for block in blocks("python") if "crawl_sites" not in block), names)
    assert names["contact"].street == "14 Mill Row"


def test_the_record_is_the_demos():
    html = (ROOT / "example_project/sites/joinery/contact.html").read_bytes()
    [contact] = ContactExtractor().extract(html, url="https://birchlane.test/contact").contacts
    shown = json.loads(*blocks("json"))
    assert shown == {field: asdict(contact)[field] for field in shown}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_to_a_page_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
