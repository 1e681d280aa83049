"""Pages that are already on disk: files, folders and WARC archives.

``find_pages`` only names a file. ``to_json_lines`` reads it, so that a worker can do so.
"""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scrapy_webstruct.errors import InputError, PageTooLargeError

_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_PAGE_SUFFIXES = (*_HTML_SUFFIXES, ".html.gz", ".htm.gz", ".mht", ".mhtml")
_ARCHIVE_SUFFIXES = (".warc", ".warc.gz")
HTML_TYPES = ("text/html", "application/xhtml+xml")
_HEAD_BYTES = 1024
# A long title or address can stand before the content type.
_MHTML_HEAD_BYTES = 16_384
_GZIP = b"\x1f\x8b"
_HTML_START = re.compile(rb"[^<]{0,20}(?:<[?!][^>]*>\s*)*<(?:!doctype\s+html|html)", re.IGNORECASE)
_BINARY_START = re.compile(
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|PK\x03\x04|\xd0\xcf|\x28\xb5/\xfd"
)
_MHTML_START = re.compile(rb"(?=[\w-]+:).*?^Content-Type:\s*multipart/related", re.I | re.S | re.M)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_READ_ERRORS = (OSError, EOFError, zlib.error)


class NotHtmlError(InputError):
    """A file in a folder, or a response in an archive, that is passed over without a word."""


@dataclass(frozen=True)
class SavedPage:
    """``content`` is the page, its file, or why it cannot be had."""

    name: str
    content: bytes | Path | Exception
    url: str | None = None
    encoding: str | None = None


def find_pages(sources: list[str], url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    """``url`` is a file's address, or that of a folder's root."""
    for source in sources:
        path = Path(source)
        if source == "-":
            yield from _guarded("stdin", _stream_pages("stdin", sys.stdin.buffer, url, max_bytes))
        elif os.path.isdir(path):
            yield from _folder_pages(path, url, max_bytes)
        else:
            # Among several files, a record has to say which one it came from.
            address = url or (path.absolute().as_uri() if len(sources) > 1 else None)
            yield from _guarded(source, _file_pages(path, address, max_bytes))


def page_bytes(page: SavedPage, max_bytes: int) -> tuple[bytes, str | None, str | None]:
    """The page, its URL and its charset, as an extractor is given them."""
    data, url, encoding = page.content, page.url, page.encoding
    if isinstance(data, Exception):
        raise data
    if isinstance(data, Path):
        if data.stat().st_size > max_bytes:
            raise PageTooLargeError
        with data.open("rb") as file:
            data = read_page(_unzipped(file), max_bytes)
    if _MHTML_START.match(data[:_MHTML_HEAD_BYTES]):
        data, own_url, encoding = _mhtml_page(data)
        url = url if url and not url.startswith("file:") else own_url or url
    elif _is_binary(data[:_HEAD_BYTES]):
        raise InputError("not an HTML page")
    return data, url, encoding


def to_json_lines(extractor: Any, page: SavedPage, max_bytes: int) -> bytes:
    data, url, encoding = page_bytes(page, max_bytes)
    result = extractor.extract(data, url=url, encoding=encoding)
    items = (*result.contacts, *result.groups)
    lines = "".join(json.dumps(vars(item), ensure_ascii=False) + "\n" for item in items)
    return lines.encode(errors="backslashreplace")


def begins_like_html(data: bytes) -> bool:
    return _HTML_START.match(data[:_HEAD_BYTES]) is not None


def _is_binary(head: bytes) -> bool:
    has_markup = re.search(rb"<\0*[a-z!]\0*[a-z1-6>\s-]", head[:200], re.IGNORECASE)
    has_noise = len(_CONTROL_BYTES.findall(head)) > len(head) // 20
    return bool(_BINARY_START.match(head)) or (has_noise and not has_markup)


def _guarded(name: str, pages: Iterable[SavedPage]) -> Iterator[SavedPage]:
    try:
        yield from pages
    except (*_READ_ERRORS, InputError) as error:
        yield SavedPage(name, error)


def _folder_pages(root: Path, root_url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    unreadable: list[OSError] = []
    base = (root_url or root.absolute().as_uri()).removesuffix("/")
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(name for name in names if not name.startswith(".")):
            path = Path(folder, name)
            url = f"{base}/{quote(os.fsencode(path.relative_to(root).as_posix()))}"
            if _belongs_to_pages(path):
                yield from _guarded(str(path), _file_pages(path, url, max_bytes))
            else:
                yield SavedPage(str(path), NotHtmlError())
    yield from (SavedPage(error.filename, error) for error in unreadable)


def _belongs_to_pages(path: Path) -> bool:
    """By its name, or by its start: a mirrored site has pages called ``contact.php`` too."""
    if not os.path.isfile(path):
        return False
    if path.name.lower().endswith(_PAGE_SUFFIXES + _ARCHIVE_SUFFIXES):
        return True
    try:
        with path.open("rb") as file:
            return begins_like_html(file.read(_HEAD_BYTES))
    except OSError:
        return True


def _file_pages(path: Path, url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    if path.name.lower().endswith(_PAGE_SUFFIXES) and path.is_file():
        yield SavedPage(str(path), path, url)
    else:
        with path.open("rb") as file:
            yield from _stream_pages(str(path), file, url, max_bytes)


def _stream_pages(name: str, file: Any, url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    stream = _unzipped(file)
    if stream.peek(5).startswith(b"WARC/"):
        from scrapy_webstruct.inputs.archives import archive_pages

        yield from archive_pages(name, stream, max_bytes)
    elif name.lower().endswith(_ARCHIVE_SUFFIXES):
        raise InputError("not a WARC file")
    else:
        yield SavedPage(name, read_page(stream, max_bytes), url)


class _Unzipper(gzip.GzipFile):
    """Unlike warcio's own, it also reads an archive that was zipped as a whole."""

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(size) if size and size > 0 else super().read(size)
        except EOFError:
            # warcio would take that for the proper end of the archive.
            raise InputError("the file is cut short") from None


def _unzipped(file: Any) -> Any:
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
