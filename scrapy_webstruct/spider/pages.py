"""Fetching one page, through whatever forwards the reader to it, and with its included parts."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, Self
from urllib.parse import urldefrag

from scrapy.http import Response

from scrapy_webstruct.components.extension import declared_encoding
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline, refresh_target
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.scope import page_key
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider import scripts
from scrapy_webstruct.spider.download.failures import BotWall, DeadEnd, Failure
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order
from scrapy_webstruct.spider.download.memory import SMALL_PAGE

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
    result: Result | None
    entity_counts: Counter[str] | None

    @classmethod
    async def of(cls, fetcher: Fetcher, url: str, response: Response, private: bool) -> Self:
        parsed = await fetcher.parse(response, url)
        if parsed.error:
            raise Failure(reports.HTTP_ERROR, f"could not be read: {parsed.error}", url)
        read = parsed.html, parsed.outline, parsed.result, parsed.entity_counts
        return cls(url, response, private, *read)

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
        page_url = f"{response.url}#{route}" if route else response.url
        page = await FetchedPage.of(fetcher, page_url, response, private)
        if page.outline.is_bot_wall():
            raise BotWall(page.url)
        header = (response.headers.get("Refresh") or b"").decode("latin-1")
        refresh = refresh_target(header) or page.outline.refresh
        href = refresh if refresh and fetcher.rules.follows_refresh else forward(page)
        url = urldefrag(web_url(href, page.url) or "").url if href else None
        # A full page that forwards to a dead address is still worth reading.
        may_stay = not page.outline.is_short()
        if not url or url == response.url or not order.follows(url):
            return page
        order = order._replace(url=url, private=private, referrer=response.url)
    raise DeadEnd("too many redirects", order.url)


async def with_included_parts(
    fetcher: Fetcher,
    page: FetchedPage,
    is_own: Callable[[str], bool],
    note_failure: Callable[[str, Failure], None],
) -> FetchedPage:
    """The page, followed by the footer and the header that its scripts would bring in."""

    def own_urls(hrefs: list[str]) -> list[str]:
        urls = filter(None, (web_url(href, page.base) for href in hrefs[:50]))
        return [url for url in urls if is_own(url) and page_key(url) != page_key(page.url)]

    async def text_of(url: str) -> str:
        order = Order(url, page.private, is_own, referrer=page.url, own_limit=SMALL_PAGE)
        try:
            response, _ = await fetcher.fetch(order)
        except Failure as failure:
            note_failure(url, failure)
            return ""
        text = decode_html(response.body, declared_encoding(response))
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
    return await FetchedPage.of(fetcher, page.url, response, page.private)
