import pytest

from scrapy_webstruct.values.emails import (
    clean_email,
    decode_cloudflare,
    emails_in_mailto,
    find_emails,
)


def addresses(text, own_host=None):
    return [found.address for found in find_emails(text, own_host)]


@pytest.mark.parametrize(
    "written",
    [
        "ann.lee@birchlane.co.uk",
        "Ann.Lee@BirchLane.CO.UK",
        "ann.lee [at] birchlane [dot] co [dot] uk",
        "ann(dot)lee(at)birchlane(dot)co(dot)uk",
        "ann.lee{AT}birchlane.co.uk",
        "ann.lee [@] birchlane[.]co[.]uk",
        "ann dot lee at birchlane dot co dot uk",
        "ann.lee AT birchlane.co.uk",
        "ann.lee_AT_birchlane.co.uk",
        "ann.lee @ birchlane.co.uk",
        "ann.lee＠birchlane.co.uk",
        "ann.lee (ät) birchlane (punkt) co (punkt) uk",
        "ann.lee [arobase] birchlane [point] co [point] uk",
        "ann.lee arroba birchlane punto co punto uk",
        "ann.lee (chiocciola) birchlane.co.uk",
        "ann.lee apenstaartje birchlane punt co punt uk",
        "ann.lee (arroba) birchlane (ponto) co (ponto) uk",
        "ann.lee[małpa]birchlane[kropka]co[kropka]uk",
        "ann.\u200blee@\u200bbirch\u00adlane.co.uk",
        "ann.lee@NOSPAM.birchlane.co.uk",
        "ann.lee.nospam@birchlane.co.uk",
    ],
)
def test_plain_and_disguised(written):
    text = f"Write to {written}. Thanks"
    [found] = find_emails(text)
    assert found.address == "ann.lee@birchlane.co.uk"
    assert text[found.start : found.end] == written


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("info@birchlane.comPhone: 1", "info@birchlane.com"),
        ("info@birchlane.com.Call us", "info@birchlane.com"),
        ("info@birchlane.dewww.birchlane.de", "info@birchlane.de"),
        ("info@birchlane.de0421 5550", "info@birchlane.de"),
        ("01392 447 615workshop@birchlane.com", "workshop@birchlane.com"),
        ("208-555-0172info@birchlane.com", "info@birchlane.com"),
        ("请联系info@birchlane.cn谢谢", "info@birchlane.cn"),
        ("'o'hara@birchlane.ie'", "o'hara@birchlane.ie"),
        ("-info@birchlane.ie", "info@birchlane.ie"),
        ("24hours@birchlane.ie", "24hours@birchlane.ie"),
        ("büro@bäckerei-lenz.de", "büro@bäckerei-lenz.de"),
        ("E-mail: info at birchlane.com", "info@birchlane.com"),
        ("sales@birchlane.co.za", "sales@birchlane.co.za"),
        ("Mail me at ann@birchlane.com", "ann@birchlane.com"),
        ("Reach Ann at ann.lee@birchlane.com", "ann.lee@birchlane.com"),
    ],
)
def test_edges_of_an_address(text, address):
    assert addresses(text) == [address]


@pytest.mark.parametrize(
    "text",
    [
        "logo@2x.png mark@2x.jpg hero@1.5x.webp pack@2x.zip",
        "react@18.2.0 swiper@8.4.js core@v2.1.app",
        "https://7be41c09d5a2468f9e03b6c81fa4d752@sentry.birchlane.com/4417",
        "7be41c09d5a2468f9e03b6c81fa4d752@o1.ingest.birchlane.io",
        "ftp://ann:secret@files.birchlane.com",
        "git@birchlane.com:ann/site.git",
        "you@birchlane.com info@example.com info@yourdomain.co.uk max.mustermann@web.de",
        "email@email.com",
        "Hear our recordings at birchlane.co.nz",
        "More info at birchlane.com",
        "Visit us at birchlane dot com",
        "Instagram @birchlane.shop and @ann@social.nowhere",
        "@ann@mastodon.social",
        "ann\n@birchlane.com",
        "5 @ 3.50",
    ],
)
def test_what_only_looks_like_an_address(text):
    assert addresses(text) == []


def test_the_pages_own_domain_is_valid_whatever_its_suffix():
    assert addresses("info@firm.intranet", "www.firm.intranet:8080") == ["info@firm.intranet"]
    assert addresses("info@firm.test", "shop.firm.test:8080") == ["info@firm.test"]
    assert addresses("info@example.com", "example.com") == ["info@example.com"]
    assert addresses("info@firm.intranet info@firm.test", "birchlane.com") == []
    assert addresses("firstname.lastname@birchlane.com", "birchlane.com") == []


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("MAILTO:Info@Birchlane.com?subject=to ann@birchlane.com", ["info"]),
        ("mailto:%69nfo%40birchlane.com", ["info"]),
        ("mailto:ann@birchlane.com,%20bob@birchlane.com;ann@birchlane.com", ["ann", "bob"]),
        ("mailto:Ann Lee <ann@birchlane.com>", ["ann"]),
        ("mailto:?to=ann@birchlane.com&bcc=bob@birchlane.com", ["ann"]),
        ("mailto://ann(at)birchlane.com", ["ann"]),
        ("mailto:?body=Look", []),
        ("https://birchlane.com/ann@birchlane.com", []),
    ],
)
def test_mailto(href, expected):
    assert emails_in_mailto(href) == [f"{name}@birchlane.com" for name in expected]


def test_cloudflare():
    hidden = bytes([0x5A, *(byte ^ 0x5A for byte in b"Ann@birchlane.com?subject=Hi")]).hex()
    assert decode_cloudflare(hidden) == "ann@birchlane.com"
    assert [decode_cloudflare(bad) for bad in ("", "5", "zz", "5a3b", "00ff")] == [None] * 5


def test_clean_email():
    assert clean_email(" mailto:Ann@Birchlane.com ") == "ann@birchlane.com"
    assert clean_email("ann at birchlane.com") == "ann@birchlane.com"
    assert clean_email("Ann Lee") is None
