"""Fetching one page, through whatever forwards the reader to it, and with its included parts."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urldefrag

from scrapy.http import HtmlResponse, Response

from scrapy_webstruct.components.extension import header_encoding
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline, refresh_target
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.scope import page_key
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider import scripts
from scrapy_webstruct.spider.download.failures import BOT_WALL, Failure
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order

_MAX_FORWARDS = 3
_MAX_SCRIPTS = 2
_MAX_PARTS = 2


class FetchedPage(NamedTuple):
    """``url`` differs from the response's only by a script's route, such as ``#/contact``."""

    url: str
    response: Response
    private: bool
    html: str
    outline: Outline

    @classmethod
    def of(cls, url: str, response: Response, private: bool) -> "FetchedPage":
        is_html = isinstance(response, HtmlResponse)
        html = decode_html(response.body, header_encoding(response)) if is_html else ""
        return cls(url, response, private, html, Outline(html))

    @property
    def base(self) -> str:
        return web_url(self.outline.base, self.url) or self.url


async def fetch_page(
    fetcher: Fetcher, order: Order, forward: Callable[[FetchedPage], str | None] = lambda page: None
) -> FetchedPage:
    """``forward`` tells where a page leads that has no ``Refresh`` but only passes readers on."""
    route = urldefrag(order.url).fragment
    page, may_stay = None, False
    for _ in range(_MAX_FORWARDS + 1):
        try:
            response, private = await fetcher.fetch(order)
        except Failure:
            if page is None or not may_stay:
                raise
            return page
        page = FetchedPage.of(
            f"{response.url}#{route}" if route else response.url, response, private
        )
        if page.outline.is_bot_wall():
            raise Failure(reports.BLOCKED, BOT_WALL, page.url, refusal=True)
        header = (response.headers.get("Refresh") or b"").decode("latin-1")
        href = refresh_target(header) or page.outline.refresh_target() or forward(page)
        url = urldefrag(web_url(href, page.url) or "").url if href else None
        # A full page that forwards to a dead address is still worth reading.
        may_stay = not page.outline.is_short()
        if not url or url == response.url or not order.follows(url):
            return page
        order = order._replace(url=url, private=private)
    raise Failure(reports.HTTP_ERROR, "too many redirects", order.url)


async def with_included_parts(
    fetcher: Fetcher, page: FetchedPage, is_own: Callable[[str], bool]
) -> FetchedPage:
    """The page, followed by the footer and the header that its scripts would bring in."""

    def own_urls(hrefs: list[str]) -> list[str]:
        urls = filter(None, (web_url(href, page.base) for href in hrefs[:50]))
        return [url for url in urls if is_own(url) and page_key(url) != page_key(page.url)]

    async def text_of(url: str) -> str:
        try:
            response, _ = await fetcher.fetch(Order(url, page.private, is_own))
        except Failure:
            return ""
        text = decode_html(response.body, header_encoding(response))
        # Some servers answer every path with the front page.
        return "" if text == page.html else text

    parts = []
    files = own_urls(scripts.included_files(page.outline))
    for url in own_urls(scripts.includer_scripts(page.outline))[:_MAX_SCRIPTS]:
        if files:
            break
        script = await text_of(url)
        files = own_urls(scripts.files_loaded_by(script))
        parts.append(scripts.markup_written_by(script))
    parts += [await text_of(url) for url in files[:_MAX_PARTS]]
    if not any(parts):
        return page
    html = "\n".join([page.html, *filter(None, parts)])
    headers = {"Content-Type": "text/html; charset=utf-8"}
    body = html.encode("utf-8", "replace")
    response = page.response.replace(body=body, headers=headers, encoding="utf-8")
    return FetchedPage.of(page.url, response, page.private)
