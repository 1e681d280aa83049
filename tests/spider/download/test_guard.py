"""Every address here is one of the test's own loopback servers, whether the guard holds or not.

A site is public when it is behind the test's proxy, as its name is then the proxy's to resolve.
"""

import asyncio
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
from twisted.internet.address import IPv4Address

from scrapy_webstruct.spider.download.guard import (
    _PinningResolver,
    _Receiver,
    is_private,
    literal_address,
)
from tests.support.firms import PROSE, card, firm, mailbox, read_table
from tests.support.server import Page, Server, html, redirect, run_cli, text


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "0x7f.1", "2130706433", "0177.0.0.1", "0.0.0.0"),
        *("10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:7f00:1::"),
    ],
)
def test_private_addresses_in_any_spelling(host):
    assert is_private(literal_address(host))


def test_public_addresses_and_names():
    for host in ("93.184.215.14", "2606:2800:21f::1", "::ffff:93.184.215.14"):
        assert not is_private(literal_address(host))
    assert literal_address("127.0.0.1.firm.test") is None


def test_a_connection_gets_the_addresses_that_were_checked():
    answers = [["93.184.215.14", "127.0.0.1"], ["127.0.0.1"]]

    def resolve(receiver, *_):
        for address in answers.pop(0):
            receiver.addressResolved(IPv4Address("TCP", address, 0))
        receiver.resolutionComplete()

    resolver = _PinningResolver(SimpleNamespace(resolveHostName=resolve))
    checked = asyncio.run(resolver.pin("firm.test"))
    connection = _Receiver()
    resolver.resolveHostName(connection, "firm.test", 80)
    assert checked == connection.addresses == [ip_address("93.184.215.14")]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    secret = {"*": html(card("secret"))}
    with Server(secret) as inside, Server(firm("office")) as office, Server() as proxy:
        port = inside.port
        by_name = f"http://intranet.test:{port}/contact"
        redirects = {
            "literal": f"http://127.0.0.1:{port}/",
            "decimal": f"http://2130706433:{port}/",
            "mapped": f"http://[::ffff:127.0.0.1]:{port}/",
            "localhost": f"http://localhost:{port}/",
            "dns": by_name,
        }
        public = {f"http://{name}.test/": redirect(url) for name, url in redirects.items()}
        public |= {
            "http://refresh.test/": f'<meta http-equiv="refresh" content="0;url={by_name}">',
            "http://example.com/": html(
                f'{PROSE}<a href="http://in.example.com:{port}/">Contact</a>'
            ),
            "http://robots.test/robots.txt": redirect(by_name),
            "http://robots.test/": html(card("robots")),
            "http://example.org/robots.txt": text(f"Sitemap: http://in.example.org:{port}/map.xml"),
            "http://example.org/": html(PROSE),
            "http://bounce.test/": redirect(by_name),
            "http://forbids.test/": Page(status=403),
            "*": lambda hit: Page(status=404 if hit.path.endswith((".txt", ".xml")) else 502),
            **firm("proxied", "http://proxied.test"),
        }
        proxy.pages |= public
        office.pages["/out"] = redirect("http://bounce.test/")
        addresses = {
            **{name: f"http://{name}.test" for name in redirects},
            **{name: f"http://{name}.test" for name in ("refresh", "robots", "gateway")},
            "map": "http://example.org",
            "link": "http://example.com",
            "proxied": "proxied.test",
            "forbids": "forbids.test",
            "no_tunnel": "https://no-tunnel.test:8443",
            "listed": f"http://127.0.0.1:{port}",
            "listed_name": f"http://office.test:{port}",
        }
        lines = [f"{name},{address}" for name, address in addresses.items()]
        (folder / "list.csv").write_text("\n".join(["name,website", *lines]))
        typed = {
            "office": office.url,
            "out_and_back": f"http://localhost:{office.port}/out",
            "typed_name": f"http://branch.test:{port}",
        }
        direct = ["intranet.test", "office.test", "branch.test", "in.example.com", "in.example.org"]
        direct += ["localhost"]
        no_proxy = ",".join([*direct, "127.0.0.1"])
        run_cli(
            *("crawl", "list.csv", *typed.values(), "--table", "table.csv"),
            cwd=folder,
            env={"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": no_proxy},
            settings={
                "FAKE_DNS": {name: ["127.0.0.1"] for name in direct},
                "FAKE_DNS_LOG": "dns.log",
                "DOWNLOAD_TIMEOUT": 100,
                "WEBSTRUCT_ALLOW_PRIVATE": False,
            },
        )
    return SimpleNamespace(
        rows=dict(zip([*addresses, *typed], read_table(folder / "table.csv"), strict=True)),
        looked_up=(folder / "dns.log").read_text().split(),
        direct=direct,
        inside=inside,
        proxy=proxy,
    )


def test_a_public_site_never_leads_to_a_private_address(crawl):
    assert crawl.inside.connections == 0
    assert not [hit for hit in crawl.proxy.hits if f":{crawl.inside.port}" in hit.path]
    for name in ("literal", "decimal", "mapped", "localhost", "dns", "refresh", "out_and_back"):
        row = crawl.rows[name]
        assert (name, row["status"]) == (name, "blocked")
        assert "private address" in row["reason"]
    assert "private address" in crawl.rows["link"]["reason"]
    assert crawl.rows["robots"]["email"] == mailbox("robots")
    assert crawl.rows["map"]["status"] == "no_contacts"


def test_a_private_address_must_be_typed_as_one(crawl):
    assert crawl.rows["office"]["email"] == mailbox("office")
    for name in ("listed", "listed_name", "typed_name"):
        row = crawl.rows[name]
        assert (name, row["status"]) == (name, "blocked")
        assert "private address" in row["reason"]
        assert "--allow-private" in row["reason"]


def test_names_are_left_to_the_proxy_and_others_looked_up_once(crawl):
    assert crawl.rows["proxied"]["email"] == mailbox("proxied")
    assert set(crawl.looked_up) - {"127.0.0.1"} == set(crawl.direct)
    assert crawl.looked_up.count("office.test") == 1


def test_a_proxy_that_refuses_to_connect(crawl):
    for name in ("no_tunnel", "gateway"):
        row = crawl.rows[name]
        assert (row["status"], "proxy" in row["reason"]) == ("unreachable", True)
    assert crawl.rows["forbids"]["status"] == "blocked"
