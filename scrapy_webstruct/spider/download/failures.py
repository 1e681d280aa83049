"""Why a page could not be had, in the words of the table's ``status`` and ``reason``."""

import time
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from urllib.parse import urlsplit

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Response
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname
from twisted.internet.error import ConnectError

from scrapy_webstruct.components.extension import declared_encoding
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.site.reports import BLOCKED, HTTP_ERROR, UNREACHABLE
from scrapy_webstruct.site.urls import is_ip_address
from scrapy_webstruct.spider.download.guard import PrivateAddress
from scrapy_webstruct.spider.download.outages import Reach

ALWAYS = 1000
WALL_CODES = (403, 405, 429, 503)
_WALL_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_NOT_CONNECTED = (
    ConnectError,
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Failure(Exception):
    """``retries`` is how often it is worth another try. A ``refusal`` holds for the whole site.

    ``is_elsewhere`` says that it came from an origin that has never answered.
    """

    is_elsewhere = False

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


class BotWall(Failure):
    def __init__(self, url: str, status_line: str = "") -> None:
        reason = f"a bot wall ({status_line})" if status_line else "a bot wall"
        super().__init__(BLOCKED, reason, url, refusal=True)


class WrongCertificate(Failure):
    def __init__(self) -> None:
        super().__init__(UNREACHABLE, "the certificate is for another name")


class NotPublic(Failure):
    def __init__(self, error: PrivateAddress, address: str) -> None:
        super().__init__(BLOCKED, f"not followed: {error}")
        self.address = address


class TimedOut(Failure):
    def __init__(self) -> None:
        super().__init__(UNREACHABLE, "timed out", retries=1)


class TooLarge(Failure):
    pass


class ConnectionLost(Failure):
    def __init__(self) -> None:
        super().__init__(UNREACHABLE, "the connection was lost", retries=ALWAYS)


class OutOfBudget(Failure):
    """The site has used up its time or its bytes, or asks for a longer wait than is left."""


class DeadEnd(Failure):
    """A redirect that goes round in a circle, leads to no web address or may not be followed."""

    def __init__(self, reason: str, url: str) -> None:
        super().__init__(HTTP_ERROR, reason, url)


class NotFollowed(Failure):
    """A redirect leads off the site, or to a page that was read already."""


def failure_of_error(error: Exception, url: str, byte_limit: int) -> Failure:
    message = str(error)
    if isinstance(error, PrivateAddress):
        return NotPublic(error, url)
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in message:
        return TooLarge(HTTP_ERROR, f"the page is larger than {byte_limit:,} bytes", url)
    if isinstance(error, exceptions.IgnoreRequest):
        return Failure(BLOCKED, message or "dropped by a downloader middleware")
    if isinstance(error, exceptions.CannotResolveHostError):
        return Failure(UNREACHABLE, "the name does not resolve", retries=1)
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Failure(UNREACHABLE, "connection refused", retries=1)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return TimedOut()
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


def has_wrong_certificate(response: Response) -> bool:
    """Only the name counts. An expired or self-signed certificate is still the site's own."""
    certificate = getattr(response.certificate, "original", None)
    host = urlsplit(response.url).hostname or ""
    if certificate is None or is_ip_address(host):
        return False
    try:
        verify_certificate_hostname(certificate.to_cryptography(), host)
    except (CertificateError, VerificationError, ValueError):
        return True
    return False


def is_marked_as_wall(response: Response) -> bool:
    return any(name in response.headers for name in _WALL_HEADERS)


def failure_of_response(response: Response, *, proxied: bool, passing: bool) -> Failure:
    """For a response that is neither a success nor a redirect."""
    code, url = response.status, response.url
    reason = f"HTTP {code} {_PHRASES.get(code, '')}".strip()
    if proxied and _comes_from_proxy(response):
        return Failure(UNREACHABLE, f"the proxy refused to connect ({reason})", retries=1)
    status = BLOCKED if code in (401, 403, 429) else HTTP_ERROR
    failure = ErrorPage(status, reason, url, retries=ALWAYS if passing else 0, refusal=code == 429)
    failure.code = code
    failure.html = decode_html(response.body[:200_000], declared_encoding(response))
    return failure


def reach_of(request: Request, outcome: Response | Exception) -> Reach:
    """What a download tells of our own network."""
    proxied = bool(request.meta.get("proxy"))
    if isinstance(outcome, Response):
        # Not all proxies mark a 503 as their own.
        is_proxys = _comes_from_proxy(outcome) or (outcome.status == 503 and _is_plain(outcome))
        return Reach.SILENCE if proxied and is_proxys else Reach.ANSWER
    if proxied and isinstance(outcome, _NOT_CONNECTED):
        return Reach.NO_PROXY
    is_silent = failure_of_error(outcome, request.url, 0).status == UNREACHABLE
    return Reach.SILENCE if is_silent else Reach.ANSWER


def _is_plain(response: Response) -> bool:
    return response.url.startswith("http:")


def _comes_from_proxy(response: Response) -> bool:
    """Over https a proxy refuses the tunnel; over http it answers in the site's place."""
    if not _is_plain(response):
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
