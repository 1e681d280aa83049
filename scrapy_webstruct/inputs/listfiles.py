"""Read the text of a list that a person saved, whatever program and encoding they used."""

import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.values.characters import visible

MAX_LIST_BYTES = 100_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_CHARSET_TAG = re.compile(rb"<(?=meta)", re.IGNORECASE)
# It comes along when a list is copied from a chat or a wiki.
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)


def read_list_bytes(path: Path) -> bytes:
    too_large = InputError(f"{path}: over the limit of {MAX_LIST_BYTES // 10**6} MB for a list")
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise too_large
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_LIST_BYTES:
        raise too_large
    return data


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_SIGNATURES)


def decode_list(data: bytes, path: Path) -> str:
    """The text with ``\\n`` for each line end. The encoding is guessed as a browser would."""
    # A cell may quote a page's <meta charset>, which says nothing of this file: a NUL hides it.
    _, text = html_to_unicode(None, _CHARSET_TAG.sub(b"<\0", data))
    text = text.replace("<\0", "<").rstrip("\x00\x1a").replace("\ufeff", "")
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 100:
        raise InputError(
            f"{path}: not a text file (it holds NUL or other control characters); "
            "save the list as UTF-8 or XLSX"
        )
    text = re.sub(r"\r\r\n|\r\n?", "\n", text.replace("\x00", ""))
    return _CODE_FENCE.sub("", text)


def trim(text: str) -> str:
    """Without outer white space and the unseen characters that come with pasting."""
    return visible(text).strip()
