"""One site's downloads, within its limits: robots.txt, pace, redirects, retries, bytes, time.

Redirects and retries are made here and not by Scrapy's middlewares, so that each hop is checked
and each outcome comes back to the visit that asked.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from w3lib.url import safe_url_string

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.site.reports import BLOCKED, HTTP_ERROR, UNREACHABLE
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.failures import (
    ConnectionLost,
    Failure,
    NotFollowed,
    OutOfBudget,
    TooLarge,
    failure_of_error,
    failure_of_response,
    is_cut_short,
    retry_after,
)
from scrapy_webstruct.spider.download.guard import IS_PRIVATE, MAY_BE_PRIVATE
from scrapy_webstruct.spider.download.hosts import Host, Hosts

ASSET_SLOT = "webstruct-assets"
OWN_META = {
    "dont_webstruct": True,
    "dont_obey_robotstxt": True,
    "dont_redirect": True,
    "dont_retry": True,
    "dont_merge_cookies": True,
}
_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_BYTES = 512_000
_NO_RULES = Protego.parse("")


class Order(NamedTuple):
    """One thing to fetch. ``private`` says that it may be at a private address.

    An asset is for the browser, which gets any status as its answer and follows redirects itself.
    """

    url: str
    private: bool
    follows: Callable[[str], bool] = lambda url: True
    reconnects: bool = True
    is_robots: bool = False
    is_asset: bool = False
    method: str = "GET"
    headers: dict[str, str] | None = None
    body: bytes | None = None


class Answer(NamedTuple):
    """``private`` says that no public address was on the way, so its links may be private too."""

    response: Response
    private: bool


class Rules:
    """The Scrapy settings that all fetchers of a crawl go by, and the hosts that they share."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self.max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self.retries = settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self.retry_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self.redirects = settings.getint("REDIRECT_MAX_TIMES")
        self.obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        self.agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"
        self.hosts = Hosts(max(1000, 4 * settings.getint("CONCURRENT_REQUESTS")))


