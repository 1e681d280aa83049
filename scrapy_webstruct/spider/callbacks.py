"""Calling the methods that a user's subclass of the spider overrides."""

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import CloseSpider
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import arg_to_iter


async def outputs_of(output: Any) -> AsyncIterator[Any]:
    """What a method gave, be it a function or a generator, plain or asynchronous."""
    if inspect.isawaitable(output):
        output = await output
    if isinstance(output, AsyncIterable):
        async for each in output:
            yield each
    else:
        for each in arg_to_iter(output):
            yield each


async def items_of(spider: Spider, callback: Callable[[Any], Any], argument: object) -> list[Any]:
    """As in Scrapy, an error is logged and counted, and the crawl goes on."""
    items, crawler = [], spider.crawler
    try:
        async for output in outputs_of(callback(argument)):
            if isinstance(output, Request):
                spider.logger.error(
                    "%s is not sent: this spider chooses its own pages; see link_words", output
                )
            elif output is not None:
                items.append(output)
    except CloseSpider as stop:
        deferred_from_coro(crawler.engine.close_spider_async(reason=stop.reason))
    except Exception as error:
        spider.logger.exception("Spider error processing %s", argument)
        crawler.stats.inc_value("spider_exceptions/count")
        crawler.stats.inc_value(f"spider_exceptions/{type(error).__name__}")
    return items
