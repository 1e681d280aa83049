"""Mending the bounds of what the CRF tagged."""

import pytest

from scrapy_webstruct.contacts.candidates.tagged import find_mentions
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page


def mended(text, *tagged):
    spans = [Span(kind, at := text.index(part), at + len(part)) for kind, part in tagged]
    return [mention.text for mention in find_mentions(Page(text), spans, {})]


@pytest.mark.parametrize(
    ("text", "kind", "tagged", "value"),
    [
        ("Trainer (Jugend) seit 2019", "FUNC", "Trainer (Jugend", "Trainer (Jugend)"),
        ("Ann Lee (Treasurer)", "FUNC", "(Treasurer", "Treasurer"),
        ("📍 14 Mill Row", "STREET", "📍 14 Mill Row", "14 Mill Row"),
        ("48157 Münster-Nienberge", "CITY", "Münster", "Münster-Nienberge"),
        ("Ewa Wrona-Kowal, notariusz", "PER", "Ewa Wrona", "Ewa Wrona-Kowal"),
        ("Pune-411015", "CITY", "Pune", "Pune"),
    ],
)
def test_a_value_is_whole_and_no_more(text, kind, tagged, value):
    assert mended(text, (kind, tagged)) == [value]


def test_a_hyphen_between_two_values_parts_them():
    assert mended("Londrina-PR", ("CITY", "Londrina"), ("STATE", "PR")) == ["Londrina", "PR"]
