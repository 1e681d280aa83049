"""One crawl in a project that has changed Scrapy's settings. The test resolves its names."""

import json
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.firms import card, emails_in, firm, mailbox
from tests.support.server import Page, Server, html, read_lines, redirect, run_spider, text

SPIDER = """
import json, socket
from scrapy.robotstxt import RobotParser
from twisted.internet.tcp import Client
from twisted.web._newclient import HTTPClientParser
from scrapy_webstruct.spider import contact_spider
from scrapy_webstruct.spider.download import handlers

def getaddrinfo(host, port, *arguments, **options):
    if host.startswith("www."):
        raise socket.gaierror
    if host in ("six.test", "::1"):
        return [(socket.AF_INET6, socket.SOCK_STREAM, 6, "", ("::1", port or 0, 0, 0))]
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

socket.getaddrinfo = getaddrinfo
limits = lambda: [Client.bufferSize, HTTPClientParser.MAX_LENGTH]
before, reads = limits(), set()
receive = handlers._Connection.dataReceived

def note_read(self, data):
    reads.add(self.transport.bufferSize)
    return receive(self, data)

handlers._Connection.dataReceived = note_read

class Strict(RobotParser):
    @classmethod
    def from_crawler(cls, crawler, body):
        parser = cls()
        parser.is_shut = b"shut" in body
        return parser

    def allowed(self, url, user_agent):
        return not self.is_shut

class Firms(contact_spider.ContactSpider):
    allowed_domains = ["firm.test", "six.test"]

    def closed(self, reason):
        json.dump([before, limits(), list(reads)], open("limits.json", "w"))
"""
SETTINGS = {
    "COOKIES_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "REDIRECT_ENABLED": False,
    "REFERER_ENABLED": False,
    "RETRY_EXCEPTIONS": "scrapy.exceptions.DownloadTimeoutError",
    "ROBOTSTXT_PARSER": "user_spider.Strict",
    "TWISTED_DNS_RESOLVER": "scrapy.resolver.CachingThreadedResolver",
    "WEBSTRUCT_PAGE_TIMEOUT": 100,
    "WEBSTRUCT_WORKERS": 1,
}
ATTRIBUTES = " ".join(f"a{n}=1" for n in range(150_000))
SITES = {
    "cookie": firm("cookie") | {"/": Page(firm("x")["/"], headers={"Set-Cookie": "seen=1"})},
    "redirect": {"/": redirect("/new"), "/new": html(card("x"))},
    "refresh": {"/": '<meta http-equiv="refresh" content="0;url=/new">', "/new": html(card("x"))},
    "dropped": {
        "/robots.txt": Page(status=404, headers={"Connection": "close"}),
        "/": [Page(drop=True), html(card("x"))],
    },
    "shut": firm("x") | {"/robots.txt": text("# shut")},
    "offsite": firm("x"),
    "attributes": firm("attributes") | {"/": f"<p {ATTRIBUTES}>{firm('x')['/']}"},
}


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    with ExitStack() as stack:
        servers = {name: stack.enter_context(Server(pages)) for name, pages in SITES.items()}
        hosts = dict.fromkeys(servers, "firm.test") | {"offsite": "other.test"}
        if has_ipv6():
            servers["six"] = stack.enter_context(Server(firm("six"), address="::1"))
            hosts["six"] = "six.test"
        sites = ",".join(f"http://{hosts[name]}:{each.port}" for name, each in servers.items())
        run_spider(SPIDER, "-a", f"sites={sites}", "-O", "out.jsonl", cwd=folder, settings=SETTINGS)
    return SimpleNamespace(
        servers=servers,
        emails=emails_in(read_lines(folder / "out.jsonl")),
        limits=json.loads((folder / "limits.json").read_text()),
    )


def test_what_is_turned_off_stays_off(crawl):
    servers = crawl.servers
    assert mailbox("x") not in crawl.emails
    assert servers["cookie"].paths == ["/", "/contact"]
    assert not {"Cookie", "Referer"} & servers["cookie"].hits[-1].headers.keys()
    assert servers["redirect"].paths == servers["dropped"].paths == ["/"]
    assert "/new" not in servers["refresh"].paths


def test_the_projects_robots_parser_and_allowed_domains_count(crawl):
    assert [hit.path for hit in crawl.servers["shut"].hits] == ["/robots.txt"]
    assert crawl.servers["offsite"].connections == 0


def test_a_tag_with_very_many_attributes_stops_nothing(crawl):
    assert mailbox("attributes") in crawl.emails


@pytest.mark.skipif(not has_ipv6(), reason="no IPv6 on loopback")
def test_a_site_with_only_an_ipv6_address(crawl):
    assert mailbox("six") in crawl.emails


def test_only_our_own_connections_get_other_limits(crawl):
    before, after, reads = crawl.limits
    assert after == before
    assert reads == [1024 * 1024]
