import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.contacts.markup import read_markup, site_names
from scrapy_webstruct.page.tokens import Page

ADDRESS = {
    "@type": "PostalAddress",
    "streetAddress": "14 Mill Row",
    "addressLocality": "Leeds",
    "postalCode": "LS1 4AB",
}
SHOP = {"@type": "BikeStore", "name": "Birch Cycles", "telephone": "0113 496 0123"}
SHOP_VALUES = {"ORG": ["Birch Cycles"], "TEL": ["0113 496 0123"]}
ADDRESS_VALUES = {"STREET": ["14 Mill Row"], "CITY": ["Leeds"], "ZIPCODE": ["LS1 4AB"]}
PLUG_IN_PRESET = "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday,Sunday 09:00-17:00"


def script(data):
    source = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{source}</script>'


def records(html):
    found = []
    for record in read_markup(Page(html)):
        found.append({})
        for value in record.values:
            found[-1].setdefault(value.type, []).append(value.text)
    return found


def test_a_page_without_markup():
    doc = Page('<p class="card">itemtype vcard</p><script>{"telephone": "555012"}</script>')
    assert read_markup(doc) == site_names(doc) == []


def test_graph_with_references():
    graph = [
        {"@type": "WebSite", "name": "Birch online", "publisher": {"@id": "#shop"}},
        {**SHOP, "@id": "#shop", "address": {"@id": "#address"}},
        {"@id": "#shop", "faxNumber": "0113 496 0124", "legalName": "Birch Cycles Ltd"},
        {**ADDRESS, "@id": "#address"},
    ]
    html = script({"@context": "https://schema.org", "@graph": graph})
    assert records(html) == [
        {**SHOP_VALUES, **ADDRESS_VALUES, "ORG": ["Birch Cycles Ltd"], "FAX": ["0113 496 0124"]}
    ]
    assert read_markup(Page(html))[0].is_owner
    assert [name.text for name in site_names(Page(html))] == [
        "Birch Cycles Ltd",
        "Birch Cycles",
        "Birch online",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "SHOP;",
        "//<![CDATA[\nSHOP\n//]]>",
        "/*<![CDATA[*/SHOP/*]]>*/",
        "<!-- SHOP -->",
        "[SHOP, SHOP]",
        "SHOP}}",
        '{"@type": "Store", // the kind\n "name": "Birch Cycles", "telephone": "0113 496 0123",}',
        '{"@type": "Store"\n"name": "Birch\n Cycles"\n"telephone": "0113 496 0123"',
        "{'@type': 'Store', name: 'Birch Cycles', 'telephone': '0113 496 0123'}",
        '{"@type": "Store", "description": "A "fine" {shop", "name": "Birch Cycles",'
        ' "email": , "telephone": 0113 496 0123}',
        '{"@type": "schema:Store", "schema:name": {"@value": "Birch \\u0043ycles"},'
        ' "https://schema.org/telephone": ["tel:0113 496 0123", ""], "faxNumber": null}',
        json.dumps(SHOP).replace('"', "&quot;"),
        "[" * 5000 + "SHOP" + "]" * 5000,
        '{"about":' * 5000 + "SHOP" + "}" * 5000,
    ],
    ids=lambda source: source[:20],
)
def test_json_as_sites_write_it(source):
    assert records(script(source.replace("SHOP", json.dumps(SHOP)))) == [SHOP_VALUES]


def test_offsets_tell_equal_values_apart():
    shops = [{**SHOP, "name": name, "address": ADDRESS} for name in ("North", "South")]
    doc = Page("<p>Leeds</p>" + script(shops))
    north, south = read_markup(doc)
    for value in north.values + south.values:
        assert doc.html[value.start : value.end] == value.text
        assert doc.tree.tags[value.element] == "script"
    assert north.values[-1].end < south.values[0].start
    assert not north.is_owner and not south.is_owner


