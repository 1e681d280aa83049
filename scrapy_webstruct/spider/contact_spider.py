"""The ``contacts`` spider."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from importlib.metadata import version
from os import PathLike
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings
from scrapy.utils.reactor import is_asyncio_reactor_installed

from scrapy_webstruct.components.addon import Addon, add_component
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.components.extension import WebstructExtension
from scrapy_webstruct.components.pipelines import ContactPipeline
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.mailboxes import mail_domain
from scrapy_webstruct.inputs.sources import is_file, read_inputs, split_sites
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.ages import timestamp
from scrapy_webstruct.jobs.queues import LastTry, ListQueue, SiteQueue, visit_all
from scrapy_webstruct.site.reports import INVALID_URL, SiteReport
from scrapy_webstruct.site.results import SiteResult
from scrapy_webstruct.site.urls import BadAddress, read_address
from scrapy_webstruct.spider.callbacks import items_of, outputs_of
from scrapy_webstruct.spider.download.fetcher import Fetcher
from scrapy_webstruct.spider.download.guard import AddressGuardMiddleware, is_written_as_private
from scrapy_webstruct.spider.download.handlers import ManyHostsHandler
from scrapy_webstruct.spider.download.rules import Rules
from scrapy_webstruct.spider.pages import FetchedPage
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


class _Entry(NamedTuple):
    address: str
    id: Any = None

    @classmethod
    def of(cls, site: Any) -> Self:
        """From an address, or from a pair such as a database's row."""
        address, *rest = [site] if isinstance(site, str) or not isinstance(site, Iterable) else site
        if len(rest) > 1 or isinstance(site, Mapping):
            raise InputError(f"start_sites gave {site!r}, not an address or (address, id)")
        return cls("" if address is None else str(address), *rest)


class ContactSpider(Spider):
    """Visits each of ``sites`` and emits its contacts when it is finished.

    ``sites`` is a list of URLs and file names, or one string of them with commas between.
    ``column`` names the files' URL column where it cannot be told.

    A subclass may override ``start_sites``, ``parse`` and ``parse_site``, and set ``link_words``.
    """

    name = "contacts"
    yields_only_contacts = True
    link_words: Sequence[str] = ()
    _typed: Iterable[str] = ()
    _queue: SiteQueue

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
        if isinstance(self.link_words, str):
            self.link_words = self.link_words.split(",")
        self._addresses: list[str] = []
        self._entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        self._read_sites(sites or getattr(self, "sites", self.start_urls), column)
        self._visits: asyncio.Future[None] | None = None
        self.error: Exception | None = None

    def start_sites(self) -> Any:
        """Yield the sites to visit, each an address or ``(address, id)``."""
        yield from self._addresses

    def parse_site(self, result: SiteResult) -> Any:
        """Yield the items of a finished site. It is called for each of ``start_sites``."""
        yield from result.contacts
        yield from result.groups

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(ContactSpider, method)

    def _read_sites(self, sites: Any, column: str | None) -> None:
        if sites:
            self._typed = sources = split_sites(sites)
            self._addresses = read_inputs(sources, column).addresses
        elif not self._overrides("start_sites"):
            raise InputError("the contacts spider needs sites: -a sites=URL,URL or -a sites=FILE")

    async def _fill_queue(self) -> None:
        """With the whole list at once, since sites that share a host bound each other."""
        entries = [_Entry.of(site) async for site in outputs_of(self.start_sites())]
        plan = plan_sites(mail_domain(entry.address) or entry.address for entry in entries)
        self._queue = ListQueue(plan.targets)
        for entry, row in zip(entries, plan.rows, strict=True):
            if isinstance(row, BadAddress):
                self.logger.warning("Skipped %r: %s", entry.address, row)
                self._count(INVALID_URL)
                await self._emit(SiteReport("", INVALID_URL, str(row)), [entry])
            else:
                self._entries[row].append(entry)

    @property
    def _pipeline(self) -> ContactPipeline:
        pipeline = self.crawler.get_item_pipeline(ContactPipeline)
        if pipeline is None:
            raise InputError("the contacts spider needs ContactPipeline in ITEM_PIPELINES")
        return pipeline

    async def _emit(self, report: SiteReport, entries: list[_Entry]) -> None:
        is_merged = WebstructExtension.of(self.crawler).config.merge
        for address, id_ in entries if self._overrides("parse_site") else ():
            # A copy each, as one row's items may be changed to carry its id.
            result = SiteResult.of(address, deepcopy(report), is_merged=is_merged, id=id_)
            self._pipeline.post(await items_of(self, self.parse_site, result))
        await asyncio.shield(self._pipeline.send())

    async def _show_page(self, target: Target, page: FetchedPage) -> None:
        meta = {"site_ids": [entry.id for entry in self._entries[target.key]]}
        response = page.response.replace(request=Request(page.url, meta=meta))
        if page.result:
            response.meta["webstruct"] = deepcopy(page.result)
        self._pipeline.post(await items_of(self, self.parse, response))
        await asyncio.shield(self._pipeline.send())

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if not (crawler.settings.getbool("TWISTED_REACTOR_ENABLED") and _runs_on_asyncio()):
            raise InputError("the contacts spider needs Scrapy's default TWISTED_REACTOR (asyncio)")
        _wire(crawler.settings)
        crawler.signals.connect(spider._stop_visits, signals.spider_closed)
        return spider

    async def start(self) -> AsyncIterator[Any]:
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
        pipeline = self._pipeline
        pipeline.sends_released = not self._overrides("parse_site")
        if self._overrides("parse"):
            extension.ask_for_entities()
        await self._fill_queue()
        renderer = None
        if extension.config.render:
            from scrapy_webstruct.spider.download.render import Renderer

            renderer = Renderer(crawler)
        tools = Tools(
            extension,
            pipeline,
            renderer,
            self._queue.keeps_pages,
            _private_among(self._typed),
            self.link_words,
            self._show_page if self._overrides("parse") else None,
        )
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
            report = visit.conclude()
            report.crawled_at = timestamp()
            self._finish(report)
            await self._emit(report, self._entries.pop(report.key, []))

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
