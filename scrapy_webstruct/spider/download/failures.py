"""Why a page could not be had, in the words of the table's ``status`` and ``reason``."""

import time
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Response

from scrapy_webstruct.components.extension import header_encoding
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site.reports import BLOCKED, HTTP_ERROR, UNREACHABLE
from scrapy_webstruct.spider.download.guard import PrivateAddress

ALWAYS = 1000
BOT_WALL = "a bot wall"
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Failure(Exception):
    """``retries`` is how often it is worth another try. A ``refusal`` holds for the whole site."""

    def __init__(
        self, status: str, reason: str, url: str = "", *, retries: int = 0, refusal: bool = False
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.url = url
        self.retries = retries
        self.refusal = refusal


class ErrorPage(Failure):
    """``html`` is the start of the page that came with an error status."""

    code = 0
    html = ""


class TooLarge(Failure):
    pass


class ConnectionLost(Failure):
    def __init__(self) -> None:
        super().__init__(UNREACHABLE, "the connection was lost", retries=ALWAYS)


class OutOfBudget(Failure):
    """The site has used up its time or its bytes, or asks for a longer wait than is left."""


class NotFollowed(Failure):
    """A redirect leads off the site, or to a page that was read already."""


def failure_of_error(error: Exception, url: str, byte_limit: int) -> Failure:
    message = str(error)
    if isinstance(error, PrivateAddress):
        return Failure(BLOCKED, f"not followed: {error}")
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in message:
        return TooLarge(HTTP_ERROR, f"the page is larger than {byte_limit:,} bytes", url)
    if isinstance(error, exceptions.IgnoreRequest):
        return Failure(BLOCKED, message or "dropped by a downloader middleware")
    if isinstance(error, exceptions.CannotResolveHostError):
        return Failure(UNREACHABLE, "the name does not resolve", retries=1)
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Failure(UNREACHABLE, "connection refused", retries=1)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return Failure(UNREACHABLE, "timed out", retries=1)
    if isinstance(error, TunnelError):
        return Failure(UNREACHABLE, "the proxy refused to connect", retries=1)
    if "SSL" in message:
        return Failure(UNREACHABLE, "no TLS connection")
    if isinstance(error, exceptions.DownloadFailedError | exceptions.ResponseDataLossError):
        return ConnectionLost()
    if _is_from_decompression(error):
        return Failure(HTTP_ERROR, "the page cannot be decompressed", url)
    return Failure(UNREACHABLE, f"{type(error).__name__}: {message[:200]}", retries=1)


def _is_from_decompression(error: Exception) -> bool:
    # By name, as the packages for Brotli and Zstandard differ with the installation.
    return any(name in type(error).__module__ for name in ("gzip", "zlib", "brotli", "zstd"))


def is_cut_short(response: Response) -> bool:
    """Some servers announce more bytes than their whole page has."""
    return "dataloss" in response.flags and b"</html>" not in response.body[-1000:].lower()


def failure_of_response(response: Response, *, proxied: bool, passing: bool) -> Failure:
    """For a response that is neither a success nor a redirect."""
    code, url = response.status, response.url
    reason = f"HTTP {code} {_PHRASES.get(code, '')}".strip()
    if proxied and _comes_from_proxy(response):
        return Failure(UNREACHABLE, f"the proxy refused to connect ({reason})", retries=1)
    html = decode_html(response.body[:200_000], header_encoding(response))
    is_wall = "cf-mitigated" in response.headers
    if code in (403, 405, 429, 503) and (is_wall or Outline(html).is_bot_wall()):
        return Failure(BLOCKED, f"{BOT_WALL} ({reason})", url, refusal=True)
    status = BLOCKED if code in (401, 403, 429) else HTTP_ERROR
    failure = ErrorPage(status, reason, url, retries=ALWAYS if passing else 0, refusal=code == 429)
    failure.code, failure.html = code, html
    return failure


def _comes_from_proxy(response: Response) -> bool:
    """Over https a proxy refuses the tunnel; over http it answers in the site's place."""
    if response.url.startswith("https:"):
        return False
    is_marked = b"error=" in (response.headers.get("Proxy-Status") or b"")
    return is_marked or "X-Squid-Error" in response.headers or response.status in (407, 502, 504)


def retry_after(response: Response) -> float:
    """The seconds that ``Retry-After`` asks for, as a number or a date; 0 without one."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()[:100]
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    try:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