def test_one_contact_point_is_the_organisations_and_several_are_departments():
    sales = {"@type": "ContactPoint", "contactType": "sales", "telephone": "0113 496 0123"}
    press = {"@type": "ContactPoint", "contactType": "press", "email": "mailto:press@birch.test"}
    firm = {"@type": "Organization", "name": "Birch Cycles"}
    assert records(script({**firm, "contactPoint": sales})) == [SHOP_VALUES]
    assert records(script({**firm, "contactPoint": [sales, press]})) == [
        {**SHOP_VALUES, "SUBJ": ["sales"]},
        {"ORG": ["Birch Cycles"], "SUBJ": ["press"], "EMAIL": ["press@birch.test"]},
    ]


def test_people_keep_their_own_details():
    ann = {"@type": "Person", "name": "Ann Lee", "jobTitle": "Owner", "telephone": "07700 900123"}
    assert records(script({**SHOP, "employee": ann})) == [
        SHOP_VALUES,
        {"ORG": ["Birch Cycles"], "PER": ["Ann Lee"], "FUNC": ["Owner"], "TEL": ["07700 900123"]},
    ]


@pytest.mark.parametrize(
    "data",
    [
        {
            "@type": "NewsArticle",
            "author": {"@type": "Person", "name": "Ann", "jobTitle": "Editor"},
        },
        {"@type": "Product", "name": "Bell", "brand": SHOP, "manufacturer": SHOP},
        {"@type": "Product", "review": {"author": {"@type": "Person", "email": "ann@birch.test"}}},
        {"@type": "MusicEvent", "location": {**SHOP, "address": ADDRESS}},
        [{"@type": "Event", "location": {"@id": "#hall"}}, {**SHOP, "@id": "#hall"}],
        {"@type": "WebSite", "creator": SHOP},
        {**SHOP, "telephone": "{{ phone }}", "address": {"streetAddress": "-"}},
    ],
)
def test_who_is_no_record(data):
    assert records(script(data)) == []


def test_profiles_vat_and_an_address_in_one_line():
    shop = {
        **SHOP,
        "address": "14 Mill Row, Leeds LS1 4AB",
        "sameAs": ["https://x.com/birchcycles", "https://birch.test/"],
        "vatID": "GB555012345",
    }
    more = {"SOCIAL": ["https://x.com/birchcycles"], "VAT": ["GB555012345"]}
    assert records(script(shop)) == [SHOP_VALUES | ADDRESS_VALUES | more]


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        (
            {"openingHours": ["Mo-Fr 09:00-17:00", "Sa 10:00-14:00"]},
            "Mo-Fr 09:00-17:00; Sa 10:00-14:00",
        ),
        (
            {
                "openingHoursSpecification": [
                    {
                        "dayOfWeek": ["Monday", {"@id": "schema:Tuesday"}],
                        "opens": "09:00",
                        "closes": "17:00",
                    },
                    {"dayOfWeek": "Sunday", "opens": "00:00", "closes": "00:00"},
                    {
                        "dayOfWeek": "Friday",
                        "opens": "09:00",
                        "closes": "12:00",
                        "validThrough": "2026-01-02",
                    },
                ]
            },
            "Mo-Tu 09:00-17:00",
        ),
        (
            {
                "openingHours": "Mo-Fr 09:00-18:00",
                "openingHoursSpecification": [
                    {"dayOfWeek": "Monday", "opens": "10:00", "closes": "12:00"} | dates
                    for dates in ({"validThrough": "2099-12-24"}, {"validFrom": "2019-12-24"})
                ],
            },
            "Mo-Fr 09:00-18:00",
        ),
        (
            {"openingHours": PLUG_IN_PRESET},
            None,
        ),
    ],
)
def test_hours(hours, expected):
    [record] = read_markup(Page(script(SHOP | hours)))
    assert record.opening_hours == expected


