"""ContactExtractor's own promises: evidence, options, errors and robustness."""

import inspect
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from html import unescape
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parsel import Selector

from scrapy_webstruct import ContactExtractor, HTMLTextExtractor, WebstructError
from tests.contacts.pages import extract, json_ld, page, rows, values

URL = "https://www.birchlane.co.uk/contact"
BODY = """<!-- Café 🚲: offsets count characters, not bytes -->
<main id="visit"><h1>Contact us</h1>
<p>Birch &amp; Lane Ltd<br>14   Mill&nbsp;Row<br>Leeds<br>LS1 4AB</p>
<table><tr><td>Tel:<td><b>0113</b> 496 0123<tr><td>Email:<td>info&#64;birchlane.co.uk</table>
<p><a href="mailto:orders@birchlane.co.uk">Send an order</a></p>
<h2>Opening hours</h2><p>Mon-Fri 9am-5pm</p><p>Company No. 08246813</p>
<a href="https://www.instagram.com/birchlane"><img src="i.svg"></a></main>
<aside class="press"><h2>Press office</h2>
<p>Tel: 0113 496 0456<br>press@birchlane.co.uk</p></aside>"""
FIRM = {
    "@type": "Store",
    "name": "Birch & Lane Ltd",
    "telephone": "+44 113 496 0123",
    "faxNumber": "+44 113 496 0789",
}
HTML = page(BODY, "Contact | Birch &amp; Lane", "en-GB", json_ld(FIRM)).replace("\n", "\r\n")


def squeezed(text):
    return "".join(text.split())


def assert_points_at(html, text, origin, start, end, xpath):
    [element] = Selector(text=html).xpath(xpath)
    if origin == "text":
        assert squeezed(HTMLTextExtractor()(html[start:end]).text) == squeezed(text)
        assert squeezed(text) in squeezed(element.xpath("string()").get())
    else:
        assert text in unescape(html[start:end])
        assert text in unescape(element.get())
    assert element.root.tag not in ("html", "body")


@pytest.mark.parametrize(
    "source", [HTML, HTML.encode(), HTML.encode("utf-8-sig")], ids=["str", "bytes", "bom"]
)
def test_evidence_points_at_the_value(source):
    result = ContactExtractor().extract(source, url=URL)
    evidence = [proof for contact in result.contacts for proof in contact.evidence]
    assert result.html == HTML
    assert {proof["origin"] for proof in evidence} == {"text", "link", "markup", "inferred"}
    for proof in evidence:
        assert proof["url"] == URL
        assert_points_at(HTML, *(proof[key] for key in ("text", "origin", "start", "end", "xpath")))


def test_entities_point_at_their_text_in_the_order_of_the_page():
    entities = ContactExtractor().extract(HTML, url=URL).entities
    assert {entity.type for entity in entities} >= {"ORG", "STREET", "TEL", "FAX", "EMAIL"}
    assert entities == sorted(entities, key=lambda entity: entity.start)
    for e in entities:
        assert_points_at(HTML, e.text, e.origin, e.start, e.end, e.xpath)


def test_every_value_has_evidence():
    contacts = extract(HTML, URL)
    assert contacts
    for contact in contacts:
        proven = {(proof["field"], proof["value"]) for proof in contact.evidence}
        for field in (
            "organization",
            "street",
            "city",
            "postcode",
            "phones",
            "faxes",
            "emails",
            "hours",
        ):
            assert {(field, value) for value in values([contact], field)} <= proven


@pytest.mark.parametrize(
    ("url", "site"),
    [(URL, "birchlane.co.uk"), ("http://www.birch.test:8080/", "birch.test:8080"), (None, None)],
)
def test_a_record_names_its_page_and_site(url, site):
    assert set(rows(extract(HTML, url), "url", "site")) == {(url, site)}


