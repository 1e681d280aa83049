"""The ``contacts`` spider."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from os import PathLike
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings
from scrapy.utils.reactor import is_asyncio_reactor_installed

from scrapy_webstruct.components.addon import Addon, add_component
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.components.extension import WebstructExtension
from scrapy_webstruct.components.pipelines import ContactPipeline
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.sources import is_file, read_inputs, split_sites
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.queues import LastTry, ListQueue, SiteQueue, visit_all
from scrapy_webstruct.site.reports import INVALID_URL, SiteReport
from scrapy_webstruct.site.urls import BadAddress, read_address
from scrapy_webstruct.spider.download.fetcher import Fetcher
from scrapy_webstruct.spider.download.guard import AddressGuardMiddleware, is_written_as_private
from scrapy_webstruct.spider.download.handlers import ManyHostsHandler
from scrapy_webstruct.spider.download.rules import Rules
from scrapy_webstruct.spider.visit import Tools, Visit

# Above Scrapy's own defaults, below the project's settings.
DEFAULT_SETTINGS = {
    "CONCURRENT_REQUESTS": 200,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_DELAY": 0.5,
    "DOWNLOAD_TIMEOUT": 15,
    "REDIRECT_MAX_TIMES": 10,
    "ROBOTSTXT_OBEY": True,
    "USER_AGENT": f"scrapy-webstruct/{version('scrapy-webstruct')}",
    "WEBSTRUCT_MERGE": True,
}


class ContactSpider(Spider):
    """Visits each of ``sites`` and emits its contacts when it is finished.

    ``sites`` is a list of URLs and file names, or one string of them with commas between.
    ``column`` names the files' URL column where it cannot be told.
    """

    name = "contacts"
    yields_only_contacts = True
    _typed: Iterable[str] = ()

    def __init__(
        self,
        name: str | None = None,
        sites: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
        column: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        if isinstance(domains := getattr(self, "allowed_domains", None), str):
            self.allowed_domains = domains.split(",")
        self._invalid: list[tuple[str, BadAddress]] = []
        self._queue = self._make_queue(sites or getattr(self, "sites", self.start_urls), column)
        self._visits: asyncio.Future[None] | None = None
        self.error: Exception | None = None

    def _make_queue(self, sites: Any, column: str | None) -> SiteQueue:
        if not sites:
            raise InputError("the contacts spider needs sites: -a sites=URL,URL or -a sites=FILE")
        self._typed = sources = split_sites(sites)
        addresses = read_inputs(sources, column).addresses
        plan = plan_sites(addresses)
        rows = zip(addresses, plan.rows, strict=True)
        self._invalid = [(typed, row) for typed, row in rows if isinstance(row, BadAddress)]
        return ListQueue(plan.targets)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if not (crawler.settings.getbool("TWISTED_REACTOR_ENABLED") and _runs_on_asyncio()):
            raise InputError("the contacts spider needs Scrapy's default TWISTED_REACTOR (asyncio)")
        _wire(crawler.settings)
        crawler.signals.connect(spider._stop_visits, signals.spider_closed)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        for typed, problem in self._invalid:
            self.logger.warning("Skipped %r: %s", typed, problem)
            self._count(INVALID_URL)
        self._visits = asyncio.ensure_future(self._visit_sites())
        try:
            await self._visits
        except (WebstructError, OSError) as error:
            self.error = error
            self._log_error()
            raise CloseSpider("webstruct_error") from None
        # Scrapy wants a generator. Items enter the pipelines directly, so that Ctrl-C loses none.
        return
        yield

    async def _visit_sites(self) -> None:
        crawler, settings = self.crawler, self.settings
        extension = WebstructExtension.of(crawler)
        pipeline = crawler.get_item_pipeline(ContactPipeline)
        if pipeline is None:
            raise InputError("the contacts spider needs ContactPipeline in ITEM_PIPELINES")
        renderer = None
        if extension.config.render:
            from scrapy_webstruct.spider.download.render import Renderer

            renderer = Renderer(crawler)
        typed_private = _private_among(self._typed)
        tools = Tools(extension, pipeline, renderer, self._queue.keeps_pages, typed_private)
        rules = Rules(crawler, extension.config, self._announce, self._answered_earlier())

        async def first_try(target: Target) -> LastTry | None:
            fetcher = Fetcher(crawler, rules, target.scope.host)
            visit = Visit(target, fetcher, tools)
            with fetcher:
                await visit.read()
            if visit.had_passing_failure() and fetcher.plan_last_try():
                return partial(last_try, visit, fetcher)
            await conclude(visit)
            return None

        async def last_try(visit: Visit, fetcher: Fetcher) -> None:
            await rules.network.wait_if_none_answered()
            with fetcher:
                await visit.read()
            await conclude(visit)

        async def conclude(visit: Visit) -> None:
            if extension.error:
                raise extension.error
            if pipeline.is_flushed:
                return  # The crawl is closing, and the report lacks what was flushed.
            self._finish(visit.conclude())
            await asyncio.shield(pipeline.send())

        try:
            await visit_all(
                self._queue,
                first_try,
                at_once=settings.getint("CONCURRENT_REQUESTS") or 200,
                a_host=max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")),
            )
        finally:
            rules.network.close()

    def _answered_earlier(self) -> Iterable[str]:
        """Front pages that an earlier run on the same queue read."""
        return ()

    def _announce(self, message: str) -> None:
        self.logger.warning("%s", message)

    def _finish(self, report: SiteReport) -> None:
        self._queue.finish(report)
        self._count(report.status)
        self.logger.info("%s: %s %s", report.key, report.status, report.reason)

    def _log_error(self) -> None:
        self.logger.error("%s", self.error)

    def _count(self, status: str) -> None:
        self.crawler.stats.inc_value("webstruct/sites")
        self.crawler.stats.inc_value(f"webstruct/sites/{status}")

    async def _stop_visits(self) -> None:
        if self._visits and self._visits.cancel():
            await asyncio.wait([self._visits])


def _private_among(sources: Iterable[str]) -> frozenset[str]:
    """The addresses that are private to the eye of whoever typed them."""
    addresses = set()
    for source in sources:
        with suppress(BadAddress):
            address = read_address(source)
            if is_written_as_private(urlsplit(address).hostname or "") and not is_file(source):
                addresses.add(address)
    return frozenset(addresses)


def _runs_on_asyncio() -> bool:
    # A CrawlerProcess installs its reactor later, and then checks it against the setting.
    try:
        return is_asyncio_reactor_installed()
    except RuntimeError:
        return True


def _wire(settings: BaseSettings) -> None:
    """The spider needs no line in the project's settings."""
    settings.setdict(DEFAULT_SETTINGS, "addon")
    add_component(settings, "ADDONS", Addon, 500)
    add_component(settings, "DOWNLOADER_MIDDLEWARES", AddressGuardMiddleware, 890)
    handlers = dict.fromkeys(("http", "https"), ManyHostsHandler)
    handlers |= settings.getdict("DOWNLOAD_HANDLERS")
    settings.set("DOWNLOAD_HANDLERS", handlers, settings.getpriority("DOWNLOAD_HANDLERS") or 0)
    config = Config.from_settings(settings)
    if config.render:
        from scrapy_webstruct.spider.download.browser import set_up_browser

        set_up_browser(settings, config)
