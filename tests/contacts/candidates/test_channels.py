import dataclasses

import pytest

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import json_ld, page

URL = "https://tarnwick.co.uk/"


def channels(html, url=URL):
    found = find_channels(Page(html, url), [])
    return [each.value for mention in found for each in (mention, *mention.links)]


@pytest.mark.parametrize(
    "number",
    [
        "123-456-7890", "(555) 123-4567", "01 23 45 67 89", "06 12 34 56 78", "+48 123 456 789",
        "+34 612 345 678", "+49 (0) 123 456789", "000 000 000", "+33 6 00 00 00 00",
        "(11) 99999-9999", "+91 98765 43210", "+44 20 1234 5678", "+1 5589 55488 55",
    ],
)  # fmt: skip
def test_a_placeholder_number_is_no_value_in_text_link_or_markup(number):
    head = json_ld({"@type": "Store", "name": "Tarnwick", "telephone": number})
    body = f'<p>Phone: {number}</p><a href="tel:{number}">Call</a><p>Email: post@tarnwick.co.uk'
    result = ContactExtractor().extract(page(body, head=head), url=URL)
    assert [(c.phones, c.emails) for c in result.contacts] == [([], ["post@tarnwick.co.uk"])]
    assert "TEL" not in {entity.type for entity in result.entities}


@pytest.mark.parametrize(
    "number", ["(503) 555-0100", "0113 496 0000", "0114 312 3456", "030 123456", "416-777-7777"]
)
def test_a_number_that_is_merely_easy_stays(number):
    assert channels(f"Phone: {number}") == [number]


def test_the_target_of_a_forgotten_link_appears_nowhere():
    body = """<p>Phone: <a href="tel:+12125550187">0113 496 0640</a>
    <a href="mailto:info@slate-theme.com">office@tarnwick.co.uk</a></p>
    <a href="tel:+12125550187">Call now</a> <a href="mailto:info@slate-theme.com">Write</a>"""
    result = ContactExtractor().extract(page(body), url=URL)
    [contact] = result.contacts
    assert (contact.phones, contact.emails) == (["+441134960640"], ["office@tarnwick.co.uk"])
    written = str([dataclasses.asdict(contact), result.entities])
    assert "5550187" not in written
    assert "slate" not in written


def test_a_copied_link_does_not_spoil_the_one_that_it_was_copied_from():
    html = """<a href="mailto:ann@tarnwick.co.uk">Write to Ann</a>
    <a href="mailto:ann@tarnwick.co.uk">bo@tarnwick.co.uk</a>"""
    assert channels(html) == ["bo@tarnwick.co.uk", "ann@tarnwick.co.uk"]


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("+441134960640", "0113 496 0640"),
        ("+18005557673", "1-800-555-ROSE"),
        ("+4956176604120", "0561 7660412"),
    ],
)
def test_a_link_may_spell_its_text_otherwise(target, text):
    assert channels(f'<a href="tel:{target}">{text}</a>') == [text, target]


@pytest.mark.parametrize(
    ("address", "url", "is_kept"),
    [
        ("support@wix.com", URL, False),
        ("filler@godaddy.com", URL, False),
        ("help@wordpress.com", "https://tarnwick.wordpress.com/", False),
        ("info@demolink.org", URL, False),
        ("support@wix.com", "https://www.wix.com/", True),
        ("ann.lee@shopify.com", URL, True),
    ],
)
def test_a_builders_address_is_only_its_own(address, url, is_kept):
    assert channels(f"<p>{address}</p>", url) == [address] * is_kept
