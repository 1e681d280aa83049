import json
import re
import sqlite3
from contextlib import closing

from tests.support.firms import PROSE, firm, links, mailbox
from tests.support.server import ROOT, Server, html, read_lines, run_spider

MANUAL = (ROOT / "docs" / "scrapy.md").read_text("utf-8")
EMPLOYER = firm("birch") | {
    "/": html(PROSE * 9 + links(contact="Contact", p9="Careers", p10="Gallery")),
    "/p9": html("<h1>Cabinet maker wanted</h1>", "Work here"),
}
UNRULY = """
import scrapy
import scrapy_webstruct

class Unruly(scrapy_webstruct.ContactSpider):
    async def start_sites(self):
        yield self.address

    async def parse(self, response):
        assert response.meta["webstruct"].entities or response.url.endswith("/")
        for contact in response.meta["webstruct"].contacts:
            contact.emails.clear()
        yield scrapy.Request(response.urljoin("/p10"))
        raise KeyError("a slip")
"""


def test_the_manuals_subclass(tmp_path):
    [source] = re.findall(r"```python\n([^`]*def start_sites.*?)```", MANUAL, re.DOTALL)
    with Server(EMPLOYER) as site, Server() as gone:
        with closing(sqlite3.connect(tmp_path / "crm.sqlite")) as db, db:
            db.execute("CREATE TABLE accounts (id, website)")
            accounts = enumerate([site.url, None, gone.url, f"{site.url}/"], start=1)
            db.executemany("INSERT INTO accounts VALUES (?, ?)", accounts)
        run_spider(source, "-O", "items.jsonl", cwd=tmp_path)
    items = read_lines(tmp_path / "items.jsonl")
    statuses = {item["account"]: item["status"] for item in items if "status" in item}
    assert statuses == {1: "found", 2: "invalid_url", 3: "http_error", 4: "found"}
    emails = [(item["account"], item["emails"]) for item in items if "emails" in item]
    assert emails == [(1, [mailbox("birch")]), (4, [mailbox("birch")])]
    titles = [(item["accounts"], item["title"]) for item in items if "title" in item]
    assert titles == [([1, 4], title) for title in ("Welcome", "Contact", "Work here")]
    assert "/p10" not in site.paths


def test_a_faulty_parse_is_reported_and_costs_no_contact(tmp_path):
    with Server(EMPLOYER) as site:
        done = run_spider(UNRULY, "-a", f"address={site.url}", "-O", "items.jsonl", cwd=tmp_path)
    assert [item["emails"] for item in read_lines(tmp_path / "items.jsonl")] == [[mailbox("birch")]]
    assert "/p10> is not sent" in done.stderr
    assert "a slip" in done.stderr
    assert json.loads((tmp_path / "stats.json").read_text())["spider_exceptions/KeyError"] == 2
    assert site.paths == ["/", "/contact"]