@pytest.mark.parametrize("scope", ["aside.press", "//aside", "(//h2)[2]/..", "nav, .press"])
def test_a_scope_keeps_what_is_inside_it(scope):
    result = ContactExtractor(scope=scope).extract(HTML, url=URL)
    assert rows(result.contacts, "phones", "faxes", "emails", "street", "social") == [
        ("+441134960456", "", "press@birchlane.co.uk", None, {})
    ]
    phone = next(entity for entity in result.entities if entity.type == "TEL")
    assert HTML[phone.start : phone.end] == "0113 496 0456"


def test_a_scope_that_matches_nothing_gives_no_record():
    assert extract(HTML, URL, scope="#missing") == []


def test_min_confidence_drops_just_the_values_below_it():
    everything = ContactExtractor().extract(HTML, url=URL).entities
    levels = sorted({entity.confidence for entity in everything})
    # Between two levels, since confidences are shown rounded.
    least = fmean(levels[len(levels) // 2 - 1 :][:2])
    result = ContactExtractor(min_confidence=least).extract(HTML, url=URL)
    assert result.entities == [entity for entity in everything if entity.confidence >= least]
    assert len(result.entities) < len(everything)
    assert min(proof["confidence"] for c in result.contacts for proof in c.evidence) >= least


def test_the_region_is_a_default_that_a_call_or_the_page_overrides():
    html = "<h1>Contact</h1><p>Phone: 09 302 4417</p>"
    extractor = ContactExtractor(region="nz")
    assert values(extractor.extract(html).contacts, "phones") == ["+6493024417"]
    assert values(extractor.extract(html, region="FI").contacts, "phones") == ["+35893024417"]
    assert values(extractor.extract(html, "https://birch.fi/").contacts, "phones") == [
        "+35893024417"
    ]


def test_the_headers_encoding_is_used():
    html = "<h1>Kontakt</h1><p>ul. Żytnia 17<br>90-001 Łódź<br>tel. 42 632 41 70</p>"
    assert ContactExtractor().extract(html.encode("cp1250"), encoding="windows-1250").html == html


def test_a_page_over_the_size_limit_is_refused():
    data = HTML.encode()
    assert extract(data, URL, max_bytes=len(data))
    with pytest.raises(WebstructError, match="over the limit"):
        extract(data, URL, max_bytes=len(data) - 1)
    with pytest.raises(WebstructError, match="10,000,000 bytes"):
        extract(b" " * 10_000_001, URL)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"region": "Atlantis"}, "Atlantis"),
        ({"scope": "div["}, r"div\["),
        ({"scope": "//p["}, r"//p\["),
        ({"scope": "p::text"}, "must select elements"),
        ({"min_confidence": 90}, "from 0 to 1"),
        ({"min_confidence": float("nan")}, "from 0 to 1"),
        ({"max_bytes": 0}, "size limit"),
        ({"model": "missing/model.crf"}, "missing/model.crf"),
    ],
)
def test_a_wrong_option_is_named_at_once(options, named):
    with pytest.raises(WebstructError, match=named):
        ContactExtractor(**options)


def test_a_wrong_argument_is_named():
    with pytest.raises(TypeError, match="bytes or str, not NoneType"):
        ContactExtractor().extract(None)
    with pytest.raises(WebstructError, match="Atlantis"):
        ContactExtractor().extract(HTML, region="Atlantis")


def test_a_pickle_is_small_and_keeps_the_options():
    extractor = ContactExtractor(
        region="GB", scope="nav, .press", min_confidence=0.1, max_bytes=5000
    )
    result = extractor.extract(HTML, url=URL)
    data = pickle.dumps(extractor)
    assert len(data) < 1000
    assert pickle.loads(data).extract(HTML, url=URL) == result == pickle.loads(pickle.dumps(result))
    with pytest.raises(WebstructError, match="5,000 bytes"):
        pickle.loads(data).extract(HTML * 9)


def test_threads_may_share_an_extractor():
    extractor = ContactExtractor()
    pages = [HTML.replace("0123", f"01{n:02}").replace("Mill", "Mil" + "l" * n) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(extractor.extract, pages))
    assert together == [extractor.extract(html) for html in pages]


