"""The HTML responses in a WARC archive."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import brotli
from w3lib.encoding import http_content_type_encoding
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from scrapy_webstruct.errors import InputError, PageTooLargeError
from scrapy_webstruct.inputs.page_content import (
    HTML_TYPES,
    NotHtmlError,
    SavedPage,
    begins_like_html,
    read_page,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def archive_pages(name: str, stream: Any, max_bytes: int) -> Iterator[SavedPage]:
    records = WARCIterator(stream)
    try:
        for record in records:
            page = None
            if record.rec_type in ("response", "resource"):
                page = _page(name, record, max_bytes)
            while record.raw_stream.read(1 << 16):
                pass
            if getattr(record.raw_stream, "limit", 1):
                raise InputError("the file is cut short")
            if page:
                yield page
    except (ArchiveLoadFailed, AttributeError):
        # The latter is what warcio makes of a response without a target URI.
        raise InputError("a record is damaged; the rest of the file was not read") from None
    # warcio takes an end within a record's headers for the proper end.
    if records.offset < records.fh.tell():
        raise InputError("the file is cut short")


def _page(name: str, record: Any, max_bytes: int) -> SavedPage:
    url = record.rec_headers.get_header("WARC-Target-URI")
    name = f"{name}: {url}"
    headers = record.http_headers or record.rec_headers
    content_type = headers.get_header("Content-Type") or ""
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    is_html = content_type.lower().startswith(HTML_TYPES)
    if not status.startswith("2") or (content_type and not is_html):
        return SavedPage(name, NotHtmlError())
    try:
        body = read_page(record.content_stream(), max_bytes)
        body = _decompressed(body, headers.get_header("Content-Encoding") or "", max_bytes)
    except PageTooLargeError as error:
        return SavedPage(name, error if is_html else NotHtmlError())
    if not (is_html or begins_like_html(body)):
        return SavedPage(name, NotHtmlError())
    return SavedPage(name, body, url, http_content_type_encoding(content_type))


def _decompressed(body: bytes, encoding: str, max_bytes: int) -> bytes:
    """What warcio leaves packed. Some tools store the plain page and yet keep the header."""
    with suppress(brotli.error, zstd.ZstdError, EOFError):
        if encoding.lower() == "zstd":
            return read_page(zstd.ZstdFile(io.BytesIO(body)), max_bytes)
        if encoding.lower() == "br":
            decompressor = brotli.Decompressor()
            page: bytes = decompressor.process(body, output_buffer_limit=max_bytes + 1)
            if len(page) > max_bytes:
                raise PageTooLargeError
            return page if decompressor.is_finished() else body
    return body
