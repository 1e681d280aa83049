"""Markup as a second source, merged with what the text says."""

import json

import pytest

from tests.contacts.pages import extract, json_ld, page, rows

URL = "https://www.quillonoptics.com/"
FIELDS = ("organization", "street", "city", "postcode", "phones")
ROW = ("Quillon Optics", "410 Alder Street", "Portland", "97204", "+15035550100")
ADDRESS = {
    "@type": "PostalAddress",
    "streetAddress": "410 Alder Street",
    "addressLocality": "Portland",
    "addressRegion": "OR",
    "postalCode": "97204",
    "addressCountry": "US",
}
SHOP = {
    "@type": "Optician",
    "name": "Quillon Optics",
    "telephone": "+1-503-555-0100",
    "address": ADDRESS,
}
WELCOME = "<h1>See clearly</h1><p>Frames and lenses, fitted while you wait.</p>"
SHOWN = """<h1>Visit us</h1><p>Quillon Optics<br>410 Alder Street<br>Portland, OR 97204</p>
<p>Phone: (503) 555-0100</p>"""
GRAPH = [
    SHOP | {"address": {"@id": "#address"}},
    {"@type": "WebPage"},
    ADDRESS | {"@id": "#address"},
]
SCRIPTS = {
    "plain": SHOP,
    "graph with a reference": {"@graph": GRAPH},
    "list": json.dumps([{"@type": "BreadcrumbList"}, SHOP]),
    "cdata": f"//<![CDATA[\n{json.dumps(SHOP)}\n//]]>",
    "stray commas": json.dumps(SHOP).replace("}", ",}"),
    "no end": json.dumps(SHOP).rstrip("}"),
}
ATTRIBUTES = {
    "microdata": """<div itemscope itemtype="https://schema.org/Optician">
        <b itemprop="name">Quillon Optics</b>
        <p itemprop="address" itemscope itemtype="https://schema.org/PostalAddress">
        <span itemprop="streetAddress">410 Alder Street</span>,
        <span itemprop="addressLocality">Portland</span>
        <span itemprop="postalCode">97204</span></p>
        <span itemprop="telephone">(503) 555-0100</span></div>""",
    "rdfa": """<div vocab="https://schema.org/" typeof="Optician">
        <b property="name">Quillon Optics</b><p property="address" typeof="PostalAddress">
        <span property="streetAddress">410 Alder Street</span>,
        <span property="addressLocality">Portland</span>
        <span property="postalCode">97204</span></p>
        <span property="telephone">(503) 555-0100</span></div>""",
    "h-card": """<div class="h-card"><b class="p-name p-org">Quillon Optics</b>
        <p class="p-adr h-adr"><span class="p-street-address">410 Alder Street</span>,
        <span class="p-locality">Portland</span> <span class="p-postal-code">97204</span></p>
        <a class="p-tel" href="tel:+15035550100">(503) 555-0100</a></div>""",
    "hcard": """<div class="vcard"><b class="fn org">Quillon Optics</b>
        <p class="adr"><span class="street-address">410 Alder Street</span>,
        <span class="locality">Portland</span> <span class="postal-code">97204</span></p>
        <span class="tel">(503) 555-0100</span></div>""",
}


def read(body, data=None):
    return extract(page(body, "Quillon Optics", "en-US", json_ld(data) if data else ""), URL)


@pytest.mark.parametrize("form", SCRIPTS)
def test_json_ld_alone_gives_a_record(form):
    contacts = read(WELCOME, SCRIPTS[form])
    assert rows(contacts, *FIELDS, "state", "country") == [(*ROW, "OR", "US")]
    assert {p["origin"] for p in contacts[0].evidence if p["field"] == "phones"} == {"markup"}


@pytest.mark.parametrize("form", ATTRIBUTES)
def test_marked_up_text_gives_one_record(form):
    assert rows(read(WELCOME + ATTRIBUTES[form]), *FIELDS) == [ROW]


def test_what_text_and_markup_both_say_is_not_doubled():
    assert rows(read(SHOWN + ATTRIBUTES["microdata"], SHOP), *FIELDS) == [ROW]


def test_markup_adds_to_the_texts_record():
    more = SHOP | {"email": "mailto:Hello@QuillonOptics.com", "faxNumber": "503-555-0199"}
    assert rows(read(SHOWN, more), *FIELDS, "emails", "faxes") == [
        (*ROW, "hello@quillonoptics.com", "+15035550199")
    ]


def test_a_fax_number_alone_is_worth_reading():
    shop = {"@type": "Store", "name": "Quillon Optics", "faxNumber": "503-555-0199"}
    assert rows(read(SHOWN, shop), "faxes") == [("+15035550199",)]


def test_a_street_that_markup_abbreviates_is_the_same_place():
    shop = SHOP | {"address": ADDRESS | {"streetAddress": "410 Alder St."}}
    assert rows(read(SHOWN, shop), *FIELDS) == [ROW]


def test_another_place_in_the_markup_is_another_record():
    address = {"streetAddress": "88 Canyon Road", "addressLocality": "Boise", "postalCode": "83702"}
    branch = SHOP | {"address": address, "telephone": "+1 208 555 0172"}
    assert rows(read(SHOWN, {"@graph": [SHOP, branch]}), "street", "phones") == [
        ("410 Alder Street", "+15035550100"),
        ("88 Canyon Road", "+12085550172"),
    ]


def test_an_employee_is_a_record_of_their_own():
    person = {"@type": "Person", "name": "Helen Okafor", "jobTitle": "Optometrist"}
    shop = SHOP | {"employee": person | {"telephone": "+1 503 555 0111"}}
    assert rows(read(SHOWN, shop), "person", "job_title", "phones") == [
        (None, None, "+15035550100"),
        ("Helen Okafor", "Optometrist", "+15035550111"),
    ]


def test_authors_and_brands_are_no_records():
    review = {"@type": "Review", "author": {"@type": "Person", "name": "Daniel Reyes"}}
    brand = {"@type": "Organization", "name": "Lumo Frames"}
    assert read(WELCOME, {"@type": "Product", "brand": brand, "review": review}) == []


@pytest.mark.parametrize(
    "script", ["{{ schema }}", "null", "[" * 5000, '{"@type": {"a": [1]}}'], ids=lambda s: s[:12]
)
def test_useless_json_ld_leaves_the_texts_record_alone(script):
    assert rows(read(SHOWN, script), *FIELDS) == [ROW]
