"""One site's downloads, within its limits: robots.txt, pace, redirects, retries, bytes, time.

Redirects and retries are made here and not by Scrapy's middlewares, so that each hop is checked
and each outcome comes back to the visit that asked.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urldefrag

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import ResponseDataLossError
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from w3lib.url import safe_url_string

from scrapy_webstruct.components.extension import WebstructExtension
from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site.reports import BLOCKED, EXCLUDED, HTTP_ERROR, UNREACHABLE
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.exchange import Exchange
from scrapy_webstruct.spider.download.failures import (
    WALL_CODES,
    BotWall,
    ConnectionLost,
    DeadEnd,
    ErrorPage,
    Failure,
    NotFollowed,
    OutOfBudget,
    TooLarge,
    WrongCertificate,
    failure_of_error,
    failure_of_response,
    has_wrong_certificate,
    is_cut_short,
    is_marked_as_wall,
    retry_after,
)
from scrapy_webstruct.spider.download.guard import IS_PRIVATE, MAY_BE_PRIVATE
from scrapy_webstruct.spider.download.hosts import Host, origin_of
from scrapy_webstruct.spider.download.memory import SMALL_PAGE, Reservation
from scrapy_webstruct.spider.download.outages import NetworkDownError
from scrapy_webstruct.spider.download.robots import Robots, ask_for_the_start_only
from scrapy_webstruct.spider.download.rules import OWN_META, Rules
from scrapy_webstruct.workers.parsing import ParsedPage

__all__ = ["ASSET_SLOT", "OWN_META", "Answer", "Fetcher", "Order"]

ASSET_SLOT = "webstruct-assets"
_REDIRECTS = (301, 302, 303, 307, 308)


class Order(NamedTuple):
    """One thing to fetch. ``private`` says that it may be at a private address.

    An asset is for the browser, which gets any status as its answer and follows redirects itself.
    ``own_limit`` is for what is no page, in place of the page's and the site's limits on bytes.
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
    referrer: str = ""
    own_limit: int = 0


class Answer(NamedTuple):
    """``private`` says that no public address was on the way, so its links may be private too."""

    response: Response
    private: bool


