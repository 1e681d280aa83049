import pytest
import tldextract

from scrapy_webstruct.values import sites
from scrapy_webstruct.values.sites import is_public_suffix, registered_domain, site_of


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.shop.Birchlane.co.uk:8443/a?b", "birchlane.co.uk"),
        ("birchlane.com/contact", "birchlane.com"),
        ("birchlane.com:8080", "birchlane.com"),
        ("https://user:secret@birchlane.com./", "birchlane.com"),
        ("https://birchlane.github.io/", "birchlane.github.io"),
        ("https://www.birchlane.jimdofree.com/", "birchlane.jimdofree.com"),
        ("http://birchlane.free.fr/", "birchlane.free.fr"),
        ("https://www.weebly.com/", "weebly.com"),
        ("http://www.firm.test:8080/", "firm.test:8080"),
        ("http://shop.firm.test:80/", "shop.firm.test"),
        ("localhost:8000/a", "localhost:8000"),
        ("http://127.0.0.1:8000/", "127.0.0.1:8000"),
        ("http://[::1]:8000/", "[::1]:8000"),
        ("https://www.bäckerei.de/", "xn--bckerei-5wa.de"),
        ("https://www.xn--bckerei-5wa.de/", "xn--bckerei-5wa.de"),
        ("https://www.xn--e1afmkfd.xn--p1ai/", "xn--e1afmkfd.xn--p1ai"),
        ("", None),
        ("not a site", None),
        ("http://[broken/", None),
        ("http://firm.test:port/", None),
        ("file:///pages/a.html", None),
        ("mailto:info@birchlane.com", None),
    ],
)
def test_site_of(url, site):
    assert site_of(url) == site


def test_agrees_with_tldextract_on_every_rule():
    extract = tldextract.TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )
    for rule in extract.tlds:
        host = "a.b." + rule.lstrip("!").replace("*", "any")
        assert registered_domain(host) == extract(host).top_domain_under_public_suffix


def test_rules_come_from_the_library_if_its_file_has_moved(monkeypatch):
    from_file = sites._suffix_rules()
    monkeypatch.setattr(sites, "find_spec", lambda name: None)
    assert sites._suffix_rules.__wrapped__() == from_file


def test_public_suffixes():
    assert all(map(is_public_suffix, ["com", "co.uk", "za", "DE", "xn--p1ai"]))
    assert not any(map(is_public_suffix, ["png", "test", "birchlane.com", ""]))
