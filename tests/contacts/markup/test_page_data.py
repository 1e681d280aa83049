import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from scrapy_webstruct.contacts.markup import read_markup
from scrapy_webstruct.contacts.markup.script_text import unquoted
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page, rows, values

URL = "https://www.tarnwick.co.uk/"
PHONE, EMAIL = "0113 496 0123", "hello@tarnwick.co.uk"
ADDRESS = {"street": "14 Mill Row", "city": "Leeds", "zipCode": "LS1 4AB"}
DETAILS = {"note": 'A "{" and a \\', "phone": PHONE, "email": EMAIL, "address": ADDRESS}
SCHEMA = {
    "@context": "https://schema.org",
    "@type": "Store",
    "name": "Tarnwick",
    "description": 'The "best"\nin town',
    "telephone": PHONE,
    "email": EMAIL,
    "address": {
        "streetAddress": "14 Mill Row",
        "addressLocality": "Leeds",
        "postalCode": "LS1 4AB",
    },
}
STRANGER = {"name": "Oakhaven Foods", "phone": "0151 496 0640", "email": "info@oakhaven.co.uk"}


def next_data(data):
    source = json.dumps({"props": {"pageProps": data}})
    return f'<script id="__NEXT_DATA__" type="application/json">{source}</script>'


def flight(props):
    row = "5:" + json.dumps(["$", "$L6", None, {"children": [["$", "$L7", None, props]]}]) + "\n"
    return f"<script>self.__next_f.push({json.dumps([1, row])})</script>"


def state(source):
    return f"<script>window.__INITIAL_STATE__ = {source};</script>"


FLAT = [
    ["ShallowReactive", 1], {"data": 2}, {"contact": 3, "again": 2},
    {"phone": 4, "email": 5, "address": 6}, PHONE, EMAIL,
    {"street": 7, "city": 8, "postcode": 9}, *ADDRESS.values(),
]  # fmt: skip
SQUARESPACE = {
    "website": {
        "siteTitle": "Tarnwick",
        "location": {"addressLine1": "14 Mill Row", "addressLine2": "Leeds, LS1 4AB"},
    },
    "websiteSettings": {"contactPhoneNumber": PHONE, "contactEmail": EMAIL},
}
PAYLOADS = {
    "next": next_data({"author": STRANGER, "contact": DETAILS}),
    "flight": flight({"settings": DETAILS}),
    "nuxt 2": f"""<script>window.__NUXT__=(function(a,b,c){{return {{data:[{{contact:{{x:a,phone:c,
        email:"{EMAIL}",address:{{street:"14 Mill Row",city:b,zip:"LS1 4AB"}}}}}}]}}}}(null,
        "Leeds","{PHONE}"));
        </script>""",
    "nuxt 3": f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(FLAT)}</script>',
    "state": state(json.dumps({"company": DETAILS}, indent=2)),
    "parsed state": state(f"JSON.parse({json.dumps(json.dumps({'company': DETAILS}))})"),
    "gatsby": f"<script>window.pageData={json.dumps({'result': {'site': DETAILS}})}</script>",
    "squarespace": "<script>Static = window.Static || {}; "
    f"Static.SQUARESPACE_CONTEXT = {json.dumps(SQUARESPACE)};</script>",
    "injected literal": f"<script>add(JSON.stringify({json.dumps(SCHEMA)}), {{a: 1}})</script>",
    "injected string": f"<script>add({json.dumps(json.dumps(SCHEMA, indent=1))})</script>",
    "injected by flight": flight({"dangerouslySetInnerHTML": {"__html": json.dumps(SCHEMA)}}),
}


def read(body):
    return extract(page(body, "Tarnwick", "en-GB"), URL)


@pytest.mark.parametrize("payload", PAYLOADS.values(), ids=PAYLOADS)
def test_a_blank_page_gives_what_its_data_holds_with_exact_evidence(payload):
    html = page(payload, "Tarnwick", "en-GB")
    contacts = extract(html, URL)
    assert rows(contacts, "phones", "emails", "street", "city", "postcode") == [
        ("+441134960123", EMAIL, "14 Mill Row", "Leeds", "LS1 4AB")
    ]
    for evidence in contacts[0].evidence:
        assert html[evidence["start"] : evidence["end"]] == evidence["text"]


@pytest.mark.parametrize(
    "data",
    [
        {"post": {"author": {"name": "Ann Lee", "email": "ann@tarnwick.co.uk"}}},
        {"reviews": [{"contact": {"phone": "0151 496 0640"}}]},
        {"currentUser": {"contact": DETAILS}},
        {"messages": {"contact": {"phone": "0151 496 0640", "email": "ann@quillmoor.de"}}},
        {"contactForm": {"phone": "0151 496 0640"}},
        {"contact": {"phone": "Your phone", "email": "you@example.com", "street": "Your street"}},
        {"contact": {"phone": "123-456-7890"}},
        {"settings": {"email": "support@wix.com"}},
        {"settings": {"email": "0123456789abcdef0123456789abcdef@o1.ingest.sentry.io"}},
        {"business": STRANGER},
        {"locations": [STRANGER, {"phone": "0151 496 0641"}]},
        {"widget": {"phone": "0151 496 0640"}},
    ],
)
def test_strangers_and_the_texts_of_forms_are_no_records(data):
    assert read(next_data(data)) == []


def test_a_key_alone_does_not_outweigh_what_the_page_shows():
    data = next_data({"settings": {"phone": "0151 496 0640", "email": "tarnwick@gmail.com"}})
    contacts = read(f"<h1>Tarnwick</h1><p>Phone: {PHONE}</p>{data}")
    assert rows(contacts, "phones", "emails") == [("+441134960123", "tarnwick@gmail.com")]


def test_what_both_show_is_one_record():
    text = f"<h1>Tarnwick</h1><p>14 Mill Row<br>Leeds LS1 4AB<br>Phone: {PHONE}</p>"
    assert values(read(text + next_data({"contact": DETAILS})), "phones") == ["+441134960123"]


def test_branches_and_staff_are_records_of_their_own():
    data = {
        "branches": [
            {"name": "Leeds", "phone": PHONE, "email": "leeds@tarnwick.co.uk"},
            {"name": "York", "phone": "01904 496 031", "email": "york@tarnwick.co.uk"},
        ],
        "team": [{"name": "Ann Lee", "role": "Joiner", "email": "ann@tarnwick.co.uk"}],
    }
    assert rows(read(next_data(data)), "department", "person", "job_title", "emails") == [
        ("Leeds", None, None, "leeds@tarnwick.co.uk"),
        ("York", None, None, "york@tarnwick.co.uk"),
        (None, "Ann Lee", "Joiner", "ann@tarnwick.co.uk"),
    ]


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(list(PAYLOADS.values())),
    st.integers(0, 600),
    st.text('{}[]"\\,:\0\1', max_size=6),
)
def test_damaged_data_gives_only_values_from_within_the_source(payload, place, damage):
    html = payload[:place] + damage + payload[place + 2 :]
    assert len(unquoted(html)) == len(html)
    for record in read_markup(Page(html, URL)):
        assert all(0 <= value.start < value.end <= len(html) for value in record.values)
