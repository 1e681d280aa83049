import pytest

from scrapy_webstruct.inputs.targets import plan_sites
from scrapy_webstruct.site.scope import Scope, page_key, section_of


def scopes(*addresses):
    return [target.scope for target in plan_sites(addresses).targets]


def test_spellings_of_one_site_are_one_target():
    plan = plan_sites(
        [
            "firm.test/kontakt.html",
            "http://www.firm.test/",
            "HTTPS://FIRM.TEST/index.php?utm_source=list",
            "firm.test",
            "other.test",
        ]
    )
    assert plan.rows == ["firm.test"] * 4 + ["other.test"]
    assert plan.targets[0].addresses[0] == "http://www.firm.test/"


@pytest.mark.parametrize(
    ("one", "other", "inside"),
    [
        ("host.test/view/a", "host.test/view/ab", "http://host.test/view/a/contact"),
        ("host.test/a/home", "host.test/b/home", "http://host.test/A/contact"),
        ("host.test/a.html", "host.test/b.html", "http://host.test/a/contact.html"),
        ("host.test/de/", "host.test/fr/", "http://www.host.test/de/kontakt"),
        ("host.test/p.php?id=1", "host.test/p.php?id=2", "http://host.test/p.php?tab=c&id=1"),
    ],
)
def test_paths_on_one_host_are_kept_apart(one, other, inside):
    first, second = scopes(one, other)
    assert first.contains(inside)
    assert not second.contains(inside)
    assert not first.contains(f"http://{other}")
    assert not first.contains("http://host.test/contact")


def test_a_host_stays_out_of_its_listed_tenants():
    host, _ = scopes("host.test", "host.test/view/a")
    assert host.contains("http://host.test/contact")
    assert not host.contains("http://host.test/view/a/contact")


@pytest.mark.parametrize(
    ("address", "own", "foreign"),
    [
        ("sites.google.com/view/a/start-here", "/view/a/contact", "/view/b/contact"),
        ("uni.test/~ann/", "/~ann/contact.html", "/contact"),
        ("ann.wixsite.com/shop/news", "/shop/contact", "/other/contact"),
    ],
)
def test_known_shared_hosts_need_no_second_row(address, own, foreign):
    [scope] = scopes(address)
    assert scope.contains(f"https://{scope.host}{own}")
    assert not scope.contains(f"https://{scope.host}{foreign}")


def test_a_site_reaches_over_its_domain_unless_another_row_is_there():
    [alone] = scopes("shop.example.com/products/chair")
    assert alone.contains("https://www.example.com/contact")
    assert not alone.contains("https://example.com.other.test/contact")
    north, _ = scopes("north.example.com", "south.example.com")
    assert not north.contains("https://south.example.com/contact")
    [pages] = scopes("ann.github.io")
    assert not pages.contains("https://bob.github.io/contact")


def test_where_a_start_url_may_move():
    [firm] = scopes("firm.test")
    assert firm.moved_to("https://new.test/en/").contains("https://new.test/contact")
    assert firm.moved_to("https://sites.google.com/view/f").key == "sites.google.com/view/f"
    tenant, _ = scopes("host.test/view/a", "host.test/view/b")
    assert tenant.moved_to("https://host.test/view/renamed").path == "/view/renamed"
    assert tenant.moved_to("https://own.test/").contains("https://own.test/contact")
    assert tenant.moved_to("https://host.test/") is None
    assert tenant.moved_to("https://host.test/login?next=a") is None


def test_a_language_is_no_section():
    assert section_of("https://firm.test/en-gb/home") is None
    assert section_of("https://uni.test/physics/") == Scope("uni.test", "/physics")


def test_urls_of_one_page():
    assert page_key("http://firm.test/a/index.html") == page_key("https://www.firm.test/a?utm_x=1")
    assert page_key("http://firm.test/?p=1") != page_key("http://firm.test/?p=2")
