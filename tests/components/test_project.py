"""The add-on and its components in someone else's project."""

import json
import signal

import pytest

from tests.support.firms import PROSE, card, emails_in, firm, links, mailbox, read_table
from tests.support.server import (
    Background,
    Page,
    Server,
    html,
    read_lines,
    run_spider,
    spider_command,
    text,
)

ADDON = {"ADDONS": {"scrapy_webstruct.Addon": 500}}
FOOTER = f"<footer>{card('shop')}</footer>"
SHOP = """
import scrapy

class Shop(scrapy.Spider):
    name = "shop"
    handle_httpstatus_list = [404]

    async def start(self):
        for path in self.paths.split(","):
            yield scrapy.Request(self.url + path, meta={"dont_webstruct": "skip" in path})

    def parse(self, response):
        result = response.meta.get("webstruct")
        path = response.url.removeprefix(self.url)
        yield {"path": path, "found": result and len(result.contacts)}
        if response.url.endswith("/onward"):
            yield response.follow("/data.json?again", meta=response.meta)

class NeedsPath:
    def process_item(self, item):
        item["path"] = item["path"].upper()
        return item

class Journal:
    def open_spider(self):
        self.file = open("journal.txt", "w")

    def process_item(self, item):
        print(type(item).__name__, file=self.file, flush=True)
        return item

    def close_spider(self):
        self.file.close()
"""


@pytest.fixture
def shop():
    pages = {
        "/robots.txt": html(card("robots")),
        "/data.json": text(json.dumps({"mail": mailbox("json")}), "application/json"),
        "/data.json?again": text("{}", "application/json"),
        "/gone": Page(html(card("gone")), 404),
        "/skip": html(card("skip")),
        "/private": html(card("private")),
        "/large": html(card("large") + PROSE * 500),
        "/hangs": Page(delay=8),
        "*": html(PROSE + FOOTER),
    }
    with Server(pages) as server:
        yield server


def shop_options(server, paths):
    return ["-a", f"url={server.url}", "-a", f"paths={paths}"]


def stats_in(folder):
    return json.loads((folder / "stats.json").read_text())


def split(items):
    own = {item["path"]: item["found"] for item in items if "path" in item}
    return own, [item for item in items if "path" not in item]


@pytest.mark.parametrize(
    "reactor",
    ["asyncioreactor.AsyncioSelectorReactor", "selectreactor.SelectReactor"],
)
def test_one_line_adds_contacts_to_a_spider(shop, tmp_path, reactor):
    settings = ADDON | {
        "ROBOTSTXT_OBEY": True,
        "TWISTED_REACTOR": f"twisted.internet.{reactor}",
        "FORCE_CRAWLER_PROCESS": "select" in reactor,
        "WEBSTRUCT_DENY_URLS": "/private",
        "WEBSTRUCT_MAX_BYTES": 20_000,
        "WEBSTRUCT_WORKERS": 1,
    }
    paths = "/,/onward,/data.json,/gone,/skip,/private,/large"
    run_spider(SHOP, *shop_options(shop, paths), "-O", "all.jsonl", cwd=tmp_path, settings=settings)
    own, contacts = split(read_lines(tmp_path / "all.jsonl"))
    untouched = ["/data.json", "/data.json?again", "/gone", "/skip", "/private", "/large"]
    assert own == {"/": 1, "/onward": 1} | dict.fromkeys(untouched)
    assert emails_in(contacts) == [mailbox("shop")]
    stats = stats_in(tmp_path)
    expected = {
        "pages": 2,
        "contacts": 2,
        "duplicates": 1,
        "skipped": 5,
        "skipped/not_html": 2,
        "skipped/status": 1,
        "skipped/url": 1,
        "skipped/too_large": 1,
    }
    assert {name: stats.get(f"webstruct/{name}") for name in expected} == expected
    assert stats["webstruct/entities"] > stats["webstruct/entities/EMAIL"] > 0
    assert "log_count/ERROR" not in stats


def test_a_project_may_leave_cloaked_mailboxes_alone(tmp_path):
    cloaked = mailbox("sales").replace("@", " [at] ")
    settings = ADDON | {"WEBSTRUCT_CLOAKED_EMAILS": False, "WEBSTRUCT_WORKERS": 1}
    with Server({"/": html(f"{card('shop')}<p>Email: {cloaked}</p>")}) as server:
        run_spider(
            SHOP, *shop_options(server, "/"), "-O", "all.jsonl", cwd=tmp_path, settings=settings
        )
    _, contacts = split(read_lines(tmp_path / "all.jsonl"))
    assert emails_in(contacts) == [mailbox("shop")]


