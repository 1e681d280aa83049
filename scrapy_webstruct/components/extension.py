"""Owns the model, the workers and the stats."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.defer import Deferred
from w3lib.encoding import http_content_type_encoding, resolve_encoding

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.components.feeds import check_feeds
from scrapy_webstruct.components.readers import Readers
from scrapy_webstruct.components.site_memory import SiteMemory
from scrapy_webstruct.contacts.items import Result, defer
from scrapy_webstruct.errors import PageTooLargeError, WebstructError
from scrapy_webstruct.workers.crawling import FIELDS, Findings, Source, read_if_new, read_page
from scrapy_webstruct.workers.pool import WorkerStartError

if TYPE_CHECKING:
    from scrapy_webstruct.workers.parsing import ParsedPage

logger = logging.getLogger(__name__)

T = TypeVar("T")


class WebstructExtension:
    """Checks the settings and a user's model at start-up; extracts for the other components."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._stats = crawler.stats
        self.config = Config.from_settings(crawler.settings)
        may_mix = self.config.emit and not yields_only_contacts(crawler)
        check_feeds(self.config, crawler.settings, may_mix=may_mix)
        self.error: WorkerStartError | None = None
        # The contacts spider does little but read pages, so it has its workers from the start.
        in_process = self.config.may_read_in_process and not yields_only_contacts(crawler)
        self._readers = Readers(self.config, in_process=in_process)
        self._memory = SiteMemory()
        self._marks: WeakKeyDictionary[Response, set[int]] = WeakKeyDictionary()
        # What a callback has once had to wait for, the workers send ahead from then on.
        self._needs_every_page = self._needs_entities = False
        crawler.signals.connect(self._readers.close, signals.spider_closed)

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

    async def extract_response(self, response: Response, *, only_new: bool) -> Result | None:
        """None where the response is skipped or fails; the stats say which.

        With ``only_new``, a page that has nothing new for its site is read only if its result is.
        """
        if urlparse_cached(response).path == "/robots.txt":
            return None
        if reason := self._reason_to_skip(response, response.url):
            self.skip(reason)
            return None
        source = Source(response.body, response.url, declared_encoding(response))
        if only_new and not self._needs_every_page:
            findings = await self._find(read_if_new, source, self._memory.marks(response.url))
        else:
            findings = await self._find(read_page, source)
        if findings and findings.marks:
            self._marks[response] = findings.marks
        return findings and self._result(source, findings)

    def remember(self, response: Response) -> None:
        """Only once a page's records are emitted has its site given them."""
        if marks := self._marks.pop(response, None):
            self._memory.add(response.url, marks)

    async def extract(self, html: bytes | str, url: str | None) -> Result | None:
        source = Source(html, url)
        findings = await self._find(read_page, source)
        return findings and self._result(source, findings)

    async def _find(
        self, read: Callable[..., Findings], source: Source, *arguments: Any
    ) -> Findings | None:
        try:
            if len(source.body) > self.config.max_bytes:
                raise PageTooLargeError
            arguments = source, self._needs_entities, *arguments
            findings = await _wait(self._readers.call(len(source.body), read, *arguments))
        except Exception as error:
            self._note_error(source.url, error)
            return None
        self._stats.inc_value("webstruct/pages")
        if findings.fields:
            self._count(findings.fields, findings.entity_counts)
        else:
            self._stats.inc_value("webstruct/nothing_new")
        return findings

    def _result(self, source: Source, findings: Findings) -> Result:
        result = Result("", **findings.fields)
        defer(result, "html", source.html)
        read_now = cache(partial(self._read_now, source, is_counted=bool(findings.fields)))

        def find(name: str) -> Any:
            self._needs_every_page |= not findings.fields
            self._needs_entities |= name == "entities"
            return read_now().get(name, [])

        for name in FIELDS - findings.fields.keys():
            defer(result, name, partial(find, name))
        return result

    def _read_now(self, source: Source, *, is_counted: bool) -> dict[str, Any]:
        """For a callback that asks for more than was sent. It cannot await, so this blocks."""
        try:
            findings = self._readers.call(len(source.body), read_page, source, True).result()
        except Exception as error:
            self._note_error(source.url, error)
            return {}
        if not is_counted:
            self._count(findings.fields, findings.entity_counts)
        return findings.fields

    async def parse_response(self, response: Response, url: str) -> "ParsedPage":
        """For the contacts spider, which calls ``count`` for the pages that it then uses."""
        from scrapy_webstruct.workers.parsing import ParsedPage

        if not isinstance(response, HtmlResponse):
            return ParsedPage.empty()
        extracts = not self._reason_to_skip(response, url)
        return await self.parse(response.body, url, declared_encoding(response), extracts=extracts)

    async def parse(
        self, html: bytes | str, url: str, encoding: str | None = None, *, extracts: bool = False
    ) -> "ParsedPage":
        from scrapy_webstruct.workers.parsing import ParsedPage, parse_page

        try:
            arguments = html, url, encoding, extracts, self._needs_entities
            return await _wait(self._readers.call(len(html), parse_page, *arguments))
        except Exception as error:
            self._note_error(url, error)
            return ParsedPage.empty(f"{error!s:.200}" or type(error).__name__)

    def ask_for_entities(self) -> None:
        """Without this, the results of ``parse`` have none."""
        self._needs_entities = True

    def count(
        self, response: Response, result: Result | None, entity_counts: Counter[str] | None
    ) -> None:
        if result:
            self._stats.inc_value("webstruct/pages")
            self._count(vars(result), entity_counts or Counter())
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

    def _count(self, fields: dict[str, Any], entity_counts: Counter[str]) -> None:
        self._stats.inc_value("webstruct/entities", entity_counts.total())
        for type_, count in entity_counts.items():
            self._stats.inc_value(f"webstruct/entities/{type_}", count)
        self._stats.inc_value("webstruct/contacts", len(fields["contacts"]))
        if fields["groups"]:
            self._stats.inc_value("webstruct/groups", len(fields["groups"]))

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


def yields_only_contacts(crawler: Crawler) -> bool:
    return bool(getattr(crawler.spider, "yields_only_contacts", False))


def declared_encoding(response: Response) -> str | None:
    """The one that the response was built with, or else its header's."""
    # The public ``encoding`` cannot tell that from a guess, for which it would decode the page.
    if own := getattr(response, "_encoding", None):
        return resolve_encoding(own)
    content_type = response.headers.get("Content-Type") or b""
    return http_content_type_encoding(content_type.decode("latin-1"))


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
