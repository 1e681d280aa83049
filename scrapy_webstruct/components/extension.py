"""Owns the model, the worker pool and the stats."""

import asyncio
import logging
from concurrent.futures import Future
from typing import Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.defer import Deferred
from w3lib.encoding import http_content_type_encoding, resolve_encoding

from scrapy_webstruct.components.config import Config, setting_name
from scrapy_webstruct.components.feeds import check_feeds
from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.errors import InputError, PageTooLargeError, WebstructError
from scrapy_webstruct.workers.parsing import ParsedPage, parse_page
from scrapy_webstruct.workers.pool import WorkerPool, WorkerStartError

logger = logging.getLogger(__name__)

T = TypeVar("T")


class WebstructExtension:
    """Checks the settings and loads the model at start-up; extracts for the other components."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._stats = crawler.stats
        self.config = Config.from_settings(crawler.settings)
        may_mix = self.config.emit and not yields_only_contacts(crawler)
        check_feeds(self.config, crawler.settings, may_mix=may_mix)
        self.error: WorkerStartError | None = None
        self._pool = _start_pool(self.config)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> "WebstructExtension":
        """The crawl's extension; one is made where only other components are listed."""
        extension = crawler.get_extension(cls) or getattr(crawler, "_webstruct_extension", None)
        if extension is None:
            extension = vars(crawler)["_webstruct_extension"] = cls(crawler)
        return extension

    async def extract_response(self, response: Response) -> Result | None:
        """None where the response is skipped or fails; the stats say which."""
        if urlparse_cached(response).path == "/robots.txt":
            return None
        if reason := self._reason_to_skip(response, response.url):
            self.skip(reason)
            return None
        return await self.extract(response.body, response.url, declared_encoding(response))

    async def extract(
        self, html: bytes | str, url: str | None, encoding: str | None = None
    ) -> Result | None:
        try:
            if len(html) > self.config.max_bytes:
                raise PageTooLargeError
            result = await _wait(self._pool.submit(html, url, encoding))
        except Exception as error:
            self._note_error(url, error)
            return None
        self._count(result)
        return result

    async def parse_response(self, response: Response, url: str) -> ParsedPage:
        """For the contacts spider, which calls ``count`` for the pages that it then uses."""
        if not isinstance(response, HtmlResponse):
            return ParsedPage.empty()
        extracts = not self._reason_to_skip(response, url)
        return await self.parse(response.body, url, declared_encoding(response), extracts=extracts)

    async def parse(
        self, html: bytes | str, url: str, encoding: str | None = None, *, extracts: bool = False
    ) -> ParsedPage:
        try:
            return await _wait(self._pool.call(parse_page, html, url, encoding, extracts))
        except Exception as error:
            self._note_error(url, error)
            return ParsedPage.empty(f"{error!s:.200}" or type(error).__name__)

    def count(self, response: Response, result: Result | None) -> None:
        if result:
            self._count(result)
        else:
            self.skip(self._reason_to_skip(response, response.url) or "url")

    def _reason_to_skip(self, response: Response, url: str) -> str | None:
        if not 200 <= response.status < 300:
            return "status"
        if not isinstance(response, HtmlResponse):
            return "not_html"
        return None if self.config.wants_url(url) else "url"

    def _note_error(self, url: str | None, error: Exception) -> None:
        if isinstance(error, PageTooLargeError):
            logger.info("Skipped %s: it is larger than WEBSTRUCT_MAX_BYTES", url)
            self.skip("too_large")
        elif isinstance(error, WorkerStartError):
            self._stop_crawl(error)
        else:
            self.fail(url, error)

    def _count(self, result: Result) -> None:
        self._stats.inc_value("webstruct/pages")
        self._stats.inc_value("webstruct/entities", len(result.entities))
        for entity in result.entities:
            self._stats.inc_value(f"webstruct/entities/{entity.type}")
        self._stats.inc_value("webstruct/contacts", len(result.contacts))
        if result.groups:
            self._stats.inc_value("webstruct/groups", len(result.groups))

    def skip(self, reason: str) -> None:
        self._stats.inc_value("webstruct/skipped")
        self._stats.inc_value(f"webstruct/skipped/{reason}")

    def fail(self, url: str | None, error: Exception) -> None:
        logger.error(
            "Could not extract contacts from %s: %s",
            url or "an item",
            error,
            exc_info=None if isinstance(error, WebstructError) else error,
            extra={"spider": self._crawler.spider},
        )
        self._stats.inc_value("webstruct/errors")
        self._stats.inc_value(f"webstruct/errors/{type(error).__name__}")

    def _stop_crawl(self, error: WorkerStartError) -> None:
        if self.error is None:
            self.error = error
            logger.error("Stopping the crawl: %s", error)
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="webstruct_error"))

    def _close(self) -> None:
        self._pool.close()


def yields_only_contacts(crawler: Crawler) -> bool:
    return bool(getattr(crawler.spider, "yields_only_contacts", False))


def declared_encoding(response: Response) -> str | None:
    """The one that the response was built with, or else its header's."""
    # The public ``encoding`` cannot tell that from a guess, for which it would decode the page.
    if own := getattr(response, "_encoding", None):
        return resolve_encoding(own)
    content_type = response.headers.get("Content-Type") or b""
    return http_content_type_encoding(content_type.decode("latin-1"))


def _start_pool(config: Config) -> WorkerPool:
    name = "region"
    try:
        # One argument at a time, so that an error can name its setting.
        if config.region:
            ContactExtractor(region=config.region)
        name = "scope"
        if config.scope:
            ContactExtractor(scope=config.scope)
        name = "model"
        extractor = ContactExtractor(
            config.model,
            region=config.region,
            scope=config.scope,
            min_confidence=config.min_confidence,
            max_bytes=config.max_bytes,
            cloaked_emails=config.cloaked_emails,
            allow_pickle=config.allow_pickle,
        )
        pool = WorkerPool(extractor, config.workers, config.page_timeout)
        if config.model is not None:
            pool.wait_until_ready()
    except InputError as error:
        raise InputError(f"{setting_name(name)}: {error}") from None
    return pool


async def _wait(future: Future[T]) -> T:
    if future.done():
        return future.result()
    if is_asyncio_available():
        return await asyncio.wrap_future(future)
    from twisted.internet import reactor

    done: Deferred[None] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, None))
    await done
    return future.result()
