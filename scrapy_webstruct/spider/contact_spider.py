"""The ``contacts`` spider."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from importlib.metadata import version
from os import PathLike
from typing import Any, Self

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
from scrapy_webstruct.inputs.sources import read_inputs, split_sites
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.queues import ListQueue, SiteQueue, visit_all
from scrapy_webstruct.site.reports import INVALID_URL, SiteReport
from scrapy_webstruct.site.urls import BadAddress
from scrapy_webstruct.spider.download.fetcher import Fetcher, Rules
from scrapy_webstruct.spider.download.guard import AddressGuardMiddleware
from scrapy_webstruct.spider.download.handlers import ManyHostsHandler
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

    def __init__(
        self,
        name: str | None = None,
        sites: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
        column: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._invalid: list[tuple[str, BadAddress]] = []
        self._queue = self._make_queue(sites or getattr(self, "sites", self.start_urls), column)
        self._visits: asyncio.Future[None] | None = None
        self.error: Exception | None = None

    def _make_queue(self, sites: Any, column: str | None) -> SiteQueue:
        if not sites:
            raise InputError("the contacts spider needs sites: -a sites=URL,URL or -a sites=FILE")
        addresses = read_inputs(split_sites(sites), column).addresses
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
        tools = Tools(extension, pipeline, renderer, self._queue.keeps_pages)
        rules = Rules(crawler)

        async def visit(target: Target) -> None:
            report = await Visit(target, Fetcher(crawler, extension.config, rules), tools).run()
            if extension.error:
                raise extension.error
            if pipeline.is_flushed:
                return  # The crawl is closing, and the report lacks what was flushed.
            self._finish(report)
            await asyncio.shield(pipeline.send())

        await visit_all(
            self._queue,
            visit,
            at_once=settings.getint("CONCURRENT_REQUESTS") or 200,
            a_host=max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")),
        )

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
