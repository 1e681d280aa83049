"""Real crawls in which the add-on reads only what is new to a site."""

import json

import pytest

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.site.privacy import Exclusions
from tests.support.chain import CHAIN
from tests.support.firms import PROSE, card, emails_in, mailbox
from tests.support.server import Server, html, read_lines, run_spider

SALES = "sales@birch-joinery.co.uk"
CONTENTS = {
    "/": PROSE,
    "/oak": "<p>Oak lasts.</p>",
    "/ash": f"<p>Email: {SALES}</p>",
    "/elm": "<p>Elm bends.</p>",
    "/yew": "<p>Yew is rare.</p>",
}
ITEMS = """
    async def items(self, response):
        yield {"has_result": bool(response.meta["webstruct"]), "numpy": "numpy" in sys.modules}
"""


@pytest.fixture(scope="module")
def site():
    footer = f"<footer>{card('birch')}</footer>"
    pages = {path: html(text + footer, "Birch Joinery Ltd") for path, text in CONTENTS.items()}
    with Server(pages) as server:
        yield server


def crawl(site, folder, source="", paths=CONTENTS, **settings):
    """The spider's own items, the contacts, and our stats."""
    settings = {f"WEBSTRUCT_{name.upper()}": value for name, value in settings.items()}
    settings["ADDONS"] = {"scrapy_webstruct.Addon": 500}
    options = ["-a", f"url={site.url}", "-a", f"paths={','.join(paths)}", "-O", "all.jsonl"]
    done = run_spider(CHAIN + ITEMS + source, *options, cwd=folder, settings=settings)
    assert done.stderr == ""
    items, stats = read_lines(folder / "all.jsonl"), json.loads((folder / "stats.json").read_text())
    return (
        [item for item in items if "evidence" not in item],
        [item for item in items if "evidence" in item],
        {name.removeprefix("webstruct/"): value for name, value in stats.items()},
    )


@pytest.mark.parametrize("workers", ["", 1])
def test_only_pages_with_something_new_are_read(site, tmp_path, workers):
    own, contacts, stats = crawl(site, tmp_path, workers=workers)
    assert set(emails_in(contacts)) == {mailbox("birch"), SALES}
    assert (stats["pages"], stats["nothing_new"]) == (5, 3)
    assert stats["entities"] > stats["entities/EMAIL"] > 0
    assert own == [{"has_result": True, "numpy": not workers}] * 5


def test_a_callback_that_asks_gets_every_pages_full_result(site, tmp_path):
    source = """
    async def items(self, response):
        from scrapy_webstruct import ContactExtractor

        full = ContactExtractor().extract(response.body, response.url)
        result = response.meta["webstruct"]
        if response.url.endswith("/oak"):
            result = pickle.loads(pickle.dumps(result))  # as JOBDIR does with meta
        yield {"same": result == full and bool(full.contacts and full.entities)}
"""
    own, _, stats = crawl(site, tmp_path, source, workers=1)
    assert own == [{"same": True}] * 5
    # From the first page that it had to wait for, the workers read them all.
    assert (stats["pages"], stats["nothing_new"]) == (5, 1)


def test_a_result_that_is_kept_can_be_read_after_the_crawl(site, tmp_path):
    source = """
    async def items(self, response):
        Chain.kept = response.meta["webstruct"]
        yield {}

import atexit, pathlib
atexit.register(lambda: pathlib.Path("kept.txt").write_text(Chain.kept.contacts[0].emails[0]))
"""
    _, _, stats = crawl(site, tmp_path, source, paths=["/", "/oak"], workers=1)
    assert stats["nothing_new"] == 1
    assert (tmp_path / "kept.txt").read_text() == mailbox("birch")


def test_a_page_that_reaches_no_callback_hides_nothing(site, tmp_path):
    source = """
    async def start(self):
        self.waiting = []
        await self.crawler.engine.download_async(scrapy.Request(self.url + "/oak"))
        yield scrapy.Request(self.url + "/elm")
"""
    _, contacts, _ = crawl(site, tmp_path, source)
    assert emails_in(contacts) == [mailbox("birch")]


def test_merged_records_do_not_depend_on_the_order_of_pages(site, tmp_path):
    _, forwards, _ = crawl(site, tmp_path, merge=True)
    _, backwards, _ = crawl(site, tmp_path, paths=reversed(CONTENTS), merge=True)
    assert forwards == backwards
    urls = {proof["url"] for contact in forwards for proof in contact["evidence"]}
    assert len(urls) == len(CONTENTS)


def test_the_first_look_can_be_turned_off(site, tmp_path):
    _, _, stats = crawl(site, tmp_path, first_look=False)
    assert "nothing_new" not in stats
    assert stats["duplicates"] >= 3


@pytest.mark.parametrize(
    "setting",
    [
        {"model": "own.crf"},
        {"scope": "main"},
        {"min_confidence": 0.8},
        {"no_people": True},
        {"exclude": Exclusions()},
        {"emit": False},
    ],
)
def test_an_own_model_or_a_filter_has_every_page_read(setting):
    assert Config().reads_only_new
    assert not Config(**setting).reads_only_new
