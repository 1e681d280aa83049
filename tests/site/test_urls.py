from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.site.urls import BadAddress, read_address, variants, web_url


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("firm.test", "//firm.test/"),
        (" \u200bWWW.Firm.TEST. ", "//www.firm.test/"),
        ("HTTP://FIRM.TEST:80/Shop#top", "http://firm.test/Shop"),
        ("http//firm.test", "http://firm.test/"),
        ("https:/firm.test", "https://firm.test/"),
        ("http://https://firm.test", "https://firm.test/"),
        ("<https://firm.test/>", "https://firm.test/"),
        ("www. firm.test", "//www.firm.test/"),
        ("firm.test (old site)", "//firm.test/"),
        ("firm.test, other.test", "//firm.test/"),
        ("firm.test;other.test/shop", "//firm.test/"),
        ("https://firm.test/a https://other.test", "https://firm.test/a"),
        ("firm.test/our team", "//firm.test/our%20team"),
        ("Bäckerei-Groß.test", "//xn--bckerei-gro-56a8c.test/"),
        ("firm.test:8080", "//firm.test:8080/"),
        ("firm.test:80", "http://firm.test/"),
        ("localhost:8000", "//localhost:8000/"),
        ("http://intranet/", "http://intranet/"),
        ("http://[::1]:8000", "http://[::1]:8000/"),
        ("http://user:secret@firm.test/", "http://firm.test/"),
    ],
)
def test_addresses_as_people_type_them(typed, address):
    assert read_address(typed) == address


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "no address"),
        ("n/a", "not a web address"),
        ("not a url", "not a web address"),
        ("Closed down. Try later", "not a web address"),
        ("12.5", "not a web address"),
        ("2079460123", "not a web address"),
        ("020 7946 0123", "not a web address"),
        ("http://", "not a web address"),
        ("http://firm.test:99999", "not a web address"),
        ("http://[bad", "not a web address"),
        ("firm..test", "not a web address"),
        ("=1+1", "not a web address"),
        ("info@firm.test", "an e-mail address"),
        ("ftp://firm.test", "not an http"),
        ("file:///tmp/page.html", "not an http"),
        ("javascript:alert(1)", "not an http"),
        ("firm.test/" + "a" * 3000, "longer than"),
    ],
)
def test_what_is_no_address(typed, reason):
    with pytest.raises(BadAddress, match=reason):
        read_address(typed)


def test_a_bare_domain_is_tried_with_https_then_http_then_the_other_host():
    assert variants("//firm.test/") == [
        "https://firm.test/",
        "http://firm.test/",
        "https://www.firm.test/",
        "http://www.firm.test/",
    ]
    assert variants("//www.firm.test/")[2] == "https://firm.test/"
    assert variants("http://firm.test/a?b=1")[0] == "http://firm.test/a?b=1"
    assert variants("http://127.0.0.1:8000/") == ["http://127.0.0.1:8000/"]


def test_links_have_one_plain_host():
    base = "https://firm.test/a/"
    assert web_url("b?x=ü", base) == "https://firm.test/a/b?x=%C3%BC"
    assert web_url("//user@Other.test:443", base) == "https://other.test/"
    assert web_url("http://other.test\\@firm.test/", base) == "http://other.test/@firm.test/"
    for link in ("file:///tmp/x", "ftp://firm.test/", "data:,x", "mailto:a@firm.test", "http://["):
        assert web_url(link, base) is None


PIECES = ["http", "s", "://", "www.", "firm", ".test", ":", "80", "/", "?", "=", "#", "@", "[", "]"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_any_cell_gives_a_site_or_a_reason(typed):
    plan = plan_sites([typed])
    assert len(plan.targets) == isinstance(plan.rows[0], str)
    for target in plan.targets:
        assert Target.from_json(target.to_json()) == target
        for url in variants(target.addresses[0]):
            assert url.isascii()
            assert urlsplit(url).scheme in ("http", "https")
            assert target.scope.contains(url)
