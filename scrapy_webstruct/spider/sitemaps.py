"""Looking for contact pages in a site's sitemap."""

import codecs
import html
import re
import zlib
from collections.abc import Callable
from itertools import islice
from urllib.parse import urljoin

from scrapy_webstruct.site.scope import Scope
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.failures import Failure, OutOfBudget
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order

_MAX_FILES = 4
_MAX_URLS = 50_000
_MAX_BYTES = 50 * 1024 * 1024
# No XML parser: real sitemaps are often malformed, and entities must not expand.
_LOCATION = re.compile(
    rb"<(?:\w{1,9}:)?loc>\s{0,999}+(?:<!\[CDATA\[\s{0,999}+([^<>\s]{1,2000}?)\s{0,999}+\]\]>"
    rb"|([^<\s]{1,2000}))"
)
_TEXT_LINE = re.compile(rb"^[ \t]{0,9}(https?://\S{1,2000})", re.MULTILINE)
# XML has these only, and always with a semicolon: "&section=" is a parameter.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


async def sitemap_urls(
    fetcher: Fetcher,
    scope: Scope,
    home: str,
    *,
    private: bool,
    note_failure: Callable[[str, Failure], None],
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
        order = Order(waiting.pop(0), private, scope.contains, own_limit=_MAX_BYTES)
        try:
            is_index, urls = read_sitemap((await fetcher.fetch(order)).response.body)
        except Failure as failure:
            note_failure(order.url, failure)
            if isinstance(failure, OutOfBudget):
                break
            continue
        if is_index:
            parts = (web_url(url, home) for url in urls[:200])
            waiting += [url for url in parts if url and scope.contains(url)]
        else:
            found += urls
    return found[:_MAX_URLS]


def read_sitemap(body: bytes) -> tuple[bool, list[str]]:
    """Whether it is an index of other sitemaps, and its URLs."""
    body = _unzipped(body).removeprefix(codecs.BOM_UTF8)
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.decode("utf-16", "replace").encode()
    pattern = _LOCATION if b"<" in body[:2000] else _TEXT_LINE
    urls = [
        match[1].decode("utf-8", "replace") if match[1] else _unescaped(match[2])
        for match in islice(pattern.finditer(body), _MAX_URLS)
    ]
    return b"sitemapindex" in body[:2000], urls


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        return zlib.decompressobj(wbits=31).decompress(body, _MAX_BYTES)
    except zlib.error:
        return b""


def _unescaped(url: bytes) -> str:
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), url.decode("utf-8", "replace"))
