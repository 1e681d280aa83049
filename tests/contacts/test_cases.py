"""Small invented pages, each after a public bug report."""

import json
from pathlib import Path

import pytest

from tests.contacts.pages import extract, values

CASES = [
    json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()
]


def tidy(texts):
    return {" ".join(text.replace(",", ", ").split()).rstrip(" ,.") for text in texts}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_page_gives_the_expected_values_and_no_others(case):
    contacts = extract(case["html"].encode(case.get("encoding") or "utf-8"), case["url"])
    found = {field: tidy(values(contacts, field)) for field in case["expect"]}
    assert found == {field: tidy(wanted) for field, wanted in case["expect"].items()}
