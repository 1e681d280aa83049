"""Running a page's scripts in Chromium. All that they ask for is fetched by the site's fetcher."""

import asyncio
import logging
from contextlib import suppress
from itertools import count
from time import monotonic
from urllib.parse import urldefrag

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.page import PageMethod

from scrapy_webstruct.site.reports import NEEDS_JAVASCRIPT
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.browser import BROWSER_SLOT, PAGES_AT_ONCE
from scrapy_webstruct.spider.download.failures import Failure
from scrapy_webstruct.spider.download.fetcher import OWN_META, Fetcher, Order

logger = logging.getLogger(__name__)

_NEEDED = ("script", "xhr", "fetch")
_MAX_ASSETS = 100
_QUIET_SECONDS = 0.75
_GRACE_SECONDS = 20.0
# A page that is still blank may be waiting for a timer.
_BLANK_SECONDS = 4.0
_IS_LOADING = "document.readyState == 'loading'"
_IS_BLANK = f"{_IS_LOADING} || /^(loading.{{0,20}})?$/i.test(document.body?.innerText.trim() ?? '')"
_HTML = "text/html; charset=utf-8"


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._places = asyncio.Semaphore(PAGES_AT_ONCE)
        self._numbers = count()

    async def render(self, fetcher: Fetcher, order: Order, html: str) -> Response:
        """The page at ``order.url``, whose source is ``html``, once its scripts have run."""
        with fetcher.clock_stopped():
            await self._places.acquire()
        tab = _Tab(fetcher, order, html)
        try:
            async with asyncio.timeout(tab.seconds + _GRACE_SECONDS):
                await self._crawler.engine.download_async(self._request(tab))
        except Exception as error:
            cause = str(error).partition("\n")[0][:200] or "timed out"
            logger.warning("Could not render %s: %s", order.url, cause)
            raise Failure(NEEDS_JAVASCRIPT, f"rendering failed: {cause}") from None
        finally:
            try:
                await tab.close()
            finally:
                self._places.release()
        self._crawler.stats.inc_value("webstruct/rendered")
        url = web_url(tab.url)
        if url is None or not order.follows(url):
            raise Failure(NEEDS_JAVASCRIPT, "rendering failed: its scripts left the page")
        return HtmlResponse(
            url, body=tab.content.encode("utf-8", "replace"), headers={"Content-Type": _HTML}
        )

    def _request(self, tab: "_Tab") -> Request:
        meta = {
            **OWN_META,
            "autothrottle_dont_adjust_delay": True,
            "dont_cache": True,
            "download_slot": BROWSER_SLOT,
            "playwright": True,
            # A context of its own keeps one site's storage and pop-ups from the next.
            "playwright_context": f"webstruct-{next(self._numbers)}",
            "playwright_context_kwargs": {
                "accept_downloads": False,
                "service_workers": "block",
                "user_agent": self._crawler.settings["USER_AGENT"],
            },
            "playwright_page_init_callback": tab.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 1000 * tab.seconds},
            "playwright_page_methods": [PageMethod(tab.settle)],
        }
        return Request(tab.order.url, meta=meta, dont_filter=True)


class _Tab:
    """Stands in for the network of one browser page."""

    def __init__(self, fetcher: Fetcher, order: Order, html: str) -> None:
        self.order = order
        self.seconds = max(1.0, min(fetcher.rules.timeout, fetcher.time_left))
        self.url = self.content = ""
        self._fetcher = fetcher
        self._html: str | None = html
        self._page: Page | None = None
        self._assets = 0
        self._in_flight = 0
        self._last_busy = monotonic()

    async def attach(self, page: Page, request: Request) -> None:
        self._page = page
        await page.route("**", self._answer)

    async def settle(self, page: Page) -> None:
        """Take the page once it is quiet. Its load event never comes if it tried to leave."""
        self._last_busy = monotonic()
        start = monotonic()
        while monotonic() < min(start + self.seconds, self._last_busy + _QUIET_SECONDS):
            await asyncio.sleep(0.1)
            signs = _IS_BLANK if monotonic() < start + _BLANK_SECONDS else _IS_LOADING
            if self._in_flight or await _shows(page, signs):
                self._last_busy = monotonic()
        self.url, self.content = page.url, await page.content()
        # scrapy-playwright would now wait for that event.
        await page.goto("about:blank")

    async def close(self) -> None:
        self._assets = _MAX_ASSETS
        if self._page:
            with suppress(Exception):
                await asyncio.wait_for(self._page.context.close(), _GRACE_SECONDS)

    async def _answer(self, route: Route) -> None:
        self._in_flight += 1
        try:
            # The page may be closed by the time its answer is there.
            with suppress(BrowserError):
                await self._serve(route)
        finally:
            self._in_flight -= 1
            self._last_busy = monotonic()

    async def _serve(self, route: Route) -> None:
        request = route.request
        is_navigation = request.is_navigation_request()
        if is_navigation and self._html is not None:
            body, self._html = self._html.encode("utf-8", "replace"), None
            await route.fulfill(content_type=_HTML, body=body)
            return
        order = self._order_for(route)
        try:
            response = (await self._fetcher.fetch(order)).response if order else None
        except Failure:
            response = None
        if response is not None:
            kind = (response.headers.get("Content-Type") or b"").decode("latin-1")
            await route.fulfill(status=response.status, content_type=kind, body=response.body)
        elif is_navigation:
            await route.fulfill(status=204)  # The browser then stays where it is.
        else:
            await route.abort()

    def _order_for(self, route: Route) -> Order | None:
        request = route.request
        url = web_url(urldefrag(request.url).url)
        if url is None or self._assets >= _MAX_ASSETS:
            return None
        if request.is_navigation_request():
            is_wanted = request.frame.parent_frame is None and request.method == "GET"
            order = self.order._replace(url=url) if is_wanted and self.order.follows(url) else None
        elif request.resource_type in _NEEDED and request.method in ("GET", "POST"):
            headers = {
                name: value
                for name, value in request.headers.items()
                if name in ("accept", "authorization", "content-type", "origin", "referer")
                or name.startswith("x-")
            }
            order = Order(
                url,
                self.order.private,
                reconnects=False,
                is_asset=True,
                method=request.method,
                headers=headers,
                body=request.post_data_buffer,
            )
        else:
            order = None
        self._assets += order is not None
        return order


async def _shows(page: Page, signs: str) -> bool:
    try:
        return bool(await page.evaluate(signs))
    except BrowserError:
        return not page.is_closed()  # It is between two documents.