class Fetcher:
    def __init__(self, crawler: Crawler, config: Config, rules: Rules) -> None:
        self._crawler = crawler
        self._config = config
        self.rules = rules
        self._deadline = monotonic() + config.site_timeout
        self._bytes_left = config.site_bytes
        self._not_before = 0.0
        self._cookies = CookieJar()

    @property
    def time_left(self) -> float:
        return self._deadline - monotonic()

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """For waits that are our doing and not the site's."""
        start = monotonic()
        try:
            yield
        finally:
            self._deadline += monotonic() - start

    def back_off(self, tries: int) -> bool:
        """Put off the next request after a passing error; False if there is no time for one."""
        self._not_before = max(self._not_before, monotonic() + 2.0 ** min(tries - 1, 5))
        return self._not_before < self._deadline

    def sitemaps_of(self, url: str) -> list[str]:
        return list(self.rules.hosts.of(url).robots.get(_origin(url), _NO_RULES).sitemaps)

    async def fetch(self, order: Order) -> Answer:
        """A successful response, after any redirects, or else a Failure."""
        for _ in range(self.rules.redirects + 1):
            answer = await self._fetch_hop(order)
            response = answer.response
            if order.is_asset or response.status not in _REDIRECTS:
                return answer
            url = _location(response)
            if url is None:
                raise Failure(HTTP_ERROR, "redirects to no http or https address", order.url)
            if not order.follows(url):
                raise NotFollowed(HTTP_ERROR, f"redirects to {url}", order.url)
            if response.status < 307:
                order = order._replace(method="GET", body=None)
            order = order._replace(url=url, private=answer.private, headers=None)
        raise Failure(HTTP_ERROR, "too many redirects", order.url)

    async def _fetch_hop(self, order: Order) -> Answer:
        if self._config.excludes(order.url):
            raise Failure(BLOCKED, "on the list of exclusions", refusal=True)
        host = self.rules.hosts.of(order.url)
        if self.rules.obeys_robots and not order.is_robots:
            robots = await self._robots(order, host)
            if not robots.can_fetch(order.url, self.rules.agent):
                self._crawler.stats.inc_value("robotstxt/forbidden")
                raise Failure(BLOCKED, "forbidden by robots.txt", order.url, refusal=True)
        tries = 0
        while True:
            tries += 1
            try:
                return await self._download(order, host)
            except Failure as failure:
                allowed = min(failure.retries, self.rules.retries, 1 if order.is_robots else tries)
                if failure.status == UNREACHABLE and not order.reconnects:
                    raise
                if tries > allowed or not self.back_off(tries):
                    raise
                self._crawler.stats.inc_value("retry/count")

    async def _robots(self, order: Order, host: Host) -> Protego:
        origin = _origin(order.url)
        if origin in host.robots:
            return host.robots[origin]
        async with host.robots_lock:
            if origin not in host.robots:
                await self._load_robots(order, origin, host)
        return host.robots.get(origin, _NO_RULES)

    async def _load_robots(self, order: Order, origin: str, host: Host) -> None:
        url = f"{origin}/robots.txt"
        robots_order = Order(url, order.private, reconnects=order.reconnects, is_robots=True)
        try:
            response = (await self.fetch(robots_order)).response
        except Failure as failure:
            if isinstance(failure, ConnectionLost):
                # Some servers hang up on robots.txt alone. Once may be chance.
                if origin in host.hung_up_on_robots:
                    host.robots[origin] = _NO_RULES
                    return
                host.hung_up_on_robots.add(origin)
            if failure.status == UNREACHABLE or isinstance(failure, OutOfBudget):
                raise
            # Without a URL it was we who refused, and a start URL may yet get an answer.
            if failure.url:
                host.robots[origin] = _NO_RULES
            return
        robots = Protego.parse(response.body[:_ROBOTS_BYTES].decode("utf-8-sig", "ignore"))
        host.robots[origin] = robots
        if response.url.endswith("/robots.txt") and self.rules.hosts.of(response.url) is host:
            host.robots[_origin(response.url)] = robots
        host.crawl_delay = robots.crawl_delay(self.rules.agent) or 0.0
        # However long the delay, a site gets its first page.
        if host.crawl_delay < self.time_left / 2:
            host.next_turn = max(host.next_turn, monotonic() + host.crawl_delay)

    async def _download(self, order: Order, host: Host) -> Answer:
        await self._wait_for_turn(order, host)
        limit = min(self._config.max_bytes, self._bytes_left)
        limit = min(limit, self.rules.max_size or limit)
        request = self._request(order, host, limit)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            failure = failure_of_error(error, order.url, limit)
            if isinstance(failure, TooLarge):
                self._bytes_left -= limit
            raise failure from None
        self._bytes_left -= len(response.body)
        if 200 <= response.status < 300 and is_cut_short(response):
            raise ConnectionLost
        if "Set-Cookie" in response.headers:
            self._cookies.extract_cookies(response, request)
        if not (order.is_asset or order.is_robots):
            host.next_turn = max(host.next_turn, monotonic() + host.crawl_delay)
        if order.is_asset or 200 <= response.status < 300 or response.status in _REDIRECTS:
            return Answer(response, order.private and request.meta.get(IS_PRIVATE, False))
        if response.status in (429, 503):
            self._not_before = monotonic() + retry_after(response)
            if response.status == 429:
                host.next_turn = max(host.next_turn, self._not_before)
        raise failure_of_response(
            response,
            proxied=bool(request.meta.get("proxy")),
            passing=response.status in self.rules.retry_codes,
        )

    async def _wait_for_turn(self, order: Order, host: Host) -> None:
        if self._bytes_left <= 0:
            raise OutOfBudget(HTTP_ERROR, f"more than {self._config.site_bytes:,} bytes in all")
        now = monotonic()
        if now >= self._deadline:
            raise OutOfBudget(UNREACHABLE, f"not done within {self._config.site_timeout:g} s")
        if not order.is_asset:
            turn = max(now, host.next_turn, self._not_before)
            if turn >= self._deadline:
                raise OutOfBudget(BLOCKED, f"asks to wait {turn - now:.0f} s", refusal=True)
            if host.crawl_delay and not order.is_robots:
                host.next_turn = turn + host.crawl_delay
            if turn > now:
                await asyncio.sleep(turn - now)
        # Also true while the crawl is closing, which must not wait for ever new downloads.
        engine = self._crawler.engine
        while engine.paused or engine.needs_backout():
            with self.clock_stopped():
                await asyncio.sleep(0.05)

    def _request(self, order: Order, host: Host, byte_limit: int) -> Request:
        meta: dict[str, Any] = {
            **OWN_META,
            MAY_BE_PRIVATE: order.private,
            "download_slot": ASSET_SLOT if order.is_asset else host.name,
            "autothrottle_dont_adjust_delay": order.is_asset,
            "download_fail_on_dataloss": False,
            "download_maxsize": byte_limit,
            "download_timeout": max(0.1, min(self.rules.timeout, self.time_left)),
        }
        request = Request(
            urldefrag(order.url).url,
            method=order.method,
            headers=order.headers,
            body=order.body,
            meta=meta,
            dont_filter=True,
        )
        self._cookies.add_cookie_header(request)
        return request


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _location(response: Response) -> str | None:
    location = response.headers.get("Location")
    if not location:
        return None
    try:
        text = location.decode()
    except UnicodeDecodeError:
        text = safe_url_string(location, encoding="latin-1", path_encoding="latin-1")
    url = web_url(text, response.url)
    return urldefrag(url).url if url else None