EMPTY = {
    "nothing": b"",
    "white space": " \r\n\t",
    "no body": "<!DOCTYPE html><html><head></head></html>",
    "open comment": "<!-- info@birchlane.co.uk",
    "open tag": '<a href="',
    "image": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "nulls": b"\0" * 100,
    "half a character": "<p>\ud83d</p>",
}


@pytest.mark.parametrize("kind", EMPTY)
@pytest.mark.parametrize("scope", [None, "p"])
def test_a_page_without_content_gives_no_record(kind, scope):
    assert extract(EMPTY[kind], URL, scope=scope) == []


ODD = {
    "plain text": "Email: info@birchlane.co.uk",
    "bytearray": bytearray(b"<p>Email: info@birchlane.co.uk"),
    "xml declaration": '<?xml version="1.0" encoding="utf-8"?><p>Email: info@birchlane.co.uk</p>',
    "after the end": "<html><body></body></html><p>Email: info@birchlane.co.uk</p>",
    "unclosed tags": "<div><font>" * 600 + "Email: info@birchlane.co.uk",
    "only a link": '<a href="mailto:info@birchlane.co.uk"></a>',
}


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_page_still_gives_its_record(kind):
    assert values(extract(ODD[kind], URL), "emails") == ["info@birchlane.co.uk"]


@pytest.mark.parametrize("url", ["", "contact.html", "file:///a/b.html", "http://[", "http://a:b/"])
def test_an_odd_url_does_no_harm(url):
    assert "info@birchlane.co.uk" in values(extract(HTML, url), "emails")


PIECES = [
    *HTML.replace("<", "\0<").split("\0"),
    "<table>", "<td>", "<li>", "</div>", "<title>", "<svg>", "<span hidden>", "<!--", "&#", "@",
    "<footer>© 2025 ", "İ", "Fax ", "[at]", "Helen Okafor, Director", "Hosted by ", "24:00",
    '<a href="tel:', '<a href="mailto:%', '<a data-cfemail="5a', '">', '<a href="//[">',
    '<p itemscope itemtype="//schema.org/Person">', '<b itemprop="telephone">',
    '<p class="h-card">',
    '<script type="application/ld+json">{"@type":"Store","address":', '{"@id":[',
    "</script>",
]  # fmt: skip


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=6), min_size=5, max_size=40).map("".join),
    st.sampled_from([None, None, "p, td"]),
)
def test_no_page_makes_extraction_fail(html, scope):
    result = ContactExtractor(scope=scope).extract(html, url=URL)
    for entity in result.entities:
        assert 0 <= entity.start < entity.end <= len(html)
        assert 0 <= entity.confidence <= 1
    for contact in result.contacts:
        assert 0 <= contact.confidence <= 1
        assert json.loads(json.dumps(asdict(contact))) == asdict(contact)


@settings(max_examples=50)
@given(st.binary(max_size=200), st.sampled_from([None, "utf-16", "shift_jis", "rot13", "nonsense"]))
def test_no_bytes_make_extraction_fail(data, encoding):
    result = ContactExtractor().extract(data + b"<p>Tel: +44 113 496 0123", encoding=encoding)
    assert all(result.html[entity.start : entity.end] for entity in result.entities)


def test_deep_nesting_needs_no_deep_stack():
    extractor, limit = ContactExtractor(region="GB"), sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 150)
    try:
        contacts = extractor.extract("<div>" * 500 + "<p>Tel: 0113 496 0123").contacts
    finally:
        sys.setrecursionlimit(limit)
    assert values(contacts, "phones") == ["+441134960123"]


def test_each_of_very_many_recipients_has_evidence_that_holds_it():
    addresses = [f"desk{number}@birchlane.co.uk" for number in range(1200)]
    html = page(f"<p>Email: <a href='mailto:{','.join(addresses)}'>Write to us</a></p>")
    links = [e for e in ContactExtractor().extract(html, url=URL).entities if e.type == "EMAIL"]
    assert {link.text for link in links} == set(addresses)
    assert all(link.text in html[link.start : link.end] for link in links)
