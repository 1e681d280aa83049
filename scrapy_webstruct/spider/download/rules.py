"""The Scrapy settings that all fetchers of a crawl go by, and what they share."""

import asyncio
from collections.abc import Callable, Iterable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.misc import load_object

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.spider.download import robots
from scrapy_webstruct.spider.download.failures import reach_of
from scrapy_webstruct.spider.download.guard import LOOKS_UP_ANEW, MAY_BE_PRIVATE
from scrapy_webstruct.spider.download.hosts import Host, Recent, origin_of
from scrapy_webstruct.spider.download.memory import BytePool
from scrapy_webstruct.spider.download.outages import Network, Origin, Reach
from scrapy_webstruct.spider.download.servers import Server

# Scrapy's middlewares for these would hide a hop or a failure from the visit, or keep something of
# every site for good. The one for cookies would also download the public suffix list.
OWN_META = {
    "dont_webstruct": True,
    "dont_obey_robotstxt": True,
    "dont_redirect": True,
    "dont_retry": True,
    "dont_merge_cookies": True,
}


class Rules:
    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        announce: Callable[[str], None],
        answered_earlier: Iterable[str],
    ) -> None:
        settings = crawler.settings
        self.timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self.max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self.retries = settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self.retry_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self.retry_errors = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))
        self.redirects = settings.getint("REDIRECT_MAX_TIMES")
        self.follows_redirects = settings.getbool("REDIRECT_ENABLED")
        self.follows_refresh = settings.getbool("METAREFRESH_ENABLED")
        self.keeps_cookies = settings.getbool("COOKIES_ENABLED")
        self.obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        self.no_robots = robots.Robots(crawler)
        remembered = max(1000, 4 * settings.getint("CONCURRENT_REQUESTS"))
        self.servers = Recent(lambda address: Server(config.server_requests), remembered)
        self.byte_pool = BytePool()
        witnesses = (Origin(origin_of(url), config.allow_private) for url in answered_earlier)
        self.network = Network(self._probe, announce, config.outage_wait, witnesses)
        self._hosts = Recent(Host, remembered)
        self._crawler = crawler
        self._referer = crawler.get_spider_middleware(RefererMiddleware)
        robots.stop_long_downloads(crawler)

    def host(self, url: str) -> Host:
        return self._hosts[host_of(url)]

    def add_referer(self, request: Request, referrer: str) -> None:
        if self._referer and referrer:
            self._referer.get_processed_request(request, Response(referrer))

    async def wait_for_engine(self) -> None:
        """Also waits while the crawl is closing, which must not wait for ever new downloads."""
        engine = self._crawler.engine
        while engine.paused or engine.needs_backout():
            await asyncio.sleep(0.05)

    async def _probe(self, origin: Origin) -> Reach:
        meta = {MAY_BE_PRIVATE: origin.private, LOOKS_UP_ANEW: True, "dont_cache": True}
        request = Request(f"{origin.url}/robots.txt", meta=OWN_META | meta)
        robots.ask_for_the_start_only(request)
        await self.wait_for_engine()
        try:
            return reach_of(request, await self._crawler.engine.download_async(request))
        except Exception as error:
            return reach_of(request, error)