MICRODATA = """<body itemscope itemtype="https://schema.org/WebPage">
<b itemprop="name">Home</b>
<div itemScope itemType="https://schema.org/BikeStore">
<h1 itemProp="name">Birch <i>Cycles</i></h1>
<p itemprop="makesOffer"
itemscope itemtype="https://schema.org/Offer">
<b itemprop="name">Sale</b></p>
<p itemprop="address" itemscope itemtype="https://schema.org/PostalAddress">
<span itemprop="streetAddress">14 Mill Row</span>, <span itemprop="addressLocality">Leeds</span>
<meta itemprop="postalCode" content="LS1 4AB"></p>
<a itemprop="telephone" href="tel:0113 496 0123">Call now</a></div>
<p itemprop="telephone">0113 496 0999</p>"""
RDFA = """<body vocab="https://schema.org/"><div typeof="BikeStore">
<h1 property="name">Birch Cycles</h1><p property="address" typeof="PostalAddress">
<span property="schema:streetAddress">14 Mill Row</span>
<span property="addressLocality">Leeds</span>
<span property="postalCode">LS1 4AB</span></p>
<p property="telephone">Tel: 0113 496 0123</p></div>"""
VCARD = """<div class="vcard"><b class="fn org">Birch Cycles</b><p class="adr">
<span class="street-address">14 Mill Row</span> <span class="locality">Leeds</span>
<span class="postal-code">LS1 4AB</span></p><p class="tel">0113 496 0123</p></div>
<p class="author vcard"><a class="fn">Ann Lee</a></p>"""
H_CARD = """<div class="h-card"><b class="p-name">Birch Cycles</b>
<span class="p-street-address">14 Mill Row</span> <span class="p-locality">Leeds</span>
<span class="p-postal-code">LS1 4AB</span> <span class="p-tel">0113 496 0123</span></div>"""


@pytest.mark.parametrize(
    "html", [MICRODATA, RDFA, VCARD, H_CARD], ids=["microdata", "rdfa", "vcard", "h-card"]
)
def test_markup_in_attributes(html):
    assert records(html) == [SHOP_VALUES | ADDRESS_VALUES]
    [record] = read_markup(Page(html))
    assert all(html[v.start : v.end].replace("<i>", "") == v.text for v in record.values)
    assert [name.text for name in site_names(Page(html))] == ["Birch Cycles"]


def test_a_persons_card():
    hidden = bytes([7, *(byte ^ 7 for byte in b"ann@birch.test")]).hex()
    html = f"""<div class="vcard"><b class="fn">Ann Lee</b> <i class="title">Owner</i>
    <i class="org">Birch Cycles</i><p class="tel"><b class="type">Fax</b> 0113 496 0124</p>
    <a class="email" href="/cdn-cgi/l/email-protection#{hidden}">[email protected]</a></div>"""
    assert records(html) == [
        {
            "PER": ["Ann Lee"],
            "FUNC": ["Owner"],
            "ORG": ["Birch Cycles"],
            "FAX": ["0113 496 0124"],
            "EMAIL": ["ann@birch.test"],
        }
    ]


def test_an_events_venue_in_microdata_is_no_record():
    html = """<div itemscope itemtype="https://schema.org/Event">
    <p itemprop="location" itemscope itemtype="https://schema.org/Place">
    <b itemprop="telephone">0113 496 0123</b></p></div>"""
    assert records(html) == []


PIECES = [
    *"{}[],:\"'\\\n",
    *(f'"{key}":' for key in ("@id", "@graph", "address", "contactPoint", "name", "telephone")),
    '{"@type":"Store","@id":"#a",', '{"@type":"Person",', '"#a"', '"0113 496 0123"', '"\\ud83d"',
    json.dumps(SHOP), json.dumps(ADDRESS), "/*", "&quot;",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_script_gives_sound_values(source):
    doc = Page(script(source))
    for record in read_markup(doc):
        for value in record.values:
            assert value.text.encode() and 0 <= value.start < value.end <= len(doc.html)
