"""Fetch one page, within a time and a size."""

import time
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from scrapy_webstruct.errors import InputError, PageTooLargeError, WebstructError

MAX_BYTES = 10_000_000


class DownloadError(WebstructError, OSError):
    """A page could not be fetched."""


def download(url: str, headers: dict[str, str], timeout: float) -> bytes:
    if urlsplit(url).scheme not in ("http", "https"):
        raise InputError(f"{url!r} is not an http or https URL")
    request = urllib.request.Request(safe_url_string(url), headers=headers)
    deadline = time.monotonic() + timeout
    body = bytearray()
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            while chunk := response.read1(65536):
                body += chunk
                if len(body) > MAX_BYTES:
                    raise PageTooLargeError(f"{url} is larger than {MAX_BYTES:,} bytes")
                # The socket's own time-out starts again with each byte.
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            if response.length:
                raise ConnectionError("the page was cut short")
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise DownloadError(f"cannot download {url}: {error}") from None
    return bytes(body)