def test_a_callback_that_fails_loses_no_contacts(shop, tmp_path):
    source = f"""{SHOP}
def fail_later():
    raise KeyError("later")
    yield

Shop.parse = lambda self, response: fail_later() if "later" in response.url else {{}}["at once"]
"""
    settings = ADDON | {"ITEM_PIPELINES": {"scrapy_webstruct.ContactPipeline": None}}
    options = [*shop_options(shop, "/now,/later"), "-O", "all.jsonl"]
    run_spider(source, *options, cwd=tmp_path, settings=settings)
    urls = sorted(contact["url"] for contact in read_lines(tmp_path / "all.jsonl"))
    assert urls == [f"{shop.url}/later", f"{shop.url}/now"]
    assert stats_in(tmp_path)["spider_exceptions/KeyError"] == 2


def test_a_feed_of_their_own_keeps_contacts_from_the_project(shop, tmp_path):
    settings = ADDON | {
        "ITEM_PIPELINES": {"user_spider.NeedsPath": 300},
        "FEED_EXPORT_FIELDS": "path",
        "WEBSTRUCT_FEED": "contacts.csv",
        "WEBSTRUCT_TYPES": "EMAIL,CITY",
    }
    options = [*shop_options(shop, "/a,/b"), "-O", "own.csv"]
    done = run_spider(SHOP, *options, cwd=tmp_path, settings=settings)
    assert sorted((tmp_path / "own.csv").read_text().split()) == ["/A", "/B", "path"]
    [row] = read_table(tmp_path / "contacts.csv")
    assert (row["emails"], row["phones"], row["street"]) == (mailbox("shop"), "", "")
    assert done.stderr == ""


def test_a_csv_feed_that_would_mix_is_warned_of(shop, tmp_path):
    done = run_spider(SHOP, *shop_options(shop, "/"), "-O", "own.csv", cwd=tmp_path, settings=ADDON)
    assert "own.csv would mix contacts" in done.stderr


def test_without_emission_the_result_stays_in_meta(shop, tmp_path):
    settings = ADDON | {"WEBSTRUCT_EMIT": False}
    options = [*shop_options(shop, "/"), "-O", "own.csv"]
    done = run_spider(SHOP, *options, cwd=tmp_path, settings=settings)
    assert read_table(tmp_path / "own.csv") == [{"path": "/", "found": "1"}]
    assert done.stderr == ""


def test_components_listed_by_hand(shop, tmp_path):
    (tmp_path / "never.txt").write_text(f"{shop.url}/private\n")
    settings = {
        "DOWNLOADER_MIDDLEWARES": {"scrapy_webstruct.WebstructDownloaderMiddleware": 540},
        "SPIDER_MIDDLEWARES": {"scrapy_webstruct.WebstructSpiderMiddleware": 40},
        "WEBSTRUCT_EXCLUDE": "never.txt",
    }
    options = [*shop_options(shop, "/a,/b,/private"), "-O", "all.jsonl"]
    run_spider(SHOP, *options, cwd=tmp_path, settings=settings)
    own, contacts = split(read_lines(tmp_path / "all.jsonl"))
    assert own == {"/a": 1, "/b": 1}
    assert emails_in(contacts) == [mailbox("shop")] * 2
    assert "/private" not in shop.paths


def test_merging_loses_nothing_on_ctrl_c(shop, tmp_path):
    settings = ADDON | {"WEBSTRUCT_MERGE": True, "ITEM_PIPELINES": {"user_spider.Journal": 300}}
    options = [*shop_options(shop, "/a,/b,/c,/hangs"), "-O", "all.jsonl"]
    journal = tmp_path / "journal.txt"
    command = spider_command(SHOP, *options, cwd=tmp_path, settings=settings)
    with Background(command, tmp_path) as crawl:
        crawl.wait_for(lambda: journal.exists() and journal.read_text().count("dict") >= 3)
        assert "Contact" not in journal.read_text()
        crawl.signal(signal.SIGINT)
    assert stats_in(tmp_path)["finish_reason"] == "shutdown"
    _, [contact] = split(read_lines(tmp_path / "all.jsonl"))
    assert len({proof["url"] for proof in contact["evidence"]}) == 3
    assert journal.read_text().split()[-1] == "Contact"


