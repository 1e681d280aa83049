"""Extract from every HTML response, and emit what was found beside the spider's own items."""

import pickle
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self
from weakref import WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from scrapy_webstruct.components.extension import WebstructExtension
from scrapy_webstruct.components.filtering import Record, records_of
from scrapy_webstruct.components.pipelines import ContactPipeline
from scrapy_webstruct.contacts.items import Result, finder_of

RESULT_KEY = "webstruct"
SKIP_KEY = "dont_webstruct"


class WebstructDownloaderMiddleware:
    """Puts each HTML page's result in ``response.meta["webstruct"]``."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._extension = WebstructExtension.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if self._extension.config.excludes(request.url):
            self._extension.skip("excluded")
            raise IgnoreRequest("excluded by WEBSTRUCT_EXCLUDE")

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = (response.request or request).meta
        # Spiders often pass one page's meta on to the next request.
        meta.pop(RESULT_KEY, None)
        if not request.meta.get(SKIP_KEY):
            # Waiting here keeps the download's place taken, which is the back-pressure.
            result = await self._extension.extract_response(response, only_new=self._only_new)
            if result is not None:
                meta[RESULT_KEY] = result
        return response

    @cached_property
    def _only_new(self) -> bool:
        """Without the pipeline that drops them, a project gets every page's repeated records."""
        drops_duplicates = self._crawler.get_item_pipeline(ContactPipeline) is not None
        return drops_duplicates and self._extension.config.reads_only_new


class WebstructSpiderMiddleware:
    """Adds the page's ``Contact`` and ``EntityGroup`` items to the spider's output."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._extension = WebstructExtension.of(crawler)
        self._config = self._extension.config
        self._emitted: WeakSet[Response] = WeakSet()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        # Ours go first, so that an error in the callback's generator does not lose them.
        async for record in self._records_to_yield(response):
            yield record
        async for output in result:
            yield output
        # The callback may have asked for a page that the first look had left unread.
        async for record in self._records_to_yield(response):
            yield record

    def process_spider_exception(
        self, response: Response, exception: Exception
    ) -> AsyncIterator[Record] | None:
        """A callback that fails before it gives any output loses no contacts either."""
        if not self._is_due(response):
            return None

        async def records_then_error() -> AsyncIterator[Record]:
            async for record in self._records_to_yield(response):
                yield record
            raise exception

        return records_then_error()

    def _is_due(self, response: Response) -> bool:
        result = response.meta.get(RESULT_KEY)
        is_read = isinstance(result, Result) and not finder_of(result, "contacts")
        return self._config.emit and is_read and response not in self._emitted

    async def _records_to_yield(self, response: Response) -> AsyncIterator[Record]:
        self._extension.remember(response)
        if not self._is_due(response):
            return
        self._emitted.add(response)
        # Copies, as pipelines change items while the callback may still read the result.
        # This takes a tenth of the time of deepcopy.
        records = pickle.loads(pickle.dumps(records_of(response.meta[RESULT_KEY])))
        pipeline = self._crawler.get_item_pipeline(ContactPipeline)
        if pipeline:
            pipeline.note_people(records)
        if pipeline and self._config.feed:
            await pipeline.add(records)
        else:
            for record in records:
                yield record
