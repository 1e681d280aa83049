"""Looking for contact pages in a site's sitemap."""

import html
import re
import zlib
from itertools import islice
from urllib.parse import urljoin

from scrapy_webstruct.site.scope import Scope
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.failures import Failure, OutOfBudget
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order

_MAX_FILES = 4
_MAX_URLS = 50_000
# No XML parser: real sitemaps are often malformed, and entities must not expand.
_LOCATION = re.compile(rb"<(?:\w{1,9}:)?loc>\s{0,99}(?:<!\[CDATA\[)?([^<\]\s]{1,2000})")
_TEXT_LINE = re.compile(rb"^(https?://\S{1,2000})", re.MULTILINE)


async def sitemap_urls(
    fetcher: Fetcher, scope: Scope, home: str, *, private: bool, max_bytes: int
) -> list[str]:
    named = (web_url(url, home) for url in fetcher.sitemaps_of(home))
    waiting = [url for url in named if url and scope.contains(url)]
    waiting = waiting or [urljoin(home, f"{scope.path}/sitemap.xml")]
    found: list[str] = []
    for _ in range(_MAX_FILES):
        # An index lists posts and products too; contact pages are among the plain pages.
        waiting.sort(key=lambda url: "page" not in url.rpartition("/")[2])
        if not waiting or len(found) >= _MAX_URLS or not scope.contains(waiting[0]):
            break
        try:
            answer = await fetcher.fetch(Order(waiting.pop(0), private, scope.contains))
        except OutOfBudget:
            break
        except Failure:
            continue
        body = _unzipped(answer.response.body, max_bytes)
        urls = _urls_in(body)
        if b"sitemapindex" in body[:2000]:
            parts = (web_url(url, home) for url in urls[:200])
            waiting += [url for url in parts if url and scope.contains(url)]
        else:
            found += urls
    return found[:_MAX_URLS]


def _unzipped(body: bytes, max_bytes: int) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        return zlib.decompressobj(wbits=31).decompress(body, max_bytes)
    except zlib.error:
        return b""


def _urls_in(body: bytes) -> list[str]:
    pattern = _LOCATION if b"<" in body[:200] else _TEXT_LINE
    matches = islice(pattern.finditer(body), _MAX_URLS)
    return [html.unescape(match[1].decode("utf-8", "replace")) for match in matches]