def test_merging_by_hand_finds_the_pipelines_open(shop, tmp_path):
    settings = {
        "DOWNLOADER_MIDDLEWARES": {"scrapy_webstruct.WebstructDownloaderMiddleware": 540},
        "SPIDER_MIDDLEWARES": {"scrapy_webstruct.WebstructSpiderMiddleware": 40},
        "ITEM_PIPELINES": {"scrapy_webstruct.ContactPipeline": 20, "user_spider.Journal": 300},
        "WEBSTRUCT_MERGE": True,
    }
    done = run_spider(SHOP, *shop_options(shop, "/a,/b"), cwd=tmp_path, settings=settings)
    assert (tmp_path / "journal.txt").read_text().split() == ["dict", "dict", "Contact"]
    assert "ITEM_PROCESSOR" in done.stderr


def test_a_resumed_crawl_adds_to_the_feed_and_repeats_nothing(tmp_path):
    settings = ADDON | {"JOBDIR": "paused", "WEBSTRUCT_FEED": "contacts.json"}
    (feed := tmp_path / "contacts.json").write_text("of another crawl")
    pages = {"/a": html(card("ash")), "/b": html(card("elm")), "/c": html(card("ash"))}
    with Server(pages) as site:
        for paths in ("/a", "/a,/b,/c"):
            run_spider(SHOP, *shop_options(site, paths), cwd=tmp_path, settings=settings)
    assert sorted(site.paths) == ["/a", "/b", "/c"]
    assert emails_in(json.loads(feed.read_text())) == [mailbox("ash"), mailbox("elm")]


def test_a_page_that_fails_is_counted_and_still_reaches_the_spider(shop, tmp_path):
    source = f"""{SHOP}
from scrapy_webstruct import ContactExtractor

def parse(self, html, url, _real=ContactExtractor._parse):
    if url.endswith("/bad"):
        raise RuntimeError("out of luck")
    return _real(self, html, url)

ContactExtractor._parse = parse
"""
    options = [*shop_options(shop, "/bad,/good"), "-O", "all.jsonl"]
    done = run_spider(source, *options, cwd=tmp_path, settings=ADDON)
    assert split(read_lines(tmp_path / "all.jsonl"))[0] == {"/bad": None, "/good": 1}
    assert f"{shop.url}/bad: out of luck" in done.stderr
    assert stats_in(tmp_path)["webstruct/errors"] == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WEBSTRUCT_MODEL", "damaged.crf"),
        ("WEBSTRUCT_REGION", "Atlantis"),
        ("WEBSTRUCT_SCOPE", "div[["),
    ],
)
def test_a_wrong_setting_stops_the_crawl_at_start_up(shop, tmp_path, name, value):
    (tmp_path / "damaged.crf").write_bytes(b"no model")
    settings = ADDON | {name: value}
    done = run_spider(SHOP, *shop_options(shop, "/"), cwd=tmp_path, settings=settings, status=1)
    assert name in done.stderr.splitlines()[-1]
    assert not shop.hits


ITEMS = """
import dataclasses, attrs, pydantic, scrapy

class Classic(scrapy.Item):
    url, body, contacts = scrapy.Field(), scrapy.Field(), scrapy.Field()

@dataclasses.dataclass
class Data:
    url: str
    body: bytes
    contacts: list | None = None

@attrs.define
class Attrs:
    url: str
    body: str
    contacts: list | None = None

class Model(pydantic.BaseModel):
    url: str
    body: str
    contacts: list | None = None

class Items(scrapy.Spider):
    name = "items"

    async def start(self):
        yield scrapy.Request("data:,")

    def parse(self, response):
        page = '<p>E-mail: <a href="mailto:info@{0}.test">info@{0}.test</a></p>'.format
        yield {"url": "http://dict.test/", "body": page("dict")}
        yield Classic(url=["http://classic.test/"], body=[page("classic")])
        yield Data("http://data.test/", page("data"))
        yield Attrs("http://attrs.test/", page("attrs"))
        yield Model(url="http://model.test/", body=page("model"))
        yield {"title": "no HTML here"}
"""


