"""Running a page's scripts in Chromium. All that they ask for is fetched by the site's fetcher."""

import asyncio
import logging
from base64 import b64decode, b64encode
from contextlib import suppress
from http.client import responses
from itertools import count
from time import monotonic
from typing import Any
from urllib.parse import urldefrag

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as BrowserError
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

_NEEDED = ("Script", "XHR", "Fetch")
_METHODS = ("GET", "HEAD", "OPTIONS", "POST")
_SENT_HEADERS = ("accept", "authorization", "content-type", "origin", "referer")
_SENT_PREFIXES = ("access-control-", "x-")
# The body is decoded by now, and the cookies are the fetcher's.
_SPENT_HEADERS = (b"content-encoding", b"content-length", b"set-cookie", b"transfer-encoding")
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
    """Stands in for the network of one browser page.

    It speaks Chromium's own protocol, as Playwright's routes grant every cross-origin request and
    never see where a redirect leads.
    """

    def __init__(self, fetcher: Fetcher, order: Order, html: str) -> None:
        self.order = order
        self.seconds = max(1.0, min(fetcher.rules.timeout, fetcher.time_left))
        self.url = self.content = ""
        self._fetcher = fetcher
        self._html: str | None = html
        self._page: Page | None = None
        self._main_frame = ""
        self._private_after: dict[str, bool] = {}
        self._assets = 0
        self._in_flight = 0
        self._last_busy = monotonic()

    async def attach(self, page: Page, request: Request) -> None:
        self._page = page
        await page.unroute_all()
        session = await page.context.new_cdp_session(page)
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda paused: self._answer(session, paused))
        await session.send("Fetch.enable")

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

    async def _answer(self, session: CDPSession, paused: dict[str, Any]) -> None:
        self._in_flight += 1
        try:
            response = await self._response_to(paused)
            request = {"requestId": paused["requestId"]}
            # The page may be closed by the time its answer is there.
            with suppress(BrowserError):
                if response is not None:
                    with suppress(BrowserError):  # Chromium refuses a malformed status or header.
                        await session.send("Fetch.fulfillRequest", request | _parts_of(response))
                        return
                await session.send("Fetch.failRequest", request | {"errorReason": "Failed"})
        finally:
            self._in_flight -= 1
            self._last_busy = monotonic()

    async def _response_to(self, paused: dict[str, Any]) -> Response | None:
        is_navigation = paused["resourceType"] == "Document"
        if is_navigation and self._html is not None:
            body, self._html = self._html.encode("utf-8", "replace"), None
            return Response(self.order.url, headers={"Content-Type": _HTML}, body=body)
        if order := self._order_for(paused):
            self._assets += 1
            with suppress(Failure):
                answer = await self._fetcher.fetch(order)
                self._private_after[paused["requestId"]] = answer.private
                if not is_navigation:
                    return answer.response
                # Other headers could turn the page into a download.
                kind = answer.response.headers.get("Content-Type") or _HTML
                return answer.response.replace(headers={"Content-Type": kind})
        # On a 204 the browser stays where it is.
        return Response(self.order.url, status=204) if is_navigation else None

    def _order_for(self, paused: dict[str, Any]) -> Order | None:
        request = paused["request"]
        url = web_url(urldefrag(request["url"]).url)
        if url is None or self._assets >= _MAX_ASSETS:
            return None
        if paused["resourceType"] == "Document":
            is_wanted = paused["frameId"] == self._main_frame and request["method"] == "GET"
            return self.order._replace(url=url) if is_wanted and self.order.follows(url) else None
        if paused["resourceType"] not in _NEEDED or request["method"] not in _METHODS:
            return None
        headers = {
            name: value
            for name, value in request["headers"].items()
            if name.lower() in _SENT_HEADERS or name.lower().startswith(_SENT_PREFIXES)
        }
        parts = request.get("postDataEntries", ())
        return Order(
            url,
            self._private_after.get(paused.get("redirectedRequestId", ""), self.order.private),
            reconnects=False,
            is_asset=True,
            method=request["method"],
            headers=headers,
            body=b"".join(b64decode(part.get("bytes", "")) for part in parts),
        )


def _parts_of(response: Response) -> dict[str, Any]:
    headers = [
        {"name": name.decode("latin-1"), "value": value.decode("utf-8", "replace")}
        for name, values in response.headers.items()
        if name.lower() not in _SPENT_HEADERS
        for value in values
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": responses.get(response.status, "Unknown"),
        "responseHeaders": headers,
        "body": b64encode(response.body).decode(),
    }


async def _shows(page: Page, signs: str) -> bool:
    try:
        return bool(await page.evaluate(signs))
    except BrowserError:
        return not page.is_closed()  # It is between two documents.
