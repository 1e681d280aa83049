"""Pages that are already on disk: files, folders and WARC archives.

``find_pages`` only names a file. ``to_json_lines`` reads it, so that a worker can do so.
"""

import json
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.page_content import (
    HEAD_BYTES,
    NotHtmlError,
    SavedPage,
    begins_like_html,
    page_bytes,
    read_page,
    unzipped,
)

_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_PAGE_SUFFIXES = (*_HTML_SUFFIXES, ".html.gz", ".htm.gz", ".mht", ".mhtml")
_ARCHIVE_SUFFIXES = (".warc", ".warc.gz")
_READ_ERRORS = (OSError, EOFError, zlib.error)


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


def to_json_lines(extractor: Any, page: SavedPage, max_bytes: int) -> bytes:
    data, url, encoding = page_bytes(page, max_bytes)
    result = extractor.extract(data, url=url, encoding=encoding)
    items = (*result.contacts, *result.groups)
    lines = "".join(json.dumps(vars(item), ensure_ascii=False) + "\n" for item in items)
    return lines.encode(errors="backslashreplace")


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
            return begins_like_html(file.read(HEAD_BYTES))
    except OSError:
        return True


def _file_pages(path: Path, url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    if path.name.lower().endswith(_PAGE_SUFFIXES) and path.is_file():
        yield SavedPage(str(path), path, url)
    else:
        with path.open("rb") as file:
            yield from _stream_pages(str(path), file, url, max_bytes)


def _stream_pages(name: str, file: Any, url: str | None, max_bytes: int) -> Iterator[SavedPage]:
    stream = unzipped(file)
    if stream.peek(5).startswith(b"WARC/"):
        from scrapy_webstruct.inputs.archives import archive_pages

        yield from archive_pages(name, stream, max_bytes)
    elif name.lower().endswith(_ARCHIVE_SUFFIXES):
        raise InputError("not a WARC file")
    else:
        yield SavedPage(name, read_page(stream, max_bytes), url)
