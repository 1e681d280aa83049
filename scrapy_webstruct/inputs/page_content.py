"""One saved page: reading its bytes, also from gzip or MHTML, and telling it from other files."""

import gzip
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrapy_webstruct.errors import InputError, PageTooLargeError

HTML_TYPES = ("text/html", "application/xhtml+xml")
HEAD_BYTES = 1024
# A long title or address can stand before the content type.
_MHTML_HEAD_BYTES = 16_384
_GZIP = b"\x1f\x8b"
_HTML_START = re.compile(rb"[^<]{0,20}(?:<[?!][^>]*>\s*)*<(?:!doctype\s+html|html)", re.IGNORECASE)
_BINARY_START = re.compile(
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|PK\x03\x04|\xd0\xcf|\x28\xb5/\xfd"
)
_MHTML_START = re.compile(rb"(?=[\w-]+:).*?^Content-Type:\s*multipart/related", re.I | re.S | re.M)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a]")


class NotHtmlError(InputError):
    """A file in a folder, or a response in an archive, that is passed over without a word."""


class RevisitError(NotHtmlError):
    """An archive's note that a page was as before. The page is in an earlier record."""


class TruncatedError(InputError):
    """An archive holds only a part of the page, whose last value may be cut in two."""


@dataclass(frozen=True)
class SavedPage:
    """``content`` is the page, its file, or why it cannot be had."""

    name: str
    content: bytes | Path | Exception
    url: str | None = None
    encoding: str | None = None
    saved_at: str = ""


def page_bytes(page: SavedPage, max_bytes: int) -> tuple[bytes, str | None, str | None]:
    """The page, its URL and its charset, as an extractor is given them."""
    data, url, encoding = page.content, page.url, page.encoding
    if isinstance(data, Exception):
        raise data
    if isinstance(data, Path):
        if data.stat().st_size > max_bytes:
            raise PageTooLargeError
        with data.open("rb") as file:
            data = read_page(unzipped(file), max_bytes)
    if _MHTML_START.match(data[:_MHTML_HEAD_BYTES]):
        data, own_url, encoding = _mhtml_page(data)
        url = url if url and not url.startswith("file:") else own_url or url
    elif _is_binary(data[:HEAD_BYTES]):
        raise InputError("not an HTML page")
    return data, url, encoding


def begins_like_html(data: bytes) -> bool:
    return _HTML_START.match(data[:HEAD_BYTES]) is not None


def _is_binary(head: bytes) -> bool:
    has_markup = re.search(rb"<\0*[a-z!]\0*[a-z1-6>\s-]", head[:200], re.IGNORECASE)
    has_noise = len(_CONTROL_BYTES.findall(head)) > len(head) // 20
    return bool(_BINARY_START.match(head)) or (has_noise and not has_markup)


class _Unzipper(gzip.GzipFile):
    """Unlike warcio's own, it also reads an archive that was zipped as a whole."""

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(size) if size and size > 0 else super().read(size)
        except EOFError:
            # warcio would take that for the proper end of the archive.
            raise InputError("the file is cut short") from None


def unzipped(file: Any) -> Any:
    stream = file if hasattr(file, "peek") else io.BufferedReader(file)
    return _Unzipper(fileobj=stream, mode="rb") if stream.peek(2).startswith(_GZIP) else stream


def read_page(stream: Any, max_bytes: int) -> bytes:
    data = bytearray()
    while block := stream.read(1 << 16):
        data += block
        if len(data) > max_bytes:
            raise PageTooLargeError
    return bytes(data)


def _mhtml_page(data: bytes) -> tuple[bytes, str | None, str | None]:
    """The page, its URL and its charset, from what a browser saves as a "single file"."""
    from email import message_from_bytes

    for part in message_from_bytes(data).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() in HTML_TYPES and isinstance(body, bytes):
            url = "".join(str(part.get("Content-Location", "")).split())
            return body, url or None, part.get_content_charset()
    raise InputError("the MHTML file holds no HTML page")