@pytest.mark.parametrize("field", ["", "contacts"])
def test_items_of_every_type_that_carry_html(tmp_path, field):
    settings = {
        "ITEM_PIPELINES": {"scrapy_webstruct.ExtractionPipeline": 10},
        "WEBSTRUCT_HTML_FIELD": "body",
        "WEBSTRUCT_CONTACTS_FIELD": field,
    }
    run_spider(ITEMS, "-O", "all.jsonl", cwd=tmp_path, settings=settings | (ADDON if field else {}))
    items = read_lines(tmp_path / "all.jsonl")
    inside = [contact for item in items for contact in item.get("contacts") or ()]
    beside = [item for item in items if "emails" in item]
    assert len(items) == 6 + len(beside)
    assert not (beside if field else inside)
    names = ["attrs", "classic", "data", "dict", "model"]
    assert emails_in(inside + beside) == [f"info@{name}.test" for name in names]


CONTACTS = """
import scrapy_webstruct

class Contacts(scrapy_webstruct.ContactSpider):
    pass
"""


def test_the_contacts_spider_emits_each_site_when_it_is_finished(tmp_path):
    slow_pages = {"/": html(links(contact="Contact") + card("slow")), "/contact": Page(delay=100)}
    source = CONTACTS + SHOP[SHOP.index("class Journal") :]
    journal = tmp_path / "journal.txt"
    with Server(firm("quick")) as quick, Server(slow_pages) as slow:
        (tmp_path / "sites.csv").write_text(f"name;site\nA;{slow.url}\nB;{quick.url}\nC;none yet\n")
        options = ["-a", "sites=sites.csv", "-O", "out.jsonl"]
        settings = {"ITEM_PIPELINES": {"user_spider.Journal": 300}, "DOWNLOAD_TIMEOUT": 100}
        command = spider_command(source, *options, cwd=tmp_path, settings=settings)
        with Background(command, tmp_path) as crawl:
            crawl.wait_for(lambda: "/contact" in slow.paths and journal.read_text())
            assert journal.read_text().split() == ["Contact"]
            crawl.signal(signal.SIGINT)
            assert "Traceback" not in crawl.output
    emails = [record["emails"] for record in read_lines(tmp_path / "out.jsonl")]
    assert emails == [[mailbox("quick")], [mailbox("slow")]]
    stats = stats_in(tmp_path)
    assert (stats["webstruct/sites/found"], stats["webstruct/sites/invalid_url"]) == (1, 1)


def test_the_contacts_spider_stops_when_scrapy_says_so(tmp_path):
    with Server({"*": lambda hit: html(f'{card("x")}<a href="{hit.path}x">Contact</a>')}) as site:
        settings = {"CLOSESPIDER_PAGECOUNT": 3, "WEBSTRUCT_SITE_PAGES": 500}
        options = ["-a", f"sites={site.url}", "-O", "out.jsonl"]
        done = run_spider(CONTACTS, *options, cwd=tmp_path, settings=settings)
    assert len(site.paths) < 5
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == [mailbox("x")]
    assert done.stderr == ""


def test_a_crawl_ends_that_closes_while_a_contact_is_in_a_pipeline(tmp_path):
    """It rests on how Scrapy's scraper waits. Run it before raising the bound on the version."""
    source = f"""{CONTACTS}
import asyncio

class Closing:
    @classmethod
    def from_crawler(cls, crawler):
        cls.crawler = crawler
        return cls()

    async def process_item(self, item):
        engine = self.crawler.engine
        self.closing = asyncio.ensure_future(engine.close_spider_async(reason="enough"))
        while not engine.scraper.slot.closing:
            await asyncio.sleep(0.01)
        return item
"""
    mobile = "<p>Mobile: +44 7400 123456</p>"
    owner = f"<h1>Team</h1><div><h3>Helen Marsh</h3><p>Managing Director</p>{mobile}</div>"
    pages = {"/": html(links(contact="Contact") + card("oak") + mobile), "/contact": html(owner)}
    settings = {"ITEM_PIPELINES": {"user_spider.Closing": 300}, "WEBSTRUCT_NO_PEOPLE": True}
    with Server(pages) as site:
        options = ["-a", f"sites={site.url}", "-O", "out.jsonl"]
        run_spider(source, *options, cwd=tmp_path, settings=settings)
    assert stats_in(tmp_path)["finish_reason"] == "enough"
    [contact] = read_lines(tmp_path / "out.jsonl")
    # Her mobile is gone, although the front page had it without her name.
    assert (contact["phones"], site.paths) == (["+442079460123"], ["/", "/contact"])
