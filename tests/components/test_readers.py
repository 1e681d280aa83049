"""Real crawls that show who reads a page by default: Scrapy's own process, or a worker."""

import pytest

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.workers.pool import most_workers
from tests.support.chain import CHAIN
from tests.support.firms import card, mailbox
from tests.support.server import Server, html, read_lines, run_spider

ITEMS = """
    async def items(self, response):
        [contact] = response.meta["webstruct"].contacts
        yield {"email": contact.emails[0], "workers": len(psutil.Process().children())}

import gc, pathlib, psutil
"""
PAGES = {
    "/ash": html(card("ash")),
    "/elm": html(card("elm")),
    "/oak": html(card("oak") + f"<!--{' ' * 600_000}-->"),
}


@pytest.fixture(scope="module")
def site():
    with Server(PAGES) as server:
        yield server


def crawl(site, folder, *names, source="", **settings):
    """Each page's mailbox, and how many workers there were by then."""
    settings |= {"ADDONS": {"scrapy_webstruct.Addon": 500}, "WEBSTRUCT_WORKERS": ""}
    paths = ",".join(f"/{name}" for name in names)
    options = ["-a", f"url={site.url}", "-a", f"paths={paths}", "-O", "all.jsonl"]
    done = run_spider(CHAIN + ITEMS + source, *options, cwd=folder, settings=settings)
    items = [item for item in read_lines(folder / "all.jsonl") if "workers" in item]
    assert done.stderr == ""
    assert [item["email"] for item in items] == list(map(mailbox, names))
    return [item["workers"] for item in items]


def test_a_worker_starts_only_for_a_large_page(site, tmp_path):
    assert crawl(site, tmp_path, "ash", "oak", "elm") == [0, 1, 1]


def test_workers_take_over_once_reading_holds_the_crawl_up(site, tmp_path):
    source = "import scrapy_webstruct.components.readers as readers; readers._LAG_SECONDS = 1e-9"
    before, after = crawl(site, tmp_path, "ash", "elm", source=source)
    assert (before, after) == (0, min(2, most_workers()))


def test_a_shorter_time_limit_has_a_worker_from_the_start(site, tmp_path):
    assert crawl(site, tmp_path, "ash", WEBSTRUCT_PAGE_TIMEOUT=20) == [1]


def test_the_garbage_collector_is_left_as_it_was(site, tmp_path):
    source = """
import atexit
frozen = gc.get_freeze_count()
state = lambda: f"{gc.isenabled()} {gc.get_freeze_count() <= frozen}"
atexit.register(lambda: pathlib.Path("gc.txt").write_text(state()))
"""
    assert crawl(site, tmp_path, "ash", source=source) == [0]
    assert (tmp_path / "gc.txt").read_text() == "True True"


@pytest.mark.parametrize("setting", [{"model": "own.crf"}, {"scope": "main"}, {"workers": 2}])
def test_what_may_take_any_time_is_left_to_workers(setting):
    assert Config().may_read_in_process
    assert not Config(**setting).may_read_in_process
