"""The HTML responses in a WARC archive."""

import io
import re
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
    RevisitError,
    SavedPage,
    TruncatedError,
    begins_like_html,
    read_page,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DATE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", re.ASCII)


def archive_pages(name: str, stream: Any, max_bytes: int) -> Iterator[SavedPage]:
    records = WARCIterator(stream)
    try:
        for record in records:
            page = None
            if record.rec_type in ("response", "resource", "revisit"):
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
    if record.rec_type == "revisit" and not record.http_headers:
        return SavedPage(name, RevisitError())
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    is_html = content_type.lower().startswith(HTML_TYPES)
    is_page = status.startswith("2") or (record.rec_type, status) == ("revisit", "304")
    if not is_page or (content_type and not is_html):
        return SavedPage(name, NotHtmlError())
    if record.rec_type == "revisit":
        return SavedPage(name, RevisitError())
    if record.http_headers:
        _spell_codings_for_warcio(record.http_headers)
    try:
        body = read_page(record.content_stream(), max_bytes)
        body = _decompressed(body, headers.get_header("Content-Encoding") or "", max_bytes)
    except PageTooLargeError as error:
        return SavedPage(name, error if is_html else NotHtmlError())
    if not (is_html or begins_like_html(body)):
        return SavedPage(name, NotHtmlError())
    if any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number"))):
        return SavedPage(name, TruncatedError("the archive holds only a part of it"))
    date = _DATE.match(record.rec_headers.get_header("WARC-Date") or "")
    saved_at = f"{date[0]}Z" if date else ""
    return SavedPage(name, body, url, http_content_type_encoding(content_type), saved_at)


def _spell_codings_for_warcio(headers: Any) -> None:
    """It knows a transfer coding only as the single word ``chunked``, in lower case."""
    codings = (headers.get_header("Transfer-Encoding") or "").lower().replace(",", " ").split()
    if "chunked" in codings:
        headers.replace_header("Transfer-Encoding", "chunked")
    if "gzip" in codings and not headers.get_header("Content-Encoding"):
        headers.replace_header("Content-Encoding", "gzip")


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