class Fetcher:
    """``listed_host`` is the site's host in the list. Use it in ``with``, once for each try."""

    def __init__(self, crawler: Crawler, rules: Rules, listed_host: str) -> None:
        self._crawler = crawler
        self._extension = WebstructExtension.of(crawler)
        self._config = self._extension.config
        self.rules = rules
        self.retries = rules.retries
        self.checks_certificates = True
        self._exchange = Exchange(crawler, rules, listed_host, self.clock_stopped)
        self._reservation = Reservation(rules.byte_pool)
        self._has_large_pages = False
        self._not_before = 0.0
        self._cookies = CookieJar()

    def __enter__(self) -> None:
        self._deadline = monotonic() + self._config.site_timeout
        self._bytes_left = self._config.site_bytes

    def __exit__(self, *_: object) -> None:
        self._reservation.shrink(0)

    def plan_last_try(self) -> bool:
        """Each request then goes out once. False if the site asks for too long a wait."""
        self.retries = 0
        self._exchange.is_expected_to_answer = False
        self.back_off(1)
        return self.rules.retries > 0 and self._not_before < monotonic() + self._config.site_timeout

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
        return self.rules.host(url).robots.get(origin_of(url), self.rules.no_robots).sitemaps

    async def parse(self, response: Response, url: str) -> ParsedPage:
        with self.clock_stopped():
            return await self._extension.parse_response(response, url)

    async def outline_of(self, page: ErrorPage) -> Outline:
        with self.clock_stopped():
            return (await self._extension.parse(page.html, page.url)).outline

    async def fetch(self, order: Order) -> Answer:
        """A successful response, after any redirects, or else a Failure."""
        for _ in range(self.rules.redirects + 1):
            answer = await self._fetch_hop(order)
            response = answer.response
            if order.is_asset or response.status not in _REDIRECTS:
                return answer
            url = _location(response)
            if url is None:
                raise DeadEnd("redirects to no http or https address", order.url)
            if not (self.rules.follows_redirects or order.is_robots):
                raise DeadEnd(f"redirects to {url}, and redirects are off", order.url)
            if not order.follows(url):
                raise NotFollowed(HTTP_ERROR, f"redirects to {url}", order.url)
            if response.status < 307:
                order = order._replace(method="GET", body=None)
            order = order._replace(url=url, private=answer.private, headers=None)
        raise DeadEnd("too many redirects", order.url)

    async def _fetch_hop(self, order: Order) -> Answer:
        if self._config.excludes(order.url):
            raise Failure(BLOCKED, EXCLUDED, refusal=True)
        host = self.rules.host(order.url)
        if self.rules.obeys_robots and not order.is_robots:
            robots = await self._robots(order, host)
            if not robots.allows(order.url):
                self._crawler.stats.inc_value("robotstxt/forbidden")
                raise Failure(BLOCKED, "forbidden by robots.txt", order.url, refusal=True)
        tries = 0
        while True:
            tries += 1
            try:
                return await self._download(order, host)
            except Failure as failure:
                allowed = min(failure.retries, self.retries, 1 if order.is_robots else tries)
                if failure.status == UNREACHABLE and not order.reconnects:
                    raise
                if tries > allowed or not self.back_off(tries):
                    raise
                self._crawler.stats.inc_value("retry/count")

    async def _robots(self, order: Order, host: Host) -> Robots:
        origin = origin_of(order.url)
        if origin in host.robots:
            return host.robots[origin]
        with self.clock_stopped():
            await host.robots_lock.acquire()
        try:
            if origin not in host.robots:
                await self._load_robots(order, origin, host)
        finally:
            host.robots_lock.release()
        return host.robots.get(origin, self.rules.no_robots)

    async def _load_robots(self, order: Order, origin: str, host: Host) -> None:
        url = f"{origin}/robots.txt"
        robots_order = Order(url, order.private, reconnects=order.reconnects, is_robots=True)
        try:
            response = (await self.fetch(robots_order)).response
        except Failure as failure:
            if isinstance(failure, ConnectionLost):
                # Some servers hang up on robots.txt alone. Once may be chance.
                if origin in host.hung_up_on_robots:
                    host.robots[origin] = self.rules.no_robots
                    return
                host.hung_up_on_robots.add(origin)
            if failure.status == UNREACHABLE or isinstance(failure, OutOfBudget):
                raise
            if _hides_rules(failure):
                reason = f"robots.txt cannot be had, which forbids the site for now ({failure})"
                retries = failure.retries
                raise Failure(BLOCKED, reason, order.url, retries=retries, refusal=True) from None
            # Without a URL it was we who refused, and a start URL may yet get an answer.
            if failure.url:
                host.robots[origin] = self.rules.no_robots
            return
        robots = host.robots[origin] = Robots(self._crawler, response.body)
        if response.url.endswith("/robots.txt") and self.rules.host(response.url) is host:
            host.robots[origin_of(response.url)] = robots
        host.crawl_delay = robots.crawl_delay
        # However long the delay, a site gets its first page.
        if host.crawl_delay < self.time_left / 2:
            host.next_turn = max(host.next_turn, monotonic() + host.crawl_delay)

    async def _download(self, order: Order, host: Host) -> Answer:
        request, response = await self._send_within_memory(order, host)
        if self.checks_certificates and not order.is_asset and has_wrong_certificate(response):
            raise WrongCertificate
        is_success = 200 <= response.status < 300
        if is_success and is_cut_short(response) and not order.is_robots:
            raise self._failure(ResponseDataLossError(), order, 0)
        if self.rules.keeps_cookies and "Set-Cookie" in response.headers:
            self._cookies.extract_cookies(response, request)
        if not (order.is_asset or order.is_robots):
            host.next_turn = max(host.next_turn, monotonic() + host.crawl_delay)
            if is_success and is_marked_as_wall(response):
                raise BotWall(response.url)
        if order.is_asset or is_success or response.status in _REDIRECTS:
            return Answer(response, order.private and request.meta.get(IS_PRIVATE, False))
        if response.status in (429, 503):
            self._not_before = monotonic() + retry_after(response)
            if response.status == 429:
                host.next_turn = max(host.next_turn, self._not_before)
        raise await self._failure_of_status(order, request, response)

    async def _failure_of_status(
        self, order: Order, request: Request, response: Response
    ) -> Failure:
        failure = failure_of_response(
            response,
            proxied=bool(request.meta.get("proxy")),
            passing=response.status in self.rules.retry_codes,
        )
        failure.is_elsewhere = origin_of(order.url) not in self._exchange.answered
        may_be_wall = response.status in WALL_CODES and not order.is_robots
        if not (may_be_wall and isinstance(failure, ErrorPage)):
            return failure
        if is_marked_as_wall(response) or (await self.outline_of(failure)).is_bot_wall():
            return BotWall(failure.url, failure.reason)
        return failure

    async def _send_within_memory(self, order: Order, host: Host) -> tuple[Request, Response]:
        limit = order.own_limit or min(self._config.max_bytes, self._bytes_left)
        limit = min(limit, self.rules.max_size or limit)
        if limit <= SMALL_PAGE or order.is_asset or order.is_robots:
            return await self._send(order, host, limit)
        self._reservation.shrink(0)
        await self._wait_for_turn(order, host, takes_it=False)
        if not (self._has_large_pages or self._reservation.take_if_plenty(limit)):
            bytes_left = self._bytes_left
            try:
                return await self._send(order, host, SMALL_PAGE)
            except TooLarge:
                self._bytes_left, self._has_large_pages = bytes_left, True
        if self._has_large_pages:
            with self.clock_stopped():
                await self._reservation.take(limit)
        size = 0
        try:
            request, response = await self._send(order, host, limit)
            size = len(response.body)
        finally:
            self._reservation.shrink(size)
        self._has_large_pages = size > SMALL_PAGE and not order.own_limit
        return request, response

    async def _send(self, order: Order, host: Host, limit: int) -> tuple[Request, Response]:
        await self._wait_for_turn(order, host)
        request = self._request(order, host, limit)
        send = self._exchange.send_at_once if order.is_asset else self._exchange.send
        is_counted = not (order.own_limit or order.is_robots)
        try:
            response = await send(request)
        except NetworkDownError:
            raise
        except Exception as error:
            is_too_large = isinstance(self._failure(error, order, limit), TooLarge)
            self._bytes_left -= limit if is_counted and is_too_large else 0
            # Kept in a variable, it would hold its callers' pages until garbage is collected.
            raise self._failure(error, order, limit) from None
        self._bytes_left -= len(response.body) if is_counted else 0
        return request, response

    def _failure(self, error: Exception, order: Order, limit: int) -> Failure:
        failure = failure_of_error(error, order.url, limit)
        failure.is_elsewhere = origin_of(order.url) not in self._exchange.answered
        if not isinstance(error, self.rules.retry_errors):
            failure.retries = 0
        return failure

    async def _wait_for_turn(self, order: Order, host: Host, *, takes_it: bool = True) -> None:
        if self._bytes_left <= 0:
            raise OutOfBudget(HTTP_ERROR, f"more than {self._config.site_bytes:,} bytes in all")
        now = monotonic()
        if now >= self._deadline:
            raise OutOfBudget(UNREACHABLE, f"not done within {self._config.site_timeout:g} s")
        if not order.is_asset:
            turn = max(now, host.next_turn, self._not_before)
            if turn >= self._deadline:
                raise OutOfBudget(BLOCKED, f"asks to wait {turn - now:.0f} s", refusal=True)
            if takes_it and host.crawl_delay and not order.is_robots:
                host.next_turn = turn + host.crawl_delay
            if turn > now:
                await asyncio.sleep(turn - now)
        else:
            with self.clock_stopped():
                await self.rules.wait_for_engine()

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
        url = urldefrag(order.url).url
        request = Request(
            url, method=order.method, headers=order.headers, body=order.body, meta=meta
        )
        if order.is_robots:
            ask_for_the_start_only(request)
        self.rules.add_referer(request, order.referrer)
        self._cookies.add_cookie_header(request)
        return request


def _hides_rules(failure: Failure) -> bool:
    """Whether there may be a robots.txt behind this failure. A 4xx says that there is none."""
    if isinstance(failure, ErrorPage):
        return failure.code >= 500 or failure.code == 429
    return isinstance(failure, TooLarge)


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
